//! The remedy that two workarounds share: volatile loads, which no compiler moves across a barrier.

use crate::analysis::Reach;
use crate::ir::{Block, Module, Pool, Statement, StatementKind};
use crate::safeguard::single_loads::load_once;

/// Loads in a loop without a barrier are left alone: they have not gone wrong, and may be hot.
pub fn mark(module: &mut Module, reach: &Reach, is_at_risk: impl Fn(&Statement, &Pool) -> bool) {
    let bodies = module.functions.iter_mut().map(|each| &mut each.body);
    let mut blocks: Vec<&mut Block> = bodies.collect();
    while let Some(block) = blocks.pop() {
        for statement in block {
            let is_loop = matches!(statement.kind, StatementKind::Loop(_));
            if is_at_risk(statement, &module.pool) {
                load_once(statement, &mut module.pool);
            } else if !is_loop || reach.statement(statement).synchronizes_any() {
                blocks.extend(statement.blocks_mut());
            }
        }
    }
}
