//! Intel's CPU runtime 2026: after a loop with a barrier, a load from a constant index of a `local`
//! array can give the value from before the loop. Such loads are made volatile.

use clkernel_syntax::typed::AddressSpace;

use super::volatile_loads;
use crate::ir::{Module, Pool, Statement, StatementKind};
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    let is_loop_with_barrier = |statement: &Statement| {
        matches!(statement.kind, StatementKind::Loop(_))
            && context.reach.statement(statement).synchronizes_any()
    };
    if module.any(is_loop_with_barrier) {
        volatile_loads::mark(module, &context.reach, loads_from_constant_index);
    }
}

fn loads_from_constant_index(statement: &Statement, pool: &Pool) -> bool {
    matches!(&statement.kind, StatementKind::Load(_, access)
        if pool.space_of(access.region) == AddressSpace::Local
            && access.offset.terms.iter().all(|term| pool.constant(term.index).is_some()))
}
