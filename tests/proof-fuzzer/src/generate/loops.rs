//! Random loops, whose starts, strides and conditions mix their own variables with outer ones.

use std::mem;

use super::Generator;
use super::expression::{binary, read};
use crate::integer::Operator::{self, *};
use crate::kernel::{Block, Expr, Loop, LoopForm, Node, Statement};

/// What is written around a loop's body.
struct Header {
    start: Block,
    condition: Expr,
    steps: Block,
}

impl Generator<'_> {
    /// Adds a loop to `block`, after the statements that start it.
    pub(super) fn repeat(&mut self, depth: u32, block: &mut Block) {
        let mut header = match self.rng.u32(..10) {
            0..6 => self.ascending(),
            6 | 7 => self.descending(),
            8 => self.scaling(),
            _ => self.over_pointers(),
        };
        if self.one_in(4) {
            self.add_counter(&mut header);
        }
        if self.one_in(10) {
            header.condition = Node::And(header.condition, self.condition(0)).into();
        }

        let recent = self.recent_variables.len();
        let was_in_loop = mem::replace(&mut self.is_in_loop, true);
        let body = self.block(depth);
        self.is_in_loop = was_in_loop;
        // Mostly, what follows a loop is about the variables from before it.
        if !self.one_in(3) {
            self.recent_variables
                .truncate(recent - usize::from(self.rng.bool()).min(recent));
        }

        block.append(&mut header.start);
        block.push(Statement::Loop(self.in_some_form(header, body).into()));
    }

    fn in_some_form(&mut self, header: Header, mut body: Block) -> Loop {
        let Header {
            mut condition,
            steps,
            ..
        } = header;
        let form = match self.rng.u32(..10) {
            0 | 1 => {
                body.extend(steps);
                LoopForm::While
            }
            2 => {
                body.extend(steps);
                LoopForm::DoWhile
            }
            3 => {
                let ends = Node::Not(mem::replace(&mut condition, Node::Constant(1).into()));
                let place = self.rng.usize(..=body.len());
                body.insert(
                    place,
                    Statement::If(ends.into(), vec![Statement::Break], Vec::new()),
                );
                LoopForm::For(steps)
            }
            _ => LoopForm::For(steps),
        };
        Loop {
            form,
            condition,
            body,
        }
    }

    fn ascending(&mut self) -> Header {
        let first = if self.rng.bool() {
            Node::Constant(0).into()
        } else {
            self.expression(1)
        };
        let (limit, stride) = (self.limit(), self.stride());
        let comparison = self.pick(&[Less, Less, Less, LessEqual, NotEqual]);
        self.counting(first, (comparison, limit), (Add, stride))
    }

    fn descending(&mut self) -> Header {
        let (first, limit, stride) = (self.limit(), self.constant(), self.stride());
        let comparison = self.pick(&[Greater, GreaterEqual, NotEqual]);
        self.counting(first, (comparison, limit), (Subtract, stride))
    }

    /// A counter that doubles or halves, as in a reduction.
    fn scaling(&mut self) -> Header {
        let (small, large) = (self.constant(), self.limit());
        let (op, by) = self.pick(&[(Multiply, 2), (ShiftLeft, 1), (Divide, 2), (ShiftRight, 1)]);
        let step = (op, Node::Constant(by).into());
        match op {
            Multiply | ShiftLeft => self.counting(small, (Less, large), step),
            _ => self.counting(large, (Greater, small), step),
        }
    }

    fn counting(
        &mut self,
        first: Expr,
        (comparison, limit): (Operator, Expr),
        (op, by): (Operator, Expr),
    ) -> Header {
        let outer = read(self.variable());
        let counter = self.new_variable();
        let tested = match self.rng.u32(..12) {
            0 | 1 => binary(Add, outer, read(counter)),
            2 => binary(Add, read(counter), outer),
            3 => binary(Add, read(counter), self.constant()),
            4 => binary(self.pick(&[Multiply, Subtract]), read(counter), outer),
            _ => read(counter),
        };
        let condition = match comparison {
            Less if self.one_in(6) => binary(Greater, limit, tested),
            _ => binary(comparison, tested, limit),
        };
        Header {
            start: vec![Statement::Assign(counter, None, first)],
            condition,
            steps: vec![Statement::Assign(counter, Some(op), by)],
        }
    }

    fn over_pointers(&mut self) -> Header {
        let (base, end, pointer) = (self.pointer(), self.new_pointer(), self.new_pointer());
        let point = |pointer, base, index| Statement::Point {
            pointer,
            base,
            index,
        };
        Header {
            start: vec![
                point(end, base, self.limit()),
                point(pointer, base, self.constant()),
            ],
            condition: Node::ComparePointers(self.pick(&[Less, Less, NotEqual]), pointer, end)
                .into(),
            steps: vec![point(pointer, pointer, self.stride())],
        }
    }

    /// A second variable or pointer that moves in each iteration.
    fn add_counter(&mut self, header: &mut Header) {
        let (index, stride) = (self.expression(0), self.stride());
        if self.one_in(3) {
            let (base, pointer) = (
                self.rng.usize(..self.function.given_pointers),
                self.new_pointer(),
            );
            header.start.push(Statement::Point {
                pointer,
                base,
                index,
            });
            header.steps.push(Statement::Point {
                pointer,
                base: pointer,
                index: stride,
            });
        } else {
            let (counter, op) = (self.new_variable(), self.pick(&[Add, Add, Subtract]));
            header.start.push(Statement::Assign(counter, None, index));
            header
                .steps
                .push(Statement::Assign(counter, Some(op), stride));
        }
    }

    fn limit(&mut self) -> Expr {
        match self.rng.u32(..6) {
            0..3 => self.parameter(),
            3 => self.invariant(),
            _ => self.expression(1),
        }
    }

    fn stride(&mut self) -> Expr {
        match self.rng.u32(..8) {
            0..5 => Node::Constant(1).into(),
            5 | 6 => self.invariant(),
            _ => self.expression(0),
        }
    }
}
