//! PoCL 7.1: where the next barrier is one of two, `get_global_id` can give a group's first
//! work-item the id that follows the last one's. So global ids are computed from the local ones.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprKind, Module, Pool};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    module.pool.respell_query(Query::GlobalId, sum);
}

fn sum(pool: &mut Pool, dimension: u8) -> ExprKind {
    let [offset, group, size, local] = [
        Query::GlobalOffset,
        Query::GroupId,
        Query::LocalSize,
        Query::LocalId,
    ]
    .map(|query| pool.query(query, dimension));
    let before = pool.binary(BinaryOp::Multiply, group, size);
    let start = pool.binary(BinaryOp::Add, offset, before);
    ExprKind::Binary(BinaryOp::Add, start, local)
}
