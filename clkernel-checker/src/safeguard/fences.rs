//! Makes barriers fence all the memory that work-items may hand to each other. Real kernels order
//! global memory with a barrier that names only local memory, and that is not reported as a race.

use clkernel_syntax::typed::AddressSpace;

use super::Context;
use crate::ir::{Module, StatementKind, visit_mut};

pub fn run(module: &mut Module, context: &mut Context) {
    let [local, global] = [AddressSpace::Local, AddressSpace::Global].map(|space| {
        context.variant.launch.sanitize.races || is_handed_over(space, module, context)
    });
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            if let StatementKind::Barrier(barrier) = &mut statement.kind {
                barrier.fences.local |= local;
                barrier.fences.global |= global;
            }
        });
    }
}

/// Whether the kernel reads something there that it also writes.
fn is_handed_over(space: AddressSpace, module: &Module, context: &Context) -> bool {
    module.any(|statement| {
        statement.access().is_some_and(|access| {
            !access.writes
                && module.pool.space_of(access.region).encloses(space)
                && context.written.may_differ(access)
        })
    })
}
