//! Carries out the lines that start with `#`.

use super::{DirectiveEffect, Preprocessor};
use crate::lex::literal;
use crate::lex::symbol as sym;
use crate::lex::token::{Kind, Token, spell};
use crate::source::Renumbering;
use crate::{Severity, closest};

const NAMES: [&str; 13] = [
    "if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "line",
    "error", "warning", "pragma",
];

impl Preprocessor<'_> {
    /// Moves past the next directive, and gives its tokens after the `#`.
    pub(super) fn take_directive(&mut self) -> Vec<Token> {
        let frame = &mut self.frame;
        let mut line = frame.lexed.line(frame.next_directive).to_vec();
        frame.next_token = frame.lexed.directives[frame.next_directive].end;
        frame.next_directive += 1;
        for token in &mut line {
            token.origin = frame.origin;
        }
        line
    }

    pub(super) fn directive(&mut self, in_arguments: bool) {
        let line = self.take_directive();
        let Some((&name, rest)) = line.split_first() else {
            return;
        };
        if !in_arguments {
            self.expansion.start_call(name);
        }
        match name.symbol {
            sym::IF | sym::IFDEF | sym::IFNDEF => self.open_conditional(name, rest),
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF => {
                self.leave_branch(name);
            }
            sym::DEFINE => self.define(name, rest),
            sym::UNDEF => {
                if let Some(name) = self.macro_name(name, rest) {
                    self.set_macro(name.symbol, None);
                }
            }
            sym::INCLUDE | sym::INCLUDE_NEXT if in_arguments => {
                self.error(name, "`#include` cannot stand within a macro's arguments");
            }
            sym::INCLUDE | sym::INCLUDE_NEXT => self.include(name, rest),
            sym::PRAGMA => self.pragma(rest),
            sym::LINE => self.renumber(name, rest),
            _ if name.kind == Kind::Number => self.renumber(name, &line),
            sym::ERROR | sym::WARNING => {
                let mut diagnostic =
                    self.diagnostic(name, format!("#{}", spell(&line, &self.symbols)));
                if name.is(sym::WARNING) {
                    diagnostic.severity = Severity::Warning;
                }
                self.report.add(diagnostic);
            }
            sym::IDENT => {}
            _ => {
                let word = self.text(name);
                let mut diagnostic = self.diagnostic(name, format!("unknown directive `#{word}`"));
                let meant = if word == "elseif" {
                    Some("elif")
                } else {
                    closest(word, NAMES)
                };
                diagnostic.help = meant.map(|meant| format!("did you mean `#{meant}`?"));
                self.report.add(diagnostic);
            }
        }
    }

    /// The name that follows `#define`, `#undef`, `#ifdef` and their like.
    pub(super) fn macro_name(&mut self, directive: Token, rest: &[Token]) -> Option<Token> {
        match rest.first() {
            Some(name) if name.is_identifier() && !name.is(sym::DEFINED) => Some(*name),
            other => {
                let message = format!("`#{}` needs a macro's name", self.text(directive));
                self.error(*other.unwrap_or(&directive), message);
                None
            }
        }
    }

    fn renumber(&mut self, directive: Token, rest: &[Token]) {
        let operands = self.expand_all(rest);
        let number = operands
            .first()
            .and_then(|token| self.text(*token).parse::<u32>().ok());
        let name = operands.get(1);
        let Some(number) = number.filter(|_| name.is_none_or(|name| name.kind == Kind::String))
        else {
            return self.error(
                directive,
                "`#line` takes a number, and may take a file's name",
            );
        };
        if let Some(name) = name {
            let name = literal::bytes(self.text(*name));
            self.frame.name = Some(String::from_utf8_lossy(&name).into_owned());
        }
        let place = self.frame.place();
        let line_end = self.frame.lexed.directives[place.directive].line_end;
        let next_line = self.sources.file(self.frame.file).line(line_end);
        self.frame.line_shift = i64::from(number) - i64::from(next_line);
        let renumberings = &mut self.sources.files[self.frame.file.0 as usize].renumberings;
        if renumberings.last().is_none_or(|last| last.from < line_end) {
            renumberings.push(Renumbering {
                from: line_end,
                shift: self.frame.line_shift,
                name: self.frame.name.clone(),
            });
        }
        self.effects.insert(
            place,
            DirectiveEffect::Renumbered(number, self.frame.name.clone()),
        );
    }
}
