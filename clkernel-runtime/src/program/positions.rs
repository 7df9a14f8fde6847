//! From the position in a compiler's message to the user's file and line.

use super::quotes;
use super::recipe::Recipe;
use crate::device::LogStyle;
use crate::frontend::OVERRIDE_ERROR;

/// Stands for the lines before the user's text, which hold the defines.
pub(super) const DEFINES_FILE: &str = "<defines>";

/// Stands for the lines of a checked kernel that have no counterpart in the user's text.
const PRINTED_FILE: &str = "<checked kernel>";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Position<'a> {
    pub file: String,
    pub line: usize,
    /// Counted in characters from 1, as rustc does; 0 if it is not known.
    pub column: usize,
    /// The line as the user wrote it, if it is part of the program.
    pub text: Option<&'a str>,
}

/// Lines `start..end` of the device's source, counted from 1, are `file` from `line` on.
struct Run<'a> {
    start: usize,
    end: usize,
    file: &'a str,
    line: usize,
}

pub(super) struct Positions<'a> {
    source: &'a str,
    lines: Vec<&'a str>,
    runs: Vec<Run<'a>>,
    /// How many lines the driver was given before `source`.
    quoted_lines: usize,
    style: LogStyle,
    /// For the checker's printed text, the lines of the user's program.
    original: Option<Box<Positions<'a>>>,
}

impl<'a> Positions<'a> {
    pub(super) fn new(recipe: &'a Recipe, style: LogStyle) -> Self {
        let lines: Vec<_> = recipe.source.lines().collect();
        let mut runs = vec![Run {
            start: 1,
            end: usize::MAX,
            file: recipe.printed_from.map_or(DEFINES_FILE, |_| PRINTED_FILE),
            line: 1,
        }];
        for run in recipe.spec.lines.iter() {
            let start = run.start as usize + recipe.added_lines;
            if let Some(previous) = runs.last_mut() {
                previous.end = start;
            }
            runs.push(Run {
                start,
                end: usize::MAX,
                file: &run.file,
                line: run.line as usize,
            });
        }
        Self {
            source: &recipe.source,
            lines,
            runs,
            quoted_lines: match style.quotes_by_number {
                true => quotes::comment(recipe).lines().count(),
                false => 0,
            },
            style,
            original: (recipe.printed_from).map(|original| Box::new(Self::new(original, style))),
        }
    }

    /// Takes a position as the driver wrote it, with its column in bytes.
    pub(super) fn resolve(&self, file: &str, line: usize, column: usize) -> Position<'a> {
        let in_source = line.saturating_sub(self.quoted_lines);
        let (file, line, text) = match self.runs.iter().rfind(|run| run.start <= in_source) {
            Some(run) if self.is_whole_source(file) => (
                run.file,
                run.line.saturating_add(in_source - run.start),
                self.text(in_source),
            ),
            _ => (file, line, self.find(file, line, column)),
        };
        // Printed text shares only its line numbers with the user's, not its columns.
        let (text, column) = match &self.original {
            Some(original) => (original.find(file, line, 0), 0),
            None => (text, column),
        };
        // We wrote such a line in place of the user's.
        let text = text.filter(|text| !text.contains(OVERRIDE_ERROR));
        let before = text.and_then(|text| text.get(..column.checked_sub(1)?));
        let column = before.map_or(column, |before| before.chars().count() + 1);
        Position {
            file: file.into(),
            line,
            column,
            text,
        }
    }

    /// Whether `file` is the driver's name for all that it was given, so that `#line` was ignored.
    /// Such names vary (`<kernel>`, `1`, a temporary file), so the others are ruled out instead.
    fn is_whole_source(&self, file: &str) -> bool {
        if let Some(name) = self.style.source_name {
            return file == name;
        }
        let drivers_own = file.ends_with(".h")
            || [
                "<built-in>",
                "<command line>",
                "<scratch space>",
                "<unknown>",
            ]
            .contains(&file);
        let declared = || {
            self.runs.iter().any(|run| run.file == file)
                || self.source.contains(&format!(" \"{file}\"\n"))
        };
        !drivers_own && !declared()
    }

    fn text(&self, line: usize) -> Option<&'a str> {
        self.lines.get(line.checked_sub(1)?).copied()
    }

    /// A guard may split one of the user's lines in two, so the column picks among the pieces.
    fn find(&self, file: &str, line: usize, column: usize) -> Option<&'a str> {
        let pieces = self
            .runs
            .iter()
            .filter(|run| run.file == file)
            .filter_map(|run| {
                let index = run.start.checked_add(line.checked_sub(run.line)?)?;
                self.text(index)
                    .filter(|text| index < run.end && !text.starts_with("#line "))
            });
        let blank = |text: &&str| {
            let byte = text.as_bytes().get(column.saturating_sub(1));
            byte.is_none_or(u8::is_ascii_whitespace)
        };
        pieces.min_by_key(blank)
    }
}
