//! Jumps out of a run of statements, and a way to defer them: a work-item records where it would
//! jump, goes to the end of the statements, and makes the jump later.

use std::collections::HashSet;
use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent};

use super::{Block, Label, Pool, Statement, StatementKind, Type, VariableId, visit};

pub struct DeferredJumps {
    /// The place in `labels` of the jump that was recorded, counted from 1, or 0.
    pub target: VariableId,
    labels: Vec<Label>,
    extent: Extent,
}

/// The labels outside these statements to which they jump, each with the place of its first jump.
pub fn outward_jumps(statements: &[Statement]) -> Vec<(Label, Extent)> {
    let mut inside = HashSet::new();
    let mut jumps = Vec::new();
    visit(statements, &mut |statement| {
        inside.extend(statement.labels());
        if let StatementKind::Exit(label) = statement.kind
            && inside.insert(label)
        {
            jumps.push((label, statement.extent));
        }
    });
    jumps
}

impl DeferredJumps {
    /// Labels beyond these are numbered as `enclose` meets them.
    pub fn new(labels: &[Label], extent: Extent, pool: &mut Pool) -> Self {
        Self {
            target: pool.variable("way", Type::UINT),
            labels: labels.to_vec(),
            extent,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// What must come before the statements that are enclosed.
    pub fn start(&self, pool: &mut Pool) -> Option<Statement> {
        let fallthrough = pool.zero(Type::UINT);
        (!self.is_empty()).then(|| StatementKind::assign(self.target, fallthrough).at(self.extent))
    }

    /// The statements, with every jump out of them redirected to their end. A jump to
    /// `fallthrough`, which is where their end leads anyway, is not recorded.
    pub fn enclose(
        &mut self,
        mut statements: Block,
        fallthrough: Option<Label>,
        pool: &mut Pool,
    ) -> Statement {
        let outer: Vec<Label> = outward_jumps(&statements)
            .into_iter()
            .map(|jump| jump.0)
            .collect();
        for &label in &outer {
            if Some(label) != fallthrough && !self.labels.contains(&label) {
                self.labels.push(label);
            }
        }
        let end = pool.label();
        self.redirect(&mut statements, &outer, end, pool);
        StatementKind::Labelled(statements, end).at(self.extent)
    }

    fn redirect(&self, block: &mut Block, outer: &[Label], end: Label, pool: &mut Pool) {
        for mut statement in mem::take(block) {
            for inner in statement.blocks_mut() {
                self.redirect(inner, outer, end, pool);
            }
            if let StatementKind::Exit(label) = &mut statement.kind
                && outer.contains(label)
            {
                if let Some(index) = self.labels.iter().position(|other| other == label) {
                    let number = pool.integer(index as i128 + 1, Type::UINT);
                    block.push(StatementKind::assign(self.target, number).at(statement.extent));
                }
                *label = end;
            }
            block.push(statement);
        }
    }

    /// Makes the jump that was recorded.
    pub fn dispatch(self, pool: &mut Pool, out: &mut Block) {
        for (number, label) in (1..).zip(self.labels) {
            let target = pool.read(self.target);
            let taken = pool.binary_with(BinaryOp::Equal, target, number);
            out.push(StatementKind::exit_if(taken, label, self.extent).at(self.extent));
        }
    }
}
