//! Text to preprocessing tokens.

pub mod literal;
mod punctuator;
mod splice;
pub mod symbol;
pub mod token;

use crate::lex::splice::splice;
use crate::lex::symbol::{self as sym, Symbol, Symbols};
use crate::lex::token::{Kind, SPACED, Token};
use crate::{FileId, Span};

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub docs: Vec<DocComment>,
    pub unclosed_comment: Option<Span>,
}

/// A line that starts with `#`.
#[derive(Clone, Copy)]
pub struct Directive {
    /// The index of its `#`.
    pub first: usize,
    /// The index of the token after its line.
    pub end: usize,
    /// The offset after its line break.
    pub line_end: u32,
}

pub struct DocComment {
    /// The offset of the next token.
    pub before: u32,
    pub span: Span,
}

impl Lexed {
    /// The tokens of a directive after its `#`.
    pub fn line(&self, directive: usize) -> &[Token] {
        let Directive { first, end, .. } = self.directives[directive];
        &self.tokens[first + 1..end]
    }

    /// The word after a directive's `#`.
    pub fn keyword(&self, directive: usize) -> Symbol {
        self.line(directive)
            .first()
            .map_or(sym::NOTHING, |token| token.symbol)
    }

    /// A directive from its `#` to its last token.
    pub fn span(&self, directive: usize) -> Span {
        let Directive { first, end, .. } = self.directives[directive];
        Span {
            end: self.tokens[end - 1].span.end,
            ..self.tokens[first].span
        }
    }
}

struct Lexer<'a> {
    text: &'a str,
    bytes: &'a [u8],
    shifts: &'a [(usize, usize)],
    shift: usize,
    file: FileId,
}

pub fn lex(text: &str, file: FileId, symbols: &mut Symbols) -> Lexed {
    let (text, shifts) = splice(text);
    let mut lexer = Lexer {
        text: &text,
        bytes: text.as_bytes(),
        shifts: &shifts,
        shift: 0,
        file,
    };
    let mut lexed = Lexed::default();
    let (mut at, mut flags, mut line_start) = (0, 0, true);
    let (mut directive, mut placed_docs) = (None, 0);
    loop {
        let start = at;
        let at_end = at >= lexer.bytes.len();
        match if at_end { b'\n' } else { lexer.bytes[at] } {
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a => {
                at += 1;
                while lexer.byte(at) == b' ' {
                    at += 1;
                }
            }
            b'\n' => {
                at += usize::from(!at_end);
                line_start = true;
                if let Some(first) = directive.take() {
                    let line_end = lexer.span(start, at).end;
                    lexed.directives.push(Directive {
                        first,
                        end: lexed.tokens.len(),
                        line_end,
                    });
                    lexed.docs.truncate(placed_docs);
                }
                if at_end {
                    lexed.docs.truncate(placed_docs);
                    return lexed;
                }
            }
            b'/' if matches!(lexer.byte(at + 1), b'/' | b'*') => at = lexer.comment(at, &mut lexed),
            0x80.. if lexer.wide_space(at) > 0 => at += lexer.wide_space(at),
            _ => {
                let (mut kind, symbol, end) = lexer.token(at, &mut flags, symbols);
                let span = lexer.span(start, end);
                if line_start && matches!(symbol, sym::HASH) {
                    kind = Kind::Directive;
                    directive = Some(lexed.tokens.len());
                }
                while placed_docs < lexed.docs.len() {
                    lexed.docs[placed_docs].before = span.start;
                    placed_docs += 1;
                }
                lexed.tokens.push(Token {
                    kind,
                    flags,
                    symbol,
                    span,
                    origin: 0,
                });
                (at, flags, line_start) = (end, 0, false);
                continue;
            }
        }
        flags = SPACED;
    }
}

/// The token that `text` spells, if it spells exactly one.
pub fn single(text: &str, symbols: &mut Symbols) -> Option<(Kind, Symbol, u8)> {
    let lexer = Lexer {
        text,
        bytes: text.as_bytes(),
        shifts: &[],
        shift: 0,
        file: FileId::ROOT,
    };
    let mut flags = 0;
    let (kind, symbol, end) = lexer.token(0, &mut flags, symbols);
    (end == text.len() && kind != Kind::Unclosed).then_some((kind, symbol, flags))
}

/// The length of the token that starts a line of text.
pub fn first_token_length(text: &str) -> usize {
    let lexer = Lexer {
        text,
        bytes: text.as_bytes(),
        shifts: &[],
        shift: 0,
        file: FileId::ROOT,
    };
    if text.is_empty() {
        0
    } else {
        lexer.token(0, &mut 0, &mut Symbols::new()).2
    }
}

impl Lexer<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        if at < self.bytes.len() {
            self.bytes[at]
        } else {
            0
        }
    }

    /// Maps back to the original text. Calls come in rising order.
    #[inline(always)]
    fn span(&mut self, start: usize, end: usize) -> Span {
        let start = self.original(start);
        let end = if end == 0 {
            0
        } else {
            self.original(end - 1) + 1
        };
        Span {
            file: self.file,
            start,
            end,
        }
    }

    #[inline(always)]
    fn original(&mut self, at: usize) -> u32 {
        while !self.shifts.is_empty() && self.shifts[0].0 <= at {
            self.shift = self.shifts[0].1;
            self.shifts = &self.shifts[1..];
        }
        (at + self.shift) as u32
    }

    /// The length of the white space outside ASCII at `at`, or 0.
    fn wide_space(&self, at: usize) -> usize {
        let first = self.text.get(at..).and_then(|rest| rest.chars().next());
        first
            .filter(|c| c.is_whitespace())
            .map_or(0, char::len_utf8)
    }

    fn comment(&mut self, start: usize, lexed: &mut Lexed) -> usize {
        let mark = self.bytes[start + 1];
        let rest = &self.text[start + 2..];
        let end = match mark {
            b'/' => rest.find('\n').map(|length| start + 2 + length),
            _ => rest.find("*/").map(|length| start + 4 + length),
        };
        if end.is_none() && mark == b'*' {
            lexed.unclosed_comment = Some(self.span(start, start + 2));
            return self.bytes.len();
        }
        let end = end.unwrap_or(self.bytes.len());
        // A longer run of the mark is a banner, and `/**/` is empty.
        if self.byte(start + 2) == mark && ![mark, b'/'].contains(&self.byte(start + 3)) {
            lexed.docs.push(DocComment {
                before: 0,
                span: self.span(start, end),
            });
        }
        end
    }

    #[inline(always)]
    fn token(&self, start: usize, flags: &mut u8, symbols: &mut Symbols) -> (Kind, Symbol, usize) {
        let (kind, end) = match self.bytes[start] {
            b'"' | b'\'' => self.quoted(start),
            b'L' if matches!(self.byte(start + 1), b'"' | b'\'') => self.quoted(start + 1),
            b'0'..=b'9' => (Kind::Number, self.number(start)),
            b'.' if self.byte(start + 1).is_ascii_digit() => (Kind::Number, self.number(start)),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => return self.word(start, symbols),
            b'\\' if self.universal(start).is_some() => return self.word(start, symbols),
            _ => {
                let (symbol, length) = self.punctuator(start, flags);
                if !matches!(symbol, sym::NOTHING) {
                    return (Kind::Punctuator, symbol, start + length);
                }
                (Kind::Punctuator, start + length)
            }
        };
        (kind, symbols.intern(&self.text[start..end]), end)
    }

    fn word(&self, start: usize, symbols: &mut Symbols) -> (Kind, Symbol, usize) {
        let mut end = start;
        while matches!(self.byte(end), b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') {
            end += 1;
        }
        if matches!(self.byte(end), b'\\' | 0x80..) {
            return self.wide_word(start, symbols);
        }
        (
            Kind::Identifier,
            symbols.intern(&self.text[start..end]),
            end,
        )
    }

    /// A word that may have letters outside ASCII.
    #[cold]
    fn wide_word(&self, start: usize, symbols: &mut Symbols) -> (Kind, Symbol, usize) {
        let (mut at, mut copied, mut decoded) = (start, start, String::new());
        loop {
            match self.byte(at) {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => at += 1,
                0x80.. if at == start || self.wide_space(at) == 0 => at += 1,
                b'\\' => {
                    let Some((letter, end)) = self.universal(at) else {
                        break;
                    };
                    decoded.push_str(&self.text[copied..at]);
                    decoded.push(letter);
                    (at, copied) = (end, end);
                }
                _ => break,
            }
        }
        let rest = &self.text[copied..at];
        let symbol = if copied == start {
            symbols.intern(rest)
        } else {
            symbols.intern(&(decoded + rest))
        };
        (Kind::Identifier, symbol, at)
    }

    /// The letter that `\uXXXX` or `\UXXXXXXXX` names, and where that ends.
    fn universal(&self, at: usize) -> Option<(char, usize)> {
        let end = match self.byte(at + 1) {
            b'u' => at + 6,
            b'U' => at + 10,
            _ => return None,
        };
        let letter = char::from_u32(u32::from_str_radix(self.text.get(at + 2..end)?, 16).ok()?)?;
        (letter.is_alphanumeric() && !letter.is_ascii()).then_some((letter, end))
    }

    fn number(&self, start: usize) -> usize {
        let mut at = start + 1;
        loop {
            match self.byte(at) {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => at += 1,
                b'+' | b'-' if matches!(self.bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
                _ => return at,
            }
        }
    }

    fn quoted(&self, start: usize) -> (Kind, usize) {
        let quote = self.bytes[start];
        let mut at = start + 1;
        while at < self.bytes.len() && self.bytes[at] != b'\n' {
            if self.bytes[at] == quote {
                return (
                    if quote == b'"' {
                        Kind::String
                    } else {
                        Kind::Character
                    },
                    at + 1,
                );
            }
            at += if self.bytes[at] == b'\\' && self.byte(at + 1) != b'\n' {
                2
            } else {
                1
            };
        }
        (Kind::Unclosed, at.min(self.bytes.len()))
    }
}
