//! The texts that were read, places in them, and what is said about those.

mod diagnostic;
mod place;
mod report;

use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use diagnostic::{Diagnostic, Severity, closest};
pub use place::Place;
pub(crate) use place::Renumbering;
pub(crate) use report::Report;

use crate::limits;

/// One of the texts in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub(crate) u32);

impl FileId {
    /// The text of the [`Input`](crate::Input).
    pub const ROOT: Self = Self(0);
}

/// A range of bytes in one text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The text.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes, as indices into the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where something is written, and how the root text leads there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// Where it is spelled. For a name made by `##`, that is the macro's call.
    pub span: Span,
    /// `span` if that lies in the root text. Otherwise the macro call or the `#include` operand
    /// there that leads to it.
    pub root: Span,
    pub(crate) origin: OriginId,
}

/// A place as a person names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position<'a> {
    /// The file's name, as `#line` gives it to the device.
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

/// An index into [`Sources::origins`]. The root text outside all conditionals is 0.
pub(crate) type OriginId = u32;

/// One step on the way from the root text to a token.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub parent: OriginId,
    pub step: Step,
    /// The `#include` operand, the conditional directive or the macro's name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Include(FileId),
    Branch,
    Macro,
}

#[derive(Debug)]
pub(crate) struct File {
    pub name: String,
    /// Set for included files.
    pub path: Option<PathBuf>,
    pub text: String,
    pub first_line: u32,
    pub first_column: u32,
    /// Its first inclusion.
    pub origin: OriginId,
    /// Its `#line` directives, in the order of the text.
    pub renumberings: Vec<Renumbering>,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    pub fn new(name: String, path: Option<PathBuf>, text: String) -> Self {
        let line_starts = OnceLock::new();
        Self {
            name,
            path,
            text,
            first_line: 1,
            first_column: 1,
            origin: 0,
            renumberings: Vec::new(),
            line_starts,
        }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.first_line
            .saturating_add(self.line_index(offset) as u32)
    }

    /// The line that holds `offset`, without its line break.
    pub fn line_range(&self, offset: u32) -> Range<usize> {
        let start = self.line_starts()[self.line_index(offset)] as usize;
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }

    /// How many characters of the user's line lie before the text, on the line that holds `offset`.
    pub fn indent(&self, offset: u32) -> usize {
        if self.line_index(offset) == 0 {
            self.first_column.saturating_sub(1) as usize
        } else {
            0
        }
    }

    /// The text before `offset`, which may lie within a character or past the end.
    pub fn before(&self, offset: usize) -> &str {
        let end = offset.min(self.text.len());
        (0..=end)
            .rev()
            .find_map(|end| self.text.get(..end))
            .unwrap_or_default()
    }
}

/// The root text and the files that it includes.
#[derive(Debug)]
pub struct Sources {
    pub(crate) files: Vec<File>,
    pub(crate) origins: Vec<Origin>,
}

/// A file that the root text includes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Included<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Where it was read from.
    pub path: &'a Path,
    /// Its text.
    pub text: &'a str,
}

const ROOT_START: Span = Span {
    file: FileId::ROOT,
    start: 0,
    end: 0,
};

impl Sources {
    pub(crate) fn new() -> Self {
        let root = Origin {
            parent: 0,
            step: Step::Include(FileId::ROOT),
            span: ROOT_START,
        };
        Self {
            files: Vec::new(),
            origins: vec![root],
        }
    }

    /// The absolute paths of the included files, also those that only a device may reach.
    pub fn paths(&self) -> Vec<&Path> {
        self.files
            .iter()
            .filter_map(|file| file.path.as_deref())
            .collect()
    }

    /// The included files, in the order of [`paths`](Self::paths).
    pub fn included(&self) -> impl Iterator<Item = Included<'_>> {
        self.files.iter().filter_map(|file| {
            Some(Included {
                name: &file.name,
                path: file.path.as_deref()?,
                text: &file.text,
            })
        })
    }

    /// The end of the file `name`, or of the root text if there is no such file.
    pub fn end_of(&self, name: &str) -> Site {
        let index = self.files.iter().position(|file| file.name == name);
        let file = index.map_or(FileId::ROOT, |index| FileId(index as u32));
        let end = self.file(file).text.trim_end().len() as u32;
        self.site(Span {
            file,
            start: end,
            end,
        })
    }

    /// The text under `span`.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.file)
            .text
            .get(span.range())
            .unwrap_or_default()
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position<'_> {
        let file = self.file(span.file);
        let before = &file.before(span.start as usize)[file.line_range(span.start).start..];
        let column = file.indent(span.start) + before.chars().count() + 1;
        Position {
            file: &file.name,
            line: file.line(span.start),
            column: column as u32,
        }
    }

    /// The site of a span, reached by the first inclusion of its file.
    pub fn site(&self, span: Span) -> Site {
        self.site_from(span, self.file(span.file).origin)
    }

    /// The site of the token at a position that a compiler reported for the device source: a file
    /// as `#line` names it, and a column in bytes. Both numbers count from 1.
    pub fn locate(&self, file: &str, line: u32, column: u32) -> Option<Site> {
        let (id, file) = (0..)
            .zip(&self.files)
            .find(|(_, found)| found.name == file)?;
        let line_start = *file
            .line_starts()
            .get(line.checked_sub(file.first_line)? as usize)?;
        let range = file.line_range(line_start);
        let skipped = (column as usize).saturating_sub(1 + file.indent(line_start));
        let start = file.before(range.end.min(range.start + skipped)).len();
        let rest = &file.text[start..range.end];
        let length = crate::lex::first_token_length(rest);
        Some(self.site(Span {
            file: FileId(id),
            start: start as u32,
            end: (start + length) as u32,
        }))
    }

    pub(crate) fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub(crate) fn add_origin(&mut self, parent: OriginId, step: Step, span: Span) -> OriginId {
        self.origins.push(Origin { parent, step, span });
        self.origins.len() as OriginId - 1
    }

    pub(crate) fn is_macro(&self, origin: OriginId) -> bool {
        self.origins[origin as usize].step == Step::Macro
    }

    /// The steps from `origin` out to the root text.
    pub(crate) fn trail(&self, origin: OriginId) -> impl Iterator<Item = (OriginId, Origin)> {
        let step = |id: OriginId| (id != 0).then(|| (id, self.origins[id as usize]));
        std::iter::successors(step(origin), move |(_, origin)| step(origin.parent))
    }

    pub(crate) fn site_from(&self, span: Span, origin: OriginId) -> Site {
        let steps = self
            .trail(origin)
            .filter(|(_, origin)| origin.step != Step::Branch);
        let mut spans = std::iter::once(span).chain(steps.map(|(_, origin)| origin.span));
        let root = spans
            .find(|span| span.file == FileId::ROOT)
            .unwrap_or(ROOT_START);
        Site { span, root, origin }
    }
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(limits::TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    decode(&bytes)
}

/// A file's text, with every line ending in `\n` alone and without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.len() > limits::TEXT_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB",
            limits::TEXT_BYTES >> 20
        )));
    }
    if bytes.contains(&0) {
        return Err(io::Error::other(
            "it holds NUL bytes, as UTF-16 does; save it as UTF-8",
        ));
    }
    // The strict check is many times faster, and nearly always enough.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains('\r') {
        return Ok(text.to_owned());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
