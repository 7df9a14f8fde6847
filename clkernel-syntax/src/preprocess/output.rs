//! What the preprocessor hands on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::stream::Stream;
use super::{Assumption, Dialect, Macro, Query, Untaken};
use crate::lex::Lexed;
use crate::lex::symbol::{Symbol, SymbolMap, Symbols};
use crate::lex::token::{Token, TokenId};
use crate::source::OriginId;
use crate::{FileId, Site, Sources};

/// A program with its macros expanded and its directives carried out.
pub struct Preprocessed {
    pub stream: Stream,
    pub symbols: Symbols,
    pub sources: Sources,
    pub dialect: Dialect,
    pub assumptions: Vec<Assumption>,
    /// The macros as they are at the end.
    pub macros: SymbolMap<Rc<Macro>>,
    /// Macros that have had more than one meaning.
    pub changed: SymbolMap<()>,
    /// One for each of the input's exports, and then for each of its constants.
    pub queries: Vec<Query>,
    pub units: Vec<Unit>,
    pub effects: HashMap<Line, DirectiveEffect>,
    pub branches: HashMap<OriginId, Branch>,
    pub untaken: Untaken,
    /// Whether a limit has ended the text early.
    pub halted: bool,
}

/// What the preprocessor knows of a file beyond its text.
pub struct Unit {
    pub lexed: Rc<Lexed>,
    /// Where its quoted includes are looked for first, as it is shown: relative to the base folder.
    pub(super) folder: PathBuf,
    /// The first `-I` folder that `#include_next` tries.
    pub(super) next_folder: usize,
    /// The macro of an include guard around the whole file.
    pub guard: Option<Symbol>,
    /// Whether `#pragma once` has been met in it.
    pub once: bool,
    pub visits: u32,
}

/// One directive in one inclusion of its file. An inclusion is known by its origin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Line {
    pub visit: OriginId,
    pub directive: usize,
}

/// A branch of a conditional that was taken.
#[derive(Clone, Copy)]
pub struct Branch {
    pub file: FileId,
    pub place: Line,
    /// The conditional's first directive.
    pub opening: usize,
}

/// What came of a directive, where its text alone does not tell.
pub enum DirectiveEffect {
    /// `visit` is `None` if a guard or `#pragma once` kept the file out. `macros` computed its name.
    Included {
        file: FileId,
        visit: Option<OriginId>,
        macros: Vec<Rc<Macro>>,
    },
    /// The condition asked `__has_include` through a macro, so no device could repeat it.
    Decided(bool),
    /// `#line` gave the next line this number and file name.
    Renumbered(u32, Option<String>),
}

impl Preprocessed {
    #[inline(always)]
    pub fn token(&self, id: TokenId) -> &Token {
        &self.stream.tokens.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn symbol(&self, id: TokenId) -> Symbol {
        self.token(id).symbol
    }

    pub fn text(&self, id: TokenId) -> &str {
        self.symbols.text(self.symbol(id))
    }

    pub fn site(&self, id: TokenId) -> Site {
        let token = self.token(id);
        self.sources.site_from(token.span, token.origin)
    }

    pub fn unit(&self, file: FileId) -> &Unit {
        &self.units[file.0 as usize]
    }

    /// Whether the two tokens stand on one line of the text.
    pub fn on_one_line(&self, first: TokenId, second: TokenId) -> bool {
        let line = |id| {
            let token = self.token(id);
            let span = self.sources.outside_macros(token.span, token.origin);
            (span.file, self.sources.file(span.file).line(span.start))
        };
        line(first) == line(second)
    }
}
