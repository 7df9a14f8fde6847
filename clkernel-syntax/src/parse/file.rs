//! The first pass: what stands at file scope.

use super::{Parser, Word};
use crate::builtins;
use crate::flaw::{Flaw, FlawId, Verdict};
use crate::lex::symbol as sym;
use crate::lex::token::{Token, TokenId};
use crate::tree::{Block, Operand, Parsed, Statement, StatementKind};

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        let mut items = Vec::new();
        while !self.token.is_end() {
            self.contraction_pragmas(&mut items);
            self.attribute_tokens.clear();
            let first = self.position;
            if matches!(
                self.token.symbol,
                sym::CLOSE_BRACE | sym::CLOSE_PAREN | sym::CLOSE_BRACKET
            ) {
                let message = format!("this `{}` closes nothing", self.text.text(first));
                let flaw = self.flaw(Flaw::new(first, message));
                self.tree.errors.push(flaw);
                self.advance();
            } else if !self.eat(sym::SEMICOLON)
                && let Err(flaw) = self.declaration(&mut items)
            {
                self.give_up(first, flaw, &mut items);
            }
        }
        self.tree.items = items;
    }

    /// Reads what each name that the caller asks about expands to.
    pub(super) fn queries(&mut self) {
        let known = self.flaws.len();
        for query in &self.text.queries {
            self.seek(self.text.stream.start_of(query.expansion));
            let operand = self.scoped(Self::query);
            self.tree.queries.push(operand);
        }
        self.tree.query_flaws = known..self.flaws.len();
    }

    fn query(&mut self) -> Parsed<Operand> {
        let operand = self.type_or_expression()?;
        if self.token.is_end() {
            Ok(operand)
        } else {
            Err(self.expected("nothing more"))
        }
    }

    /// Skips the rest of a declaration that cannot be read. That is an error only for a kernel;
    /// any other may be a vendor's, and is the device's to judge.
    fn give_up(&mut self, first: TokenId, flaw: FlawId, items: &mut Block) {
        let read = &self.tokens[first as usize..self.position as usize];
        let is_typedef = |token| matches!(self.word_of(token), Word::Typedef);
        let declares_kernel = |pair: &[Token]| {
            matches!(self.word_of(&pair[0]), Word::Kernel) && pair[1].is_identifier()
        };
        let typedef = read.iter().any(is_typedef);
        let unended = typedef || read.iter().any(|token| token.is(sym::ASSIGN));
        if read.windows(2).any(declares_kernel) || unended && self.at_kernel() {
            self.tree.errors.push(flaw);
        }

        let only_unended =
            self.flaws[flaw].verdict == Verdict::Unended && self.word().starts_type();
        if !only_unended {
            self.skip_declaration(first, typedef);
        }
        let extent = self.since(first);
        let kind = StatementKind::Unread {
            flaw,
            extent,
            typedef,
        };
        items.push(Statement { kind, first });
        self.excuse(flaw, first);
        if self.at(sym::OPEN_BRACE) && !typedef {
            self.skip_body();
        }
    }

    /// Skips past the `;`, or to a body or the next declaration.
    fn skip_declaration(&mut self, first: TokenId, typedef: bool) {
        let (failed_at, mut brackets, mut braces) = (self.position, 0u32, 0u32);
        let mut open = first;
        self.seek(first);
        while !self.token.is_end() {
            if self.position >= failed_at && braces == 0 {
                let starts_type = !typedef
                    && brackets == 0
                    && matches!(self.word(), Word::Typedef | Word::Tag(_));
                let starts_another = self.position > first && (starts_type || self.at_kernel());
                let starts_body = self.at(sym::OPEN_BRACE) && !typedef;
                if starts_another
                    || starts_body
                    || self.at(sym::CLOSE_BRACE)
                    || self.eat(sym::SEMICOLON)
                {
                    return;
                }
            }
            match self.token.symbol {
                sym::OPEN_PAREN | sym::OPEN_BRACKET => brackets += 1,
                sym::CLOSE_PAREN | sym::CLOSE_BRACKET => brackets = brackets.saturating_sub(1),
                sym::OPEN_BRACE if braces == 0 => (open, braces) = (self.position, 1),
                sym::OPEN_BRACE => braces += 1,
                sym::CLOSE_BRACE => braces = braces.saturating_sub(1),
                _ => {}
            }
            self.advance();
        }
        if braces > 0 && open >= failed_at {
            self.never_closed(open);
        }
    }

    /// Makes a flaw opaque if a word that only a vendor would use stands between `first` and it.
    pub(super) fn excuse(&mut self, flaw: FlawId, first: TokenId) {
        let is_foreign = |&id: &TokenId| {
            let (token, name) = (self.text.token(id), self.text.text(id));
            let foreign = builtins::is_vendor(name) || matches!(name, "channel" | "_Complex");
            foreign && token.is_identifier() && matches!(self.word_of(token), Word::Unknown)
        };
        if self.flaws[flaw].verdict != Verdict::Limit
            && let Some(word) = (first..=self.flaws[flaw].token).find(is_foreign)
        {
            let what = format!("the extension `{}`", self.text.text(word));
            self.flaws[flaw].verdict = Verdict::Opaque(what);
        }
    }

    pub(super) fn never_closed(&mut self, open: TokenId) -> FlawId {
        let flaw = self.flaw(Flaw::new(open, "this `{` is never closed"));
        if !self.in_body {
            self.tree.errors.push(flaw);
            self.tree.incomplete = true;
        }
        flaw
    }
}
