//! Macros that tell a guard whether the device took the branches that compile time took.

use std::fmt;

use crate::FileId;
use crate::preprocess::{Line, Preprocessed};
use crate::source::{OriginId, Step};

/// A macro that is defined where a branch or a file starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Marker {
    file: u32,
    /// `None` for the start of a file that has `#pragma once`.
    directive: Option<usize>,
    /// 0 in a file that is read only once, so that any embedded copy of it counts.
    visit: OriginId,
}

impl Marker {
    pub fn once(file: FileId) -> Self {
        Self {
            file: file.0,
            directive: None,
            visit: 0,
        }
    }

    pub fn branch(pp: &Preprocessed, file: FileId, place: Line) -> Self {
        let unit = pp.unit(file);
        let shared = unit.visits == 1 && (unit.once || unit.guard.is_some());
        Self {
            file: file.0,
            directive: Some(place.directive),
            visit: if shared { 0 } else { place.visit },
        }
    }

    /// The marker that is defined if the device read the text at `origin`. Text that every device
    /// reads needs none.
    pub fn of(pp: &Preprocessed, origin: OriginId) -> Option<Self> {
        let (mut innermost, mut conditional) = (None, false);
        for (id, origin) in pp.sources.trail(origin) {
            if let Some(branch) = pp.branches.get(&id) {
                innermost.get_or_insert(Self::branch(pp, branch.file, branch.place));
                conditional |= branch.place.directive != 0 || pp.unit(branch.file).guard.is_none();
            } else if let Step::Include(file) = origin.step
                && pp.unit(file).once
            {
                innermost.get_or_insert(Self::once(file));
            }
        }
        innermost.filter(|_| conditional)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.directive {
            Some(directive) => write!(
                f,
                "__clkernel_took_{}_{}_{directive}",
                self.file, self.visit
            ),
            None => write!(f, "__clkernel_once_{}", self.file),
        }
    }
}
