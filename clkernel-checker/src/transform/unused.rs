//! Removes assignments whose values nothing uses.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, Module, Pool, Statement, StatementKind, VariableId, visit_mut};

pub fn run(module: &mut Module) {
    let used = used_variables(module);
    let pool = &module.pool;
    let prune = |block: &mut Block| {
        block.retain(|statement| {
            plain_target(statement, pool).is_none_or(|target| used.contains(&target))
        });
    };
    for function in &mut module.functions {
        prune(&mut function.body);
        visit_mut(&mut function.body, &mut |statement| {
            statement.blocks_mut().into_iter().for_each(prune)
        });
    }
}

/// The variable of an assignment that has no other effect.
fn plain_target(statement: &Statement, pool: &Pool) -> Option<VariableId> {
    let StatementKind::Assign(variable, ..) = statement.kind else {
        return None;
    };
    let declared = &pool.variables[variable];
    (!declared.addressed && !declared.volatile).then_some(variable)
}

fn used_variables(module: &Module) -> HashSet<VariableId> {
    let pool = &module.pool;
    let mut sources: HashMap<VariableId, Vec<VariableId>> = HashMap::new();
    let mut pending: Vec<VariableId> = module
        .functions
        .iter()
        .filter_map(|function| function.result)
        .collect();
    module.visit(|statement| {
        let work_item = statement.site().and_then(|site| pool.sites[site].work_item);
        pending.extend(
            work_item
                .into_iter()
                .flatten()
                .flat_map(|id| pool.reads(id)),
        );
        let reads = statement
            .expressions()
            .into_iter()
            .flat_map(|id| pool.reads(id));
        match plain_target(statement, pool) {
            Some(target) => sources.entry(target).or_default().extend(reads),
            None => pending.extend(reads.chain(statement.assigned())),
        }
    });

    let mut used = HashSet::new();
    while let Some(variable) = pending.pop() {
        if used.insert(variable) {
            pending.extend(sources.remove(&variable).unwrap_or_default());
        }
    }
    used
}
