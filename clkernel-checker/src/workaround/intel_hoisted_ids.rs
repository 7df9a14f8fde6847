//! Intel's CPU runtime 2026: after a test of a global id for equality, code that uses another call
//! of `get_global_id` runs whatever its conditions say. So each id is asked for once, and saved.

use clkernel_syntax::builtins::Query;

use crate::analysis::dimensions;
use crate::ir::{ExprKind, Module, Pool};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    module.harness.saved_ids = match module.harness.reported_ids {
        Some(_) => 3,
        None => dimensions(module),
    };
    let saved = |_: &mut Pool, dimension| ExprKind::Saved(Query::GlobalId, dimension);
    module.pool.respell_query(Query::GlobalId, saved);
}
