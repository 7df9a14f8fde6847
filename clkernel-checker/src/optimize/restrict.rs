//! Picks the parameters that are declared `restrict`.
//!
//! It is enough that those which are written are. With the others too, NVIDIA's compiler reads
//! through `c ? written : unwritten` from a cache that misses the kernel's own stores.

use clkernel_syntax::typed::AddressSpace;

use crate::analysis::Origins;
use crate::ir::{Effect, Module, ObjectId, Statement};
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    let pool = &module.pool;
    let is_written =
        |&object: &ObjectId| pool.is_buffer(object) && context.written.contains(object);
    let chooses_buffer = |statement: &Statement| {
        (statement.access()).is_some_and(|access| match context.proof.origins(access.site) {
            Origins::Objects(all) => all.len() > 1 && all.iter().any(is_written),
            _ => pool.space_of(access.region).encloses(AddressSpace::Global),
        })
    };

    // A compiler may move an access through a `restrict` pointer across a barrier, atomic or fence.
    let reached = context.reach.kernel();
    let is_fence = |statement: &Statement| matches!(statement.effect(), Some(Effect::Fence));
    if reached.synchronizes_any()
        || reached.communicates
        || module.any(|statement| is_fence(statement) || chooses_buffer(statement))
    {
        return;
    }
    let objects = pool.objects.iter().map(|(object, _)| object);
    module.harness.restrict = objects.filter(is_written).collect();
}
