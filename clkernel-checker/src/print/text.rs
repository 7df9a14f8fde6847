//! Indented lines, with `#line` directives that lead back to the user's.

use clkernel_syntax::LineRun;
use clkernel_syntax::typed::Extent;

use crate::ir::quoted;
use crate::places::Places;

pub struct Text<'a> {
    places: &'a Places,
    lines: Vec<Line>,
    pub depth: usize,
    /// Where the next line comes from, and whether a compiler may have something to say of it.
    origin: Option<(Extent, bool)>,
}

struct Line {
    depth: usize,
    text: String,
    origin: Option<(Extent, bool)>,
}

/// Deeper lines are indented no further.
const DEEPEST: usize = 24;

impl<'a> Text<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self {
            places,
            lines: Vec::new(),
            depth: 0,
            origin: None,
        }
    }

    /// One of the user's lines may become several. Those after the first get a directive only if
    /// they must be `exact`, so that the text stays fit to read.
    pub fn comes_from(&mut self, extent: Extent, exact: bool) {
        self.origin = Some((extent, exact));
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.lines.push(Line {
            depth: self.depth,
            text: text.into(),
            origin: self.origin.take(),
        });
    }

    /// A line after which the text is indented.
    pub fn open(&mut self, text: impl Into<String>) {
        self.line(text);
        self.depth += 1;
    }

    /// A line that ends what `open` began.
    pub fn close(&mut self, text: impl Into<String>) {
        self.depth -= 1;
        self.origin = None;
        self.line(text);
    }

    /// The place of the next line, for `rewrite` and `insert`.
    pub fn position(&self) -> usize {
        self.lines.len()
    }

    pub fn rewrite(&mut self, position: usize, text: String) {
        self.lines[position].text = text;
    }

    /// Puts lines before the one at `position`, within a function that has been closed.
    pub fn insert(&mut self, position: usize, texts: Vec<String>) {
        let depth = self.depth + 1;
        let lines = texts.into_iter().map(|text| Line {
            depth,
            text,
            origin: None,
        });
        self.lines.splice(position..position, lines);
    }

    /// The whole text after `head`, and what its directives say.
    pub fn finish(self, head: String) -> (String, Vec<LineRun>) {
        let mut number = head.lines().count() as u32 + 1;
        let (mut text, mut runs) = (head, Vec::<LineRun>::new());
        let mut last_wanted = 0;

        for line in &self.lines {
            if let Some((extent, exact)) = line.origin {
                let (file, wanted) = self.places.line(extent);
                let run = runs.last().filter(|run| run.file == file);
                let counted = run.map(|run| run.line.saturating_add(number - run.start));

                if run.is_none() || counted != Some(wanted) && (exact || last_wanted != wanted) {
                    let name = if run.is_none() {
                        format!(" {}", quoted(file.as_bytes()))
                    } else {
                        String::new()
                    };
                    text += &format!("#line {}{name}\n", wanted.max(1));
                    number += 1;
                    runs.push(LineRun {
                        start: number,
                        file: file.to_owned().into(),
                        line: wanted,
                    });
                }
                last_wanted = wanted;
            }
            if !line.text.is_empty() {
                text += &"    ".repeat(line.depth.min(DEEPEST));
            }
            text += &line.text;
            text.push('\n');
            number += 1 + line.text.matches('\n').count() as u32;
        }
        (text, runs)
    }
}
