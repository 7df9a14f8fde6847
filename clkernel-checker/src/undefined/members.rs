//! Finds indices that leave an array member of a struct, though they may stay within their object.

use clkernel_syntax::typed::BinaryOp;

use super::uses::member_fault;
use crate::ir::{Block, Hazard, Module, StatementKind, Type};
use crate::plan::origin;
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    super::insert_before(module, |statement, pool| {
        let Some(access) = statement.access() else {
            return Block::new();
        };
        let checks = access.offset.terms.iter().filter_map(|term| {
            let (site, &Hazard::Member(_, length)) = pool.hazard(term.index)? else {
                return None;
            };
            let origin = pool.integer(origin::word(site.index())?.into(), Type::UINT);
            let index = pool.convert(term.index, Type::ULONG);
            let leaves = pool.binary_with(BinaryOp::GreaterEqual, index, length.into());
            let fault = vec![member_fault(origin, index, access.site, pool).at(statement.extent)];
            Some(StatementKind::If(leaves, fault, Block::new()).at(statement.extent))
        });
        checks.collect()
    });
}
