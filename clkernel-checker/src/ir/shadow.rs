//! Shadow memory, in which a sanitized kernel notes who has accessed each cell of an object.

use super::{ObjectId, SiteId};
use crate::plan::Space;

/// The shadow of all local objects, or of all global ones.
#[derive(Clone)]
pub struct Shadow {
    pub space: Space,
    /// Each with the bytes of one of its cells.
    pub objects: Vec<(ObjectId, u64)>,
    /// The sites that access them, in the order of their codes, which start at 1.
    pub sites: Vec<SiteId>,
    /// The codes up to this one are those of plain writes.
    pub last_write: u32,
    /// Barriers divide the kernel into phases, so each global cell needs a second pair of words.
    pub has_phases: bool,
    /// Some of the sites are those of asynchronous copies, which their words mark with one more bit.
    pub has_async: bool,
    /// It is too large for local memory, so each group has its own in global memory.
    pub is_spilled: bool,
}

/// What a statement does with shadow memory. It stays within that memory whatever its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowStep {
    /// The group empties its local shadow. A barrier must follow.
    Clear,
    /// What the work-item does from here on is ordered after all that its group has done.
    NextPhase,
    /// Notes an access, and looks for an earlier one that races with it. The operands are those of
    /// `print/shadow/note.cl`.
    Note(Space),
}

impl Shadow {
    pub fn is_in_local_memory(&self) -> bool {
        self.space == Space::Local && !self.is_spilled
    }
}

impl ShadowStep {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clear => "clear_shadow",
            Self::NextPhase => "next_phase",
            Self::Note(Space::Local) => "note_local",
            Self::Note(Space::Global) => "note_global",
        }
    }
}
