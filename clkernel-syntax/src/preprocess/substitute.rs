//! Puts a call's arguments into a macro's body, with `#`, `##` and `__VA_OPT__`.

use super::{Macro, Preprocessor};
use crate::lex;
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Kind, SPACED, Token, spell};
use crate::source::OriginId;

/// A call of a macro.
pub(super) struct Call<'a> {
    pub definition: &'a Macro,
    pub name: Token,
    pub origin: OriginId,
    pub arguments: Vec<Vec<Token>>,
    /// Each argument with its macros expanded, worked out when first needed.
    pub expanded: Vec<Option<Vec<Token>>>,
}

impl Preprocessor<'_> {
    pub(super) fn substitute(&mut self, call: &mut Call, body: &[Token], out: &mut Vec<Token>) {
        let (mut index, mut pasting) = (0, false);
        while index < body.len() && !self.report.halted {
            let mut token = body[index];
            token.origin = call.origin;
            index += 1;
            if call.definition.plain {
                out.push(token);
                continue;
            }
            if token.is(sym::PASTE) {
                pasting = true;
                continue;
            }
            let start = out.len();
            if token.is(sym::HASH) && call.definition.parameters.is_some() && index < body.len() {
                index = self.operand(call, body, index, true, out);
                let string = self.stringify(&out[start..], call.name);
                out.truncate(start);
                out.push(string);
            } else if matches!(token.kind, Kind::Parameter) || token.is(sym::VA_OPT) {
                let raw = pasting || index < body.len() && body[index].is(sym::PASTE);
                index = self.operand(call, body, index - 1, raw, out);
            } else {
                out.push(token);
            }
            if pasting && start > 0 {
                self.paste(call, token, start, out);
            } else {
                out[start].flags = out[start].flags & !SPACED | token.flags & SPACED;
            }
            pasting = false;
        }
    }

    /// Appends at least one token for the parameter or `__VA_OPT__` at `index`, and gives the index
    /// after it.
    fn operand(
        &mut self,
        call: &mut Call,
        body: &[Token],
        index: usize,
        raw: bool,
        out: &mut Vec<Token>,
    ) -> usize {
        let (token, start) = (body[index], out.len());
        let mut end = index + 1;
        if matches!(token.kind, Kind::Parameter) {
            let parameter = token.symbol.0 as usize;
            let tokens = if raw {
                &call.arguments[parameter]
            } else {
                self.expanded(call, parameter)
            };
            out.extend_from_slice(tokens);
            self.spend(tokens.len());
        } else if let Some(length) = group_length(&body[end..]).filter(|_| call.definition.variadic)
        {
            if !self.expanded(call, call.arguments.len() - 1).is_empty() && self.deepen() {
                self.substitute(call, &body[end + 1..end + length - 1], out);
                self.surface();
            }
            end += length;
        } else {
            out.push(Token {
                origin: call.origin,
                ..token
            });
        }
        if out.len() == start {
            out.push(Token {
                kind: Kind::Placemarker,
                ..Token::END
            });
        }
        end
    }

    fn expanded<'c>(&mut self, call: &'c mut Call, parameter: usize) -> &'c Vec<Token> {
        let argument = &call.arguments[parameter];
        call.expanded[parameter].get_or_insert_with(|| match argument.first() {
            None
            | Some(Token {
                kind: Kind::Placemarker,
                ..
            }) => Vec::new(),
            _ => self.expand_all(argument),
        })
    }

    /// Joins the tokens before and at `start`. `right` is the second as the macro's body has it.
    fn paste(&mut self, call: &Call, right: Token, start: usize, out: &mut Vec<Token>) {
        let (first, second) = (out[start - 1], out[start]);
        let last = call.arguments.len().wrapping_sub(1);
        let rest = right.kind == Kind::Parameter && right.symbol == Symbol(last as u32);
        if call.definition.variadic && rest && first.is(sym::COMMA) {
            if second.kind == Kind::Placemarker && !call.arguments[last].is_empty() {
                out.remove(start - 1);
            }
            return;
        }
        let mut joined = match (first.kind, second.kind) {
            (Kind::Placemarker, _) => second,
            (_, Kind::Placemarker) => first,
            _ => {
                let text = [
                    first.spelling(&self.symbols),
                    second.spelling(&self.symbols),
                ]
                .concat();
                self.spend(text.len() / 4);
                let Some((kind, symbol, flags)) = lex::single(&text, &mut self.symbols) else {
                    return self.error(
                        call.name,
                        format!("`##` makes `{text}`, which is not one token"),
                    );
                };
                Token {
                    kind,
                    symbol,
                    flags,
                    ..call.name
                }
            }
        };
        joined.flags = joined.flags & !SPACED | first.flags & SPACED;
        out[start - 1] = joined;
        out.remove(start);
    }

    fn stringify(&mut self, tokens: &[Token], at: Token) -> Token {
        let mut tokens = tokens.to_vec();
        tokens.retain(|token| token.kind != Kind::Placemarker);
        let bytes: usize = tokens.iter().map(|&token| self.text(token).len()).sum();
        if !self.spend(bytes / 2) {
            tokens.clear();
        }
        for token in &mut tokens {
            if matches!(token.kind, Kind::String | Kind::Character) {
                let escaped = self.text(*token).replace('\\', "\\\\").replace('"', "\\\"");
                token.symbol = self.symbols.intern(&escaped);
            }
        }
        let text = format!("\"{}\"", spell(&tokens, &self.symbols));
        Token {
            kind: Kind::String,
            flags: 0,
            symbol: self.symbols.intern(&text),
            ..at
        }
    }
}

/// The number of tokens in the parenthesised group that `tokens` start with.
fn group_length(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|token| token.is(sym::OPEN_PAREN))?;
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.is(sym::OPEN_PAREN)) - i32::from(token.is(sym::CLOSE_PAREN));
        depth == 0
    });
    Some(last? + 1)
}
