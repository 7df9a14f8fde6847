//! Intel's CPU runtime 2026: after a test of a global id for equality, code that uses another call
//! of `get_global_id` runs whatever its conditions say. So each id is asked for once, and saved.

use clkernel_syntax::builtins::Query;

use crate::ir::{ExprKind, Module, Pool};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    module.harness.saves_global_ids = true;
    let saved = |_: &mut Pool, dimension| ExprKind::Saved(Query::GlobalId, dimension);
    module.pool.respell_query(Query::GlobalId, saved);
}
