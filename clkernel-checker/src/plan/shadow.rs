//! The shadow memory that the host gives a sanitized kernel, and the races that it reports.

use nanoserde::{DeBin, SerBin};

use super::report::{RECORD_WORDS, word};
use super::{Plan, Race, RacingAccess, Report};

/// Memory that work-items share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Space {
    /// That of one work-group.
    Local,
    /// The buffers.
    Global,
}

/// A pointer to `uint`s that shadow the objects of one space. In global memory they must be zero.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Shadow {
    /// Where the objects lie.
    pub space: Space,
    /// Whether the words lie in local memory.
    pub is_local: bool,
    /// The `uint`s for each cell.
    pub cell_words: u64,
    /// The objects.
    pub objects: Vec<Shadowed>,
}

/// An object that has a shadow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Shadowed {
    /// The parameter that points to it, if it is not a variable.
    pub parameter: Option<u32>,
    /// The size of a variable.
    pub bytes: u64,
    /// No access covers only a part of a cell.
    pub cell_bytes: u64,
}

/// What the host tells a kernel of one [`Shadow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum ShadowNumber {
    /// How many cells it has. The kernel leaves those beyond unchecked.
    Cells,
    /// How many work-groups have that many cells of their own, one after the other.
    Groups,
    /// The cell at which the object with this index starts. Objects that overlap share cells.
    Start(u32),
}

impl Plan {
    pub(super) fn recorded_race(
        &self,
        record: &[u32; RECORD_WORDS],
        own: [u64; 3],
    ) -> Option<Report> {
        let rival = record[word::RIVAL_SITE];
        let rival_ids = [0, 1, 2].map(|dimension| {
            let distance = record[word::RIVAL_DISTANCE + dimension].cast_signed();
            own[dimension].wrapping_add_signed(distance.into())
        });
        let access = |flagged: u32, work_item| {
            let site = (flagged % (1 << word::AXIS_SHIFT)).checked_sub(1)?;
            Some(RacingAccess { site, work_item })
        };
        let is_named = rival & word::RIVAL_UNNAMED == 0;
        self.race(&Race {
            object: record[word::OBJECT].checked_sub(1)?,
            offset: i128::from(record[word::INDEX]) | i128::from(record[word::INDEX + 1]) << 32,
            alias: None,
            accesses: [
                access(record[word::SITE], Some(own))?,
                access(rival, is_named.then_some(rival_ids))?,
            ],
            within_group: rival & word::RIVAL_IN_GROUP != 0,
        })
    }
}
