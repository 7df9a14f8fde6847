//! Errors and warnings, and how they are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Step;
use crate::{Position, Site, Sources, Span};

/// The steps of a trail that are shown at each of its ends.
const TRAIL_ENDS: usize = 4;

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
        let mut text = self.message.clone();
        for (site, note) in &self.notes {
            let Position { file, line, column } = sources.position(site.span);
            text += &format!("\nnote: {note} ({file}:{line}:{column})");
        }
        if let Some(help) = &self.help {
            text += &format!("\nhelp: {help}");
        }
        text
    }

    /// The message, then file:line:column and a snippet, the help, the macros and includes that
    /// lead there, and the notes. It does not start with `error:`, which rustc adds by itself.
    pub fn render(&self, sources: &Sources) -> String {
        let title = Level::ERROR.no_name().primary_title(&self.message);
        let mut main = title.element(snippet(sources, self.site.span));
        if let Some(help) = &self.help {
            main = main.element(Level::HELP.message(help));
        }
        let trail = sources.trail(self.site.origin).map(|(_, origin)| origin);
        let trail: Vec<_> = trail.filter(|origin| origin.step != Step::Branch).collect();
        let note = |text, span| {
            Level::NOTE
                .secondary_title(text)
                .element(snippet(sources, span))
        };
        let mut groups = vec![main];
        for (index, origin) in trail.iter().enumerate() {
            if index < TRAIL_ENDS || index + TRAIL_ENDS >= trail.len() {
                let text = match origin.step {
                    Step::Macro => format!("in the expansion of `{}`", sources.text(origin.span)),
                    _ => "in the file included here".to_owned(),
                };
                groups.push(note(text, origin.span));
            } else if index == TRAIL_ENDS {
                let text = format!("{} more steps lie between", trail.len() - 2 * TRAIL_ENDS);
                groups.push(Group::with_title(Level::NOTE.secondary_title(text)));
            }
        }
        groups.extend(
            self.notes
                .iter()
                .map(|(site, text)| note(text.clone(), site.span)),
        );
        Renderer::plain().render(&groups)
    }
}

/// The first line of `span`, underlined.
fn snippet(sources: &Sources, span: Span) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let file = sources.file(span.file);
    let (line, indent) = (file.line_range(span.start), file.indent(span.start));
    let place =
        |offset: u32| file.before(line.end.min(offset as usize)).len() - line.start + indent;
    Snippet::source(" ".repeat(indent) + &file.text[line.clone()])
        .path(&file.name)
        .line_start(file.line(span.start) as usize)
        .annotation(
            AnnotationKind::Primary.span(place(span.start)..place(span.end.max(span.start))),
        )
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
