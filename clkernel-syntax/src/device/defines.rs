//! Finds the run-time defines that a device's source would silently ignore.

use std::collections::HashSet;
use std::ops::Range;

use super::GUARD_FILE;
use crate::lex::literal::quote;
use crate::lex::symbol::{self as sym, Symbol, Symbols};
use crate::lex::token::{Token, spell};
use crate::lex::{Lexed, lex};
use crate::{FileId, closest};

/// How the lines start that [`Defines::enforce`] writes in place of the user's.
pub const OVERRIDE_ERROR: &str = "#error \"the source overrides the run-time define";

/// Names shorter than this differ by one letter too often for that to suggest a slip.
const MIN_MISSPELT_LEN: usize = 3;

/// The text of a [`DeviceSource`](super::DeviceSource) into which run-time defines were inserted.
pub struct Defines<'a> {
    text: &'a str,
    lexed: Lexed,
    symbols: Symbols,
    /// The indices of the inserted directives. Those before them come from `-D`.
    inserted: Range<usize>,
}

impl<'a> Defines<'a> {
    /// `inserted` is the bytes of `text` that hold the run-time defines.
    pub fn new(text: &'a str, inserted: Range<usize>) -> Self {
        let mut symbols = Symbols::new();
        let lexed = lex(text, FileId::ROOT, &mut symbols);
        let count_before = |offset: usize| {
            let directives = &lexed.directives;
            directives.partition_point(|directive| directive.line_end as usize <= offset)
        };
        Self {
            inserted: count_before(inserted.start)..count_before(inserted.end),
            text,
            lexed,
            symbols,
        }
    }

    /// A run-time define that nothing reads, and the unreplaced `-D` default that it resembles.
    /// The macros in `type_parameters` stand among the defaults, but are none.
    pub fn misspelt(&self, type_parameters: &[&str]) -> Option<(&str, &str)> {
        let given: Vec<_> = self.definitions(self.inserted.clone()).collect();
        let defaults: Vec<_> = (self.definitions(0..self.inserted.start))
            .filter(|(_, default)| given.iter().all(|(_, name)| name != default))
            .map(|(_, default)| self.symbols.text(default))
            .filter(|default| !type_parameters.contains(default))
            .collect();

        given.iter().find_map(|&(_, symbol)| {
            let name = self.symbols.text(symbol);
            let meant = closest(name, defaults.iter().copied())?;
            let is_near = name.len() >= MIN_MISSPELT_LEN || name.eq_ignore_ascii_case(meant);
            (is_near && !self.may_be_read(symbol)).then_some((name, meant))
        })
    }

    /// The text with an `#error` in place of each directive that overrides a run-time define.
    /// So the build fails exactly if the device's preprocessor reaches such a directive.
    pub fn enforce(&self) -> String {
        let given: Vec<_> = self.definitions(self.inserted.clone()).collect();
        let (mut enforced, mut copied) = (String::new(), 0);
        for directive in self.inserted.end..self.lexed.directives.len() {
            let overridden = given
                .iter()
                .find(|&&given| self.overrides(directive, given));
            let Some(&(_, name)) = overridden else {
                continue;
            };
            let (span, name) = (self.lexed.span(directive), self.symbols.text(name));
            let (start, end) = (span.start as usize, span.end as usize);

            enforced += &self.text[copied..start];
            enforced += &format!(
                "{OVERRIDE_ERROR} `{name}` here; put this line under `#ifndef {name}`, \
                 or give the default with `-D`\""
            );
            // Later lines keep their numbers.
            enforced += &" \\\n".repeat(self.text[start..end].matches('\n').count());
            copied = end;
        }
        enforced + &self.text[copied..]
    }

    /// The `#define`s among some directives, each as its index and its macro's name.
    fn definitions(&self, among: Range<usize>) -> impl Iterator<Item = (usize, Symbol)> {
        among.filter_map(|directive| match self.lexed.line(directive) {
            [keyword, name, ..] if keyword.is(sym::DEFINE) => Some((directive, name.symbol)),
            _ => None,
        })
    }

    fn overrides(&self, directive: usize, (definition, name): (usize, Symbol)) -> bool {
        let [keyword, subject, ..] = self.lexed.line(directive) else {
            return false;
        };
        let spelled = |directive| spell(&self.lexed.line(directive)[1..], &self.symbols);
        let takes_effect = || match keyword.symbol {
            sym::DEFINE => spelled(directive) != spelled(definition),
            // An `#undef` after the macro's uses only tidies up.
            sym::UNDEF => !self.is_used_before(directive, name),
            _ => false,
        };
        subject.is(name) && !self.is_exempt(directive) && takes_effect()
    }

    /// Whether the directive is a guard, or the macro has just been saved to be restored later.
    fn is_exempt(&self, directive: usize) -> bool {
        match self.lexed.line(directive - 1) {
            [pragma, push, ..] if pragma.is(sym::PRAGMA) => push.is(sym::PUSH_MACRO),
            [line, _, file] if line.is(sym::LINE) => {
                self.symbols.text(file.symbol) == quote(GUARD_FILE)
            }
            _ => false,
        }
    }

    /// The `#ifdef` that an `#undef` often stands under is no use of the macro.
    fn is_used_before(&self, undef: usize, name: Symbol) -> bool {
        let directives = &self.lexed.directives;
        let (previous, own) = (directives[undef - 1], directives[undef]);
        let is_under_test = previous.end == own.first
            && matches!(self.lexed.keyword(undef - 1), sym::IF | sym::IFDEF);
        let end = if is_under_test {
            previous.first
        } else {
            own.first
        };
        uses(&self.lexed.tokens[..end]).any(|token| token.is(name))
    }

    /// Whether the text uses the name, or has two tokens that `##` could paste into it.
    fn may_be_read(&self, name: Symbol) -> bool {
        let words = uses(&self.lexed.tokens).map(|token| self.symbols.text(token.symbol));
        let words: HashSet<_> = words.collect();
        let name = self.symbols.text(name);
        let splits_into_words = name.char_indices().skip(1).any(|(at, _)| {
            let (front, back) = name.split_at(at);
            words.contains(front) && words.contains(back)
        });
        words.contains(name) || words.contains("##") && splits_into_words
    }
}

/// The tokens other than the names that `#define` and `#undef` act on.
fn uses(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    tokens.windows(3).filter_map(|window| {
        let is_subject =
            window[0].is(sym::HASH) && (window[1].is(sym::DEFINE) || window[1].is(sym::UNDEF));
        (!is_subject).then_some(&window[2])
    })
}
