//! Makes a load volatile if an index depends on it, and its memory may change or be undefined.
//!
//! A compiler may otherwise read it once for the check and again for the access.

use std::collections::HashSet;

use clkernel_syntax::typed::AddressSpace;

use super::Policy;
use super::flow::{Flow, Holder, holder, is_private};
use crate::ir::{Access, Effect, Module, ObjectId, Pool, Statement, StatementKind, visit_mut};
use crate::proof::Origins;

pub fn mark(module: &mut Module, written: &Written, policy: Policy) {
    let decisive = Flow::of(module).decisive();
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            if written.loads_into(statement, &decisive, &module.pool, policy) {
                load_once(statement, &mut module.pool);
            }
        });
    }
}

pub fn load_once(statement: &mut Statement, pool: &mut Pool) {
    if let StatementKind::Load(_, access) = &mut statement.kind {
        access.volatile = true;
    } else if let (Some(Effect::Memory(_)), Some(result)) = (statement.effect(), statement.result())
    {
        pool.variables[result].volatile = true;
    }
}

/// The objects that the kernel may write.
pub struct Written(HashSet<ObjectId>);

impl Written {
    pub fn of(module: &Module, policy: Policy) -> Self {
        let objects = &module.pool.objects;
        let (mut written, mut anywhere) = (HashSet::new(), HashSet::new());
        module.visit(|statement| {
            if let Some(access) = statement.access().filter(|access| access.writes) {
                match policy.proof.origins(access.site) {
                    Origins::Objects(origins) => written.extend(origins),
                    _ => drop(anywhere.insert(module.pool.space_of(access.region))),
                }
            }
        });

        let enclosed = |space| {
            anywhere
                .iter()
                .any(|any: &AddressSpace| any.encloses(space))
        };
        let reachable = objects
            .iter()
            .filter(|(_, object)| object.writable && enclosed(object.space));
        written.extend(reachable.map(|(id, _)| id));

        if !policy.variant.disjoint && written.iter().any(|&id| module.pool.is_buffer(id)) {
            written.extend(
                objects
                    .iter()
                    .map(|(id, _)| id)
                    .filter(|&id| module.pool.is_buffer(id)),
            );
        }
        written.retain(|&id| objects[id].space != AddressSpace::Private);
        Self(written)
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.0.contains(&object)
    }

    /// Whether nothing changes this place while the kernel runs.
    pub fn is_fixed(&self, access: &Access, pool: &Pool, policy: Policy) -> bool {
        !access.volatile && !is_private(access, pool) && !self.may_differ(access, pool, policy)
    }

    /// Whether the statement gives one of `holders` a value from memory that may change.
    pub fn loads_into(
        &self,
        statement: &Statement,
        holders: &HashSet<Holder>,
        pool: &Pool,
        policy: Policy,
    ) -> bool {
        (statement.result().zip(statement.access())).is_some_and(|(result, access)| {
            holders.contains(&holder(pool, result)) && self.may_differ(access, pool, policy)
        })
    }

    /// Whether two loads from this place may be seen to give different values.
    fn may_differ(&self, access: &Access, pool: &Pool, policy: Policy) -> bool {
        let undefined = is_private(access, pool) && pool.casts.reinterpret && pool.types.has_gaps;
        let space = pool.space_of(access.region);
        undefined
            || match policy.proof.origins(access.site) {
                Origins::Objects(origins) => origins.iter().any(|origin| self.0.contains(origin)),
                _ => self
                    .0
                    .iter()
                    .any(|&object| space.encloses(pool.objects[object].space)),
            }
    }
}
