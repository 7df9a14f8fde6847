//! Initialisers and their designators.

use super::Parser;
use crate::lex::symbol as sym;
use crate::tree::{Designator, Initializer, Item, Parsed};

impl Parser<'_> {
    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        if self.at(sym::OPEN_BRACE) {
            self.nested(Self::initializer_list)
        } else {
            self.assignment().map(Initializer::Expr)
        }
    }

    fn initializer_list(&mut self) -> Parsed<Initializer> {
        let (open, mut items) = (self.advance(), Vec::new());
        while !self.eat(sym::CLOSE_BRACE) {
            let mut designators = Vec::new();
            if self.token.is_identifier() && self.peek().is(sym::COLON) {
                // GNU C's old spelling, `name: value`.
                designators.push(Designator::Member(self.advance()));
                self.advance();
            } else if self.at(sym::DOT) || self.at(sym::OPEN_BRACKET) {
                self.designators(&mut designators)?;
                // GNU C lets it be left out after one index.
                if !self.eat(sym::ASSIGN) && !matches!(designators[..], [Designator::Index(..)]) {
                    return Err(self.expected("`=`"));
                }
            }

            let value = self.initializer()?;
            items.push(Item { designators, value });
            if !self.eat(sym::COMMA) && !self.at(sym::CLOSE_BRACE) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(Initializer::List(self.since(open), items))
    }

    pub(super) fn designators(&mut self, into: &mut Vec<Designator>) -> Parsed<()> {
        loop {
            if self.eat(sym::DOT) {
                into.push(Designator::Member(self.expect_name()?));
            } else if self.eat(sym::OPEN_BRACKET) {
                let first = self.conditional()?;
                let last = self.eat(sym::ELLIPSIS).then(|| self.conditional());
                into.push(Designator::Index(first, last.transpose()?));
                self.expect(sym::CLOSE_BRACKET)?;
            } else {
                return Ok(());
            }
        }
    }
}
