//! The expressions that operators work on.

use super::{Parser, Word};
use crate::flaw::{Flaw, Help};
use crate::lex::symbol as sym;
use crate::lex::token::Kind;
use crate::tree::{Designator, ExprId, ExprKind, Parsed};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let kind = match (self.token.kind, self.word()) {
            (Kind::Identifier, Word::Value | Word::Unknown) => ExprKind::Name,
            (Kind::Number, _) => ExprKind::Number,
            (Kind::Character, _) => ExprKind::Character,
            (Kind::String, _) => {
                while self.peek().kind == Kind::String {
                    self.advance();
                }
                ExprKind::Strings
            }
            (Kind::Punctuator, _) => return self.parenthesised(),
            (_, Word::Offsetof) => return self.offsetof(),
            (_, Word::Choice) => return self.choice(),
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok(self.add(kind, first, first))
    }

    fn parenthesised(&mut self) -> Parsed<ExprId> {
        let first = self.advance();
        let is_lone_unknown = matches!(self.word(), Word::Unknown)
            && self.token.is_identifier()
            && self.peek().is(sym::CLOSE_PAREN);
        let kind = if self.at(sym::OPEN_BRACE) {
            self.statement_expression()?
        } else {
            ExprKind::Parenthesised(self.expression()?)
        };
        self.expect(sym::CLOSE_PAREN)?;

        let operand_follows = self.is_name(self.token) || self.token.kind == Kind::Number;
        if is_lone_unknown && operand_follows && self.text.on_one_line(first, self.position) {
            let message = format!("unknown type `{}`", self.text.text(first + 1));
            return Err(self.flaw(Flaw::new(first + 1, message).search(Help::SimilarType)));
        }
        Ok(self.add(kind, first, first))
    }

    fn statement_expression(&mut self) -> Parsed<ExprKind> {
        if !self.in_body {
            return Err(self.expected("a value"));
        }
        let block = self.nested(|this| Ok(this.scoped(Self::block)))?;
        Ok(ExprKind::Statements(Box::new(block)))
    }

    /// Skips `^(parameters) { ... }`.
    pub(super) fn block_literal(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        if self.text.dialect.version < 200 {
            return Err(self.expected("a value"));
        }
        self.recover(first, &[sym::OPEN_BRACE]);
        self.expect(sym::OPEN_BRACE)?;
        loop {
            self.recover(self.position, &[]);
            if self.at(sym::CLOSE_BRACE) || self.token.is_end() {
                break;
            }
            self.advance();
        }
        self.expect(sym::CLOSE_BRACE)?;

        if self.at(sym::OPEN_PAREN) {
            self.skip_parentheses()?;
        }
        let flaw = self.flaw(Flaw::unknown(first, "a block"));
        Ok(self.flawed(flaw, first))
    }

    fn offsetof(&mut self) -> Parsed<ExprId> {
        let first = self.advance();
        self.expect(sym::OPEN_PAREN)?;
        let ty = self.type_name()?;
        self.expect(sym::COMMA)?;
        let mut path = vec![Designator::Member(self.expect_name()?)];
        self.designators(&mut path)?;
        self.expect(sym::CLOSE_PAREN)?;
        Ok(self.add(ExprKind::Offsetof(ty, path.into()), first, first))
    }

    /// `_Generic`.
    fn choice(&mut self) -> Parsed<ExprId> {
        let first = self.advance();
        self.expect(sym::OPEN_PAREN)?;
        let (subject, mut associations) = (self.assignment()?, Vec::new());
        while self.eat(sym::COMMA) {
            let ty = (!self.eat(sym::DEFAULT)).then(|| self.type_name());
            let ty = ty.transpose()?;
            self.expect(sym::COLON)?;
            associations.push((ty, self.assignment()?));
        }
        self.expect(sym::CLOSE_PAREN)?;
        Ok(self.add(ExprKind::Choice(subject, associations.into()), first, first))
    }
}
