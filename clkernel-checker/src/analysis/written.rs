//! Which memory may change while the kernel runs.

use std::collections::HashSet;

use clkernel_syntax::typed::AddressSpace;

use super::{Origins, is_private};
use crate::ir::{Access, Module, ObjectId, Pool, SiteId};

pub struct Written {
    /// The objects that the kernel may write, other than private ones.
    objects: HashSet<ObjectId>,
    /// The sites at which two loads from one address are sure to give the same value.
    repeatable: HashSet<SiteId>,
}

impl Written {
    /// Unless the buffers are `disjoint`, a write to one may change any other.
    pub fn of<'a>(
        module: &Module,
        origins: impl Fn(SiteId) -> &'a Origins,
        disjoint: bool,
    ) -> Self {
        let objects = written_objects(module, &origins, disjoint);
        let mut repeatable = HashSet::new();
        module.visit(|statement| {
            if let Some(access) = statement.access()
                && !may_differ(access, origins(access.site), &objects, &module.pool)
            {
                repeatable.insert(access.site);
            }
        });
        Self {
            objects,
            repeatable,
        }
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.objects.contains(&object)
    }

    /// Whether a work-item that loads this twice, with no store of its own between, may get two values.
    pub fn may_differ(&self, access: &Access) -> bool {
        !self.repeatable.contains(&access.site)
    }

    /// Whether nothing changes this place while the kernel runs.
    pub fn is_invariant(&self, access: &Access, pool: &Pool) -> bool {
        !access.volatile && !is_private(access, pool) && !self.may_differ(access)
    }
}

fn written_objects<'a>(
    module: &Module,
    origins: impl Fn(SiteId) -> &'a Origins,
    disjoint: bool,
) -> HashSet<ObjectId> {
    let pool = &module.pool;
    let mut written = HashSet::new();
    // The address spaces that are written through a pointer of unknown origin.
    let mut spaces: HashSet<AddressSpace> = HashSet::new();
    module.visit(|statement| {
        if let Some(access) = statement.access().filter(|access| access.writes) {
            match origins(access.site) {
                Origins::Objects(objects) => written.extend(objects),
                _ => drop(spaces.insert(pool.space_of(access.region))),
            }
        }
    });

    for (id, object) in pool.objects.iter() {
        if object.writable && spaces.iter().any(|space| space.encloses(object.space)) {
            written.insert(id);
        }
    }
    if !disjoint && written.iter().any(|&id| pool.is_buffer(id)) {
        let all = pool.objects.iter().map(|(id, _)| id);
        written.extend(all.filter(|&id| pool.is_buffer(id)));
    }
    written.retain(|&id| pool.objects[id].space != AddressSpace::Private);
    written
}

fn may_differ(
    access: &Access,
    origins: &Origins,
    written: &HashSet<ObjectId>,
    pool: &Pool,
) -> bool {
    // Through a cast, a load may reach padding, to which a compiler may give any value each time.
    let may_be_undefined =
        is_private(access, pool) && pool.casts.reinterpret && pool.types.has_gaps;
    let space = pool.space_of(access.region);
    may_be_undefined
        || match origins {
            Origins::Objects(objects) => objects.iter().any(|object| written.contains(object)),
            _ => (written.iter()).any(|&object| space.encloses(pool.objects[object].space)),
        }
}
