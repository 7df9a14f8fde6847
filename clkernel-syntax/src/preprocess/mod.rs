//! The C99 preprocessor: from an [`Input`] to the tokens of a [`Preprocessed`].
//!
//! It also keeps a record of the includes and branches that it takes, from which the device's
//! source is put together.

mod condition;
mod definition;
mod device;
mod directive;
mod docs;
mod expand;
mod include;
mod output;
mod pragma;
mod predefined;
mod stream;
mod substitute;
mod untaken;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

pub use definition::Macro;
pub use device::{Assumption, Dialect};
pub use output::{Branch, DirectiveEffect, Line, Preprocessed, Unit};
pub use stream::{Pragma, Query};
pub use untaken::{Target, Untaken};

use include::header_name;

use crate::lex::symbol::{SymbolMap, Symbols};
use crate::lex::token::{Kind, Token};
use crate::lex::{self, Lexed};
use crate::source::{File, OriginId, Report};
use crate::{Diagnostic, FileId, Input, Severity, Sources, Span, limits};

/// Preprocesses a program, and starts the report on it.
pub fn preprocess(input: &Input) -> (Preprocessed, Report) {
    let mut this = Preprocessor::new(input);
    this.read_text();
    let untaken = this.follow_untaken();
    let names = input.exports.iter().chain(&input.constants);
    let queries = names.map(|name| this.query(name)).collect();

    let preprocessed = Preprocessed {
        stream: this.stream.closed(),
        symbols: this.symbols,
        sources: this.sources,
        dialect: this.device.dialect,
        assumptions: this.device.assumptions,
        macros: this.macros,
        changed: this.changed,
        queries,
        units: this.units,
        effects: this.effects,
        branches: this.branches,
        untaken,
        halted: this.report.halted,
    };
    (preprocessed, this.report)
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

struct Preprocessor<'a> {
    input: &'a Input,
    symbols: Symbols,
    sources: Sources,
    units: Vec<Unit>,
    report: Report,
    stream: stream::Stream,
    macros: SymbolMap<Rc<Macro>>,
    /// Macros that have had more than one meaning.
    changed: SymbolMap<()>,
    effects: HashMap<Line, DirectiveEffect>,
    branches: HashMap<OriginId, Branch>,
    /// The alignment that `#pragma pack` allows.
    pack: Option<u64>,
    /// What [`stream::Brace::macro_origins`] is for the current macro call in the text.
    definition_origins: Vec<OriginId>,
    device: device::State,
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
    fn new(input: &'a Input) -> Self {
        let mut this = Self {
            input,
            symbols: Symbols::new(),
            sources: Sources::new(),
            units: Vec::new(),
            report: Report::default(),
            stream: stream::Stream::default(),
            macros: SymbolMap::new(),
            changed: SymbolMap::new(),
            effects: HashMap::new(),
            branches: HashMap::new(),
            pack: None,
            definition_origins: Vec::new(),
            device: device::State::default(),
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
        let lexed = Rc::new(lex::lex(&file.text, id, &mut self.symbols));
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

    fn unit(&self, file: FileId) -> &Unit {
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

    /// The next token of the files. Within a macro's arguments it stops at the end of a file.
    fn next_in_text(&mut self, in_arguments: bool) -> Token {
        while !self.report.halted {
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

    /// Expands `tokens`, and gives the macros that this takes.
    fn expand_and_list(&mut self, tokens: &[Token]) -> (Vec<Token>, Vec<Rc<Macro>>) {
        self.expansion
            .start_call(*tokens.first().unwrap_or(&Token::END));
        self.expansion.used = Some(Vec::new());
        let expanded = self.expand_all(tokens);
        let mut macros = self.expansion.used.take().unwrap_or_default();
        macros.sort_by_key(|definition| definition.name.symbol.0);
        macros.dedup_by_key(|definition| definition.name.symbol);
        (expanded, macros)
    }

    fn text(&self, token: Token) -> &str {
        self.symbols.text(token.symbol)
    }

    fn diagnostic(&self, token: Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.sources.site_from(token.span, token.origin), message)
    }

    fn error(&mut self, token: Token, message: impl Into<String>) {
        if !self.report.is_silent() {
            self.report.add(self.diagnostic(token, message));
        }
    }

    fn warn(&mut self, token: Token, message: impl Into<String>, help: impl Into<String>) {
        let diagnostic = self.diagnostic(token, message).with_help(help);
        self.report.add(Diagnostic {
            severity: Severity::Warning,
            ..diagnostic
        });
    }

    /// Reports a limit, and ends the stream.
    fn halt(&mut self, token: Token, message: String) {
        self.error(token, message);
        self.report.halted = true;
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
    fn place(&self) -> Line {
        Line {
            visit: self.visit,
            directive: self.next_directive - 1,
        }
    }
}
