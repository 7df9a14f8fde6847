//! Holds jumps back: a work-item notes where it would go, and goes there later.

use std::collections::HashSet;
use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent};

use crate::ir::{Block, Label, Pool, Statement, StatementKind, Type, VariableId, visit};

pub struct Held {
    /// The place in `labels` of the jump that was noted, counted from 1, or 0.
    pub way: VariableId,
    labels: Vec<Label>,
    extent: Extent,
}

/// The labels outside these statements to which they jump, with the place of the first jump.
pub fn jumps(statements: &[Statement]) -> Vec<(Label, Extent)> {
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

impl Held {
    /// Further labels are numbered as they are met.
    pub fn new(labels: &[Label], extent: Extent, pool: &mut Pool) -> Self {
        Self {
            way: pool.variable("way", Type::UINT),
            labels: labels.to_vec(),
            extent,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// What must come before the statements that are enclosed.
    pub fn start(&self, pool: &mut Pool) -> Option<Statement> {
        let onward = pool.zero(Type::UINT);
        (!self.is_empty()).then(|| StatementKind::assign(self.way, onward).at(self.extent))
    }

    /// The statements, with every way out of them leading to their end. A jump to `onward`, which
    /// is where they lead anyway, needs no note.
    pub fn enclose(
        &mut self,
        mut statements: Block,
        onward: Option<Label>,
        pool: &mut Pool,
    ) -> Statement {
        let outer: Vec<Label> = jumps(&statements).into_iter().map(|jump| jump.0).collect();
        for &label in &outer {
            if Some(label) != onward && !self.labels.contains(&label) {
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
                    block.push(StatementKind::assign(self.way, number).at(statement.extent));
                }
                *label = end;
            }
            block.push(statement);
        }
    }

    /// Makes the jump that was noted.
    pub fn release(self, pool: &mut Pool, out: &mut Block) {
        for (number, label) in (1..).zip(self.labels) {
            let way = pool.read(self.way);
            let taken = pool.binary_with(BinaryOp::Equal, way, number);
            out.push(StatementKind::exit_if(taken, label, self.extent).at(self.extent));
        }
    }
}
