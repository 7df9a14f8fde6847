//! `goto`, where its label stands in a block that encloses it.
//!
//! A jump forwards leaves a construct that ends at the label. A jump backwards notes its label and
//! starts the whole block again, which then jumps forwards to it.

use clkernel_syntax::typed::{self, BinaryOp, StatementKind as Node};

use super::{Lowerer, Result, refuse};
use crate::ir::{Block, Label, Loop, StatementKind, Type, VariableId};

#[derive(Clone, Copy)]
pub enum Target {
    Ahead(Label),
    Behind {
        /// A jump sets this to the label's index plus one.
        wanted: VariableId,
        again: Label,
        used: bool,
    },
}

impl Lowerer<'_> {
    pub(super) fn goto(&mut self, label: usize) -> Result<()> {
        let label = match self.frame.gotos.get_mut(&label) {
            None => return refuse("a `goto` into a block", self.frame.extent),
            Some(Target::Ahead(label)) => *label,
            Some(Target::Behind {
                wanted,
                again,
                used,
            }) => {
                *used = true;
                let (wanted, again) = (*wanted, *again);
                let number = self.pool.integer(label as i128 + 1, Type::UINT);
                self.assign(wanted, number);
                again
            }
        };
        self.emit(StatementKind::Exit(label));
        Ok(())
    }

    pub(super) fn with_labels(&mut self, statements: &[typed::Statement]) -> Result<()> {
        let (wanted, again) = (self.pool.variable("label", Type::UINT), self.pool.label());
        let mut labels = Vec::new();
        for (position, statement) in statements.iter().enumerate() {
            if let Node::Label(index) = statement.kind {
                let end = self.pool.label();
                self.frame.gotos.insert(index, Target::Ahead(end));
                labels.push((position, index, end));
            }
        }

        let (mut runs, mut start) = (Vec::new(), 0);
        for &(position, index, _) in &labels {
            runs.push(
                self.apart(|lowerer| lowerer.sequence(&statements[start..position]))?
                    .0,
            );
            self.frame.gotos.insert(
                index,
                Target::Behind {
                    wanted,
                    again,
                    used: false,
                },
            );
            start = position + 1;
        }
        runs.push(
            self.apart(|lowerer| lowerer.sequence(&statements[start..]))?
                .0,
        );

        let extent = self.frame.extent;
        let mut whole = Block::new();
        for &(_, index, end) in &labels {
            if let Some(Target::Behind { used: true, .. }) = self.frame.gotos.remove(&index) {
                let wanted = self.pool.read(wanted);
                let is_wanted = self
                    .pool
                    .binary_with(BinaryOp::Equal, wanted, index as i128 + 1);
                whole.push(StatementKind::exit_if(is_wanted, end, extent).at(extent));
            }
        }
        let repeats = !whole.is_empty();

        let mut ends = labels.iter().map(|label| label.2);
        for run in runs {
            whole.extend(run);
            if let Some(end) = ends.next() {
                whole = vec![StatementKind::Labelled(whole, end).at(extent)];
            }
        }
        if repeats {
            self.repeat_from(whole, wanted, again);
        } else {
            self.frame.block.extend(whole);
        }
        Ok(())
    }

    fn repeat_from(&mut self, mut body: Block, wanted: VariableId, next: Label) {
        let (exit, none) = (self.pool.label(), self.pool.zero(Type::UINT));
        body.push(StatementKind::Exit(exit).at(self.frame.extent));
        self.assign(wanted, none);
        self.emit(StatementKind::Loop(Box::new(Loop {
            body,
            next,
            step: Block::new(),
            exit,
            unroll: None,
        })));
    }
}
