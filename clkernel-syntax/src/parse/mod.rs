//! The parser: from preprocessed tokens to the syntax tree.
//!
//! It goes over the text twice. The first pass reads the declarations at file scope and only finds
//! where each body ends, so that no mistake in a body can spill out of it. The second reads the
//! bodies that are wanted.

mod attribute;
mod body;
mod declaration;
mod declarator;
mod expression;
mod file;
mod initializer;
mod primary;
mod specifier;
mod statement;
mod tagged;
mod word;

use std::collections::HashSet;
use std::ops::Range;

use word::Word;

use crate::flaw::{Flaw, FlawId, Flaws, Verdict};
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Extent, Kind, Token, TokenId};
use crate::preprocess::Preprocessed;
use crate::tree::{Parsed, Tree};
use crate::{Bodies, limits};

pub fn parse(text: &Preprocessed, wanted: &Bodies) -> (Tree, Flaws) {
    let mut parser = Parser {
        text,
        tokens: &text.stream.tokens,
        position: 0,
        token: text.token(0),
        tree: Tree::default(),
        flaws: Vec::new(),
        words: word::initial(text),
        shadowed: Vec::new(),
        file_words: Vec::new(),
        scopes: 0,
        nesting: 0,
        in_body: false,
        too_deep: None,
        next_pragma: 0,
        prototypes: HashSet::new(),
        attribute_tokens: Vec::new(),
        definitions: Vec::new(),
    };
    parser.file();
    parser.queries();
    parser.bodies(wanted);
    (parser.tree, parser.flaws)
}

struct Parser<'a> {
    text: &'a Preprocessed,
    tokens: &'a [Token],
    position: TokenId,
    token: &'a Token,
    tree: Tree,
    flaws: Flaws,
    /// By symbol.
    words: Vec<Word>,
    /// What names were before an inner scope declared them.
    shadowed: Vec<(Symbol, Word)>,
    /// The names declared at file scope, for the second pass.
    file_words: Vec<(TokenId, Word)>,
    scopes: u32,
    nesting: u32,
    in_body: bool,
    /// Where the current body has passed the limit on nesting.
    too_deep: Option<TokenId>,
    next_pragma: usize,
    /// Functions that a prototype declares as kernels.
    prototypes: HashSet<Symbol>,
    /// The attributes of the current declaration at file scope.
    attribute_tokens: Vec<Range<TokenId>>,
    definitions: Vec<body::Definition>,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn seek(&mut self, position: TokenId) {
        self.position = position;
        self.token = &self.tokens[position as usize];
    }

    /// Moves on, and gives the token that was current.
    #[inline(always)]
    fn advance(&mut self) -> TokenId {
        let current = self.position;
        if !self.token.is_end() {
            self.seek(current + 1);
        }
        current
    }

    #[inline(always)]
    fn peek(&self) -> &'a Token {
        &self.tokens[self.position as usize + usize::from(!self.token.is_end())]
    }

    #[inline(always)]
    fn at(&self, symbol: Symbol) -> bool {
        self.token.symbol.0 == symbol.0
    }

    #[inline(always)]
    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.at(symbol);
        if found {
            self.seek(self.position + 1);
        }
        found
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<TokenId> {
        if self.at(symbol) {
            return Ok(self.advance());
        }
        let what = format!("`{}`", self.text.symbols.text(symbol));
        if symbol != sym::SEMICOLON {
            return Err(self.expected(&what));
        }
        // The next token may be far from where the `;` belongs.
        Err(match self.position.checked_sub(1) {
            Some(last) if !self.text.on_one_line(last, self.position) => {
                self.flaw(Flaw::new(last, "expected `;` after this").verdict(Verdict::Unended))
            }
            _ => self.expected(&what),
        })
    }

    fn expect_name(&mut self) -> Parsed<TokenId> {
        if self.token.is_identifier() {
            Ok(self.advance())
        } else {
            Err(self.expected("a name"))
        }
    }

    fn expected(&mut self, what: &str) -> FlawId {
        let found = self.token.quoted(&self.text.symbols);
        let message = format!("expected {what}, found {found}");
        self.flaw(Flaw::new(self.position, message))
    }

    fn flaw(&mut self, flaw: Flaw) -> FlawId {
        self.flaws.push(flaw);
        self.flaws.len() - 1
    }

    /// The tokens from `first` to the last one that was read.
    #[inline(always)]
    fn since(&self, first: TokenId) -> Extent {
        let last = if self.position > first {
            self.position - 1
        } else {
            first
        };
        Extent { first, last }
    }

    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::NESTING {
            return Err(self.pass_limit());
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn pass_limit(&mut self) -> FlawId {
        let message = format!("this is nested more than {} deep", limits::NESTING);
        let flaw = self.flaw(Flaw::new(self.position, message).verdict(Verdict::Limit));
        if self.in_body {
            // The whole body is given up, and the end of the text ends every loop that reads it.
            self.too_deep.get_or_insert(self.position);
            self.seek(self.text.stream.end);
        }
        flaw
    }

    /// Skips to one of `stops` outside the brackets that have opened since `from`, or to whatever
    /// shows that the construct has ended.
    fn recover(&mut self, from: TokenId, stops: &[Symbol]) {
        if self.token.is_end() {
            return;
        }
        let (failed_at, mut brackets, mut braces) = (self.position, 0u32, 0u32);
        self.seek(from);
        while !self.token.is_end() {
            let ends = self.at(sym::SEMICOLON) || self.at(sym::CLOSE_BRACE) || self.at_kernel();
            let stops = brackets == 0 && stops.contains(&self.token.symbol);
            if self.position >= failed_at && braces == 0 && (ends || stops) {
                return;
            }
            match self.token.symbol {
                sym::OPEN_PAREN | sym::OPEN_BRACKET => brackets += 1,
                sym::CLOSE_PAREN | sym::CLOSE_BRACKET => brackets = brackets.saturating_sub(1),
                sym::OPEN_BRACE => braces += 1,
                sym::CLOSE_BRACE => braces = braces.saturating_sub(1),
                _ => {}
            }
            self.advance();
        }
    }

    /// Skips a `(` and all up to its `)`.
    fn skip_parentheses(&mut self) -> Parsed<()> {
        self.expect(sym::OPEN_PAREN)?;
        self.recover(self.position, &[sym::CLOSE_PAREN]);
        self.expect(sym::CLOSE_PAREN).map(drop)
    }

    #[inline(always)]
    fn word_of(&self, token: &Token) -> Word {
        self.words.as_slice()[token.symbol.0 as usize]
    }

    #[inline(always)]
    fn word(&self) -> Word {
        self.word_of(self.token)
    }

    /// Whether `token` can be the name that a declaration declares.
    fn is_name(&self, token: &Token) -> bool {
        match self.word_of(token) {
            Word::Unknown => matches!(token.kind, Kind::Identifier),
            Word::Value | Word::Type => true,
            // No device takes it, but that is no reason to refuse an interface.
            Word::Statement => !self.in_body,
            _ => false,
        }
    }

    /// Whether a kernel's declaration goes on from here. The word may also be misused as a name.
    fn at_kernel(&self) -> bool {
        !self.in_body && matches!(self.word(), Word::Kernel) && self.peek().is_identifier()
    }

    fn declare(&mut self, name: TokenId, word: Word) {
        let symbol = self.text.symbol(name);
        let slot = &mut self.words[symbol.0 as usize];
        if matches!(slot, Word::Statement) {
            return;
        }
        let earlier = std::mem::replace(slot, word);
        if self.scopes > 0 {
            self.shadowed.push((symbol, earlier));
        } else {
            self.file_words.push((name, word));
        }
    }

    /// Runs `read` in a scope of its own.
    #[inline(always)]
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shadowed.len();
        self.scopes += 1;
        let result = read(self);
        self.scopes -= 1;
        self.restore_words(outer);
        result
    }

    fn restore_words(&mut self, outer: usize) {
        while self.shadowed.len() > outer
            && let Some((symbol, earlier)) = self.shadowed.pop()
        {
            self.words[symbol.0 as usize] = earlier;
        }
    }
}
