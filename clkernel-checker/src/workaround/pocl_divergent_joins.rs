//! PoCL 3.1 and 7.1: after a barrier that a group may skip, guarded code runs for work-items that
//! failed the guard.
//!
//! Where a path with a barrier joins one without, PoCL duplicates the code after the join, once for
//! each jump to it. It then sends the whole group to the copy that its first work-item reaches. So
//! work-items that have diverged must reconverge at a barrier before such a join. A second barrier
//! after the join keeps the optimiser from threading jumps past it.
//!
//! They must also reconverge before a branch that may skip a barrier. Otherwise the optimiser
//! threads the paths on which it knows the outcome straight to that barrier, and makes it such a join.

use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{BinaryOp, Extent};

use crate::analysis::Reach;
use crate::ir::{
    Block, DeferredJumps, Effect, ExprKind, Label, Module, Pool, ShadowStep, Statement,
    StatementKind, Type, outward_jumps,
};
use crate::safeguard::Context;

/// It relies on the votes, by which a group makes each jump over a barrier together.
pub fn run(module: &mut Module, context: &mut Context) {
    let mut inserter = Inserter {
        pool: &mut module.pool,
        reach: &context.reach,
    };

    for function in &mut module.functions {
        let Some(last) = function
            .body
            .iter()
            .rposition(|each| inserter.synchronizes(each))
        else {
            continue;
        };
        if !outward_jumps(&function.body[..=last]).is_empty() {
            let exit = mem::replace(&mut function.exit, inserter.pool.label());
            let body = StatementKind::Labelled(mem::take(&mut function.body), exit);
            function.body.push(body.at(function.extent));
        }
        let tail = inserter.block(&mut function.body);
        function.body.extend(tail);
    }
}

struct Inserter<'a> {
    pool: &'a mut Pool,
    reach: &'a Reach,
}

impl Inserter<'_> {
    fn synchronizes(&self, statement: &Statement) -> bool {
        self.reach
            .statement(statement)
            .synchronizes(Group::WorkGroup)
    }

    /// Rewrites a block up to its last barrier, and removes and returns the statements after it.
    fn block(&mut self, block: &mut Block) -> Block {
        let mut pending = Block::new();
        for statement in mem::take(block) {
            if !self.synchronizes(&statement) {
                pending.push(statement);
                continue;
            }
            let may_have_diverged = self.before_barrier(mem::take(&mut pending), block);
            if may_have_diverged && statement.group().is_none() {
                block.push(StatementKind::barrier().at(statement.extent));
            }
            if statement.is_barrier() || matches!(statement.kind, StatementKind::Vote(..)) {
                block.push(statement);
            } else if statement.blocks().is_empty() {
                // Work-items may have diverged within the call, after its last barrier.
                let barrier = StatementKind::barrier().at(statement.extent);
                block.extend([statement, barrier]);
            } else {
                self.construct(statement, block)
                    .dispatch(self.pool, &mut pending);
            }
        }
        pending
    }

    /// Adds the statements that precede a barrier. Their jumps skip it, so the group makes those
    /// together. Tells whether there may be a branch after the last jump.
    fn before_barrier(&mut self, mut pending: Block, out: &mut Block) -> bool {
        let has_jump = |statement| !outward_jumps(std::slice::from_ref(statement)).is_empty();
        let end = pending
            .iter()
            .rposition(has_jump)
            .map_or(0, |last| last + 1);
        let rest = pending.split_off(end);
        if pending
            .iter()
            .all(|statement| self.is_branchless(statement) || self.is_simple_jump(statement))
        {
            out.append(&mut pending);
        } else {
            self.reconverge(pending, None, out);
        }
        let branches = !rest.iter().all(|statement| self.is_branchless(statement));
        out.extend(rest);
        branches
    }

    /// Adds a branch or loop that contains a barrier. Returns its divergent outward jumps, deferred.
    fn construct(&mut self, mut statement: Statement, out: &mut Block) -> DeferredJumps {
        let extent = statement.extent;
        let mut deferred = DeferredJumps::new(&[], extent, self.pool);
        match &mut statement.kind {
            StatementKind::Loop(repeat) => {
                self.rewrite(&mut repeat.body, Some(repeat.next));
                self.rewrite(&mut repeat.step, None);
            }
            StatementKind::Switch(_, arms, exit) => {
                if let Some((last, others)) = arms.split_last_mut() {
                    others
                        .iter_mut()
                        .for_each(|arm| self.rewrite(&mut arm.body, None));
                    self.rewrite_deferring_jumps(
                        &mut last.body,
                        Some(*exit),
                        &mut deferred,
                        extent,
                    );
                }
            }
            _ => {
                let end = statement.labels().pop();
                for block in statement.blocks_mut() {
                    self.rewrite_deferring_jumps(block, end, &mut deferred, extent);
                }
            }
        }
        if matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..)
        ) {
            // Without these, PoCL 3.1 can abort on a choice among three paths.
            for arm in statement.blocks_mut() {
                if arm.first().is_some_and(|first| !first.is_barrier()) {
                    arm.insert(0, StatementKind::barrier().at(extent));
                }
            }
        }
        out.extend(deferred.start(self.pool));
        out.push(statement);
        out.push(StatementKind::barrier().at(extent));
        deferred
    }

    /// Rewrites a block from which every jump but the one to `fallthrough` skips a barrier.
    fn rewrite(&mut self, block: &mut Block, fallthrough: Option<Label>) {
        let tail = self.block(block);
        if tail.iter().all(|statement| self.is_branchless(statement)) {
            block.extend(tail);
        } else {
            self.reconverge(tail, fallthrough, block);
        }
    }

    fn rewrite_deferring_jumps(
        &mut self,
        block: &mut Block,
        fallthrough: Option<Label>,
        deferred: &mut DeferredJumps,
        extent: Extent,
    ) {
        let tail = self.block(block);
        if tail.iter().all(|statement| self.is_branchless(statement)) {
            return block.extend(tail);
        }
        block.push(deferred.enclose(tail, fallthrough, self.pool));
        block.push(StatementKind::barrier().at(extent));
    }

    fn reconverge(&mut self, statements: Block, fallthrough: Option<Label>, out: &mut Block) {
        let extent = statements[0].extent;
        let mut deferred = DeferredJumps::new(&[], extent, self.pool);
        let enclosed = deferred.enclose(statements, fallthrough, self.pool);
        out.extend(deferred.start(self.pool));
        out.extend([enclosed, StatementKind::barrier().at(extent)]);
        deferred.dispatch(self.pool, out);
    }

    fn is_branchless(&self, statement: &Statement) -> bool {
        use StatementKind::{Assign, Load, Store};
        match statement.kind {
            Assign(_, _, value) if matches!(self.pool.ty(value), Type::Array(..)) => false,
            Assign(..) | Load(..) | Store(..) => !self.may_branch(statement),
            _ => matches!(
                statement.effect(),
                Some(Effect::Shadow(ShadowStep::NextPhase))
            ),
        }
    }

    fn is_simple_jump(&self, statement: &Statement) -> bool {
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
