//! The names that a constant's value is made from, any of which a run-time define may replace.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::Describer;
use crate::lex::token::TokenId;
use crate::preprocess::Query;
use crate::resolve::Meaning;
use crate::source::Step;

impl Describer<'_> {
    /// The macros in the query's expansion, the enumerators, variables and types that it names, and
    /// in turn those in their declarations.
    pub(super) fn ingredients(&self, query: &Query) -> BTreeSet<String> {
        let text = self.text;
        let macros = query.macros.iter().map(|found| found.name.symbol);
        let mut names: BTreeSet<&str> = macros.map(|name| text.symbols.text(name)).collect();

        let mut pending: Vec<TokenId> = self.expansion(query).collect();
        let mut seen = HashSet::new();
        while let Some(token) = pending.pop() {
            let trail = text.sources.trail(text.token(token).origin);
            let calls = trail.take_while(|(_, origin)| origin.step == Step::Macro);
            if token < text.stream.end {
                names.extend(calls.map(|(_, call)| text.sources.text(call.span)));
            }
            for declared in self.declarations_of(token) {
                names.insert(self.text(token));
                let tokens = self.enclosing_declaration(declared);
                if seen.insert(tokens.start) {
                    pending.extend(tokens);
                }
            }
        }
        let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let names = names.into_iter().filter(|name| !name.is_empty());
        names.filter(is_name).map(String::from).collect()
    }

    /// Where a word is declared as an enumerator, a variable, a type or a tag.
    fn declarations_of(&self, word: TokenId) -> impl Iterator<Item = TokenId> {
        let (scope, symbol) = (&self.resolved.scope, self.text.symbol(word));
        let bindings = [scope.names.get(symbol), scope.tags.get(symbol)];
        let bindings = bindings.into_iter().flatten();
        bindings
            .flat_map(|binding| {
                // A struct's members may be given later than its name.
                let members = match binding.meaning {
                    Meaning::Function => return [None, None],
                    Meaning::Type(ty) => self.types.innermost(ty),
                    _ => None,
                };
                let tag = members.and_then(|id| self.types.tagged[id].tag);
                [binding.token, tag]
            })
            .flatten()
    }

    fn enclosing_declaration(&self, token: TokenId) -> Range<TokenId> {
        let starts = &self.resolved.item_starts;
        let next = starts.partition_point(|&start| start <= token);
        let start = starts[..next].last().copied().unwrap_or(token);
        start..starts.get(next).copied().unwrap_or(self.text.stream.end)
    }
}
