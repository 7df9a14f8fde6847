//! Macro expansion.
//!
//! A macro's replacement goes onto one stack of pending tokens, above a mark that frees the macro
//! again. Only the expansion of arguments recurses.

use std::rc::Rc;

use super::substitute::Call;
use super::{Macro, Preprocessor};
use crate::lex::symbol as sym;
use crate::lex::token::{Kind, PAINTED, SPACED, Token};
use crate::limits;
use crate::source::Step;

#[derive(Default)]
pub(super) struct State {
    /// The macros whose expansions are being scanned, the innermost last.
    active: Vec<Rc<Macro>>,
    depth: u32,
    /// The macro call in the text that all this goes back to.
    pub call: Option<Token>,
    call_tokens: usize,
    total_tokens: usize,
    /// Whether that call has met a `{`.
    braced: bool,
    /// White space that an empty expansion leaves to the next token.
    space: u8,
    /// If set, collects each macro that expands.
    pub used: Option<Vec<Rc<Macro>>>,
}

impl State {
    pub(super) fn start_call(&mut self, name: Token) {
        self.call = Some(name);
        self.call_tokens = 0;
        self.braced = false;
    }
}

impl Preprocessor<'_> {
    /// The next token without expanding it.
    #[inline(always)]
    pub(super) fn next_raw(&mut self, in_arguments: bool) -> Token {
        loop {
            match self.pending.pop() {
                Some(Token {
                    kind: Kind::EndOfMacro,
                    ..
                }) => self.end_macro(),
                Some(token) => return token,
                None => return self.next_in_text(in_arguments),
            }
        }
    }

    fn end_macro(&mut self) {
        if let Some(definition) = self.expansion.active.pop() {
            definition.active.set(false);
        }
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let (mut token, in_text) = match self.pending.pop() {
                Some(Token {
                    kind: Kind::EndOfMacro,
                    ..
                }) => {
                    self.end_macro();
                    continue;
                }
                Some(token) => (token, false),
                None => {
                    let token = self.next_in_text(false);
                    if !self.definition_origins.is_empty() {
                        self.definition_origins.clear();
                    }
                    (token, true)
                }
            };
            token.flags |= self.expansion.space;
            self.expansion.space = 0;
            if !token.is_identifier() || token.flags & PAINTED != 0 {
                return token;
            }
            let Some(definition) = self.macros.get(token.symbol) else {
                return token;
            };
            if definition.active.get() {
                token.flags |= PAINTED;
                return token;
            }
            let definition = definition.clone();
            if in_text {
                self.expansion.start_call(token);
            }
            if let Some(builtin) = definition.builtin {
                return self.expand_builtin(builtin, token);
            }
            if definition.parameters.is_some() && !self.take_open_paren() {
                return token;
            }
            self.expand(definition, token);
        }
    }

    /// Expands `tokens` as though nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut expanded = Vec::with_capacity(tokens.len());
        if !self.deepen() {
            return expanded;
        }
        self.push_isolated(tokens);
        loop {
            let token = self.next_expanded();
            if token.is_end() {
                self.expansion.depth -= 1;
                return expanded;
            }
            expanded.push(token);
        }
    }

    /// Counts a level of recursion, unless that is one too many.
    pub(super) fn deepen(&mut self) -> bool {
        if self.expansion.depth >= limits::NESTING {
            let message = format!("macro calls are nested more than {} deep", limits::NESTING);
            self.halt(self.expansion.call.unwrap_or(Token::END), message);
        }
        self.expansion.depth += u32::from(!self.report.halted);
        !self.report.halted
    }

    pub(super) fn surface(&mut self) {
        self.expansion.depth -= 1;
    }

    /// Makes `tokens` come next, followed by an end.
    pub(super) fn push_isolated(&mut self, tokens: &[Token]) {
        self.pending.push(Token::END);
        self.push_pending(tokens);
    }

    fn push_pending(&mut self, tokens: &[Token]) {
        let mut index = tokens.len();
        while index > 0 {
            index -= 1;
            self.pending.push(tokens[index]);
        }
    }

    /// Takes the next token if it is `(`. A directive or the end of a file ends the search.
    pub(super) fn take_open_paren(&mut self) -> bool {
        while let Some(Token {
            kind: Kind::EndOfMacro,
            ..
        }) = self.pending.last()
        {
            self.pending.pop();
            self.end_macro();
        }
        let next = self
            .pending
            .last()
            .or(self.frame.lexed.tokens.get(self.frame.next_token));
        let found = next.is_some_and(|token| token.is(sym::OPEN_PAREN));
        if found {
            self.next_raw(true);
        }
        found
    }

    /// Charges work to the limits, and says whether to go on.
    pub(super) fn spend(&mut self, tokens: usize) -> bool {
        let state = &mut self.expansion;
        state.call_tokens += tokens;
        state.total_tokens += tokens;
        let message = if state.call_tokens > limits::EXPANSION_TOKENS {
            format!(
                "this expands to more than {} tokens",
                limits::EXPANSION_TOKENS
            )
        } else if state.total_tokens > limits::TOTAL_TOKENS {
            format!(
                "the program's macros expand to more than {} tokens",
                limits::TOTAL_TOKENS
            )
        } else {
            return !self.report.halted;
        };
        self.halt(self.expansion.call.unwrap_or(Token::END), message);
        false
    }

    fn expand(&mut self, definition: Rc<Macro>, name: Token) {
        let mut arguments = Vec::new();
        if let Some(count) = definition.parameters {
            let Some(found) = self.arguments(name, count, definition.variadic) else {
                return;
            };
            arguments = found;
        }
        let origin = self.sources.add_origin(name.origin, Step::Macro, name.span);
        if definition.guessed {
            self.consult(name.symbol, true);
        }
        self.expansion.braced |= definition.braced;
        if let Some(used) = &mut self.expansion.used {
            used.push(definition.clone());
        }
        if !self.spend(definition.body.len() + 1) {
            return;
        }
        let mut replacement = Vec::with_capacity(definition.body.len());
        let expanded = if definition.plain {
            Vec::new()
        } else {
            vec![None; arguments.len()]
        };
        let mut call = Call {
            definition: &definition,
            name,
            origin,
            arguments,
            expanded,
        };
        self.substitute(&mut call, &definition.body, &mut replacement);
        if self.report.halted {
            return;
        }
        let place = definition.name.origin;
        if place != 0
            && self.expansion.braced
            && replacement.iter().any(|token| token.is(sym::OPEN_BRACE))
            && !self.definition_origins.contains(&place)
        {
            self.definition_origins.push(place);
        }
        self.pending.push(Token {
            kind: Kind::EndOfMacro,
            ..Token::END
        });
        let (tokens, floor) = (replacement.as_slice(), self.pending.len());
        let mut index = tokens.len();
        while index > 0 {
            index -= 1;
            if !matches!(tokens[index].kind, Kind::Placemarker) {
                self.pending.push(tokens[index]);
            } else if let Some(next) = self.pending.last_mut() {
                next.flags |= tokens[index].flags & SPACED;
            }
        }
        let top = self.pending.len() - 1;
        if top >= floor {
            self.pending[top].flags &= !SPACED;
        }
        self.expansion.space = name.flags & SPACED;
        definition.active.set(true);
        self.expansion.active.push(definition);
    }

    /// Reads a call's arguments, after its `(`.
    pub(super) fn arguments(
        &mut self,
        name: Token,
        count: usize,
        variadic: bool,
    ) -> Option<Vec<Vec<Token>>> {
        let (mut arguments, mut argument) = (Vec::with_capacity(count), Vec::new());
        let (mut depth, mut length) = (0usize, 0);
        loop {
            let mut token = self.next_raw(true);
            length += 1;
            match token.symbol {
                sym::OPEN_PAREN => depth += 1,
                sym::CLOSE_PAREN if depth == 0 => break,
                sym::CLOSE_PAREN => depth -= 1,
                sym::OPEN_BRACE => self.expansion.braced = true,
                sym::COMMA if depth == 0 && !(variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                _ if token.is_end() => {
                    if self.expansion.depth > 0 && !self.report.halted {
                        self.pending.push(token);
                    }
                    self.error(
                        name,
                        format!("this call of `{}` lacks its `)`", self.text(name)),
                    );
                    return None;
                }
                _ if token.is_identifier() => {
                    if let Some(definition) = self.macros.get(token.symbol)
                        && definition.active.get()
                    {
                        token.flags |= PAINTED;
                    }
                }
                _ => {}
            }
            argument.push(token);
        }
        if count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if variadic && arguments.len() + 1 == count {
            // The placemarker tells `, ## __VA_ARGS__` that the argument was left out, not empty.
            arguments.push(vec![Token {
                kind: Kind::Placemarker,
                ..Token::END
            }]);
        }
        if arguments.len() != count {
            let (least, wanted) = if variadic {
                ("at least ", count - 1)
            } else {
                ("", count)
            };
            let (word, given) = (self.text(name), arguments.len());
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{word}` takes {least}{wanted} argument{plural}, not {given}");
            self.error(name, message);
            self.report.incomplete = true;
            return None;
        }
        self.spend(length).then_some(arguments)
    }
}
