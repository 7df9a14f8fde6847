//! Cuts functions at their barriers, and lists the decisions that a barrier depends on: the
//! branches and loops that contain one, and the jumps that skip one.
//!
//! "Barrier" stands here for anything that the whole group must reach together.

use std::ops::Range;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::Extent;

use super::Reach;
use crate::ir::{Function, Label, Module, Statement, StatementKind, outward_jumps};

pub struct Segments {
    /// The body of each function, if it reaches a barrier.
    pub functions: Vec<Option<Vec<Segment>>>,
    /// Where each decision stands.
    pub decisions: Vec<Extent>,
}

/// A run of the statements in a block.
pub struct Segment {
    pub statements: Range<usize>,
    pub kind: SegmentKind,
    /// An index into [`Segments::decisions`].
    pub decision: Option<usize>,
}

pub enum SegmentKind {
    /// Statements without a barrier. Work-items may diverge and reconverge within them, so only the
    /// label to which they finally jump matters.
    Plain {
        /// The labels outside the statements to which they jump.
        labels: Vec<Label>,
        /// A jump to one of the first so many labels skips a barrier.
        skipping: usize,
    },
    /// One statement that is a barrier or reaches one, with the segments of each of its blocks.
    Synchronizing(Vec<Vec<Segment>>),
}

impl Segments {
    pub fn of(module: &Module, reach: &Reach, group: Group) -> Self {
        let mut cutter = Cutter {
            reach,
            group,
            labels: Vec::new(),
            decisions: Vec::new(),
        };
        let cut = |(id, function): (usize, &Function)| {
            cutter.labels = vec![function.exit];
            let synchronizes = reach.function(id).synchronizes(group);
            synchronizes.then(|| cutter.block(&function.body, 0))
        };
        Self {
            functions: module.functions.iter().enumerate().map(cut).collect(),
            decisions: cutter.decisions,
        }
    }
}

struct Cutter<'a> {
    reach: &'a Reach,
    group: Group,
    /// The labels of the enclosing constructs, the outermost first.
    labels: Vec<Label>,
    decisions: Vec<Extent>,
}

impl Cutter<'_> {
    /// A jump to one of the first `skipping` labels skips a barrier that follows this block.
    fn block(&mut self, block: &[Statement], mut skipping: usize) -> Vec<Segment> {
        let synchronizes = |each| self.reach.statement(each).synchronizes(self.group);
        let marks: Vec<bool> = block.iter().map(synchronizes).collect();
        let mut segments = Vec::new();
        let mut end = block.len();

        for run in marks.chunk_by(|a, b| !a && !b).rev() {
            let statements = end - run.len()..end;
            end = statements.start;
            let segment = if run[0] {
                self.synchronizing(&block[end], statements, skipping)
            } else {
                self.plain(block, statements, skipping)
            };
            // A decision may get a vote, which is itself a barrier to the statements before it.
            if run[0] || segment.decision.is_some() {
                skipping = self.labels.len();
            }
            segments.push(segment);
        }
        segments.reverse();
        segments
    }

    fn plain(&mut self, block: &[Statement], statements: Range<usize>, skipping: usize) -> Segment {
        let jumps = outward_jumps(&block[statements.clone()]).into_iter();
        let beyond_barrier = &self.labels[..skipping];
        let (far, near): (Vec<_>, Vec<_>) =
            jumps.partition(|jump| beyond_barrier.contains(&jump.0));

        Segment {
            statements,
            decision: far.first().map(|jump| self.decision(jump.1)),
            kind: SegmentKind::Plain {
                labels: far.iter().chain(&near).map(|jump| jump.0).collect(),
                skipping: far.len(),
            },
        }
    }

    fn synchronizing(
        &mut self,
        statement: &Statement,
        statements: Range<usize>,
        skipping: usize,
    ) -> Segment {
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
                let skipping = |index| if index == last { skipping } else { outer + 1 };
                let arms = arms.iter().enumerate();
                arms.map(|(index, arm)| self.block(&arm.body, skipping(index)))
                    .collect()
            }
            _ => {
                self.labels.extend(statement.labels());
                let blocks = statement.blocks().into_iter();
                blocks.map(|block| self.block(block, skipping)).collect()
            }
        };
        self.labels.truncate(outer);

        let decides = matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Switch(..) | StatementKind::Loop(_)
        );
        Segment {
            statements,
            kind: SegmentKind::Synchronizing(inner),
            decision: decides.then(|| self.decision(statement.extent)),
        }
    }

    fn decision(&mut self, extent: Extent) -> usize {
        self.decisions.push(extent);
        self.decisions.len() - 1
    }
}
