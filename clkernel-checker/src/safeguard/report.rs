//! Makes a kernel that can fault write the host's record as it ends.

use std::mem;

use clkernel_syntax::builtins::Query;

use super::Context;
use crate::ir::{
    Block, ExprId, ExprKind, Flag, Module, Pool, Statement, StatementKind, Type, VariableId,
};

/// It must follow every pass that adds a check or a vote.
pub fn run(module: &mut Module, context: &mut Context) {
    let can_be_cancelled = module.harness.poll_interval.is_some();
    if !can_be_cancelled && !module.harness.broadcasts_faults && !module.any(Statement::notes_fault)
    {
        return;
    }
    let pool = &mut module.pool;
    let ids = if pool.is_coarsened() {
        faulting_work_item(module)
    } else {
        [0, 1, 2].map(|dimension| pool.query(Query::GlobalId, dimension))
    };
    module.harness.reported_ids = Some(ids);
    module.harness.audits = context.variant.switches.audit;
}

/// A thread that does several work-items keeps the ids of the first that faults. Such a kernel has
/// no calls.
fn faulting_work_item(module: &mut Module) -> [ExprId; 3] {
    let (entry, extent) = (module.entry_id(), module.entry().extent);
    let pool = &mut module.pool;
    let kept = [0, 1, 2].map(|_| pool.variable("faulting_id", pool.types.size_t()));
    keep_ids(&mut module.functions[entry].body, kept, pool);

    let zero = pool.zero(pool.types.size_t());
    let ids = kept.map(|variable| pool.read(variable));
    module.start_with(
        kept.map(|variable| StatementKind::assign(variable, zero).at(extent))
            .into(),
    );
    ids
}

fn keep_ids(block: &mut Block, kept: [VariableId; 3], pool: &mut Pool) {
    for mut statement in mem::take(block) {
        for inner in statement.blocks_mut() {
            keep_ids(inner, kept, pool);
        }
        if let StatementKind::Fault(fault) = &statement.kind
            && let Some(ids) = pool.sites[fault.site].work_item
        {
            let keep = |(variable, id)| StatementKind::assign(variable, id).at(statement.extent);
            let keeping = kept.into_iter().zip(ids).map(keep).collect();
            let has_faulted = pool.add(ExprKind::Flag(Flag::Faulted), Type::INT);
            block.push(
                StatementKind::If(pool.not(has_faulted), keeping, Block::new())
                    .at(statement.extent),
            );
        }
        block.push(statement);
    }
}
