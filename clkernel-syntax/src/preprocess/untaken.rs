//! What the directives would do on a device that takes other branches than compile time took.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Macro, Preprocessor, header_name};
use crate::lex::Lexed;
use crate::lex::symbol::{self as sym, Symbol};
use crate::lex::token::{Token, spell};
use crate::source::{Report, Step};
use crate::{FileId, Span};

/// Directives are known by their file and their position in it.
#[derive(Default)]
pub struct Untaken {
    /// What each `#include` outside an `#if 0` leads to.
    pub includes: HashMap<(FileId, usize), Target>,
    /// Each `__has_include("name")` in a directive, with its answer.
    pub probes: HashMap<(FileId, usize), Vec<(Span, bool)>>,
    /// The names that have an `#undef` in any branch.
    pub undefined: HashSet<Symbol>,
}

pub enum Target {
    /// A file, with the macros that compute its name.
    File(FileId, Vec<Rc<Macro>>),
    /// It may be one of the driver's own headers.
    Driver,
    /// Why a device that gets there must stop.
    Refused(String),
}

impl Preprocessor<'_> {
    /// Goes through every directive of every file, and loads the files that they name.
    pub(super) fn follow_untaken(&mut self) -> Untaken {
        let mut untaken = Untaken::default();
        if self.report.halted {
            return untaken;
        }
        let report = std::mem::take(&mut self.report);
        let assumptions = std::mem::take(&mut self.device);

        let mut next = 0;
        while next < self.units.len() {
            let file = FileId(next as u32);
            if file == FileId::ROOT || self.sources.file(file).path.is_some() {
                self.follow_file(file, &mut untaken);
            }
            next += 1;
        }
        (self.report, self.device) = (report, assumptions);
        untaken
    }

    fn follow_file(&mut self, file: FileId, untaken: &mut Untaken) {
        let lexed = self.unit(file).lexed.clone();
        // For each open conditional, whether its current branch is `#if 0`.
        let mut dead = Vec::new();
        for directive in 0..lexed.directives.len() {
            let (line, keyword) = (lexed.line(directive), lexed.keyword(directive));
            let is_zero = matches!(line, [_, zero] if zero.is(sym::ZERO));
            match keyword {
                sym::IF | sym::IFDEF | sym::IFNDEF => dead.push(is_zero),
                sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE => {
                    dead.pop();
                    dead.push(is_zero);
                }
                sym::ENDIF => _ = dead.pop(),
                sym::UNDEF if line.len() > 1 => _ = untaken.undefined.insert(line[1].symbol),
                sym::INCLUDE | sym::INCLUDE_NEXT if !dead.contains(&true) => {
                    let target = self.target(line);
                    untaken.includes.insert((file, directive), target);
                }
                _ => {}
            }

            if matches!(keyword, sym::IF | sym::ELIF | sym::DEFINE) {
                let probes = self.probes(line);
                if !probes.is_empty() {
                    untaken.probes.insert((file, directive), probes);
                }
            }
        }
    }

    fn target(&mut self, line: &[Token]) -> Target {
        let operand = self.include_operand(line[0], &line[1..]);
        self.report = Report::default();
        let Some((name, macros)) = operand else {
            let written = spell(&line[1..], &self.symbols);
            let why = format!("compile time could not work out which file {written} is");
            return Target::Refused(why);
        };

        let known = self.units.len();
        let file = match self.load(line[0].span.file, &name) {
            Ok(file) => file,
            Err(_) if name.angled => return Target::Driver,
            Err(error) => {
                let why = format!("compile time could not read {}: {error}", name.text);
                return Target::Refused(why);
            }
        };
        if self.units.len() > known {
            let operand = Span {
                end: line[line.len() - 1].span.end,
                ..line[1].span
            };
            let parent = self.sources.file(operand.file).origin;
            self.sources.files[known].origin =
                self.sources
                    .add_origin(parent, Step::Include(file), operand);
        }

        // A file that was read has had such mistakes reported.
        if self.unit(file).visits > 0 || is_self_contained(&self.unit(file).lexed) {
            Target::File(file, macros)
        } else {
            let why = format!("{} leaves a comment or a conditional open", name.text);
            Target::Refused(why)
        }
    }

    fn probes(&mut self, mut line: &[Token]) -> Vec<(Span, bool)> {
        let mut probes = Vec::new();
        while let [token, rest @ ..] = line {
            line = rest;
            let next = token.is(sym::HAS_INCLUDE_NEXT);
            if (next || token.is(sym::HAS_INCLUDE))
                && let [open, operand @ ..] = rest
                && open.is(sym::OPEN_PAREN)
                && let Some((name, length)) = header_name(operand, next, &self.symbols)
                && let [close, after @ ..] = &operand[length..]
                && close.is(sym::CLOSE_PAREN)
            {
                let span = Span {
                    end: close.span.end,
                    ..token.span
                };
                probes.push((span, self.find(token.span.file, &name).is_some()));
                line = after;
            }
        }
        probes
    }
}

/// Whether a file can stand within a skipped branch without changing where that branch ends.
fn is_self_contained(lexed: &Lexed) -> bool {
    let depth = (0..lexed.directives.len()).try_fold(0usize, |depth, directive| {
        match lexed.keyword(directive) {
            sym::IF | sym::IFDEF | sym::IFNDEF => Some(depth + 1),
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE => (depth > 0).then_some(depth),
            sym::ENDIF => depth.checked_sub(1),
            _ => Some(depth),
        }
    });
    depth == Some(0) && lexed.unclosed_comment.is_none()
}
