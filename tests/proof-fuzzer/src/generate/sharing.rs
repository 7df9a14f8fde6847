//! Kernels whose work-items share memory as real ones do, or nearly so.
//!
//! Random indices would nearly all race, and a slip in the proof of races shows only where it finds
//! none. So these are made of ids, counters and strides, and are repeated with small changes.

use std::mem;

use super::Generator;
use super::expression::{COMPARISONS, binary, read};
use crate::integer::Operator::*;
use crate::integer::Type;
use crate::kernel::{Block, Expr, Loop, LoopForm, Node, Query, Statement, VariableId};

/// What the indices at some point are made of.
#[derive(Clone, Default)]
pub struct Layout {
    /// What differs between work-items, the main one first.
    ids: Vec<Expr>,
    counters: Vec<Expr>,
    /// The limits of the guards and loops around it, which make good strides.
    limits: Vec<Expr>,
    index: Option<Expr>,
}

impl Generator<'_> {
    pub(super) fn sharing_body(&mut self, is_local: bool) -> Block {
        let (mut body, mut layout) = (Vec::new(), Layout::default());
        for place in 0..self.pick(&[1, 1, 2, 2, 3]) {
            let id = self.sharing_id(is_local, place);
            let variable = self.index_variable();
            body.push(Statement::Assign(variable, None, id));
            layout.ids.push(read(variable));
        }
        body.extend(self.sharing_block(3, layout));
        body
    }

    fn sharing_id(&mut self, is_local: bool, place: usize) -> Expr {
        let query = |query, dimension| Expr::from(Node::Query(query, dimension));
        let usual = if is_local {
            Query::LocalId
        } else {
            Query::GlobalId
        };
        match self.rng.u32(..12) {
            0 => self.id(),
            1 | 2 if place > 0 => query(self.pick(&[Query::LocalId, Query::GroupId]), 0),
            3 if !is_local => {
                let size = self.pick(&[Query::LocalSize, Query::LocalSize, Query::NumGroups]);
                let start = binary(Multiply, query(Query::GroupId, 0), query(size, 0));
                binary(Add, start, query(Query::LocalId, 0))
            }
            _ => query(usual, place),
        }
    }

    fn index_variable(&mut self) -> VariableId {
        let variable = self.new_variable();
        if !self.one_in(3) {
            self.function.variables[variable] = Type::INT;
        }
        variable
    }

    fn sharing_block(&mut self, depth: u32, mut layout: Layout) -> Block {
        let mut block = Vec::new();
        for _ in 0..self.rng.u32(1..=3) {
            match self.rng.u32(..if depth == 0 { 12 } else { 22 }) {
                0..8 => {
                    let index = self.shared_index(&mut layout);
                    block.push(self.access(index));
                }
                8..11 => block.push(self.barrier()),
                11 => self.statements(depth.min(1), &mut block),
                12..16 => block.push(self.sharing_guard(depth - 1, layout.clone())),
                _ => self.sharing_loop(depth - 1, layout.clone(), &mut block),
            }
        }
        block
    }

    pub(super) fn barrier(&mut self) -> Statement {
        self.counts.barriers += 1;
        Statement::Barrier(self.counts.barriers)
    }

    fn choose(&mut self, among: &[Expr]) -> Expr {
        match self.rng.choice(among) {
            Some(chosen) => chosen.clone(),
            None => self.invariant(),
        }
    }

    fn digit(&mut self, layout: &Layout) -> Expr {
        self.choose(&[&layout.ids[..], &layout.counters].concat())
    }

    fn pitch(&mut self, layout: &Layout) -> Expr {
        match self.rng.u32(..6) {
            0..3 => self.choose(&layout.limits),
            3 => self.choose(&layout.counters),
            _ => self.invariant(),
        }
    }

    fn shared_index(&mut self, layout: &mut Layout) -> Expr {
        if let Some(index) = layout.index.clone().filter(|_| !self.one_in(4)) {
            let op = self.pick(&[Add, Add, Subtract]);
            return match self.rng.u32(..6) {
                0 => binary(op, index, self.constant()),
                1 | 2 => binary(op, index, self.pitch(layout)),
                _ => index,
            };
        }
        let mut digits = layout.ids.clone();
        digits.extend(
            (!self.one_in(4))
                .then(|| layout.counters.last().cloned())
                .flatten(),
        );
        self.rng.shuffle(&mut digits);
        if self.one_in(6) {
            let (whole, by) = (digits.swap_remove(0), self.pitch(layout));
            let other = if self.one_in(5) {
                self.pitch(layout)
            } else {
                by.clone()
            };
            digits.extend([
                binary(Divide, whole.clone(), by),
                binary(Remainder, whole, other),
            ]);
        }
        if self.one_in(6) {
            digits.remove(0);
        }

        let mut index = digits.pop().unwrap_or_else(|| self.constant());
        for digit in digits {
            index = binary(Add, binary(Multiply, index, self.pitch(layout)), digit);
        }
        if self.one_in(4) {
            index = binary(Multiply, index, self.pitch(layout));
        }
        layout.index.insert(index).clone()
    }

    fn sharing_guard(&mut self, depth: u32, mut layout: Layout) -> Statement {
        let (digit, limit) = (self.digit(&layout), self.pitch(&layout));
        let condition = match self.rng.u32(..10) {
            0 | 1 => binary(Equal, digit, self.constant()),
            2 => binary(
                Equal,
                binary(Remainder, digit, limit.clone()),
                self.constant(),
            ),
            3 => binary(self.pick(&COMPARISONS), self.parameter(), self.constant()),
            4 => binary(self.pick(&COMPARISONS), digit, limit.clone()),
            _ => binary(Less, digit, limit.clone()),
        };
        layout.limits = vec![limit];
        let then = self.sharing_block(depth, layout.clone());
        let otherwise = match self.rng.u32(..8) {
            0 | 1 => self.sharing_block(depth, layout),
            2 if self.is_in_loop => vec![if self.rng.bool() {
                Statement::Break
            } else {
                Statement::Continue
            }],
            3 => vec![Statement::Return(None)],
            _ => Vec::new(),
        };
        Statement::If(condition, then, otherwise)
    }

    fn sharing_loop(&mut self, depth: u32, mut layout: Layout, block: &mut Block) {
        let number = |value| Expr::from(Node::Constant(value));
        let (limit, counter) = (self.invariant(), self.index_variable());
        let below = binary(Less, read(counter), limit.clone());
        let (first, condition, (op, by)) = match self.rng.u32(..8) {
            0..3 => (number(0), below, (Add, number(1))),
            3 => (number(1), below, (Multiply, number(2))),
            4 | 5 => {
                let positive = binary(Greater, read(counter), number(0));
                let first = if self.one_in(6) {
                    self.digit(&layout)
                } else {
                    limit.clone()
                };
                (first, positive, (ShiftRight, number(1)))
            }
            _ => {
                let size = Node::Query(self.pick(&[Query::GlobalSize, Query::LocalSize]), 0);
                let stride = if self.one_in(4) {
                    self.invariant()
                } else {
                    size.into()
                };
                let first = mem::replace(&mut layout.ids[0], read(counter));
                layout.index = None;
                (first, below, (Add, stride))
            }
        };
        if self.rng.bool() {
            layout.index = None;
        }
        layout.counters.push(read(counter));
        layout
            .limits
            .push(if op == Add { limit } else { read(counter) });

        let was_in_loop = mem::replace(&mut self.is_in_loop, true);
        let mut body = self.sharing_block(depth, layout);
        self.is_in_loop = was_in_loop;
        let step = Statement::Assign(counter, Some(op), by);
        if self.rng.bool() {
            body.insert(self.pick(&[0, body.len(), body.len()]), self.barrier());
        }
        let form = if self.one_in(4) {
            body.insert(self.rng.usize(..=body.len()), step);
            if self.rng.bool() {
                LoopForm::While
            } else {
                LoopForm::DoWhile
            }
        } else {
            LoopForm::For(vec![step])
        };
        block.push(Statement::Assign(counter, None, first));
        block.push(Statement::Loop(Box::new(Loop {
            form,
            condition,
            body,
        })));
    }
}
