//! Makes reads at fixed places in local memory volatile, in a kernel that has a barrier in a loop.
//!
//! After such a loop, Intel's CPU compiler can give a plain read the value from before it. Reads in
//! a loop without a barrier are left alone, since they have not gone wrong and may be hot.

use clkernel_syntax::typed::AddressSpace;

use crate::ir::{Block, Module, Pool, Search, Statement, StatementKind};

pub fn mark(module: &mut Module) {
    let meets = Search::new(&module.functions, |statement: &Statement| {
        statement.group().is_some()
    });
    if !module.any(|statement| is_loop(statement) && meets.in_statement(statement)) {
        return;
    }
    let is_left_alone =
        |statement: &Statement| is_loop(statement) && !meets.in_statement(statement);
    for function in &mut module.functions {
        mark_block(&mut function.body, &module.pool, &is_left_alone);
    }
}

fn mark_block(block: &mut Block, pool: &Pool, is_left_alone: &impl Fn(&Statement) -> bool) {
    for statement in block.iter_mut().filter(|each| !is_left_alone(each)) {
        if let StatementKind::Load(_, access) = &mut statement.kind {
            let mut terms = access.offset.terms.iter();
            access.volatile |= pool.space_of(access.region) == AddressSpace::Local
                && terms.all(|term| pool.constant(term.index).is_some());
        }
        for inner in statement.blocks_mut() {
            mark_block(inner, pool, is_left_alone);
        }
    }
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Loop(_))
}
