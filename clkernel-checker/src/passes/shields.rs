//! Puts branching code behind a test that always holds, but that PoCL cannot take for uniform.
//!
//! PoCL takes any place that a uniform branch leads to for one that the whole group reaches, even
//! if a divergent branch leads there too, as after `if (flag && i >= n) return;`. It puts barriers
//! of its own into a loop there, and then leads all work-items the way of the first. Behind a
//! divergent test it takes nothing for uniform. The test costs nothing once work-items are a loop.

use std::mem;
use std::slice;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{Block, ExprKind, Module, Pool, Search, Statement, StatementKind, visit};

/// It follows the funnels, which leave only plain jumps that the group makes together before a
/// barrier.
pub fn insert(module: &mut Module) {
    let pool = &module.pool;
    let meets = Search::new(&module.functions, |s: &Statement| s.group().is_some());
    let branching = Search::new(&module.functions, |s: &Statement| own_branches(s, pool) > 0);
    let mut shielder = Shielder {
        branching: branching.into_functions(),
        pool: &mut module.pool,
        meets: &meets,
    };

    // A function without a barrier is shielded where it is called.
    let entry = module.functions.len() - 1;
    for (index, function) in module.functions.iter_mut().enumerate() {
        if index == entry || meets.in_function(index) {
            let last = function.body.iter().rposition(|s| meets.in_statement(s));
            let tail = function.body.split_off(last.map_or(0, |last| last + 1));
            shielder.block(&mut function.body);
            shielder.shield(tail, &mut function.body);
        }
    }
}

struct Shielder<'a, T> {
    pool: &'a mut Pool,
    meets: &'a Search<T>,
    /// Whether each function has a branch.
    branching: Vec<bool>,
}

impl<T: Fn(&Statement) -> bool> Shielder<'_, T> {
    /// Shields each stretch between barriers and the jumps over them.
    fn block(&mut self, block: &mut Block) {
        let mut stretch = Block::new();
        for mut statement in mem::take(block) {
            if !self.meets.in_statement(&statement) && !statement.is_plain_jump() {
                stretch.push(statement);
                continue;
            }
            self.shield(mem::take(&mut stretch), block);
            for inner in statement.blocks_mut() {
                self.block(inner);
            }
            block.push(statement);
        }
        self.shield(stretch, block);
    }

    /// Leading loops stay outside, where PoCL may rightly run their rounds side by side.
    fn shield(&mut self, mut stretch: Block, out: &mut Block) {
        let is_passed_by_all = |statement: &&Statement| {
            let is_loop = matches!(statement.kind, StatementKind::Loop(_));
            self.branches(slice::from_ref(*statement)) <= usize::from(is_loop)
        };
        let passed = stretch.iter().take_while(is_passed_by_all).count();
        let rest = stretch.split_off(passed);
        out.append(&mut stretch);

        // The mistake takes a uniform branch and a divergent one.
        if self.branches(&rest) < 2 {
            return out.extend(rest);
        }
        let [id, size] = [Query::LocalId, Query::LocalSize].map(|query| self.pool.query(query, 0));
        let (always, extent) = (self.pool.binary(BinaryOp::Less, id, size), rest[0].extent);
        out.push(StatementKind::If(always, rest, Block::new()).at(extent));
    }

    /// A call of a function that has any counts as two.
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
    for expression in statement.expressions() {
        pool.visit(expression, &mut |kind| {
            count += usize::from(matches!(kind, Select(_) | Binary(And | Or, ..)));
        });
    }
    count
}
