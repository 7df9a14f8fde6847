//! Parses the declarations at file scope. Function bodies are skipped.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod operand;
mod specifier;
mod tagged;
mod word;

use std::collections::HashMap;
use std::rc::Rc;

pub use operand::Operand;
pub use word::{Variable, Word};

use crate::ctype::{CType, FlawId, Help, Parameters, Types};
use crate::limits;
use crate::preprocess::Preprocessor;
use crate::sources::{OriginId, Step};
use crate::symbol::{self as sym, Symbol, SymbolMap};
use crate::token::Token;

/// A failed parse names the flaw that explains it.
pub type Parsed<T> = Result<T, FlawId>;

/// A kernel's definition, as it is written.
pub struct KernelDefinition {
    pub name: Token,
    pub result: (Token, CType),
    pub parameters: Rc<Parameters>,
    /// The tokens before the body.
    pub head: Vec<Token>,
    /// The body's `{`, and whether it stands in a file outside any macro call.
    pub open: (Token, bool),
    pub doc: String,
    pub work_group_size: Option<[u64; 3]>,
    /// Where the macros are defined that wrote it.
    pub macro_origins: Vec<OriginId>,
    pub flaws: Vec<FlawId>,
}

/// What a name meant before a parameter list gave it another meaning.
enum Shadowed {
    Tag(Symbol, Option<CType>),
    Word(Symbol, Option<Word>),
}

pub struct Parser<'a> {
    pub pp: Preprocessor<'a>,
    pub types: Types,
    pub words: SymbolMap<Word>,
    pub tags: SymbolMap<CType>,
    pub kernels: Vec<KernelDefinition>,
    /// Flaws that are errors whether or not an interface reaches them.
    pub errors: Vec<FlawId>,
    /// The flaws of declarations that could not be read, by the names that they hold.
    unread: SymbolMap<FlawId>,
    /// Functions that a prototype declares as kernels, with their required work-group size.
    prototypes: HashMap<Symbol, Option<[u64; 3]>>,
    scalars: Vec<CType>,
    token: Token,
    lookahead: Option<Token>,
    /// The first origin that was made while reading the current token.
    fresh_origins: OriginId,
    /// The tokens of the current declaration so far.
    consumed: Vec<Token>,
    /// The `(` and `[` that are open, and the `{`.
    open: Depth,
    nesting: u32,
    /// The `{` of the function body that is being skipped.
    body: Option<Token>,
    shadowed: Vec<Shadowed>,
    parameter_lists: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Depth {
    brackets: usize,
    braces: usize,
}

impl<'a> Parser<'a> {
    pub fn new(pp: Preprocessor<'a>) -> Self {
        let mut parser = Self {
            pp,
            types: Types::default(),
            words: SymbolMap::new(),
            tags: SymbolMap::new(),
            kernels: Vec::new(),
            errors: Vec::new(),
            unread: SymbolMap::new(),
            prototypes: HashMap::new(),
            scalars: Vec::new(),
            token: Token::END,
            lookahead: None,
            fresh_origins: 0,
            consumed: Vec::new(),
            open: Depth::default(),
            nesting: 0,
            body: None,
            shadowed: Vec::new(),
            parameter_lists: 0,
        };
        parser.predeclare();
        parser
    }

    /// Reads `name` as though it stood alone after the program.
    pub fn read_alone<T>(&mut self, name: Token, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.pp.feed(&[name]);
        (self.lookahead, self.token) = (None, Token::END);
        let reported = self.pp.diagnostics.len();
        self.advance();
        let result = read(self);
        self.pp.retract(reported);
        if self.token.is_end() {
            result
        } else {
            result.and(Err(self.expected("nothing more")))
        }
    }

    /// Moves on, and gives the token that was current.
    fn advance(&mut self) -> Token {
        let token = self.token;
        match token.symbol {
            sym::OPEN_PAREN | sym::OPEN_BRACKET => self.open.brackets += 1,
            sym::OPEN_BRACE => self.open.braces += 1,
            sym::CLOSE_PAREN | sym::CLOSE_BRACKET => {
                self.open.brackets = self.open.brackets.saturating_sub(1);
            }
            sym::CLOSE_BRACE => self.open.braces = self.open.braces.saturating_sub(1),
            _ => {}
        }
        if self.consumed.len() < limits::EXPANSION_TOKENS / limits::DECLARATION_WEIGHT {
            self.consumed.push(token);
        }
        self.fresh_origins = self.pp.sources.origins.len() as OriginId;
        self.token = match self.lookahead.take() {
            Some(next) => next,
            None => self.pp.next(),
        };
        token
    }

    fn peek(&mut self) -> Token {
        *self.lookahead.get_or_insert_with(|| self.pp.next())
    }

    fn at(&self, symbol: Symbol) -> bool {
        self.token.is(symbol)
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.token.is(symbol);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<Token> {
        if self.at(symbol) {
            return Ok(self.advance());
        }
        Err(self.expected(&format!("`{}`", self.pp.symbols.text(symbol))))
    }

    fn expect_name(&mut self) -> Parsed<Token> {
        if self.token.is_identifier() {
            Ok(self.advance())
        } else {
            Err(self.expected("a name"))
        }
    }

    fn expected(&mut self, what: &str) -> FlawId {
        let message = format!(
            "expected {what}, found {}",
            self.token.quoted(&self.pp.symbols)
        );
        self.types.flaw(self.token, message, Help::None)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::NESTING {
            let message = format!("this is nested more than {} deep", limits::NESTING);
            return Err(self.types.flaw(self.token, message, Help::None));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// Skips to one of `stops` at `depth`, or to whatever shows that its brackets have ended.
    fn recover(&mut self, depth: Depth, stops: &[Symbol]) {
        while !self.token.is_end() {
            if self.open.braces <= depth.braces {
                let level = self.open.brackets <= depth.brackets;
                let closes = self.at(sym::CLOSE_PAREN) || self.at(sym::CLOSE_BRACKET);
                if self.at(sym::SEMICOLON)
                    || self.at(sym::CLOSE_BRACE)
                    || self.at_kernel()
                    || level && (closes && depth.brackets > 0 || stops.contains(&self.token.symbol))
                {
                    break;
                }
            }
            self.advance();
        }
        self.open = depth;
    }

    /// Skips a `(` and all up to its `)`.
    fn skip_parentheses(&mut self) -> Parsed<()> {
        self.expect(sym::OPEN_PAREN)?;
        self.recover(self.open, &[]);
        self.expect(sym::CLOSE_PAREN).map(drop)
    }

    /// The doc comment before the current token, or before a macro call that starts with it.
    fn doc(&self) -> String {
        let trail = self.pp.sources.trail(self.token.origin);
        let calls = trail
            .take_while(|(id, origin)| *id >= self.fresh_origins && origin.step == Step::Macro);
        let spans = std::iter::once(self.token.span).chain(calls.map(|(_, origin)| origin.span));
        spans
            .map(|span| self.pp.doc(span, false))
            .filter(|doc| !doc.is_empty())
            .last()
            .unwrap_or_default()
    }

    /// Takes a `///<` comment before the current token as `doc`, if that is still empty.
    fn trailing_doc(&self, doc: &mut String) {
        if doc.is_empty() {
            *doc = self.pp.doc(self.token.span, true);
        }
    }

    fn declare(&mut self, name: Symbol, word: Word) {
        let earlier = self.words.replace(name, Some(word));
        if self.parameter_lists > 0 {
            self.shadowed.push(Shadowed::Word(name, earlier));
        }
    }

    fn declare_tag(&mut self, name: Symbol, ty: CType) {
        let earlier = self.tags.replace(name, Some(ty));
        if self.parameter_lists > 0 {
            self.shadowed.push(Shadowed::Tag(name, earlier));
        }
    }

    /// Runs `read` in the scope of a parameter list.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shadowed.len();
        self.parameter_lists += 1;
        let result = read(self);
        self.parameter_lists -= 1;
        for shadowed in self.shadowed.drain(outer..).rev() {
            match shadowed {
                Shadowed::Tag(name, earlier) => _ = self.tags.replace(name, earlier),
                Shadowed::Word(name, earlier) => _ = self.words.replace(name, earlier),
            }
        }
        result
    }
}
