//! Finds what decides about barriers: the constructs that hold one, and the jumps that pass one.

use std::ops::Range;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::Extent;

use crate::ir::{
    Function, Label, Module, Pool, Search, Site, SiteId, SiteKind, Statement, StatementKind,
};
use crate::passes::held::jumps;

/// A block, cut at each statement that reaches a barrier.
pub type Outline = Vec<Piece>;

pub struct Piece {
    pub statements: Range<usize>,
    pub role: Role,
    /// Where it would vote.
    pub site: Option<SiteId>,
    pub votes: bool,
}

pub enum Role {
    /// Statements without a barrier, with the labels outside them to which they jump. The first
    /// `passing` lie beyond a barrier. Work-items may part and meet again within these statements,
    /// so it is only their end that is voted on.
    Free { labels: Vec<Label>, passing: usize },
    /// One statement that is a barrier or reaches one, with the outlines of its blocks.
    Meets(Vec<Outline>),
}

struct Outliner<'a, T> {
    pool: &'a mut Pool,
    group: Group,
    meets: &'a Search<T>,
    watched: &'a dyn Fn(&Statement) -> bool,
    /// The name of a function that the group must reach together.
    barrier: String,
    /// The labels ahead, the outermost first.
    labels: Vec<Label>,
}

/// The outline of each function that reaches a barrier.
pub fn all(
    module: &mut Module,
    group: Group,
    meets: &Search<impl Fn(&Statement) -> bool>,
    watched: &dyn Fn(&Statement) -> bool,
) -> Vec<Option<Outline>> {
    let mut barrier = String::new();
    module.visit(|statement| match &statement.kind {
        StatementKind::Builtin(call) if statement.group() == Some(group) && barrier.is_empty() => {
            barrier.clone_from(&call.name);
        }
        _ => {}
    });
    let mut outliner = Outliner {
        pool: &mut module.pool,
        group,
        meets,
        watched,
        barrier,
        labels: Vec::new(),
    };

    let outline = |(index, function): (usize, &Function)| {
        outliner.labels = vec![function.exit];
        meets
            .in_function(index)
            .then(|| outliner.block(&function.body, 0))
    };
    module.functions.iter().enumerate().map(outline).collect()
}

impl<T: Fn(&Statement) -> bool> Outliner<'_, T> {
    /// The first `passing` of the labels lie beyond a barrier that follows this block.
    fn block(&mut self, block: &[Statement], mut passing: usize) -> Outline {
        let meets: Vec<bool> = block.iter().map(|s| self.meets.in_statement(s)).collect();
        let mut outline = Outline::new();
        let mut end = block.len();

        for run in meets.chunk_by(|a, b| !a && !b).rev() {
            let statements = end - run.len()..end;
            end = statements.start;
            let piece = if run[0] {
                self.meeting(&block[end], statements, passing)
            } else {
                self.free(block, statements, passing)
            };
            // What may vote, or may jump over a barrier, is as good as one to what comes before.
            if run[0] || piece.site.is_some() {
                passing = self.labels.len();
            }
            outline.push(piece);
        }
        outline.reverse();
        outline
    }

    fn free(&mut self, block: &[Statement], statements: Range<usize>, passing: usize) -> Piece {
        let jumps = jumps(&block[statements.clone()]).into_iter();
        let beyond = &self.labels[..passing];
        let (far, near): (Vec<_>, Vec<_>) = jumps.partition(|jump| beyond.contains(&jump.0));

        Piece {
            statements,
            site: far.first().map(|jump| self.site(jump.1)),
            role: Role::Free {
                labels: far.iter().chain(&near).map(|jump| jump.0).collect(),
                passing: far.len(),
            },
            votes: false,
        }
    }

    fn meeting(
        &mut self,
        statement: &Statement,
        statements: Range<usize>,
        passing: usize,
    ) -> Piece {
        let outer = self.labels.len();
        let inner = match &statement.kind {
            StatementKind::Loop(repeat) => {
                self.labels.push(repeat.exit);
                let step = self.block(&repeat.step, outer + 1);
                self.labels.push(repeat.next);
                vec![self.block(&repeat.body, outer + 1), step]
            }
            StatementKind::Switch(_, arms, exit) => {
                self.labels.push(*exit);
                let last = arms.len() - 1;
                let passing = |index| if index == last { passing } else { outer + 1 };
                let arms = arms.iter().enumerate();
                arms.map(|(index, arm)| self.block(&arm.body, passing(index)))
                    .collect()
            }
            _ => {
                self.labels.extend(statement.labels());
                let blocks = statement.blocks().into_iter();
                blocks.map(|block| self.block(block, passing)).collect()
            }
        };
        self.labels.truncate(outer);

        let decides = matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..) | StatementKind::Loop(_)
        );
        Piece {
            statements,
            role: Role::Meets(inner),
            site: decides.then(|| self.site(statement.extent)),
            votes: (self.watched)(statement),
        }
    }

    fn site(&mut self, extent: Extent) -> SiteId {
        let kind = SiteKind::Vote(self.group, self.barrier.clone());
        self.pool.sites.add(Site { kind, extent })
    }
}
