//! Preprocessing tokens.

use crate::lex::symbol::{self as sym, Symbol, Symbols};
use crate::source::OriginId;
use crate::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// A quote that its line does not close, with the rest of that line.
    Unclosed,
    /// The `#` that starts a directive.
    Directive,
    /// In a macro's body, the parameter whose index stands in `symbol`.
    Parameter,
    /// What an empty argument leaves for `##`.
    Placemarker,
    /// Ends the expansion of a macro, which may then expand again.
    EndOfMacro,
    End,
}

/// White space comes before the token.
pub const SPACED: u8 = 1;
/// The token named a macro within that macro's own expansion, and so never expands.
pub const PAINTED: u8 = 2;
/// The token is written as a digraph; its symbol is the ordinary spelling.
pub const DIGRAPH: u8 = 4;
/// The flags from this one up count, from 1, the type parameter whose type the token is.
pub const GENERIC: u8 = 16;

/// An index into the preprocessed tokens.
pub type TokenId = u32;

/// A run of tokens. [`Program::place`](crate::typed::Program::place) says where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub(crate) first: TokenId,
    pub(crate) last: TokenId,
}

impl Extent {
    /// Its last token alone.
    #[must_use]
    pub fn end(self) -> Self {
        Self::of(self.last)
    }

    #[inline(always)]
    pub(crate) fn of(token: TokenId) -> Self {
        Self {
            first: token,
            last: token,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    pub symbol: Symbol,
    pub span: Span,
    pub origin: OriginId,
}

impl Token {
    /// The place of the type parameter that the token stands for.
    pub fn generic(self) -> Option<u8> {
        (self.flags / GENERIC).checked_sub(1)
    }

    pub const END: Self = Self {
        kind: Kind::End,
        flags: 0,
        symbol: sym::NOTHING,
        span: Span {
            file: FileId::ROOT,
            start: 0,
            end: 0,
        },
        origin: 0,
    };

    // Unoptimised builds, which is how macros run, would otherwise pay a call for each of these.
    #[inline(always)]
    pub fn is(&self, symbol: Symbol) -> bool {
        self.symbol.0 == symbol.0 && !matches!(self.kind, Kind::Parameter)
    }

    #[inline(always)]
    pub fn is_identifier(&self) -> bool {
        matches!(self.kind, Kind::Identifier)
    }

    #[inline(always)]
    pub fn is_end(&self) -> bool {
        matches!(self.kind, Kind::End)
    }

    pub fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a str {
        match self.symbol {
            _ if self.flags & DIGRAPH == 0 => symbols.text(self.symbol),
            sym::OPEN_BRACKET => "<:",
            sym::CLOSE_BRACKET => ":>",
            sym::OPEN_BRACE => "<%",
            sym::CLOSE_BRACE => "%>",
            sym::HASH => "%:",
            _ => "%:%:",
        }
    }

    /// How a message refers to the token.
    pub fn quoted(&self, symbols: &Symbols) -> String {
        if self.is_end() {
            "the end".into()
        } else {
            format!("`{}`", self.spelling(symbols))
        }
    }
}

/// The tokens' text, with one space wherever white space parted them.
pub fn spell(tokens: &[Token], symbols: &Symbols) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.flags & SPACED != 0 && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.spelling(symbols));
    }
    text
}
