//! Intel's CPU runtime 2026 may give up vectorising a kernel of one dimension that asks for its
//! global id in another, even if only to report a fault. So the report adds those ids up itself.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprKind, Module};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    let pool = &mut module.pool;
    for id in module.harness.reported_ids.iter_mut().flatten() {
        let ExprKind::Query(Query::GlobalId, dimension @ 1..) = *pool.kind(*id) else {
            continue;
        };
        let parts = [
            Query::GroupId,
            Query::LocalSize,
            Query::GlobalOffset,
            Query::LocalId,
        ];
        let [group, size, offset, local] = parts.map(|query| pool.query(query, dimension));
        let before = pool.binary(BinaryOp::Multiply, group, size);
        let first = pool.binary(BinaryOp::Add, before, offset);
        *id = pool.binary(BinaryOp::Add, first, local);
    }
}
