//! The pragmas that bear on what a program means. The others are the device's business.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Macro, Pragma, Preprocessor};
use crate::Number;
use crate::lex;
use crate::lex::literal;
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Kind, Token};
use crate::lex::token::{TokenId, spell};
use crate::typed::Contraction;

#[derive(Default)]
pub(super) struct State {
    /// What `pack(push)` saved, with its label.
    packs: Vec<(Option<Symbol>, Option<u64>)>,
    macros: HashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    /// Whether a macro's redefinition is an error, as guards ask of clang.
    pub forbids_redefinition: bool,
}

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, name: Token) {
        let mut take = |wanted: fn(&Token) -> bool| Some(self.next_expanded()).filter(wanted);
        let string = take(|token| token.is(sym::OPEN_PAREN))
            .and_then(|_| take(|token| token.kind == Kind::String))
            .filter(|_| take(|token| token.is(sym::CLOSE_PAREN)).is_some());
        let Some(string) = string else {
            return self.error(name, "`_Pragma` takes one string in parentheses");
        };
        let text = literal::contents(self.text(string))
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        let mut tokens = lex::lex(&text, name.span.file, &mut self.symbols).tokens;
        for token in &mut tokens {
            (token.span, token.origin) = (string.span, string.origin);
        }
        self.pragma(&tokens);
    }

    pub(super) fn pragma(&mut self, tokens: &[Token]) {
        let Some((name, rest)) = tokens.split_first() else {
            return;
        };
        match (name.symbol, rest) {
            (sym::ONCE, _) => self.units[self.frame.file.0 as usize].once = true,
            (sym::PACK, _) => {
                let operands = self.expand_all(rest);
                if self.pack(&operands).is_none() {
                    let help = "write `pack(N)`, `pack(push, N)`, `pack(pop)` or `pack()`, \
                        with N one of 1, 2, 4, 8 and 16";
                    self.warn(
                        *name,
                        "this `#pragma pack` is malformed, and has no effect",
                        help,
                    );
                }
            }
            (sym::PUSH_MACRO | sym::POP_MACRO, [_, string, _]) if string.kind == Kind::String => {
                let text = literal::contents(self.text(*string)).to_owned();
                let symbol = self.symbols.intern(&text);
                let saved = self.pragmas.macros.entry(symbol).or_default();
                if name.is(sym::PUSH_MACRO) {
                    saved.push(self.macros.get(symbol).cloned());
                } else if let Some(definition) = saved.pop() {
                    self.set_macro(symbol, definition);
                }
            }
            (sym::UNROLL, []) => self.note(Pragma::Unroll(None)),
            (sym::UNROLL, _) => {
                let reported = self.report.len();
                let factor = self.expand_all(rest);
                self.report.retract(reported);
                let factor = self.set_aside(&factor);
                self.note(Pragma::Unroll(Some(factor)));
            }
            (sym::NOUNROLL, _) => self.note(Pragma::NoUnroll),
            _ => self.spelled_pragma(tokens),
        }
    }

    fn spelled_pragma(&mut self, tokens: &[Token]) {
        let text = spell(tokens, &self.symbols).replace(':', " : ");
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["OPENCL" | "STDC", "FP_CONTRACT", setting, ..] => {
                self.note(Pragma::Contract(match setting {
                    "ON" => Contraction::On,
                    "OFF" => Contraction::Off,
                    "DEFAULT" => Contraction::Default,
                    _ => return,
                }));
            }
            ["clang", "fp", ..] => self.clang_fp(&tokens[2..]),
            [first, ..] if first.starts_with("float_control") => {
                self.note(Pragma::Contract(Contraction::Unknown));
            }
            ["OPENCL", "EXTENSION", name, ":", "enable"] => {
                self.stream.extensions.insert(name.to_owned());
            }
            ["clang", "diagnostic", "error", "\"-Wmacro-redefined\""] => {
                // Guards stand in text that has `#line` directives.
                self.pragmas.forbids_redefinition = self.frame.name.is_some();
            }
            ["clang", "diagnostic", "pop"] => self.pragmas.forbids_redefinition = false,
            _ => {}
        }
    }

    /// Takes options such as `contract(off) reassociate(on)`.
    fn clang_fp(&mut self, options: &[Token]) {
        for option in self.expand_all(options).chunks(4) {
            let words: Vec<_> = option.iter().map(|&token| self.text(token)).collect();
            let setting = match words[..] {
                ["contract", "(", "on", ")"] => Contraction::On,
                ["contract", "(", "off", ")"] => Contraction::Off,
                ["contract", "(", "fast", ")"] => Contraction::Fast,
                ["reassociate", "(", "on", ")"] => Contraction::Reassociate(true),
                ["reassociate", "(", "off", ")"] => Contraction::Reassociate(false),
                ["exceptions", "(", "ignore", ")"] => continue,
                _ => Contraction::Unknown,
            };
            self.note(Pragma::Contract(setting));
        }
    }

    fn note(&mut self, pragma: Pragma) {
        let next = self.stream.tokens.len() as TokenId;
        self.stream.pragmas.push((next, pragma));
    }

    fn pack(&mut self, operands: &[Token]) -> Option<()> {
        let [open, inside @ .., close] = operands else {
            return None;
        };
        (open.is(sym::OPEN_PAREN) && close.is(sym::CLOSE_PAREN)).then_some(())?;
        let (mut action, mut label, mut limit) = (None, None, None);
        for item in inside
            .split(|token| token.is(sym::COMMA))
            .filter(|_| !inside.is_empty())
        {
            match (item, action, limit) {
                ([word], None, None) if word.is(sym::PUSH) || word.is(sym::POP) => {
                    action = Some(word.symbol);
                }
                ([word], Some(_), None) if word.is_identifier() => label = Some(word.symbol),
                ([number], _, None) => match literal::number(self.text(*number))?.1 {
                    Number::Int(value @ (0 | 1 | 2 | 4 | 8 | 16)) => limit = Some(value as u64),
                    _ => return None,
                },
                _ => return None,
            }
        }
        let packs = &mut self.pragmas.packs;
        if action == Some(sym::PUSH) {
            packs.push((label, self.pack));
        } else if action == Some(sym::POP)
            && let Some(index) = packs
                .iter()
                .rposition(|saved| label.is_none() || saved.0 == label)
        {
            self.pack = packs[index].1;
            packs.truncate(index);
        }
        if limit.is_some() || action.is_none() {
            self.pack = limit.filter(|&limit| limit > 0);
        }
        Some(())
    }
}
