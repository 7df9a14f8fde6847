//! Tells a compiler that checks pass, so that it keeps its registers for the path without a fault.

use crate::ir::{ExprId, ExprKind, Module, Pool, StatementKind, Type, visit};
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    for function in &module.functions {
        visit(&function.body, &mut |statement| {
            if let StatementKind::If(test, _, otherwise) = &statement.kind
                && let Some(StatementKind::Fault(_)) = otherwise.first().map(|first| &first.kind)
            {
                mark_likely(*test, &mut module.pool, context);
            }
        });
    }
}

/// A kernel with a barrier gets no hint, which could undo the layout of its branches that PoCL needs.
pub(super) fn mark_likely(test: ExprId, pool: &mut Pool, context: &Context) {
    if !context.variant.driver.gains_by_hints || context.reach.kernel().synchronizes_any() {
        return;
    }
    let plain = pool.add(pool.kind(test).clone(), Type::INT);
    let operands = vec![plain, pool.integer(1, Type::INT)];
    pool.respell(test, ExprKind::Call("__builtin_expect".into(), operands));
}
