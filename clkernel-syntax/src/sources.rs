//! The texts that were read, and places in them.

use std::ops::Range;
use std::path::Path;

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
    pub(crate) trail: u32,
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

/// The root text and the files that it includes.
#[derive(Debug)]
pub struct Sources {}

#[allow(unused_variables)]
impl Sources {
    /// The absolute paths of the included files, also those that only a device may reach.
    pub fn paths(&self) -> Vec<&Path> {
        unimplemented!()
    }

    /// The text under `span`.
    pub fn text(&self, span: Span) -> &str {
        unimplemented!()
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position<'_> {
        unimplemented!()
    }

    /// The site of a span, reached by the first inclusion of its file.
    pub fn site(&self, span: Span) -> Site {
        unimplemented!()
    }

    /// The site of the token at a position that a compiler reported for the device source: a file
    /// as `#line` names it, and a column in bytes. Both numbers count from 1.
    pub fn locate(&self, file: &str, line: u32, column: u32) -> Option<Site> {
        unimplemented!()
    }
}

pub(crate) fn read(path: &Path) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).into_owned())
}
