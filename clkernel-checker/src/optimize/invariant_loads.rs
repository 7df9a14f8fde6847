//! Moves the loop-invariant loads in a loop's condition out of the loop. A loop up to
//! `starts[row + 1]` then has a limit by which `hoist` can clear its checks.

use std::collections::HashSet;
use std::mem;

use crate::analysis::Written;
use crate::ir::{Block, Loop, Module, Pool, Statement, StatementKind, VariableId, visit};
use crate::safeguard::{Context, loop_exits};

pub fn run(module: &mut Module, context: &mut Context) {
    let lifter = Lifter {
        pool: &module.pool,
        written: &context.written,
    };
    for function in &mut module.functions {
        lifter.block(&mut function.body);
    }
}

struct Lifter<'a> {
    pool: &'a Pool,
    written: &'a Written,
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

    /// Takes the invariant statements that a loop starts with. The first iteration would run them
    /// before any test, so running them before the loop adds no access.
    fn take_head(&self, repeat: &mut Loop) -> Block {
        let start = usize::from(
            repeat
                .body
                .first()
                .is_some_and(|s| loop_exits::is_exit_test(s, self.pool)),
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
        while let Some(variable) = repeat
            .body
            .get(end)
            .and_then(|s| self.invariant_result(s, &changed))
        {
            changed.remove(&variable);
            end += 1;
        }
        repeat.body.drain(start..end).collect()
    }

    /// The temporary that a statement sets, if that gets the same value in each iteration.
    fn invariant_result(
        &self,
        statement: &Statement,
        changed: &HashSet<VariableId>,
    ) -> Option<VariableId> {
        let pool = self.pool;
        let result = match &statement.kind {
            StatementKind::Assign(variable, path, _) if path.is_empty() => *variable,
            StatementKind::Load(variable, access) if self.written.is_invariant(access, pool) => {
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
