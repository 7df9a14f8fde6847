//! PoCL 7.1, and 3.1 in kernels with a barrier: after `if (flag && i >= n) return;` and the like, a
//! loop can run for every work-item or for none.
//!
//! PoCL takes any block that a uniform branch leads to for one that the whole group reaches, even
//! if a divergent branch leads there too. It puts barriers of its own into a loop there, and then
//! sends all work-items down the path of the first. Behind a divergent test it takes nothing for
//! uniform, so branching code is wrapped in one that always holds. That test costs nothing once the
//! work-items have become a loop.

use std::mem;
use std::slice;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::analysis::Reach;
use crate::ir::{
    Block, Effect, ExprKind, Module, Pool, Search, ShadowStep, Statement, StatementKind, visit,
};
use crate::safeguard::Context;

/// It follows `pocl_divergent_joins`, after which every jump over a barrier is a plain one that the
/// group makes together.
pub fn run(module: &mut Module, context: &mut Context) {
    let (pool, reach, entry) = (&module.pool, &context.reach, module.entry_id());
    let branching = Search::new(&module.functions, |s: &Statement| own_branches(s, pool) > 0);
    let mut wrapper = Wrapper {
        branching: branching.into_functions(),
        pool: &mut module.pool,
        reach,
    };

    // A function without a barrier is wrapped where it is called.
    for (id, function) in module.functions.iter_mut().enumerate() {
        if id == entry || reach.function(id).synchronizes_any() {
            let last =
                (function.body.iter()).rposition(|each| reach.statement(each).synchronizes_any());
            let tail = function.body.split_off(last.map_or(0, |last| last + 1));
            wrapper.block(&mut function.body);
            wrapper.wrap(tail, &mut function.body);
        }
    }
}

struct Wrapper<'a> {
    pool: &'a mut Pool,
    reach: &'a Reach,
    /// Whether each function has a branch.
    branching: Vec<bool>,
}

impl Wrapper<'_> {
    /// Wraps each run of statements between barriers and the jumps over them.
    fn block(&mut self, block: &mut Block) {
        let mut region = Block::new();
        for mut statement in mem::take(block) {
            if !self.reach.statement(&statement).synchronizes_any() && !statement.is_plain_jump() {
                region.push(statement);
                continue;
            }
            self.wrap(mem::take(&mut region), block);
            for inner in statement.blocks_mut() {
                self.block(inner);
            }
            block.push(statement);
        }
        self.wrap(region, block);
    }

    /// Leading loops stay outside, where PoCL may rightly run their iterations in lockstep.
    fn wrap(&mut self, mut region: Block, out: &mut Block) {
        let is_passed_by_all = |statement: &&Statement| {
            let is_loop = matches!(statement.kind, StatementKind::Loop(_));
            self.branches(slice::from_ref(*statement)) <= usize::from(is_loop)
        };
        let passed = region.iter().take_while(is_passed_by_all).count();
        let rest = region.split_off(passed);
        out.append(&mut region);

        // The bug needs a uniform branch and a divergent one.
        if self.branches(&rest) < 2 {
            return out.extend(rest);
        }
        let [id, size] = [Query::LocalId, Query::LocalSize].map(|query| self.pool.query(query, 0));
        let (always, extent) = (self.pool.binary(BinaryOp::Less, id, size), rest[0].extent);
        out.push(StatementKind::If(always, rest, Block::new()).at(extent));
    }

    /// Counts branches. A call of a function that has any counts as two.
    fn branches(&self, statements: &[Statement]) -> usize {
        let mut count = 0;
        visit(statements, &mut |statement| {
            count += own_branches(statement, self.pool);
            if matches!(statement.kind, StatementKind::Call(_, f, _) if self.branching[f]) {
                count += 2;
            }
        });
        count
    }
}

fn own_branches(statement: &Statement, pool: &Pool) -> usize {
    use BinaryOp::{And, Or};
    use ExprKind::{Binary, Select};
    use StatementKind::{If, Switch};

    let mut count = usize::from(matches!(statement.kind, If(..) | Switch(..)));
    if let Some(Effect::Shadow(ShadowStep::Clear | ShadowStep::Note(_))) = statement.effect() {
        count += 2;
    }
    for expression in statement.expressions() {
        pool.visit(expression, &mut |kind| {
            count += usize::from(matches!(kind, Select(_) | Binary(And | Or, ..)));
        });
    }
    count
}
