//! Statements that pass values through private memory, and pointers that may be null.

use super::Generator;
use super::expression::{binary, read};
use crate::integer::Operator::*;
use crate::integer::Type;
use crate::kernel::{Block, Expr, Node, Statement, TABLE_LENGTH};

impl Generator<'_> {
    pub(super) fn indirect(&mut self, block: &mut Block) {
        let statement = match self.rng.u32(..10) {
            0..3 => {
                let (value, first) = (self.expression(1), self.target());
                let other = self.variable();
                let is_alike = self.function.variables[other] == self.function.variables[first];
                Statement::Put {
                    targets: [first, if is_alike { other } else { first }],
                    choice: self.condition(0),
                    value,
                }
            }
            3..5 => Statement::SetElement {
                index: self.table_index(block),
                value: self.expression(1),
                is_by_call: self.rng.bool(),
            },
            5..8 => {
                let index = self.table_index(block);
                Statement::GetElement(self.new_variable(), index)
            }
            _ => self.nullable(block),
        };
        block.push(statement);
    }

    fn table_index(&mut self, block: &mut Block) -> Expr {
        let constant = Node::Constant(self.pick(&[0, 0, 1, TABLE_LENGTH as i32 - 1])).into();
        match self.rng.u32(..6) {
            0 | 1 => constant,
            2 | 3 => {
                let variable = self.new_variable();
                block.push(Statement::Assign(variable, None, constant));
                read(variable)
            }
            4 => {
                let any = Node::Cast(Type::UINT, self.operand(0)).into();
                binary(Remainder, any, Node::Constant(2).into())
            }
            _ => read(self.variable()),
        }
    }

    /// A pointer that is set on one path, and an access that mostly tests it first.
    fn nullable(&mut self, block: &mut Block) -> Statement {
        let (base, pointer) = (self.pointer(), self.new_pointer());
        let index = self.invariant();
        let set = Statement::Point {
            pointer,
            base,
            index,
        };
        block.push(Statement::Clear(pointer));
        block.push(Statement::If(self.condition(0), vec![set], Vec::new()));
        if self.one_in(4) {
            let (base, index) = (pointer, self.constant());
            block.push(Statement::Point {
                pointer,
                base,
                index,
            });
        }

        let (is_set, index) = (Expr::from(Node::IsSet(pointer)), self.operand(0));
        let condition = match self.rng.u32(..8) {
            0 => Node::Not(is_set).into(),
            1 => Node::Or(is_set, self.condition(0)).into(),
            2 => Node::And(is_set, self.condition(0)).into(),
            _ => is_set,
        };
        Statement::If(condition, vec![self.access(index)], Vec::new())
    }
}
