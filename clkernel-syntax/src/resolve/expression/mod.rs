//! Expressions: the walk over the syntax tree, and what all the typing rules share.

mod access;
mod assignment;
mod builtin;
mod call;
mod cast;
mod conditional;
mod convert;
mod long_long;
mod measure;
mod operator;
mod primary;

pub use builtin::Builtins;
pub use long_long::LongLongs;

use super::Resolver;
use crate::flaw::{Flaw, FlawId};
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, ExprKind as Written};
use crate::typed::types::Node;
use crate::typed::{CType, Expr, ExprId, ExprKind, Folded, Kind, Operands, StatementKind};
use crate::{Number, Scalar};

/// Where an operation is written.
#[derive(Clone, Copy)]
pub struct At {
    /// Its operator or its name.
    token: TokenId,
    extent: Extent,
}

impl At {
    #[inline(always)]
    fn of(written: &tree::Expr) -> Self {
        Self {
            token: written.token,
            extent: written.extent,
        }
    }
}

impl Resolver<'_> {
    /// The expression as a value.
    pub(super) fn value(&mut self, written: tree::ExprId) -> ExprId {
        let expression = self.chain(written, None);
        self.rvalue(expression)
    }

    /// The expression as it is, which may be an lvalue.
    pub(super) fn expression(&mut self, written: tree::ExprId) -> ExprId {
        self.chain(written, None)
    }

    /// Types a chain such as `a + b + c` or `a.b[c]` in a loop, since it may have any length.
    /// With `vector`, it starts with the parentheses of a vector literal.
    fn chain(&mut self, mut written: tree::ExprId, vector: Option<(CType, TokenId)>) -> ExprId {
        let floor = self.spine.len();
        while let Some(left) = self.left_operand(written) {
            self.spine.push(written);
            written = left;
        }
        let levels = (self.spine.len() - floor) as u32 + 1;
        self.descend(levels);

        let mut result = match vector {
            Some((ty, first)) => self.vector_literal(ty, first, written),
            None => self.start_of_chain(written),
        };
        while self.spine.len() > floor
            && let Some(next) = self.spine.pop()
        {
            result = self.link(next, result);
        }
        self.body.depth -= levels;
        result
    }

    #[inline(always)]
    fn left_operand(&self, written: tree::ExprId) -> Option<tree::ExprId> {
        match self.tree.expressions[written].kind {
            Written::Binary(_, left, _)
            | Written::Comma(left, _)
            | Written::Index(left, _)
            | Written::Dot(left)
            | Written::Arrow(left)
            | Written::Postfix(_, left) => Some(left),
            Written::Call(callee, _) if self.callee_name(callee).is_none() => Some(callee),
            _ => None,
        }
    }

    /// Applies an operator of a chain to its left operand.
    fn link(&mut self, written: tree::ExprId, left: ExprId) -> ExprId {
        let written = &self.tree.expressions[written];
        let at = At::of(written);
        match written.kind {
            Written::Binary(op, _, right) => {
                let (left, right) = (self.rvalue(left), self.value(right));
                let result = self.binary(op, left, right, at);
                if self.long_longs.is_empty() {
                    result
                } else {
                    self.follow_long_long(op, [left, right], result, at)
                }
            }
            Written::Comma(_, right) => {
                let (left, right) = (self.rvalue(left), self.value(right));
                self.add(ExprKind::Comma(left, right), self.ty(right), at.extent)
            }
            Written::Index(_, index) => self.index(left, index, at),
            Written::Dot(_) => self.member(left, at),
            Written::Arrow(_) => self.arrow(left, at),
            Written::Postfix(op, _) => self.step(op, left, true, at),
            _ => {
                let flaw = Flaw::new(at.token, "only a function can be called");
                let flaw = flaw.help("an operator or a `;` may be missing before this");
                self.reject(&[left], flaw, at.extent)
            }
        }
    }

    fn start_of_chain(&mut self, written: tree::ExprId) -> ExprId {
        let written = &self.tree.expressions[written];
        let at = At::of(written);
        match &written.kind {
            Written::Name => self.name(at),
            Written::Number => self.number(at),
            Written::Character => self.character(at),
            Written::Strings => self.strings(at),
            Written::Parenthesised(inner) => self.expression(*inner),
            Written::Unary(op, operand) => self.unary(*op, *operand, at),
            Written::AddressOf(operand) => self.address_of(*operand, at),
            Written::Deref(pointer) => self.deref(*pointer, at),
            Written::Prefix(op, target) => {
                let target = self.expression(*target);
                self.step(*op, target, false, at)
            }
            Written::Assign(op, target, value) => self.assign(*op, *target, *value, at),
            Written::Conditional(condition, then, otherwise) => {
                self.conditional(*condition, *then, *otherwise, at)
            }
            Written::Call(callee, arguments) => self.call(*callee, arguments, at),
            Written::Cast(ty, operand) => self.written_cast(*ty, *operand, at),
            Written::Compound(ty, initializer) => self.compound(*ty, initializer, at),
            Written::Measure(measure, operand) => self.measure(*measure, *operand, at),
            Written::Offsetof(ty, path) => self.offsetof(*ty, path, at),
            Written::Choice(subject, associations) => self.choice(*subject, associations, at),
            Written::Statements(block) => self.statement_expression(block, at),
            Written::Flawed(flaw) => {
                self.excuse_names(*flaw, at.extent, false);
                self.unknown(*flaw, at.extent)
            }
            Written::Binary(..)
            | Written::Comma(..)
            | Written::Index(..)
            | Written::Dot(_)
            | Written::Arrow(_)
            | Written::Postfix(..) => unreachable!("these have a left operand"),
        }
    }

    fn statement_expression(&mut self, written: &tree::Block, at: At) -> ExprId {
        let block = self.block(written);
        let ty = match (
            written.last().map(|it| &it.kind),
            block.last().map(|it| &it.kind),
        ) {
            (Some(tree::StatementKind::Unread { flaw, .. }), _) => {
                return self.unknown(*flaw, at.extent);
            }
            (Some(tree::StatementKind::Expression(_)), Some(StatementKind::Expression(last))) => {
                self.ty(*last)
            }
            _ => CType::VOID,
        };
        let block = self.code.blocks.add(block);
        self.add(ExprKind::Statements(block), ty, at.extent)
    }

    #[inline(always)]
    pub(super) fn ty(&self, expression: ExprId) -> CType {
        self.code.expressions[expression].ty
    }

    #[inline(always)]
    pub(super) fn kind(&self, expression: ExprId) -> Kind {
        self.types.kind(self.ty(expression))
    }

    #[inline(always)]
    pub(super) fn extent(&self, expression: ExprId) -> Extent {
        self.code.expressions[expression].extent
    }

    /// Adds a value.
    pub(super) fn add(&mut self, kind: ExprKind, ty: CType, extent: Extent) -> ExprId {
        let folded = self.fold(kind, ty);
        self.add_folded(kind, ty, extent, folded)
    }

    #[inline(always)]
    fn add_folded(&mut self, kind: ExprKind, ty: CType, extent: Extent, value: Folded) -> ExprId {
        self.code.values.push(value);
        self.code.expressions.add(Expr {
            kind,
            ty,
            lvalue: false,
            extent,
        })
    }

    fn add_lvalue(&mut self, kind: ExprKind, ty: CType, extent: Extent) -> ExprId {
        self.code.values.push(Folded::No);
        self.code.expressions.add(Expr {
            kind,
            ty,
            lvalue: true,
            extent,
        })
    }

    pub(super) fn integer(&mut self, token: TokenId, scalar: Scalar, value: i128) -> ExprId {
        self.integer_at(Extent::of(token), scalar, value)
    }

    fn integer_at(&mut self, extent: Extent, scalar: Scalar, value: i128) -> ExprId {
        let value = Folded::of(Number::Int(value).convert(scalar));
        self.add_folded(ExprKind::Integer, CType::scalar(scalar), extent, value)
    }

    pub(super) fn operands(&mut self, list: &[ExprId]) -> Operands {
        let start = self.code.operands.len() as u32;
        self.code.operands.extend_from_slice(list);
        Operands {
            start,
            len: list.len() as u32,
        }
    }

    pub(super) fn unknown(&mut self, flaw: FlawId, extent: Extent) -> ExprId {
        self.depend(flaw);
        let ty = self.types.add(Node::Flawed(flaw));
        self.add_folded(ExprKind::Unknown, ty, extent, Folded::No)
    }

    /// The first flaw in the types of `operands`.
    fn flaw_among(&self, operands: &[ExprId]) -> Option<FlawId> {
        operands.iter().find_map(|&it| self.types.flaw(self.ty(it)))
    }

    /// Gives up on an operation. `flaw` is dropped if an operand has one that explains it.
    pub(super) fn reject(&mut self, operands: &[ExprId], flaw: Flaw, extent: Extent) -> ExprId {
        let flaw = (self.flaw_among(operands)).unwrap_or_else(|| self.flaw(flaw));
        self.unknown(flaw, extent)
    }

    fn show_type_of(&self, expression: ExprId) -> String {
        self.show(self.types.value(self.ty(expression)))
    }
}
