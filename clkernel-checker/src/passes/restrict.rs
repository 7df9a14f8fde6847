//! Picks the parameters that are declared `restrict`.
//!
//! It is enough that those which are written are. With the others too, NVIDIA's compiler reads
//! through `c ? written : unwritten` from a cache that misses the kernel's own stores.

use std::collections::HashSet;

use clkernel_syntax::typed::AddressSpace;

use super::Policy;
use super::races::Written;
use crate::ir::{Effect, Module, ObjectId, Statement};
use crate::proof::Origins;

pub fn parameters(module: &Module, policy: Policy) -> HashSet<ObjectId> {
    let (pool, written) = (&module.pool, Written::of(module, policy));
    let is_written = |object: &ObjectId| pool.is_buffer(*object) && written.contains(*object);
    let chooses = |statement: &Statement| {
        statement
            .access()
            .is_some_and(|access| match policy.proof.origins(access.site) {
                Origins::Objects(all) => all.len() > 1 && all.iter().any(is_written),
                _ => pool.space_of(access.region).encloses(AddressSpace::Global),
            })
    };

    let is_wanted = policy.variant.disjoint && !policy.variant.without_restrict;
    if !is_wanted || module.any(|each| synchronises(each) || chooses(each)) {
        return HashSet::new();
    }
    pool.objects
        .iter()
        .map(|(object, _)| object)
        .filter(is_written)
        .collect()
}

/// A compiler may move an access through a `restrict` pointer across such a statement.
fn synchronises(statement: &Statement) -> bool {
    let fences = matches!(statement.effect(), Some(Effect::Fence));
    fences || statement.group().is_some() || statement.communicates()
}
