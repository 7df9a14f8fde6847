//! The objects in which two accesses could race, going by their kinds alone.

use std::collections::HashSet;

use clkernel_syntax::typed::AddressSpace;

use crate::analysis::Origins;
use crate::ir::{Access, Effect, Home, Module, ObjectId, Pool};
use crate::proof::Proof;

pub struct Contention {
    /// In a launch whose buffers do not overlap.
    pub disjoint: HashSet<ObjectId>,
    /// In any launch.
    pub overlapping: HashSet<ObjectId>,
    /// Each site, with an object that it may access.
    uses: Vec<(u32, ObjectId)>,
}

impl Contention {
    pub fn of(module: &Module, proof: &Proof) -> Self {
        let pool = &module.pool;
        let (mut written, mut plainly_used) = (HashSet::new(), HashSet::new());
        let mut uses = Vec::new();
        module.visit(|statement| {
            let Some(access) = statement.access() else {
                return;
            };
            for object in shared_objects(access, proof, pool) {
                uses.push((access.site.index() as u32, object));
                if access.writes && pool.objects[object].writable {
                    written.insert(object);
                }
                if !matches!(statement.effect(), Some(Effect::Atomic(_))) {
                    plainly_used.insert(object);
                }
            }
        });

        let disjoint = &written & &plainly_used;
        let mut overlapping = disjoint.clone();
        if written.iter().any(|&object| pool.is_buffer(object)) {
            let used = uses.iter().map(|&(_, object)| object);
            overlapping.extend(used.filter(|&object| pool.is_buffer(object)));
        }
        Self {
            disjoint,
            overlapping,
            uses,
        }
    }

    /// The sites that may access one of these.
    pub fn sites(&self, objects: &HashSet<ObjectId>) -> HashSet<u32> {
        let uses = self.uses.iter();
        let uses = uses.filter(|(_, object)| objects.contains(object));
        uses.map(|&(site, _)| site).collect()
    }
}

pub fn is_shared(object: ObjectId, pool: &Pool) -> bool {
    let object = &pool.objects[object];
    matches!(object.home, Home::Argument(_)) || object.space == AddressSpace::Local
}

fn shared_objects(access: &Access, proof: &Proof, pool: &Pool) -> Vec<ObjectId> {
    let mut objects = match (pool.object_of(access.region), proof.origins(access.site)) {
        (Some(object), _) => vec![object],
        (None, Origins::Objects(objects)) => objects.clone(),
        (None, _) => {
            let space = pool.space_of(access.region);
            let all = pool.objects.iter();
            let reachable = all.filter(|(_, object)| space.encloses(object.space));
            reachable.map(|(id, _)| id).collect()
        }
    };
    objects.retain(|&object| is_shared(object, pool));
    objects
}
