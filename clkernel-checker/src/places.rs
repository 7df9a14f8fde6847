//! Where a module's statements stand in the user's source, so that the source need not be kept.

use std::collections::HashMap;

use clkernel_syntax::typed::{Extent, Place, Program};

use crate::ir::{Module, StatementKind};
use crate::plan::Location;

/// The bytes of a line that are kept on each side of a place.
const CONTEXT: usize = 200;

/// Of macros within macros, only this many of the innermost are kept.
const MAX_EXPANSIONS: usize = 4;

/// Passes give what they add the extent of something that is there, so this covers that too.
#[derive(Default)]
pub struct Places {
    files: Vec<String>,
    /// An index into `files`, and a line.
    lines: HashMap<Extent, (usize, u32)>,
    /// For the places that a fault may name: sites, control flow and functions.
    locations: HashMap<Extent, Location>,
}

impl Places {
    pub fn of(module: &Module, program: &Program) -> Self {
        let mut places = Self::default();
        let sites = module.pool.sites.iter().map(|(_, site)| site.extent);
        for extent in sites.chain(module.functions.iter().map(|function| function.extent)) {
            places.add(extent, true, program);
        }
        module.visit(|statement| {
            let jumps = matches!(
                statement.kind,
                StatementKind::Exit(_) | StatementKind::Call(..)
            );
            places.add(
                statement.extent,
                jumps || !statement.blocks().is_empty(),
                program,
            );
        });
        places
    }

    fn add(&mut self, extent: Extent, may_be_named: bool, program: &Program) {
        if self.locations.contains_key(&extent) || !may_be_named && self.lines.contains_key(&extent)
        {
            return;
        }
        let place = program.place(extent);
        let file = self
            .files
            .iter()
            .position(|file| *file == place.file)
            .unwrap_or_else(|| {
                self.files.push(place.file.clone());
                self.files.len() - 1
            });
        self.lines.insert(extent, (file, place.line));
        if may_be_named {
            self.locations.insert(extent, Location::of(extent, program));
        }
    }

    /// The file's name, and the line.
    pub fn line(&self, extent: Extent) -> (&str, u32) {
        let (file, line) = self.lines[&extent];
        (&self.files[file], line)
    }

    pub fn location(&self, extent: Extent) -> &Location {
        &self.locations[&extent]
    }
}

impl Location {
    /// Where `extent` is written, and through which macros.
    fn of(extent: Extent, program: &Program) -> Self {
        let mut expansions = program.expansions(extent);
        expansions.drain(..expansions.len().saturating_sub(MAX_EXPANSIONS));
        let located = |(name, place): (&str, Place)| (name.to_owned(), Self::new(place));
        Self {
            expansions: expansions.into_iter().map(located).collect(),
            ..Self::new(program.place(extent))
        }
    }

    /// A place by itself, without the macros that it lies in.
    pub fn new(place: Place) -> Self {
        let (line, range) = (&place.text, &place.range);
        let boundary = |at: usize| (0..=at.min(line.len())).rfind(|&at| line.is_char_boundary(at));
        let first = boundary(range.start.saturating_sub(CONTEXT)).unwrap_or(0);
        let last = boundary(range.end.min(range.start + CONTEXT) + CONTEXT).unwrap_or(0);

        Self {
            text: line[first..last].to_owned(),
            start: (range.start.min(last) - first) as u32,
            end: (range.end.min(last) - first) as u32,
            file: place.file,
            line: place.line,
            column: place.column,
            expansions: Vec::new(),
        }
    }
}
