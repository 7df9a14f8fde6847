//! Gathers diagnostics, without repeats and up to a limit.

use super::{Diagnostic, Severity, Sources, Step};
use crate::limits;

#[derive(Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// Some text is missing, as after a failed include, which explains any unknown name.
    pub incomplete: bool,
    /// A limit was passed, and the text has ended early.
    pub halted: bool,
}

impl Report {
    pub fn len(&self) -> usize {
        self.diagnostics.len()
    }

    /// Whether further diagnostics would be dropped, so that suggestions need not be worked out.
    pub fn is_silent(&self) -> bool {
        self.halted || self.diagnostics.len() > limits::DIAGNOSTICS
    }

    pub fn add(&mut self, mut diagnostic: Diagnostic) {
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

    /// Drops the diagnostics after the first `count`, unless a limit has ended the text.
    pub fn retract(&mut self, count: usize) {
        if !self.halted {
            self.diagnostics.truncate(count);
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let all = self.diagnostics.iter();
        all.filter(|found| found.severity == Severity::Error)
    }

    /// The diagnostics in the order in which they came.
    pub fn into_list(self) -> Vec<Diagnostic> {
        self.diagnostics
    }

    /// The diagnostics in the order of the text.
    pub fn finish(mut self, sources: &Sources) -> Vec<Diagnostic> {
        let sorted = self.diagnostics.len().min(limits::DIAGNOSTICS);
        self.diagnostics[..sorted].sort_by_cached_key(|found| found.order(sources));
        self.diagnostics
    }
}

impl Diagnostic {
    /// A key that sorts diagnostics as their tokens are met in the text.
    pub(crate) fn order(&self, sources: &Sources) -> Vec<u32> {
        let trail = sources.trail(self.site.origin).map(|(_, origin)| origin);
        let steps = trail.filter(|origin| origin.step != Step::Branch);
        let spans = std::iter::once(self.site.span).chain(steps.map(|origin| origin.span));

        let mut offsets: Vec<_> = spans.map(|span| span.start).collect();
        offsets.reverse();
        offsets
    }
}
