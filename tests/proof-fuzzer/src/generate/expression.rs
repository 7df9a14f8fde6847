//! Random expressions and conditions.

use super::Generator;
use crate::integer::Operator::{self, *};
use crate::integer::Type;
use crate::kernel::{Expr, Node, Query};

pub const COMPARISONS: [Operator; 8] = [
    Less,
    Less,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
];

const NONLINEAR: [Operator; 10] = [
    Divide, Divide, Remainder, Remainder, ShiftLeft, ShiftRight, BitAnd, BitAnd, BitOr, BitXor,
];

const SMALL: [i32; 14] = [0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16];
const AWKWARD: [i32; 12] = [
    -1,
    -2,
    -4,
    -16,
    31,
    32,
    127,
    255,
    256,
    65535,
    1 << 30,
    i32::MAX,
];

pub fn binary(op: Operator, left: Expr, right: Expr) -> Expr {
    Node::Binary(op, left, right).into()
}

pub fn read(variable: usize) -> Expr {
    Node::Variable(variable).into()
}

impl Generator<'_> {
    pub(super) fn expression(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.one_in(5) {
            return self.leaf();
        }
        let expression = match self.rng.u32(..20) {
            0..4 => return self.recent_expression(),
            4..12 => self.linear(depth - 1),
            12..16 => self.nonlinear(depth - 1),
            _ => self.other_operation(depth - 1).into(),
        };
        self.recent_expressions.push(expression.clone());
        expression
    }

    /// The proof takes a repeated computation for the same value, which is worth testing.
    pub(super) fn recent_expression(&mut self) -> Expr {
        let age = self.pick(&[0, 0, 1, 2]);
        match self.recent_expressions.iter().rev().nth(age) {
            Some(expression) => expression.clone(),
            None => self.leaf(),
        }
    }

    fn linear(&mut self, depth: u32) -> Expr {
        let op = self.pick(&[Add, Add, Subtract, Multiply, Multiply]);
        let left = self.operand(depth);
        let right = match op {
            Multiply => self.invariant(),
            _ => self.expression(depth),
        };
        binary(op, left, right)
    }

    fn nonlinear(&mut self, depth: u32) -> Expr {
        let (op, left) = (self.pick(&NONLINEAR), self.operand(depth));
        let right = if self.one_in(4) {
            self.expression(depth)
        } else {
            self.invariant()
        };
        binary(op, left, right)
    }

    /// One operation on a sum, less the same on that sum worked out partly in a `long`. That is 0
    /// unless the sum wraps.
    pub(super) fn cancelling(&mut self) -> Expr {
        let widened = |value| Node::Cast(Type::LONG, value).into();
        let term = self.parameter();
        let sum = binary(Add, self.operand(0), term.clone());
        let again = binary(
            Add,
            widened(binary(Subtract, sum.clone(), term.clone())),
            term,
        );

        let (op, by) = (self.pick(&NONLINEAR), self.constant());
        binary(
            Subtract,
            binary(op, widened(sum), by.clone()),
            binary(op, again, by),
        )
    }

    fn other_operation(&mut self, depth: u32) -> Node {
        let (ty, operand) = (self.ty(), self.operand(depth));
        match self.rng.u32(..12) {
            0 => Node::Negate(operand),
            1 => Node::Complement(operand),
            2 => Node::Abs(ty, operand),
            3..5 => Node::Cast(ty, operand),
            5..7 => Node::Min(ty, operand, self.expression(depth)),
            7..9 => Node::Max(ty, operand, self.expression(depth)),
            9 => Node::Cast(ty, self.condition(depth)),
            _ => Node::Select(ty, [self.condition(depth), operand, self.expression(depth)]),
        }
    }

    /// An expression that is seldom a constant.
    pub(super) fn operand(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.rng.bool() {
            read(self.variable())
        } else {
            self.expression(depth)
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        let node = match self.rng.u32(..16) {
            0 | 1 if depth > 0 => Node::And(self.condition(depth - 1), self.condition(depth - 1)),
            2 if depth > 0 => Node::Or(self.condition(depth - 1), self.condition(depth - 1)),
            3 if depth > 0 => {
                let op = self.pick(&[BitAnd, BitOr]);
                Node::Binary(op, self.condition(depth - 1), self.condition(depth - 1))
            }
            4 if depth > 0 => Node::Not(self.condition(depth - 1)),
            5 => return self.operand(depth),
            6 | 7 => Node::Binary(
                self.pick(&COMPARISONS),
                self.expression(1),
                self.expression(1),
            ),
            _ => Node::Binary(self.pick(&COMPARISONS), self.operand(2), self.invariant()),
        };
        node.into()
    }

    fn leaf(&mut self) -> Expr {
        match self.rng.u32(..10) {
            0..4 => self.invariant(),
            4 => self.id(),
            _ => read(self.variable()),
        }
    }

    /// Something that the host knows, unless a parameter has been assigned.
    pub(super) fn invariant(&mut self) -> Expr {
        use Query::*;
        match self.rng.u32(..10) {
            0..5 => self.constant(),
            5 => self.query(&[GlobalSize, LocalSize, LocalSize, NumGroups, GlobalOffset]),
            _ => self.parameter(),
        }
    }

    pub(super) fn parameter(&mut self) -> Expr {
        read(self.rng.usize(..self.function.parameters))
    }

    pub(super) fn constant(&mut self) -> Expr {
        let value = if self.one_in(12) {
            self.pick(&AWKWARD)
        } else {
            self.pick(&SMALL)
        };
        Node::Constant(value).into()
    }

    pub(super) fn id(&mut self) -> Expr {
        if self.style.is_version_2 && self.rng.bool() {
            return self.query(&[Query::SubGroupId, Query::SubGroupLocalId]);
        }
        self.query(&[
            Query::GlobalId,
            Query::GlobalId,
            Query::LocalId,
            Query::GroupId,
        ])
    }

    fn query(&mut self, among: &[Query]) -> Expr {
        Node::Query(self.pick(among), self.pick(&[0, 0, 0, 1, 2])).into()
    }
}
