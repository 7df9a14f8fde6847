//! What a printed kernel has around its body. Lowering leaves it empty, and passes fill it in.

use super::{ExprId, ObjectId, Shadow};

#[derive(Clone, Default)]
pub struct Harness {
    /// The parameters that are declared `restrict`.
    pub restrict: Vec<ObjectId>,
    /// The host passes each buffer as a memory object and an offset in bytes.
    pub offsets_buffers: bool,
    /// A buffer may start at any multiple of its elements' alignment.
    pub has_unaligned_buffers: bool,
    /// In how many dimensions the host passes the size of the range before padding, which the
    /// work-item saves.
    pub saved_sizes: u8,
    /// In how many dimensions the work-item asks for its global id at its start, and saves it.
    pub saved_ids: u8,
    /// Some loop waits for other work-items, so each fault is announced to all of them at once.
    pub broadcasts_faults: bool,
    /// After how many iterations a work-item reads the host's flag, if any loop can be cancelled.
    pub poll_interval: Option<u32>,
    /// Only a few work-items read that flag, and pass a cancellation on through the device's memory.
    pub relays_cancellation: bool,
    /// The record also tells whether a check failed that the proof would have removed.
    pub audits: bool,
    /// The global ids that the report of a fault gives, or `None` if the kernel cannot fault.
    pub reported_ids: Option<[ExprId; 3]>,
    /// The shadows in which it looks for races.
    pub shadows: Vec<Shadow>,
    /// The hidden numbers travel together in vectors, and not as one argument each.
    pub packs_numbers: bool,
}
