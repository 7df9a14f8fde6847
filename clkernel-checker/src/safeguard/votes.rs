//! Keeps a group together on its way to each barrier.
//!
//! Drivers assume that all of a group reach a barrier or none, and where that is false they run
//! checked code for work-items that failed the check. So each decision that a barrier depends on is
//! either shown to be uniform, or voted on. When a vote fails, the group returns from each function
//! up to the kernel.

use std::collections::HashSet;
use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{BinaryOp, Extent};

use super::{Context, loop_exits};
use crate::analysis::{Segment, SegmentKind, Segments, divergent_decisions};
use crate::ir::{
    Arm, Block, DeferredJumps, ExprId, ExprKind, Flag, Label, Loop, Module, Pool, Search, Site,
    SiteId, SiteKind, Statement, StatementKind, Type, outward_jumps, visit,
};
use crate::variant::Safeguard;

pub fn run(module: &mut Module, context: &mut Context) {
    // To its work-group, a sub-group that leaves after a failed vote is one more divergence.
    for group in [Group::SubGroup, Group::WorkGroup] {
        if context.reach.kernel().synchronizes(group) {
            insert(module, context, group);
        }
    }
}

fn insert(module: &mut Module, context: &Context, group: Group) {
    let segments = Segments::of(module, &context.reach, group);
    let mut rewriter = Rewriter {
        group,
        divergent: divergent_decisions(module, group, &segments),
        polling: polling_loops(module, context),
        sites: add_sites(module, group, &segments.decisions),
        exit: module.entry().exit,
        pool: &mut module.pool,
        may_leave: Vec::new(),
    };
    for (function, segments) in module.functions.iter_mut().zip(segments.functions) {
        rewriter.may_leave.push(false);
        rewriter.exit = function.exit;
        if let Some(segments) = segments {
            rewriter.block(&mut function.body, segments);
        }
    }
}

/// Every decision gets a site, voted on or not, so that all variants number their sites alike.
fn add_sites(module: &mut Module, group: Group, decisions: &[Extent]) -> Vec<SiteId> {
    let mut first_name = None;
    module.visit(|statement| match &statement.kind {
        StatementKind::Builtin(call) if statement.group() == Some(group) => {
            first_name.get_or_insert(call.name.as_str());
        }
        StatementKind::Barrier(barrier) if barrier.group == group => {
            first_name.get_or_insert(barrier.function());
        }
        _ => {}
    });
    let kind = SiteKind::Vote(group, first_name.unwrap_or_default().to_owned());
    let sites = decisions
        .iter()
        .map(|&extent| Site::new(kind.clone(), extent));
    sites.map(|site| module.pool.sites.add(site)).collect()
}

/// The loops that, if they have a barrier, vote in each iteration only to learn of faults. A loop
/// whose end depends on data votes on that anyway.
fn polling_loops(module: &Module, context: &Context) -> HashSet<Label> {
    let mut loops = context.cancellable_loops.clone();
    if !context.is_fallback() || !context.variant.has(Safeguard::LoopExits) {
        return loops;
    }
    let faults = Search::new(&module.functions, |statement| context.may_fault(statement));
    for function in &module.functions {
        visit(&function.body, &mut |statement| {
            if let StatementKind::Loop(repeat) = &statement.kind
                && loop_exits::may_run_long(repeat, context)
                && faults.in_statement(statement)
            {
                loops.insert(repeat.exit);
            }
        });
    }
    loops
}

struct Rewriter<'a> {
    pool: &'a mut Pool,
    group: Group,
    divergent: HashSet<usize>,
    polling: HashSet<Label>,
    /// The site of each decision.
    sites: Vec<SiteId>,
    /// Whether a vote may have failed in a call of each function. The last is the present one.
    may_leave: Vec<bool>,
    exit: Label,
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut Block, segments: Vec<Segment>) {
        let mut rest = mem::take(block).into_iter();
        for segment in segments {
            let mut statements: Block = rest.by_ref().take(segment.statements.len()).collect();
            let site = self.site_of_vote(&segment, &statements[0]);

            match (segment.kind, site) {
                (SegmentKind::Plain { .. }, None) => block.append(&mut statements),
                (SegmentKind::Plain { labels, skipping }, Some(site)) => {
                    self.vote_on_jumps(statements, &labels, skipping, site, block);
                }
                (SegmentKind::Synchronizing(inner), _) => {
                    let mut statement = statements.remove(0);
                    for (block, segments) in statement.blocks_mut().into_iter().zip(inner) {
                        self.block(block, segments);
                    }
                    self.vote_on_construct(statement, site, block);
                }
            }
        }
    }

    /// The site at which a segment votes, if it must.
    fn site_of_vote(&self, segment: &Segment, first: &Statement) -> Option<SiteId> {
        let polls = match (&segment.kind, &first.kind) {
            (SegmentKind::Synchronizing(_), StatementKind::Loop(repeat)) => {
                self.polling.contains(&repeat.exit)
            }
            _ => false,
        };
        let decision = segment.decision?;
        (polls || self.divergent.contains(&decision)).then(|| self.sites[decision])
    }

    fn vote_on_construct(
        &mut self,
        mut statement: Statement,
        site: Option<SiteId>,
        out: &mut Block,
    ) {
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
            (StatementKind::Loop(repeat), Some(site)) if !self.always_votes(repeat) => {
                let (mut start, same) = (Block::new(), self.pool.zero(Type::UINT));
                self.vote(site, same, &mut start);
                repeat.body.splice(..0, start);
            }
            _ => {}
        }

        let may_leave = matches!(statement.kind, StatementKind::Call(_, f, _) if self.may_leave[f]);
        out.push(statement);
        if may_leave {
            self.leave_if_failed(extent, out);
        }
    }

    /// Whether every iteration already has a vote of the group.
    fn always_votes(&self, repeat: &Loop) -> bool {
        let is_vote = |statement: &Statement| matches!(statement.kind, StatementKind::Vote(_, group, _) if group == self.group);
        let may_skip = |before| {
            outward_jumps(before)
                .iter()
                .any(|jump| jump.0 == repeat.next)
        };
        let first = repeat.body.iter().position(is_vote);
        repeat.step.iter().any(is_vote) || first.is_some_and(|at| !may_skip(&repeat.body[..at]))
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

    /// Defers each jump until the whole group has reached the end of the statements, and voted.
    fn vote_on_jumps(
        &mut self,
        statements: Block,
        labels: &[Label],
        skipping: usize,
        site: SiteId,
        out: &mut Block,
    ) {
        let extent = self.pool.sites[site].extent;
        let mut deferred = DeferredJumps::new(labels, extent, self.pool);
        out.extend(deferred.start(self.pool));
        out.push(deferred.enclose(statements, None, self.pool));

        let mut ballot = self.pool.read(deferred.target);
        if skipping < labels.len() {
            let skips_barrier =
                self.pool
                    .binary_with(BinaryOp::LessEqual, ballot, skipping as i128);
            let no_jump = self.pool.zero(Type::UINT);
            ballot = self.pool.select(skips_barrier, ballot, no_jump);
        }
        self.vote(site, ballot, out);
        deferred.dispatch(self.pool, out);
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
        if let Some(present) = self.may_leave.last_mut() {
            *present = true;
        }
    }
}
