//! Cuts the user's files into pieces of one text, with every include in its place.
//!
//! Branches that compile time skipped are walked too, since a device may take them.

mod include;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::marker::Marker;
use crate::interface::Reached;
use crate::lex::Lexed;
use crate::lex::symbol::{self as sym};
use crate::lex::token::Token;
use crate::preprocess::{DirectiveEffect, Line, Preprocessed};
use crate::source::{OriginId, Step};
use crate::{FileId, Span};

#[derive(Debug)]
pub enum Piece {
    Text(Span),
    /// Text that takes the place of the user's, within a line.
    Replacement(String),
    /// Whole lines of ours.
    Lines(String),
    /// Says that the user's text goes on at this line. It costs a `#line` only if the device could
    /// have lost count.
    At(Position),
    /// The start of a conditional, of a later branch of it, and its end.
    If,
    Else,
    EndIf,
    Marker(Marker),
    /// The guards of the kernel with this index among the reached ones.
    Body(usize),
    /// Definitions that must hold on the device, with what they protect.
    Restated(Vec<Span>, String),
}

#[derive(Clone, Debug)]
pub struct Position {
    pub file: FileId,
    pub offset: u32,
    /// What the user's own `#line` makes of it: a shift in lines, and a name.
    pub renumbered: Option<(i64, Option<String>)>,
}

struct Embedder<'a> {
    text: &'a Preprocessed,
    pieces: Vec<Piece>,
    /// The branches that compile time took.
    taken: HashSet<Line>,
    /// By inclusion: the offsets after which a kernel's guards go, last first.
    bodies: HashMap<OriginId, Vec<(u32, usize)>>,
    /// Files that cannot be read a second time and that every device has read by now, each with
    /// the number of the branch that this holds in.
    certain: HashMap<FileId, usize>,
    /// The branches that are open, by their numbers, and whether each is `#if 0`.
    branches: Vec<(usize, bool)>,
    branch_count: usize,
    open_files: Vec<FileId>,
    embedded: HashSet<FileId>,
    repeated_bytes: usize,
}

/// One copy of a file.
struct Copy {
    lexed: Rc<Lexed>,
    /// The inclusion, if compile time read this copy.
    visit: Option<OriginId>,
    /// Where the text that is not yet among the pieces starts.
    at: Position,
}

pub fn embed(pp: &Preprocessed, reached: &Reached) -> Vec<Piece> {
    let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
    for (index, kernel) in reached.kernels.iter().enumerate().rev() {
        if let Some(open) = kernel.body.map(|open| pp.token(open)) {
            let include = pp
                .sources
                .trail(open.origin)
                .find(|(_, origin)| matches!(origin.step, Step::Include(_)));
            bodies
                .entry(include.map_or(0, |(id, _)| id))
                .or_default()
                .push((open.span.end, index));
        }
    }
    let mut embedder = Embedder {
        taken: pp.branches.values().map(|branch| branch.place).collect(),
        text: pp,
        pieces: Vec::new(),
        bodies,
        certain: HashMap::new(),
        branches: Vec::new(),
        branch_count: 0,
        open_files: Vec::new(),
        embedded: HashSet::new(),
        repeated_bytes: 0,
    };
    if !pp.halted {
        embedder.file(FileId::ROOT, Some(0));
    }
    embedder.pieces
}

impl Embedder<'_> {
    fn file(&mut self, file: FileId, visit: Option<OriginId>) {
        let unit = self.text.unit(file);
        let (lexed, guarded) = (unit.lexed.clone(), unit.guard.is_some());
        let is_once = |directive| is_pragma_once(lexed.line(directive));
        let has_directive = (0..lexed.directives.len()).any(is_once);
        let wrapped = has_directive || unit.once;
        if wrapped {
            let once = Marker::once(file);
            let by_operator = if has_directive {
                String::new()
            } else {
                format!("#define {once}\n")
            };
            self.pieces
                .push(Piece::Lines(format!("#ifndef {once}\n{by_operator}")));
        }
        if guarded || unit.once || lexed.directives.first().is_some_and(|_| is_once(0)) {
            self.certain
                .insert(file, self.branches.last().map_or(0, |branch| branch.0));
        }
        self.embedded.insert(file);
        self.open_files.push(file);
        let outer_branches = self.branches.len();
        let mut copy = Copy {
            lexed: lexed.clone(),
            visit,
            at: Position {
                file,
                offset: 0,
                renumbered: None,
            },
        };
        self.pieces.push(Piece::At(copy.at.clone()));
        for directive in 0..lexed.directives.len() {
            self.directive(&mut copy, directive, guarded);
        }
        self.keep(&mut copy, self.text.sources.file(file).text.len() as u32);
        // The empty line ends a last line that a backslash continues.
        self.pieces.push(Piece::Lines(
            if wrapped { "\n#endif\n" } else { "\n" }.to_owned(),
        ));
        self.branches.truncate(outer_branches);
        self.open_files.pop();
    }

    /// Adds the user's text up to `end`.
    fn keep(&mut self, copy: &mut Copy, end: u32) {
        let file = copy.at.file;
        let mut bodies = copy.visit.and_then(|visit| self.bodies.get_mut(&visit));
        while let Some((offset, kernel)) = bodies
            .as_mut()
            .and_then(|all| all.pop_if(|body| body.0 <= end))
        {
            self.pieces.push(Piece::Text(Span {
                file,
                start: copy.at.offset,
                end: offset,
            }));
            copy.at.offset = offset;
            self.pieces
                .extend([Piece::Body(kernel), Piece::At(copy.at.clone())]);
        }
        self.pieces.push(Piece::Text(Span {
            file,
            start: copy.at.offset,
            end,
        }));
        copy.at.offset = end;
    }

    /// Leaves `span` out, and adds `text` for it. Later lines keep their numbers, and later
    /// tokens on the line their columns.
    fn replace(&mut self, copy: &mut Copy, span: Span, text: &str) {
        self.keep(copy, span.start);
        let old = self.text.sources.text(span);
        let breaks = old.matches('\n').count();
        let width = if breaks == 0 { old.len() } else { 0 };
        self.pieces.push(Piece::Replacement(format!(
            "{text:width$}{}",
            " \\\n".repeat(breaks)
        )));
        copy.at.offset = span.end;
    }

    fn directive(&mut self, copy: &mut Copy, directive: usize, guarded: bool) {
        let lexed = copy.lexed.clone();
        let (line, span) = (lexed.line(directive), lexed.span(directive));
        let place = copy.visit.map(|visit| Line { visit, directive });
        let keyword = lexed.keyword(directive);
        match (
            keyword,
            place.and_then(|place| self.text.effects.get(&place)),
        ) {
            (sym::INCLUDE | sym::INCLUDE_NEXT, _) => return self.include(copy, directive),
            (_, Some(DirectiveEffect::Renumbered(number, name))) => {
                let line_end = lexed.directives[directive].line_end;
                let shift = i64::from(*number)
                    - i64::from(self.text.sources.file(span.file).line(line_end));
                let renumbered = Some((shift, name.clone()));
                self.keep(copy, span.start);
                copy.at = Position {
                    file: span.file,
                    offset: line_end,
                    renumbered,
                };
                return self
                    .pieces
                    .extend([Piece::Lines(String::new()), Piece::At(copy.at.clone())]);
            }
            (_, Some(&DirectiveEffect::Decided(holds))) => {
                self.replace(
                    copy,
                    Span {
                        start: line[0].span.end,
                        ..span
                    },
                    if holds { " 1" } else { " 0" },
                );
            }
            (sym::PRAGMA, _) if is_pragma_once(line) => {
                self.replace(copy, span, &format!("#define {}", Marker::once(span.file)));
            }
            (sym::IF | sym::ELIF | sym::DEFINE, _) => self.answer_has_include(copy, directive),
            (sym::UNDEF, _) if line.len() > 1 => {
                self.certain
                    .retain(|file, _| self.text.unit(*file).guard != Some(line[1].symbol));
            }
            _ => {}
        }
        let piece = match keyword {
            sym::IF | sym::IFDEF | sym::IFNDEF => Piece::If,
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE => Piece::Else,
            sym::ENDIF => Piece::EndIf,
            _ => return,
        };
        // An include guard is no choice of the device's, so what is certain within it stays so.
        if !(guarded && (directive == 0 || directive + 1 == lexed.directives.len())) {
            if !matches!(piece, Piece::If) {
                self.branches.pop();
            }
            if !matches!(piece, Piece::EndIf) {
                self.branch_count += 1;
                self.branches.push((
                    self.branch_count,
                    matches!(line, [_, zero] if zero.is(sym::ZERO)),
                ));
            }
        }
        self.keep(copy, lexed.directives[directive].line_end);
        let opens = !matches!(piece, Piece::EndIf);
        self.pieces.push(piece);
        // Any copy of a file that is read once may stand in for the one that compile time read.
        let unit = self.text.unit(span.file);
        let first = Line {
            visit: self.text.sources.file(span.file).origin,
            directive,
        };
        let stand_in = (unit.visits == 1 && (unit.once || guarded)).then_some(first);
        if let Some(place) = place
            .or(stand_in)
            .filter(|place| opens && self.taken.contains(place))
        {
            self.pieces
                .push(Piece::Marker(Marker::branch(self.text, span.file, place)));
        }
        self.pieces.push(Piece::At(copy.at.clone()));
    }

    /// Replaces each `__has_include("name")`, since the device has no files.
    fn answer_has_include(&mut self, copy: &mut Copy, directive: usize) {
        let probes = self.text.untaken.probes.get(&(copy.at.file, directive));
        for &(span, found) in probes.into_iter().flatten() {
            self.replace(copy, span, if found { " 1 " } else { " 0 " });
        }
    }
}

fn is_pragma_once(line: &[Token]) -> bool {
    matches!(line, [pragma, once] if pragma.is(sym::PRAGMA) && once.is(sym::ONCE))
}
