//! Takes the loads in a loop's condition out of the loop, if each round would load the same. A loop
//! up to `starts[row + 1]` then has a limit by which `hoist` can clear its checks.

use std::collections::HashSet;
use std::mem;

use super::races::Written;
use super::{Policy, stops};
use crate::ir::{Block, Loop, Module, Pool, Statement, StatementKind, VariableId, visit};

pub fn lift(module: &mut Module, written: &Written, policy: Policy) {
    let lifter = Lifter {
        pool: &module.pool,
        written,
        policy,
    };
    for function in &mut module.functions {
        lifter.block(&mut function.body);
    }
}

struct Lifter<'a> {
    pool: &'a Pool,
    written: &'a Written,
    policy: Policy<'a>,
}

impl Lifter<'_> {
    fn block(&self, block: &mut Block) {
        for mut statement in mem::take(block) {
            for inner in statement.blocks_mut() {
                self.block(inner);
            }
            if let StatementKind::Loop(repeat) = &mut statement.kind {
                block.extend(self.take_head(repeat));
            }
            block.push(statement);
        }
    }

    /// They come first in the first round, so nothing is done that was not before.
    fn take_head(&self, repeat: &mut Loop) -> Block {
        let start = usize::from(
            repeat
                .body
                .first()
                .is_some_and(|s| stops::is_stop(s, self.pool)),
        );
        if repeat
            .body
            .get(start)
            .is_none_or(|first| !first.blocks().is_empty())
        {
            return Block::new();
        }
        let mut changed = HashSet::new();
        for block in [&repeat.body, &repeat.step] {
            visit(block, &mut |statement| changed.extend(statement.assigned()));
        }

        let mut end = start;
        while let Some(variable) = repeat.body.get(end).and_then(|s| self.steady(s, &changed)) {
            changed.remove(&variable);
            end += 1;
        }
        repeat.body.drain(start..end).collect()
    }

    /// The temporary that a statement sets, if that gets the same value in each round.
    fn steady(&self, statement: &Statement, changed: &HashSet<VariableId>) -> Option<VariableId> {
        let pool = self.pool;
        let result = match &statement.kind {
            StatementKind::Assign(variable, path, _) if path.is_empty() => *variable,
            StatementKind::Load(variable, access)
                if self.written.is_fixed(access, pool, self.policy) =>
            {
                *variable
            }
            _ => return None,
        };
        let may_change = |variable: VariableId| {
            let declared = &pool.variables[variable];
            changed.contains(&variable) || declared.addressed || declared.volatile
        };
        let mut reads = statement
            .expressions()
            .into_iter()
            .flat_map(|id| pool.reads(id));
        let declared = &pool.variables[result];
        (declared.temporary && !declared.addressed && !reads.any(may_change)).then_some(result)
    }
}
