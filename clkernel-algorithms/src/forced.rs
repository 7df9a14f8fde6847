//! Switches for tests and benchmarks.

use std::cell::Cell;

use crate::shape::{Path, Tile};

/// Choices that tests and benchmarks make in place of `tiling`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forced {
    /// The path, wherever the device and the elements allow it.
    pub path: Option<Path>,
    /// Counts in 64 bits at any length.
    pub wide: bool,
    /// The tile.
    pub tile: Option<Tile>,
    /// The most parts, however short they are.
    pub parts: Option<usize>,
    /// Further options for the compiler.
    pub flags: &'static str,
}

thread_local! {
    static FORCED: Cell<Forced> = Cell::default();
}

/// Makes these choices for all later calls on this thread.
///
/// # Safety
/// A tile, if given, is one that its kernels can take, and the flags change nothing that they do.
pub unsafe fn force(choices: Forced) {
    FORCED.set(choices);
}

impl Forced {
    pub(crate) fn current() -> Self {
        FORCED.get()
    }
}
