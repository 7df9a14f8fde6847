//! Intel's CPU runtime 2026 may give up vectorising a kernel of one dimension that asks for its
//! global id in another, even if only to report a fault. So the report adds those ids up itself.

use std::slice;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprKind, Module, Statement, StatementKind, visit};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    // Checks in a loop run better without vectors, as those of a sparse product do.
    if module.any(is_loop_with_check) {
        return;
    }
    let pool = &mut module.pool;
    for id in module.harness.reported_ids.iter_mut().flatten() {
        let ExprKind::Query(Query::GlobalId, dimension @ 1..) = *pool.kind(*id) else {
            continue;
        };
        let (within, offset) = (
            pool.id_without_offset(dimension),
            pool.query(Query::GlobalOffset, dimension),
        );
        *id = pool.binary(BinaryOp::Add, within, offset);
    }
}

fn is_loop_with_check(statement: &Statement) -> bool {
    let mut has_check = false;
    if let StatementKind::Loop(_) = statement.kind {
        visit(slice::from_ref(statement), &mut |inner| {
            has_check |= inner.notes_fault()
        });
    }
    has_check
}
