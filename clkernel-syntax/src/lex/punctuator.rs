//! Operators and other punctuation.

use super::Lexer;
use super::symbol::{self as sym, Symbol};
use super::token::DIGRAPH;

impl Lexer<'_> {
    /// The symbol is `NOTHING` for those that are looked up by their text.
    #[inline(always)]
    pub(super) fn punctuator(&self, at: usize, flags: &mut u8) -> (Symbol, usize) {
        let mut digraph = |symbol, length| {
            *flags |= DIGRAPH;
            (symbol, length)
        };
        match (self.bytes[at], self.byte(at + 1), self.byte(at + 2)) {
            (b'%', b':', b'%') if self.byte(at + 3) == b':' => digraph(sym::PASTE, 4),
            (b'%', b':', _) => digraph(sym::HASH, 2),
            (b'<', b':', _) => digraph(sym::OPEN_BRACKET, 2),
            (b':', b'>', _) => digraph(sym::CLOSE_BRACKET, 2),
            (b'<', b'%', _) => digraph(sym::OPEN_BRACE, 2),
            (b'%', b'>', _) => digraph(sym::CLOSE_BRACE, 2),
            (b'.', b'.', b'.') => (sym::ELLIPSIS, 3),
            (b'<', b'<', b'=') | (b'>', b'>', b'=') => (sym::NOTHING, 3),
            (b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', _)
            | (b'+', b'+', _)
            | (b'-', b'-', _) => (sym::NOTHING, 2),
            (b'#', b'#', _) => (sym::PASTE, 2),
            (b'-', b'>', _) => (sym::ARROW, 2),
            (b'<', b'<', _) => (sym::SHIFT_LEFT, 2),
            (b'>', b'>', _) => (sym::SHIFT_RIGHT, 2),
            (b'<', b'=', _) => (sym::LESS_EQUAL, 2),
            (b'>', b'=', _) => (sym::GREATER_EQUAL, 2),
            (b'=', b'=', _) => (sym::EQUAL, 2),
            (b'!', b'=', _) => (sym::NOT_EQUAL, 2),
            (b'&', b'&', _) => (sym::AND, 2),
            (b'|', b'|', _) => (sym::OR, 2),
            (byte, ..) => (one_byte_punctuator(byte), 1),
        }
    }
}

fn one_byte_punctuator(byte: u8) -> Symbol {
    match byte {
        b'(' => sym::OPEN_PAREN,
        b')' => sym::CLOSE_PAREN,
        b'[' => sym::OPEN_BRACKET,
        b']' => sym::CLOSE_BRACKET,
        b'{' => sym::OPEN_BRACE,
        b'}' => sym::CLOSE_BRACE,
        b',' => sym::COMMA,
        b';' => sym::SEMICOLON,
        b':' => sym::COLON,
        b'?' => sym::QUESTION,
        b'.' => sym::DOT,
        b'#' => sym::HASH,
        b'=' => sym::ASSIGN,
        b'+' => sym::PLUS,
        b'-' => sym::MINUS,
        b'*' => sym::STAR,
        b'/' => sym::SLASH,
        b'%' => sym::PERCENT,
        b'&' => sym::AMPERSAND,
        b'|' => sym::BAR,
        b'^' => sym::CARET,
        b'~' => sym::TILDE,
        b'!' => sym::BANG,
        b'<' => sym::LESS,
        b'>' => sym::GREATER,
        _ => sym::NOTHING,
    }
}
