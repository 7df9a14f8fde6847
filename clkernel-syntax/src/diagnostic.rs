//! Errors and warnings, and how they are shown.

use crate::{Site, Sources};

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is accepted, as with `#warning`.
    Warning,
}

/// One mistake, at its token.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// The offending token.
    pub site: Site,
    /// What to write instead.
    pub help: Option<String>,
    /// Other places that explain it, such as an earlier definition.
    pub notes: Vec<(Site, String)>,
}

impl Diagnostic {
    /// An error at `site`.
    pub fn error(site: Site, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            site,
            help: None,
            notes: Vec::new(),
        }
    }

    /// Adds what to write instead.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds another place that explains the mistake.
    #[must_use]
    pub fn with_note(mut self, site: Site, note: impl Into<String>) -> Self {
        self.notes.push((site, note.into()));
        self
    }

    /// The message, notes and help without a snippet, for a tool that itself points at the token.
    pub fn brief(&self, sources: &Sources) -> String {
        unimplemented!("{sources:?}")
    }

    /// The message, then file:line:column and a snippet, the macros and includes that lead there,
    /// the notes and the help. It does not start with `error:`, which rustc adds by itself.
    pub fn render(&self, sources: &Sources) -> String {
        unimplemented!("{sources:?}")
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (word.len() / 3).max(1);
    let word = word.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= limit)
        .map(|candidate| {
            (
                strsim::osa_distance(&word, &candidate.to_ascii_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
