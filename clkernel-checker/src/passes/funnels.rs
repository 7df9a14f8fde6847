//! Adds the barriers without which PoCL runs guarded code for work-items that failed the guard.
//!
//! Where a way that has passed a barrier joins one that has not, PoCL copies all that follows, once
//! for each jump to that place. It then takes the copy that a group's first work-item reaches for
//! the way of all. So work-items that have parted must meet at a barrier before such a join. A
//! second barrier after the join keeps the optimiser from leading jumps past it.
//!
//! They must also meet before a branch that may skip a barrier. The optimiser would else lead those
//! ways for which it knows the outcome straight to that barrier, which makes it such a join.

use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{BinaryOp, Extent};

use super::held::{Held, jumps};
use crate::ir::{Block, ExprKind, Label, Module, Pool, Search, Statement, StatementKind, Type};

/// It needs the votes, by which a group makes each jump over a barrier together.
pub fn insert(module: &mut Module) {
    let meets = Search::new(&module.functions, |statement: &Statement| {
        statement.group() == Some(Group::WorkGroup)
    });
    let mut funneller = Funneller {
        pool: &mut module.pool,
        meets: &meets,
    };

    for function in &mut module.functions {
        let Some(last) = function.body.iter().rposition(|s| meets.in_statement(s)) else {
            continue;
        };
        if !jumps(&function.body[..=last]).is_empty() {
            let exit = mem::replace(&mut function.exit, funneller.pool.label());
            let body = StatementKind::Labelled(mem::take(&mut function.body), exit);
            function.body.push(body.at(function.extent));
        }
        let tail = funneller.block(&mut function.body);
        function.body.extend(tail);
    }
}

struct Funneller<'a, T> {
    pool: &'a mut Pool,
    meets: &'a Search<T>,
}

impl<T: Fn(&Statement) -> bool> Funneller<'_, T> {
    /// Sees to a block up to its last barrier, and takes the rest out of it.
    fn block(&mut self, block: &mut Block) -> Block {
        let mut free = Block::new();
        for statement in mem::take(block) {
            if !self.meets.in_statement(&statement) {
                free.push(statement);
                continue;
            }
            let may_have_parted = self.before_barrier(mem::take(&mut free), block);
            if may_have_parted && statement.group().is_none() {
                block.push(self.pool.barrier().at(statement.extent));
            }
            if statement.is_barrier() || matches!(statement.kind, StatementKind::Vote(..)) {
                block.push(statement);
            } else if statement.blocks().is_empty() {
                // Work-items may have parted within the call, after its last barrier.
                let barrier = self.pool.barrier().at(statement.extent);
                block.extend([statement, barrier]);
            } else {
                self.construct(statement, block)
                    .release(self.pool, &mut free);
            }
        }
        free
    }

    /// Jumps from here pass a barrier, so the group makes them together. Tells whether there may be
    /// a branch after the last of them.
    fn before_barrier(&mut self, mut free: Block, out: &mut Block) -> bool {
        let has_jump = |statement| !jumps(std::slice::from_ref(statement)).is_empty();
        let end = free.iter().rposition(has_jump).map_or(0, |last| last + 1);
        let rest = free.split_off(end);
        if free
            .iter()
            .all(|statement| self.is_straight(statement) || self.is_jump(statement))
        {
            out.append(&mut free);
        } else {
            self.funnel(free, None, out);
        }
        let branches = !rest.iter().all(|statement| self.is_straight(statement));
        out.extend(rest);
        branches
    }

    /// Gives the jumps out of the construct that some of the group may make and others not.
    fn construct(&mut self, mut statement: Statement, out: &mut Block) -> Held {
        let extent = statement.extent;
        let mut held = Held::new(&[], extent, self.pool);
        match &mut statement.kind {
            StatementKind::Loop(repeat) => {
                self.close(&mut repeat.body, Some(repeat.next));
                self.close(&mut repeat.step, None);
            }
            StatementKind::Switch(_, arms, exit) => {
                if let Some((last, others)) = arms.split_last_mut() {
                    others
                        .iter_mut()
                        .for_each(|arm| self.close(&mut arm.body, None));
                    self.close_and_hold(&mut last.body, Some(*exit), &mut held, extent);
                }
            }
            _ => {
                let end = statement.labels().pop();
                for block in statement.blocks_mut() {
                    self.close_and_hold(block, end, &mut held, extent);
                }
            }
        }
        if matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..)
        ) {
            // Without these, PoCL 3.1 can abort on a choice among three ways.
            for arm in statement.blocks_mut() {
                if arm.first().is_some_and(|first| !first.is_barrier()) {
                    arm.insert(0, self.pool.barrier().at(extent));
                }
            }
        }
        out.extend(held.start(self.pool));
        out.push(statement);
        out.push(self.pool.barrier().at(extent));
        held
    }

    /// For a block from which only the jump to `onward` passes no barrier.
    fn close(&mut self, block: &mut Block, onward: Option<Label>) {
        let tail = self.block(block);
        if tail.iter().all(|statement| self.is_straight(statement)) {
            block.extend(tail);
        } else {
            self.funnel(tail, onward, block);
        }
    }

    fn close_and_hold(
        &mut self,
        block: &mut Block,
        onward: Option<Label>,
        held: &mut Held,
        extent: Extent,
    ) {
        let tail = self.block(block);
        if tail.iter().all(|statement| self.is_straight(statement)) {
            return block.extend(tail);
        }
        block.push(held.enclose(tail, onward, self.pool));
        block.push(self.pool.barrier().at(extent));
    }

    fn funnel(&mut self, statements: Block, onward: Option<Label>, out: &mut Block) {
        let extent = statements[0].extent;
        let mut held = Held::new(&[], extent, self.pool);
        let enclosed = held.enclose(statements, onward, self.pool);
        out.extend(held.start(self.pool));
        out.extend([enclosed, self.pool.barrier().at(extent)]);
        held.release(self.pool, out);
    }

    fn is_straight(&self, statement: &Statement) -> bool {
        use StatementKind::{Assign, Load, Store};
        match statement.kind {
            Assign(_, _, value) if matches!(self.pool.ty(value), Type::Array(..)) => false,
            Assign(..) | Load(..) | Store(..) => !self.may_branch(statement),
            _ => false,
        }
    }

    fn is_jump(&self, statement: &Statement) -> bool {
        statement.is_plain_jump() && !self.may_branch(statement)
    }

    fn may_branch(&self, statement: &Statement) -> bool {
        use ExprKind::{Binary, Call, Helper, Select, ToInteger};
        let branches = |kind: &ExprKind| {
            matches!(
                kind,
                Select(_)
                    | Call(..)
                    | Helper(..)
                    | ToInteger(..)
                    | Binary(BinaryOp::And | BinaryOp::Or, ..)
            )
        };
        (statement.expressions().into_iter()).any(|id| self.pool.any(id, branches))
    }
}
