//! A compiler's log as messages, each with its level and the user's position.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fmt;

use tracing::Level;

use super::positions::{Position, Positions};
use super::recipe::Recipe;
use crate::device::LogStyle;
use crate::frontend::GUARD_FILE;

pub(super) const TARGET: &str = "clkernel::build";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Severity {
    Error,
    Warning,
    Note,
    Remark,
}

/// The labels of clang, and of NVIDIA's assembler and linker, in lower case.
const LABELS: [(&str, Severity); 11] = [
    ("error", Severity::Error),
    ("fatal error", Severity::Error),
    ("ptxas error", Severity::Error),
    ("ptxas fatal", Severity::Error),
    ("warning", Severity::Warning),
    ("ptxas warning", Severity::Warning),
    ("note", Severity::Note),
    ("ptxas info", Severity::Note),
    ("remark", Severity::Remark),
    ("(): error", Severity::Error),
    ("(): warning", Severity::Warning),
];

/// NVIDIA says this of every kernel.
const NOINLINE_REMARK: &str = "is a kernel, so overriding noinline attribute";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Message<'a> {
    pub severity: Severity,
    pub position: Option<Position<'a>>,
    pub text: String,
}

#[derive(Debug)]
pub(super) enum Line<'a> {
    Message(Message<'a>),
    /// The driver's quotation of the user's source, or the marks under it. Its quotations of the
    /// checker's printed text are left out.
    Quotation(String),
    /// Narration, or a message in a form that is not known.
    Other(String),
}

pub(super) struct Log<'a> {
    pub lines: Vec<Line<'a>>,
}

impl<'a> Log<'a> {
    pub(super) fn parse(log: &str, recipe: &'a Recipe, style: LogStyle) -> Self {
        // A clean log has no positions, and then a large source is never split into lines.
        let positions = LazyCell::new(|| Positions::new(recipe, style));
        let mut seen = HashSet::new();
        let mut lines = Vec::new();
        let mut rest = log.trim_end().lines().peekable();
        while let Some(line) = rest.next() {
            if is_marks(line) || rest.peek().is_some_and(|next| is_marks(next)) && !is_located(line)
            {
                if recipe.printed_from.is_none() {
                    lines.push(Line::Quotation(line.into()));
                }
            } else if let Some((severity, place, text)) = split(line) {
                let message = Message {
                    severity: if text.contains(NOINLINE_REMARK) {
                        Severity::Remark
                    } else {
                        severity
                    },
                    position: place
                        .map(|(file, line, column)| positions.resolve(file, line, column)),
                    text: text.into(),
                };
                if seen.insert(message.clone()) || !style.repeats_messages {
                    lines.push(Line::Message(message));
                }
            } else {
                lines.push(Line::Other(line.into()));
            }
        }
        Self { lines }
    }

    pub(super) fn messages(&self) -> impl Iterator<Item = &Message<'a>> {
        self.lines.iter().filter_map(|line| match line {
            Line::Message(message) => Some(message),
            _ => None,
        })
    }

    pub(super) fn warnings(&self) -> usize {
        self.messages()
            .filter(|message| message.severity == Severity::Warning)
            .count()
    }

    /// The log in clang's form, at the user's positions.
    pub(super) fn text(&self) -> String {
        let lines = self.lines.iter().map(|line| match line {
            Line::Message(message) => format!("{message}\n"),
            Line::Quotation(text) | Line::Other(text) => format!("{text}\n"),
        });
        lines.collect()
    }

    /// `cached` says that the log is that of an earlier build.
    pub(super) fn emit(&self, program: &str, cached: bool) {
        let mut previous = Level::DEBUG;
        for line in &self.lines {
            let (level, position, text) = match line {
                Line::Message(message) => {
                    previous = message.level(previous);
                    (previous, message.position.as_ref(), &message.text)
                }
                Line::Other(text) if !text.trim().is_empty() => (Level::DEBUG, None, text),
                _ => continue,
            };
            let file = position.map(|position| position.file.as_str());
            let line = position.map(|position| position.line);
            let column = position
                .map(|position| position.column)
                .filter(|&column| column > 0);
            // A call site has one level for good.
            macro_rules! emit {
                ($level:expr) => {
                    tracing::event!(target: TARGET, $level, program, file, line, column, cached, "{text}")
                };
            }
            match level {
                Level::ERROR => emit!(Level::ERROR),
                Level::WARN => emit!(Level::WARN),
                Level::INFO => emit!(Level::INFO),
                _ => emit!(Level::DEBUG),
            }
        }
    }
}

impl Message<'_> {
    /// The line of the guard that this is about, if it is about one.
    pub(super) fn guard(&self) -> Option<usize> {
        self.position
            .as_ref()
            .filter(|position| position.file == GUARD_FILE)
            .map(|position| position.line)
    }

    fn level(&self, previous: Level) -> Level {
        match self.severity {
            Severity::Error => Level::ERROR,
            // The user did not write the guards, and cannot act on a warning about one.
            Severity::Warning if self.guard().is_none() => Level::WARN,
            // A note with a position explains the message before it, and is hidden with it.
            Severity::Note if self.position.is_none() || previous != Level::DEBUG => Level::INFO,
            _ => Level::DEBUG,
        }
    }
}

impl fmt::Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.position {
            Some(Position {
                file,
                line,
                column: 0,
                ..
            }) => write!(f, "{file}:{line}: ")?,
            Some(Position {
                file, line, column, ..
            }) => write!(f, "{file}:{line}:{column}: ")?,
            None => {}
        }
        let label = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
            Severity::Remark => "remark",
        };
        write!(f, "{label}: {}", self.text)
    }
}

/// A file, a line and a column, as the driver wrote them.
type Place<'l> = (&'l str, usize, usize);

/// Splits `PLACE: LABEL: TEXT` (clang), `LABEL: PLACE: TEXT` (PoCL) or `LABEL: TEXT`.
fn split(line: &str) -> Option<(Severity, Option<Place<'_>>, &str)> {
    if let Some((severity, rest)) = label(line) {
        return Some(match place(rest) {
            Some((place, text)) => (severity, Some(place), text),
            None => (severity, None, rest),
        });
    }
    let (place, rest) = place(line).filter(|_| !line.starts_with(' '))?;
    let (severity, text) = label(rest)?;
    Some((severity, Some(place), text))
}

fn label(line: &str) -> Option<(Severity, &str)> {
    LABELS.iter().find_map(|&(label, severity)| {
        let (start, rest) = line.split_at_checked(label.len())?;
        let text = rest.trim_start().strip_prefix(':')?;
        start
            .eq_ignore_ascii_case(label)
            .then(|| (severity, text.trim_start()))
    })
}

/// Splits `FILE:LINE:COLUMN: REST`. The column is optional, and the file may hold colons.
fn place(text: &str) -> Option<(Place<'_>, &str)> {
    text.match_indices(": ").find_map(|(at, _)| {
        // Inside a macro, PoCL adds where the token was spelt.
        let head = text[..at].split(" <Spelling=").next()?;
        let (front, last) = number_at_end(head)?;
        let place =
            number_at_end(front).map_or((front, last, 0), |(file, line)| (file, line, last));
        Some((place, &text[at + 2..]))
    })
}

fn number_at_end(text: &str) -> Option<(&str, usize)> {
    let (front, digits) = text.rsplit_once(':')?;
    Some((front, digits.parse().ok()?))
}

fn is_located(line: &str) -> bool {
    matches!(split(line), Some((_, Some(_), _)))
}

fn is_marks(line: &str) -> bool {
    line.contains('^') && line.chars().all(|c| " \t|~^".contains(c))
}

#[cfg(test)]
mod tests;
