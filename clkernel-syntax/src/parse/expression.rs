//! Operators, from the loosest to the tightest.
//!
//! Chains that group to the left, such as `a + b + c`, are read in a loop and do not count towards
//! the limit on nesting.

use super::{Parser, Word};
use crate::flaw::{Flaw, FlawId};
use crate::lex::symbol as sym;
use crate::lex::token::{Kind, TokenId};
use crate::operator::{BinaryOp, UnaryOp};
use crate::tree::{Expr, ExprId, ExprKind, Measure, Operand, Parsed};

impl Parser<'_> {
    /// Adds an expression that starts at `first` and has just ended.
    #[inline(always)]
    pub(super) fn add(&mut self, kind: ExprKind, token: TokenId, first: TokenId) -> ExprId {
        let extent = self.since(first);
        self.tree.expressions.add(Expr {
            kind,
            token,
            extent,
        })
    }

    pub(super) fn flawed(&mut self, flaw: FlawId, first: TokenId) -> ExprId {
        self.add(ExprKind::Flawed(flaw), first, first)
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let mut left = self.assignment()?;
        while self.at(sym::COMMA) {
            let token = self.advance();
            let right = self.assignment()?;
            left = self.add(ExprKind::Comma(left, right), token, first);
        }
        Ok(left)
    }

    /// An expression without a comma at its top.
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let target = self.conditional()?;
        let op = BinaryOp::of_assignment(self.token.symbol);
        if op.is_none() && !self.at(sym::ASSIGN) {
            return Ok(target);
        }
        let token = self.advance();
        let value = self.nested(Self::assignment)?;
        Ok(self.add(ExprKind::Assign(op, target, value), token, first))
    }

    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let condition = self.nested(|this| this.binary(1))?;
        if self.at(sym::QUESTION) {
            self.branches(condition, first)
        } else {
            Ok(condition)
        }
    }

    fn branches(&mut self, condition: ExprId, first: TokenId) -> Parsed<ExprId> {
        let token = self.advance();
        let then = (!self.at(sym::COLON)).then(|| self.nested(Self::expression));
        let then = then.transpose()?;
        self.expect(sym::COLON)?;
        let otherwise = self.nested(Self::conditional)?;
        let kind = ExprKind::Conditional(condition, then, otherwise);
        Ok(self.add(kind, token, first))
    }

    fn binary(&mut self, least: u8) -> Parsed<ExprId> {
        let first = self.position;
        let mut left = self.unary()?;
        while let Some((op, tightness)) = BinaryOp::of(self.token.symbol)
            && tightness >= least
        {
            let token = self.advance();
            let right = self.nested(|this| this.binary(tightness + 1))?;
            left = self.add(ExprKind::Binary(op, left, right), token, first);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        match (self.token.kind, self.word()) {
            (Kind::Punctuator, _) if self.at_type_in_parentheses() => self.cast(),
            (Kind::Punctuator, _) if !self.at(sym::OPEN_PAREN) => self.prefixed(),
            (_, Word::Measure(measure)) => self.measure(measure),
            (_, Word::Extension | Word::Complex) => self.extension(),
            _ => {
                let first = self.position;
                let primary = self.primary()?;
                self.suffixes(primary, first)
            }
        }
    }

    fn prefixed(&mut self) -> Parsed<ExprId> {
        let symbol = self.token.symbol;
        let wrap: fn(ExprId) -> ExprKind = match (UnaryOp::of(symbol), symbol) {
            (Some(op), _) => {
                let token = self.advance();
                let operand = self.nested(Self::unary)?;
                return Ok(self.add(ExprKind::Unary(op, operand), token, token));
            }
            (_, sym::STAR) => ExprKind::Deref,
            (_, sym::AMPERSAND) => ExprKind::AddressOf,
            (_, sym::INCREMENT) => |operand| ExprKind::Prefix(BinaryOp::Add, operand),
            (_, sym::DECREMENT) => |operand| ExprKind::Prefix(BinaryOp::Subtract, operand),
            (_, sym::CARET) => return self.block_literal(),
            _ => return Err(self.expected("a value")),
        };
        let token = self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(self.add(wrap(operand), token, token))
    }

    fn extension(&mut self) -> Parsed<ExprId> {
        let is_complex = matches!(self.word(), Word::Complex);
        let token = self.advance();
        let operand = self.nested(Self::unary)?;
        if !is_complex {
            return Ok(operand);
        }
        let flaw = self.flaw(Flaw::unknown(token, "a part of a complex number"));
        Ok(self.flawed(flaw, token))
    }

    /// Whether a `(` and a type come next. An unknown name counts where only a type can stand.
    fn at_type_in_parentheses(&self) -> bool {
        if !self.at(sym::OPEN_PAREN) {
            return false;
        }
        let next = self.peek();
        match self.word_of(next) {
            Word::Unknown if next.is_identifier() => {}
            word => return word.starts_type(),
        }
        match &self.tokens[self.position as usize + 2..] {
            [star, close, ..] if star.is(sym::STAR) => close.is(sym::CLOSE_PAREN),
            [word, ..] => word.is_identifier() && self.word_of(word).starts_type(),
            [] => false,
        }
    }

    /// A cast or a compound literal.
    fn cast(&mut self) -> Parsed<ExprId> {
        let first = self.advance();
        let ty = self.type_name()?;
        self.expect(sym::CLOSE_PAREN)?;
        if self.at(sym::OPEN_BRACE) {
            let kind = ExprKind::Compound(ty, Box::new(self.initializer()?));
            let literal = self.add(kind, first, first);
            return self.suffixes(literal, first);
        }
        let operand = self.nested(Self::unary)?;
        Ok(self.add(ExprKind::Cast(ty, operand), first, first))
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn measure(&mut self, measure: Measure) -> Parsed<ExprId> {
        let token = self.advance();
        let operand = if self.at_type_in_parentheses() {
            let first = self.advance();
            let ty = self.type_name()?;
            self.expect(sym::CLOSE_PAREN)?;
            if self.at(sym::OPEN_BRACE) {
                let kind = ExprKind::Compound(ty, Box::new(self.initializer()?));
                let literal = self.add(kind, first, first);
                Operand::Expr(self.suffixes(literal, first)?)
            } else {
                Operand::Type(ty)
            }
        } else {
            Operand::Expr(self.nested(Self::unary)?)
        };
        Ok(self.add(ExprKind::Measure(measure, operand), token, token))
    }

    fn suffixes(&mut self, mut base: ExprId, first: TokenId) -> Parsed<ExprId> {
        loop {
            let mut token = self.position;
            let kind = match self.token.symbol {
                sym::OPEN_BRACKET => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(sym::CLOSE_BRACKET)?;
                    ExprKind::Index(base, index)
                }
                sym::OPEN_PAREN => ExprKind::Call(base, self.arguments()?),
                sym::DOT | sym::ARROW => {
                    let is_arrow = self.at(sym::ARROW);
                    self.advance();
                    token = self.expect_name()?;
                    if is_arrow {
                        ExprKind::Arrow(base)
                    } else {
                        ExprKind::Dot(base)
                    }
                }
                sym::INCREMENT => {
                    self.advance();
                    ExprKind::Postfix(BinaryOp::Add, base)
                }
                sym::DECREMENT => {
                    self.advance();
                    ExprKind::Postfix(BinaryOp::Subtract, base)
                }
                _ => return Ok(base),
            };
            base = self.add(kind, token, first);
        }
    }

    fn arguments(&mut self) -> Parsed<Box<[Operand]>> {
        self.advance();
        let mut arguments = Vec::new();
        while !(arguments.is_empty() && self.at(sym::CLOSE_PAREN)) {
            arguments.push(self.type_or_expression()?);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        if self.eat(sym::CLOSE_PAREN) {
            Ok(arguments.into())
        } else {
            Err(self.expected("`,` or `)`"))
        }
    }
}
