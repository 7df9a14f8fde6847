//! Decides what stands in the place of an `#include` line.

use std::rc::Rc;

use super::{Copy, Embedder, Piece};
use crate::device::marker::Marker;
use crate::lexer::Lexed;
use crate::preprocess::{Macro, Outcome, Place};
use crate::sources::Step;
use crate::symbol as sym;
use crate::token::{Token, spell};
use crate::{FileId, Span, limits, literal};

impl Embedder<'_, '_> {
    pub(super) fn include(&mut self, copy: &mut Copy, directive: usize) {
        if self.branches.iter().any(|branch| branch.1) {
            return;
        }
        let lexed = copy.lexed.clone();
        let (line, span) = (lexed.line(directive), lexed.span(directive));
        let place = copy.visit.map(|visit| Place { visit, directive });
        let (file, visit, macros) = match place.and_then(|place| self.pp.outcomes.get(&place)) {
            Some(Outcome::Included {
                file,
                visit,
                macros,
            }) => (*file, *visit, macros.clone()),
            _ => match self.find_unread(line) {
                Ok((file, macros)) => (file, None, macros),
                // It may be one of the driver's own headers.
                Err(None) => return,
                Err(Some(why)) => return self.refuse(copy, span, &why),
            },
        };
        let name = &self.pp.sources.file(file).name;
        let is_open =
            |number: &usize| *number == 0 || self.branches.iter().any(|branch| branch.0 == *number);
        let needed = visit.is_some() || !self.certain.get(&file).is_some_and(is_open);
        let mut embeds = needed;
        if needed && visit.is_none() && self.embedded.contains(&file) {
            self.repeated_bytes += self.pp.sources.file(file).text.len() + 256;
            embeds =
                self.repeated_bytes <= limits::REPEATED_BYTES && !self.open_files.contains(&file);
        }
        embeds &= visit.is_some() || self.open_files.len() <= limits::INCLUDE_DEPTH;
        let refusal = (needed && !embeds).then(|| self.refuse_repeat(file, name));
        self.keep(copy, span.start);
        if !macros.is_empty() {
            let phrase = format!("the file that `#{}` names", spell(line, &self.pp.symbols));
            self.pieces.push(Piece::Restated(
                macros.iter().map(|found| found.span).collect(),
                phrase,
            ));
        }
        self.pieces.push(Piece::Lines(refusal.unwrap_or_default()));
        if embeds {
            self.file(file, visit);
        }
        copy.at.offset = lexed.directives[directive].line_end;
        self.pieces.push(Piece::At(copy.at.clone()));
    }

    /// The file that an `#include` in a skipped branch names, with the macros that compute its
    /// name, or why a device that gets there must stop.
    fn find_unread(&mut self, line: &[Token]) -> Result<(FileId, Vec<Rc<Macro>>), Option<String>> {
        let reported = self.pp.diagnostics.len();
        let operand = self.pp.include_operand(line[0], &line[1..]);
        self.pp.diagnostics.truncate(reported);
        self.pp.halted = false;
        let written = spell(&line[1..], &self.pp.symbols);
        let (name, macros) = operand.ok_or(format!(
            "compile time could not work out which file {written} is"
        ))?;
        let known = self.pp.units.len();
        let file = self.pp.load(line[0].span.file, &name).map_err(|error| {
            (!name.angled).then(|| format!("compile time could not read {}: {error}", name.text))
        })?;
        if self.pp.units.len() > known {
            let operand = Span {
                end: line[line.len() - 1].span.end,
                ..line[1].span
            };
            let parent = self.pp.sources.file(operand.file).origin;
            self.pp.sources.files[known].origin =
                self.pp
                    .sources
                    .add_origin(parent, Step::Include(file), operand);
        }
        if !is_self_contained(&self.pp.unit(file).lexed) {
            return Err(Some(format!(
                "{} leaves a comment or a conditional open",
                name.text
            )));
        }
        Ok((file, macros))
    }

    fn refuse(&mut self, copy: &mut Copy, directive: Span, why: &str) {
        self.replace(copy, directive, &format!("#error {}", literal::quote(why)));
    }

    /// Lines that stop a device that would need another copy of `file`.
    fn refuse_repeat(&self, file: FileId, name: &str) -> String {
        let why =
            format!("{name} is included too often in branches that compile time did not take");
        let guard = self
            .pp
            .unit(file)
            .guard
            .map(|guard| self.pp.symbols.text(guard).to_owned());
        let read = guard.unwrap_or(Marker::once(file).to_string());
        format!("#ifndef {read}\n#error {}\n#endif\n", literal::quote(&why))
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
