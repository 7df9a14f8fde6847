//! How a kernel's declaration is quoted in documentation and messages.

use crate::Input;
use crate::lex::symbol as sym;
use crate::lex::token::{Kind, Token, TokenId, spell};
use crate::preprocess::Preprocessed;
use crate::resolve::KernelDefinition;

/// The tokens on one line, spaced as C is usually written.
pub fn declaration(input: &Input, pp: &Preprocessed, head: &[TokenId]) -> String {
    let head: Vec<_> = head.iter().map(|&token| *pp.token(token)).collect();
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
        match token.generic() {
            Some(place) => text += &input.generics[usize::from(place)].0,
            None => text += pp.symbols.text(token.symbol),
        }
        before = *token;
    }
    text
}

/// The conditionals that a device must take to have the kernel, outermost first.
pub fn condition(pp: &Preprocessed, kernel: &KernelDefinition) -> Option<String> {
    let mut conditions = Vec::new();
    let macro_origins = pp.stream.brace(kernel.open).macro_origins;
    for &origin in [pp.token(kernel.name).origin].iter().chain(&macro_origins) {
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
