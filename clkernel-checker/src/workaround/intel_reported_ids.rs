//! Intel's CPU runtime 2026 may give up vectorising a kernel of one dimension that asks for its
//! global id in another, even if only to report a fault. So the report adds those ids up itself.

use std::slice;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprKind, Module, Pool, Statement, StatementKind, visit};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    // In vectors a check costs as much as dozens of operations. So a gather runs better without them,
    // and so does a sparse product, which has its checks in a loop.
    if !module.any(|statement| is_costly(statement, &module.pool)) || module.any(is_loop_with_check)
    {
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

/// Whether it is a loop, or calls a built-in function.
fn is_costly(statement: &Statement, pool: &Pool) -> bool {
    let mut is_costly = matches!(statement.kind, StatementKind::Loop(_));
    for expression in statement.expressions() {
        pool.visit(expression, &mut |kind| {
            is_costly |= matches!(kind, ExprKind::Call(..))
        });
    }
    is_costly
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
