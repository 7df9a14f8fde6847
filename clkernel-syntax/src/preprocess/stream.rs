//! The tokens that come out of the preprocessor, and what is noted between them.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::{Macro, Preprocessor};
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Kind, Token, TokenId};
use crate::source::OriginId;
use crate::typed::Contraction;

#[derive(Default)]
pub struct Stream {
    /// The program up to an end, and then each run that is set aside, up to an end of its own.
    pub tokens: Vec<Token>,
    /// The end of the program.
    pub end: TokenId,
    /// Each with the token that follows it.
    pub pragmas: Vec<(TokenId, Pragma)>,
    /// The extensions that a pragma enables.
    pub extensions: BTreeSet<String>,
    braces: HashMap<TokenId, Brace>,
    asides: Vec<Token>,
}

/// Tokens outside the program's own, such as a pragma's operand.
#[derive(Clone, Copy)]
pub struct Aside(u32);

#[derive(Clone, Copy)]
pub enum Pragma {
    Unroll(Option<Aside>),
    NoUnroll,
    Contract(Contraction),
}

/// What held at a `{`.
#[derive(Clone, Default)]
pub struct Brace {
    /// The alignment that `#pragma pack` allows.
    pub pack: Option<u64>,
    /// Whether it lies within a macro call.
    pub by_macro: bool,
    /// Where the macros are defined that have written or passed on a `{` in that call. A device
    /// with other definitions of them may lack what the call declares.
    pub macro_origins: Vec<OriginId>,
}

/// A name that the caller asks about, as though it stood alone after the program.
pub struct Query {
    pub symbol: Symbol,
    /// Its name where it is defined, if it is a macro.
    pub definition: Option<Aside>,
    pub expansion: Aside,
    /// The macros that the expansion takes.
    pub macros: Vec<Rc<Macro>>,
}

impl Stream {
    pub fn start_of(&self, aside: Aside) -> TokenId {
        self.end + 1 + aside.0
    }

    pub fn brace(&self, open: TokenId) -> Brace {
        self.braces.get(&open).cloned().unwrap_or_default()
    }

    pub(super) fn closed(mut self) -> Self {
        self.end = self.tokens.len() as TokenId - 1;
        self.tokens.append(&mut self.asides);
        self
    }
}

impl Preprocessor<'_> {
    /// Reads the whole program into the stream.
    pub(super) fn read_text(&mut self) {
        loop {
            let token = self.next_expanded();
            match token.kind {
                Kind::Identifier if token.is(sym::PRAGMA_OPERATOR) => {
                    self.pragma_operator(token);
                    continue;
                }
                Kind::Unclosed => {
                    self.error(token, "this quote is not closed on its line");
                    continue;
                }
                Kind::Punctuator if token.is(sym::OPEN_BRACE) => self.note_brace(),
                Kind::End => return self.stream.tokens.push(token),
                _ => {}
            }
            self.stream.tokens.push(token);
        }
    }

    fn note_brace(&mut self) {
        let by_macro = !self.pending.is_empty();
        if by_macro || self.pack.is_some() {
            let brace = Brace {
                pack: self.pack,
                by_macro,
                macro_origins: self.definition_origins.clone(),
            };
            let next = self.stream.tokens.len() as TokenId;
            self.stream.braces.insert(next, brace);
        }
    }

    pub(super) fn set_aside(&mut self, tokens: &[Token]) -> Aside {
        let start = Aside(self.stream.asides.len() as u32);
        self.stream.asides.extend(tokens);
        self.stream.asides.push(Token::END);
        start
    }

    pub(super) fn query(&mut self, name: &str) -> Query {
        let symbol = self.symbols.intern(name);
        let alone = Token {
            kind: Kind::Identifier,
            symbol,
            ..Token::END
        };
        let reported = self.report.len();
        let (tokens, macros) = self.expand_and_list(&[alone]);
        self.report.retract(reported);

        let definition = self.macros.get(symbol).map(|found| found.name);
        Query {
            symbol,
            definition: definition.map(|name| self.set_aside(&[name])),
            expansion: self.set_aside(&tokens),
            macros,
        }
    }
}
