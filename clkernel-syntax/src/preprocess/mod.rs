//! The C99 preprocessor, as a stream of tokens for the parser.
//!
//! It also keeps a record of the includes and branches that it takes, from which the device's
//! source is put together.

mod condition;
mod definition;
mod directive;
mod docs;
mod expand;
mod include;
mod pragma;
mod predefined;
mod substitute;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use definition::Macro;
pub use include::header_name;

use crate::lexer::{self, Lexed};
use crate::sources::{File, OriginId, Step};
use crate::symbol::{self as sym, Symbol, SymbolMap, Symbols};
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Input, Severity, Site, Sources, Span, limits};

/// What the preprocessor knows of a file beyond its text.
pub struct Unit {
    pub lexed: Rc<Lexed>,
    /// Where its quoted includes are looked for first, as it is shown: relative to the base folder.
    folder: PathBuf,
    /// The first `-I` folder that `#include_next` tries.
    next_folder: usize,
    /// The macro of an include guard around the whole file.
    pub guard: Option<Symbol>,
    /// Whether `#pragma once` has been met in it.
    pub once: bool,
    pub visits: u32,
}

/// One directive in one inclusion of its file. An inclusion is known by its origin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub visit: OriginId,
    pub directive: usize,
}

/// A branch of a conditional that was taken.
#[derive(Clone, Copy)]
pub struct Branch {
    pub file: FileId,
    pub place: Place,
    /// The conditional's first directive.
    pub opening: usize,
}

/// What came of a directive, where its text alone does not tell.
pub enum Outcome {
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

/// A file being read.
struct Frame {
    file: FileId,
    lexed: Rc<Lexed>,
    next_token: usize,
    next_directive: usize,
    visit: OriginId,
    /// The visit, or the innermost branch within it.
    origin: OriginId,
    conditionals: Vec<condition::Conditional>,
    /// What `#line` adds to `__LINE__`, and makes of `__FILE__`.
    line_shift: i64,
    name: Option<String>,
}

pub struct Preprocessor<'a> {
    pub input: &'a Input,
    pub symbols: Symbols,
    pub sources: Sources,
    pub units: Vec<Unit>,
    pub diagnostics: Vec<Diagnostic>,
    pub macros: SymbolMap<Rc<Macro>>,
    /// Macros that have had more than one meaning.
    pub changed: SymbolMap<()>,
    pub outcomes: HashMap<Place, Outcome>,
    pub branches: HashMap<OriginId, Branch>,
    /// The alignment that `#pragma pack` allows.
    pub pack: Option<u64>,
    /// Where the macros are defined that have written or passed on a `{` for the current macro call
    /// in the text. A device with other definitions of them may lack what that call declares.
    pub definition_origins: Vec<OriginId>,
    /// While set, the trail of a token is only its outermost macro call, which saves memory.
    pub in_body: bool,
    /// An include failed, which explains any unknown name after it.
    pub incomplete: bool,
    /// A limit was passed, and the stream has ended early.
    pub halted: bool,
    counter: u32,
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// Tokens to be scanned again, the next one last.
    pending: Vec<Token>,
    expansion: expand::State,
    includes: include::State,
    pragmas: pragma::State,
}

impl<'a> Preprocessor<'a> {
    pub fn new(input: &'a Input) -> Self {
        let mut this = Self {
            input,
            symbols: Symbols::new(),
            sources: Sources::new(),
            units: Vec::new(),
            diagnostics: Vec::new(),
            macros: SymbolMap::new(),
            changed: SymbolMap::new(),
            outcomes: HashMap::new(),
            branches: HashMap::new(),
            pack: None,
            definition_origins: Vec::new(),
            in_body: false,
            incomplete: false,
            halted: false,
            counter: 0,
            frame: Frame::new(FileId::ROOT, Rc::default(), 0),
            outer_frames: Vec::new(),
            pending: Vec::new(),
            expansion: expand::State::default(),
            includes: include::State::default(),
            pragmas: pragma::State::default(),
        };
        this.add_root();
        this.register_root();
        this.predefine();
        this.enter(FileId::ROOT, 0);
        this
    }

    fn add_root(&mut self) {
        let input = self.input;
        let too_large = input.text.len() > limits::TEXT_BYTES;
        // Offsets into the text must hold, so each replacement is as long as what it replaces.
        let text = if too_large { "" } else { &input.text };
        let mut text = text.replace("\r\n", " \n").replace('\r', "\n");
        if text.starts_with('\u{feff}') {
            text.replace_range(..3, "   ");
        }
        let nul = text.find('\0').map(|at| at as u32);
        let mut file = File::new(input.name.clone(), None, text);
        (file.first_line, file.first_column) = (input.line.max(1), input.column);
        let folder = input.path.as_deref().and_then(|path| path.parent());
        self.add_file(file, folder.map(PathBuf::from).unwrap_or_default(), 0);
        if too_large {
            self.halt(
                Token::END,
                format!("the text is over {} MiB", limits::TEXT_BYTES >> 20),
            );
        } else if let Some(start) = nul {
            let span = Span {
                file: FileId::ROOT,
                start,
                end: start + 1,
            };
            self.error(
                Token { span, ..Token::END },
                "a NUL character cannot be sent to a device",
            );
        }
    }

    fn add_file(&mut self, file: File, folder: PathBuf, next_folder: usize) -> FileId {
        let id = FileId(self.units.len() as u32);
        let lexed = Rc::new(lexer::lex(&file.text, id, &mut self.symbols));
        let guard = include::guard(&lexed);
        self.sources.files.push(file);
        self.units.push(Unit {
            lexed,
            folder,
            next_folder,
            guard,
            once: false,
            visits: 0,
        });
        id
    }

    pub fn unit(&self, file: FileId) -> &Unit {
        &self.units[file.0 as usize]
    }

    fn enter(&mut self, file: FileId, visit: OriginId) -> Frame {
        let unit = &mut self.units[file.0 as usize];
        unit.visits += 1;
        let lexed = unit.lexed.clone();
        if let Some(span) = lexed.unclosed_comment {
            self.error(
                Token {
                    span,
                    origin: visit,
                    ..Token::END
                },
                "this comment is never closed",
            );
        }
        std::mem::replace(&mut self.frame, Frame::new(file, lexed, visit))
    }

    /// The next token of the program, with macros expanded and directives carried out.
    #[inline(always)]
    pub fn next(&mut self) -> Token {
        loop {
            let token = self.next_expanded();
            match token.kind {
                Kind::Identifier if token.is(sym::PRAGMA_OPERATOR) => self.pragma_operator(token),
                Kind::Unclosed => self.error(token, "this quote is not closed on its line"),
                _ => return token,
            }
        }
    }

    /// The next token of the files. Within a macro's arguments it stops at the end of a file.
    fn next_in_text(&mut self, in_arguments: bool) -> Token {
        while !self.halted {
            let tokens = self.frame.lexed.tokens.as_slice();
            if self.frame.next_token < tokens.len() {
                let mut token = tokens[self.frame.next_token];
                if matches!(token.kind, Kind::Directive) {
                    self.directive(in_arguments);
                    continue;
                }
                self.frame.next_token += 1;
                token.origin = self.frame.origin;
                return token;
            }
            if in_arguments {
                break;
            }
            self.close_conditionals();
            let Some(outer) = self.outer_frames.pop() else {
                break;
            };
            self.frame = outer;
        }
        let end = self.frame.lexed.tokens.last().unwrap_or(&Token::END).span;
        Token {
            span: end,
            origin: self.frame.visit,
            ..Token::END
        }
    }

    /// Makes the stream yield `tokens`, and then an end, after the program has been read.
    pub fn feed(&mut self, tokens: &[Token]) {
        while !self.pending.is_empty() {
            self.next_raw(false);
        }
        self.expansion.start_call(Token::END);
        self.pending.extend(tokens.iter().rev());
    }

    /// Whether the last token was read straight from a file, outside any macro call.
    pub fn is_in_text(&self) -> bool {
        self.pending.is_empty()
    }

    /// Expands `tokens`, and gives the macros that this takes.
    pub fn expand_and_list(&mut self, tokens: &[Token]) -> (Vec<Token>, Vec<Rc<Macro>>) {
        self.expansion
            .start_call(*tokens.first().unwrap_or(&Token::END));
        self.expansion.used = Some(Vec::new());
        let expanded = self.expand_all(tokens);
        let mut macros = self.expansion.used.take().unwrap_or_default();
        macros.sort_by_key(|definition| definition.name.symbol.0);
        macros.dedup_by_key(|definition| definition.name.symbol);
        (expanded, macros)
    }

    pub fn text(&self, token: Token) -> &str {
        self.symbols.text(token.symbol)
    }

    pub fn site(&self, token: Token) -> Site {
        self.sources.site_from(token.span, token.origin)
    }

    pub fn diagnostic(&self, token: Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.site(token), message)
    }

    /// Whether further diagnostics would be dropped, so that suggestions need not be worked out.
    pub fn is_silent(&self) -> bool {
        self.halted || self.diagnostics.len() > limits::DIAGNOSTICS
    }

    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        let repeats = |earlier: &Diagnostic| {
            earlier.site.span == diagnostic.site.span && earlier.message == diagnostic.message
        };
        // Warnings must leave room for errors.
        let crowded = diagnostic.severity == Severity::Warning
            && self.diagnostics.len() >= limits::DIAGNOSTICS / 2;
        if self.is_silent() || crowded || self.diagnostics.iter().any(repeats) {
            return;
        }
        if self.diagnostics.len() == limits::DIAGNOSTICS {
            diagnostic =
                Diagnostic::error(diagnostic.site, "too many errors; the rest are left out");
        }
        self.diagnostics.push(diagnostic);
    }

    pub fn error(&mut self, token: Token, message: impl Into<String>) {
        if !self.is_silent() {
            self.report(self.diagnostic(token, message));
        }
    }

    pub fn warn(&mut self, token: Token, message: impl Into<String>, help: impl Into<String>) {
        let diagnostic = self.diagnostic(token, message).with_help(help);
        self.report(Diagnostic {
            severity: Severity::Warning,
            ..diagnostic
        });
    }

    /// Drops the diagnostics after the first `count`, unless a limit has ended the stream.
    pub fn retract(&mut self, count: usize) {
        if !self.halted {
            self.diagnostics.truncate(count);
        }
    }

    /// Gives the sources, and the diagnostics in the order of the text.
    pub fn finish(mut self) -> (Sources, Vec<Diagnostic>) {
        let sorted = self.diagnostics.len().min(limits::DIAGNOSTICS);
        self.diagnostics[..sorted].sort_by_cached_key(|Diagnostic { site, .. }| {
            let trail = self.sources.trail(site.origin).map(|(_, origin)| origin);
            let steps = trail
                .filter(|origin| origin.step != Step::Branch)
                .map(|origin| origin.span);
            let mut offsets: Vec<_> = std::iter::once(site.span)
                .chain(steps)
                .map(|span| span.start)
                .collect();
            offsets.reverse();
            offsets
        });
        (self.sources, self.diagnostics)
    }

    /// Reports a limit, and ends the stream.
    fn halt(&mut self, token: Token, message: String) {
        self.error(token, message);
        self.halted = true;
        self.pending.clear();
    }
}

impl Frame {
    fn new(file: FileId, lexed: Rc<Lexed>, visit: OriginId) -> Self {
        Self {
            file,
            lexed,
            next_token: 0,
            next_directive: 0,
            visit,
            origin: visit,
            conditionals: Vec::new(),
            line_shift: 0,
            name: None,
        }
    }

    /// The directive that was read last.
    fn place(&self) -> Place {
        Place {
            visit: self.visit,
            directive: self.next_directive - 1,
        }
    }
}
