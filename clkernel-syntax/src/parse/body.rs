//! Function bodies: where they end, which are wanted, and the second pass that reads those.

use super::{Parser, Word, word};
use crate::arena::Id;
use crate::flaw::{Flaw, Verdict};
use crate::lex::symbol::{self as sym, SymbolMap};
use crate::lex::token::{Extent, TokenId};
use crate::tree::{Body, Declarator, Derivation};
use crate::{Bodies, limits};

/// A function whose body is closed.
pub struct Definition {
    name: TokenId,
    is_kernel: bool,
    parameters: Vec<TokenId>,
    body: Id<Body>,
}

impl Parser<'_> {
    /// Skips the body of a function, and notes it for the second pass.
    pub(super) fn defer_body(
        &mut self,
        name: TokenId,
        declarator: &Declarator,
        is_kernel: bool,
    ) -> Id<Body> {
        let (open, known) = (self.position, self.flaws.len());
        let closed = self.skip_body();
        let body = self.tree.bodies.add(Body {
            extent: self.since(open),
            statements: None,
            flaws: known..self.flaws.len(),
        });

        if closed && let Some((_, Derivation::Function(written))) = declarator.derivations.first() {
            let parameters = written.list.iter().filter_map(|parameter| parameter.name);
            self.definitions.push(Definition {
                name,
                is_kernel,
                parameters: parameters.collect(),
                body,
            });
        }
        body
    }

    /// Skips past the `}`, or to a kernel's definition that shows it to be missing.
    pub(super) fn skip_body(&mut self) -> bool {
        let open = self.advance();
        let (mut depth, mut searched) = (1u32, 0);
        while !self.token.is_end() {
            match self.token.symbol {
                sym::OPEN_BRACE => depth += 1,
                sym::CLOSE_BRACE if depth == 1 => return self.eat(sym::CLOSE_BRACE),
                sym::CLOSE_BRACE => depth -= 1,
                _ if matches!(self.word(), Word::Kernel)
                    && self.position >= searched
                    && self.at_kernel() =>
                {
                    searched = self.end_of_head();
                    if self.text.token(searched).is(sym::OPEN_BRACE) {
                        break;
                    }
                }
                _ => {}
            }
            self.seek(self.position + 1);
        }
        self.never_closed(open);
        false
    }

    /// The `{`, `}` or `;` that ends the declaration which starts here.
    fn end_of_head(&self) -> TokenId {
        let mut depth = 0u32;
        let mut rest = self.tokens[self.position as usize..].iter();
        let length = rest.position(|token| {
            match token.symbol {
                sym::OPEN_PAREN => depth += 1,
                sym::CLOSE_PAREN => depth = depth.saturating_sub(1),
                sym::OPEN_BRACE | sym::CLOSE_BRACE | sym::SEMICOLON => return depth == 0,
                _ => {}
            }
            token.is_end()
        });
        self.position + length.unwrap_or(0) as TokenId
    }

    pub(super) fn bodies(&mut self, wanted: &Bodies) {
        let definitions = std::mem::take(&mut self.definitions);
        let chosen = match wanted {
            Bodies::None => return,
            Bodies::All => vec![true; definitions.len()],
            Bodies::Reached => self.reached(&definitions, None),
            Bodies::Kernel(name) => self.reached(&definitions, Some(name)),
        };

        // Each body must see the typedefs before it, and no others.
        self.words = word::initial(self.text);
        let mut declared = std::mem::take(&mut self.file_words).into_iter().peekable();
        self.in_body = true;
        for (definition, _) in definitions.iter().zip(chosen).filter(|(_, it)| *it) {
            let open = self.tree.bodies[definition.body].extent.first;
            while let Some((name, word)) = declared.next_if(|(name, _)| *name < open) {
                self.words[self.text.symbol(name).0 as usize] = word;
            }
            self.body(definition, open);
        }
    }

    /// Which functions the kernels name, however indirectly.
    fn reached(&self, definitions: &[Definition], kernel: Option<&str>) -> Vec<bool> {
        let mut chosen = vec![false; definitions.len()];
        let (mut by_name, mut pending) = (SymbolMap::<Vec<usize>>::new(), Vec::new());
        for (index, definition) in definitions.iter().enumerate() {
            let symbol = self.text.symbol(definition.name);
            let mut overloads = by_name.replace(symbol, None).unwrap_or_default();
            overloads.push(index);
            by_name.replace(symbol, Some(overloads));

            let name = self.text.text(definition.name);
            if definition.is_kernel && kernel.is_none_or(|kernel| kernel == name) {
                pending.push(index);
            }
        }

        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut chosen[index], true) {
                continue;
            }
            let Extent { first, last } = self.tree.bodies[definitions[index].body].extent;
            for token in &self.tokens[first as usize..last as usize] {
                if by_name.get(token.symbol).is_some() {
                    pending.extend(by_name.replace(token.symbol, None).unwrap_or_default());
                }
            }
        }
        chosen
    }

    fn body(&mut self, definition: &Definition, open: TokenId) {
        let known = self.flaws.len();
        self.seek(open);
        self.next_pragma = (self.text.stream.pragmas).partition_point(|(next, _)| *next <= open);
        let mut statements = Some(self.scoped(|this| {
            for &name in &definition.parameters {
                this.declare(name, Word::Value);
            }
            this.block()
        }));

        if let Some(token) = self.too_deep.take() {
            let (name, limit) = (self.text.text(definition.name), limits::NESTING);
            let message = format!("`{name}` is left unread: this is nested more than {limit} deep");
            let help = "its mistakes go unnoticed, and `run` cannot check a kernel that reaches it";
            self.flaws.truncate(known);
            self.flaw(Flaw::new(token, message).help(help).verdict(Verdict::Limit));
            statements = None;
        }
        let body = &mut self.tree.bodies[definition.body];
        (body.statements, body.flaws) = (statements, known..self.flaws.len());
    }
}
