//! How a kernel's declaration is quoted in documentation and messages.

use crate::parse::KernelDefinition;
use crate::preprocess::Preprocessor;
use crate::symbol as sym;
use crate::token::{GENERIC, Kind, Token, spell};

/// The tokens on one line, spaced as C is usually written.
pub fn declaration(pp: &Preprocessor, head: &[Token]) -> String {
    let is_word = |token: &Token| token.kind != Kind::Punctuator;
    let mut text = String::new();
    let mut before = Token {
        kind: Kind::Punctuator,
        symbol: sym::OPEN_PAREN,
        ..Token::END
    };
    for (index, token) in head.iter().enumerate() {
        let groups = head.get(index + 1).is_some_and(|next| next.is(sym::STAR));
        let spaced = match (before.symbol, token.symbol) {
            (sym::OPEN_PAREN | sym::OPEN_BRACKET, _) => false,
            (
                _,
                sym::CLOSE_PAREN
                | sym::OPEN_BRACKET
                | sym::CLOSE_BRACKET
                | sym::COMMA
                | sym::SEMICOLON,
            ) => false,
            (sym::STAR, _) => !(token.is_identifier() || token.is(sym::STAR)),
            (_, sym::OPEN_PAREN) => groups || !is_word(&before) && !before.is(sym::CLOSE_PAREN),
            _ => true,
        };
        text.extend(spaced.then_some(' '));
        match &pp.input.generic {
            Some((name, _)) if token.flags & GENERIC != 0 => text += name,
            _ => text += pp.text(*token),
        }
        before = *token;
    }
    text
}

/// The conditionals that a device must take to have the kernel, outermost first.
pub fn condition(pp: &Preprocessor, kernel: &KernelDefinition) -> Option<String> {
    let mut conditions = Vec::new();
    for &origin in [kernel.name.origin].iter().chain(&kernel.macro_origins) {
        let outermost = conditions.len();
        for branch in pp
            .sources
            .trail(origin)
            .filter_map(|(id, _)| pp.branches.get(&id))
        {
            let unit = pp.unit(branch.file);
            let line = |directive| format!("#{}", spell(unit.lexed.line(directive), &pp.symbols));
            let text = match branch.place.directive {
                0 if unit.guard.is_some() => continue,
                directive if directive == branch.opening => line(directive),
                directive => format!("{} ... {}", line(branch.opening), line(directive)),
            };
            if !conditions.contains(&text) {
                conditions.insert(outermost, text);
            }
        }
    }
    (!conditions.is_empty()).then(|| conditions.join(", "))
}
