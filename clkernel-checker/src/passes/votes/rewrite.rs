//! Writes the votes. When one fails the group leaves each function, up to the kernel's end.

use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{BinaryOp, Extent};

use super::outline::{Outline, Role};
use crate::ir::{
    Arm, Block, ExprId, ExprKind, Flag, Label, Module, Pool, SiteId, Statement, StatementKind, Type,
};
use crate::passes::held::Held;

struct Rewriter<'a> {
    pool: &'a mut Pool,
    group: Group,
    /// Whether the group may be leaving after each function. The last is the present one.
    leaves: Vec<bool>,
    exit: Label,
}

pub fn all(module: &mut Module, group: Group, outlines: Vec<Option<Outline>>) {
    let mut rewriter = Rewriter {
        exit: module.entry().exit,
        pool: &mut module.pool,
        group,
        leaves: Vec::new(),
    };
    for (function, outline) in module.functions.iter_mut().zip(outlines) {
        rewriter.leaves.push(false);
        rewriter.exit = function.exit;
        if let Some(outline) = outline {
            rewriter.block(&mut function.body, outline);
        }
    }
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut Block, outline: Outline) {
        let mut rest = mem::take(block).into_iter();
        for piece in outline {
            let mut statements: Block = rest.by_ref().take(piece.statements.len()).collect();
            let site = piece.site.filter(|_| piece.votes);

            match (piece.role, site) {
                (Role::Free { .. }, None) => block.append(&mut statements),
                (Role::Free { labels, passing }, Some(site)) => {
                    self.vote_on_jumps(statements, &labels, passing, site, block);
                }
                (Role::Meets(outlines), _) => {
                    let mut statement = statements.remove(0);
                    for (inner, outline) in statement.blocks_mut().into_iter().zip(outlines) {
                        self.block(inner, outline);
                    }
                    self.meeting(statement, site, block);
                }
            }
        }
    }

    fn meeting(&mut self, mut statement: Statement, site: Option<SiteId>, out: &mut Block) {
        let extent = statement.extent;
        match (&mut statement.kind, site) {
            (StatementKind::If(condition, ..), Some(site)) => {
                let fails = self.pool.not(*condition);
                let holds = self.pool.not(fails);
                *condition = self.keep(holds, extent, out);
                self.vote(site, *condition, out);
            }
            (StatementKind::Switch(value, arms, _), Some(site)) => {
                *value = self.keep(*value, extent, out);
                let arm = self.arm_number(*value, arms);
                self.vote(site, arm, out);
            }
            (StatementKind::Loop(repeat), Some(site)) => {
                let (mut start, same) = (Block::new(), self.pool.zero(Type::UINT));
                self.vote(site, same, &mut start);
                repeat.body.splice(..0, start);
            }
            _ => {}
        }

        let may_leave = matches!(statement.kind, StatementKind::Call(_, f, _) if self.leaves[f]);
        out.push(statement);
        if may_leave {
            self.leave_if_failed(extent, out);
        }
    }

    /// The place of the arm that a value selects, counted from 1, or 0 for the default.
    fn arm_number(&mut self, value: ExprId, arms: &[Arm]) -> ExprId {
        let mut number = self.pool.zero(Type::UINT);
        for (place, arm) in (1..).zip(arms).filter(|(_, arm)| !arm.default) {
            for &(low, high) in &arm.cases {
                let above = self.pool.binary_with(BinaryOp::GreaterEqual, value, low);
                let below = self.pool.binary_with(BinaryOp::LessEqual, value, high);
                let within = self.pool.binary(BinaryOp::And, above, below);
                let place = self.pool.integer(place, Type::UINT);
                number = self.pool.select(within, place, number);
            }
        }
        number
    }

    /// Holds back each jump until all have reached the end of the statements, and voted.
    fn vote_on_jumps(
        &mut self,
        statements: Block,
        labels: &[Label],
        passing: usize,
        site: SiteId,
        out: &mut Block,
    ) {
        let extent = self.pool.sites[site].extent;
        let mut held = Held::new(labels, extent, self.pool);
        out.extend(held.start(self.pool));
        out.push(held.enclose(statements, None, self.pool));

        let mut ballot = self.pool.read(held.way);
        if passing < labels.len() {
            let is_far = self
                .pool
                .binary_with(BinaryOp::LessEqual, ballot, passing as i128);
            let onward = self.pool.zero(Type::UINT);
            ballot = self.pool.select(is_far, ballot, onward);
        }
        self.vote(site, ballot, out);
        held.release(self.pool, out);
    }

    fn keep(&mut self, value: ExprId, extent: Extent, out: &mut Block) -> ExprId {
        let kept = self.pool.temporary("choice", self.pool.ty(value));
        out.push(StatementKind::assign(kept, value).at(extent));
        self.pool.read(kept)
    }

    fn vote(&mut self, site: SiteId, ballot: ExprId, out: &mut Block) {
        let extent = self.pool.sites[site].extent;
        out.push(StatementKind::Vote(site, self.group, ballot).at(extent));
        self.leave_if_failed(extent, out);
    }

    fn leave_if_failed(&mut self, extent: Extent, out: &mut Block) {
        let leaving = self
            .pool
            .add(ExprKind::Flag(Flag::Leaving(self.group)), Type::INT);
        out.push(StatementKind::exit_if(leaving, self.exit, extent).at(extent));
        if let Some(present) = self.leaves.last_mut() {
            *present = true;
        }
    }
}
