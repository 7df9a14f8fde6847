//! C names as Rust identifiers.

use std::collections::HashMap;

use clkernel_syntax::Name;
use proc_macro2::{Ident, Span};

use crate::program::Program;
use crate::report::Report;

const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// The Rust spelling of a C name, without `r#`.
pub fn spelling(name: &str) -> String {
    if matches!(name, "self" | "Self" | "super" | "crate") {
        return format!("{name}_");
    }
    let legal = |(at, c)| match at {
        0 if unicode_ident::is_xid_start(c) => c,
        1.. if unicode_ident::is_xid_continue(c) => c,
        _ => '_',
    };
    let text: String = name.char_indices().map(legal).collect();
    if text == "_" { "__".into() } else { text }
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub fn ident(name: &str, span: Span) -> Ident {
    let text = spelling(name);
    if is_keyword(&text) {
        Ident::new_raw(&text, span)
    } else {
        Ident::new(&text, span)
    }
}

/// Names that must differ from one another in Rust.
#[derive(Default)]
pub struct Scope {
    owners: HashMap<String, String>,
}

impl Scope {
    /// Takes a name for something that no C token stands for.
    pub fn reserve(&mut self, name: &str, owner: impl Into<String>) {
        self.owners.insert(name.to_owned(), owner.into());
    }

    pub fn has(&self, name: &str) -> bool {
        self.owners.contains_key(name)
    }

    /// Takes the Rust spelling of `name` for a `kind` of thing, or reports who has it.
    pub fn claim(
        &mut self,
        kind: &str,
        name: &Name,
        program: &Program,
        report: &mut Report,
    ) -> bool {
        self.claim_as(spelling(&name.text), kind, name, program, report)
    }

    pub fn claim_as(
        &mut self,
        rust: String,
        kind: &str,
        name: &Name,
        program: &Program,
        report: &mut Report,
    ) -> bool {
        let owner = format!("{kind} `{}`", name.text);
        if let Some(first) = self.owners.get(&rust) {
            let first = if *first == owner { "another" } else { first };
            let message = format!("{owner} needs the Rust name `{rust}`, which {first} has");
            program.error(name.site, message, "rename one of them".into(), report);
            return false;
        }
        self.owners.insert(rust, owner);
        true
    }

    /// Takes `name`, with as many underscores after it as make it free.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.has(&name) {
            name.push('_');
        }
        self.reserve(&name, "a generated name");
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_c_name_has_a_rust_spelling() {
        for (c, rust) in [
            ("in", "r#in"),
            ("gen", "r#gen"),
            ("self", "self_"),
            ("_", "__"),
            ("a$b", "a_b"),
            ("$", "__"),
            ("größe", "größe"),
            ("😀", "__"),
        ] {
            assert_eq!(ident(c, Span::call_site()).to_string(), rust);
        }
    }
}
