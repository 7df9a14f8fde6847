//! Decides what stands in the place of an `#include` line.

use super::{Copy, Embedder, Piece};
use crate::device::marker::Marker;
use crate::lex::literal;
use crate::lex::token::spell;
use crate::preprocess::{DirectiveEffect, Line, Target};
use crate::{FileId, Span, limits};

impl Embedder<'_> {
    pub(super) fn include(&mut self, copy: &mut Copy, directive: usize) {
        if self.branches.iter().any(|branch| branch.1) {
            return;
        }
        let lexed = copy.lexed.clone();
        let (line, span) = (lexed.line(directive), lexed.span(directive));
        let place = copy.visit.map(|visit| Line { visit, directive });
        let (file, visit, macros) = match place.and_then(|place| self.text.effects.get(&place)) {
            Some(DirectiveEffect::Included {
                file,
                visit,
                macros,
            }) => (*file, *visit, macros.clone()),
            _ => match self.text.untaken.includes.get(&(span.file, directive)) {
                Some(Target::File(file, macros)) => (*file, None, macros.clone()),
                Some(Target::Refused(why)) => return self.refuse(copy, span, why),
                Some(Target::Driver) | None => return,
            },
        };
        let name = &self.text.sources.file(file).name;
        let is_open =
            |number: &usize| *number == 0 || self.branches.iter().any(|branch| branch.0 == *number);
        let needed = visit.is_some() || !self.certain.get(&file).is_some_and(is_open);
        let mut embeds = needed;
        if needed && visit.is_none() && self.embedded.contains(&file) {
            self.repeated_bytes += self.text.sources.file(file).text.len() + 256;
            embeds =
                self.repeated_bytes <= limits::REPEATED_BYTES && !self.open_files.contains(&file);
        }
        embeds &= visit.is_some() || self.open_files.len() <= limits::INCLUDE_DEPTH;
        let refusal = (needed && !embeds).then(|| self.refuse_repeat(file, name));
        self.keep(copy, span.start);
        if !macros.is_empty() {
            let phrase = format!("the file that `#{}` names", spell(line, &self.text.symbols));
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

    fn refuse(&mut self, copy: &mut Copy, directive: Span, why: &str) {
        self.replace(copy, directive, &format!("#error {}", literal::quote(why)));
    }

    /// Lines that stop a device that would need another copy of `file`.
    fn refuse_repeat(&self, file: FileId, name: &str) -> String {
        let why =
            format!("{name} is included too often in branches that compile time did not take");
        let guard = self
            .text
            .unit(file)
            .guard
            .map(|guard| self.text.symbols.text(guard).to_owned());
        let read = guard.unwrap_or(Marker::once(file).to_string());
        format!("#ifndef {read}\n#error {}\n#endif\n", literal::quote(&why))
    }
}
