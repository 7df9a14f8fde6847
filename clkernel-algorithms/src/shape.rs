//! How a job is divided among work-groups and work-items, as plain data.

/// A family of kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// A few long serial runs for each core. For CPUs, and for whatever tiles cannot take.
    Runs,
    /// Tiles in plain OpenCL C 1.2, where no work-group waits for another.
    Portable,
    /// Tiles with inline PTX, in a single pass.
    Nvidia,
}

/// What a work-group takes at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// The work-items.
    pub group: usize,
    /// The elements of each.
    pub items: usize,
}

/// All that a program depends on beside its job.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub path: Path,
    pub tile: Tile,
    pub wide: bool,
    pub flags: &'static str,
}

/// An input divided into `count` parts of `span` elements, of which the last may be short.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub len: usize,
    pub span: usize,
    pub count: usize,
}

impl Tile {
    pub(crate) fn len(self) -> usize {
        self.group * self.items
    }
}

impl Shape {
    /// The bytes of a count.
    pub(crate) fn index_size(self) -> usize {
        index_size(self.wide)
    }
}

impl Parts {
    pub(crate) fn new(len: usize, span: usize) -> Self {
        let count = len.div_ceil(span);
        Self { len, span, count }
    }
}

pub(crate) fn index_size(wide: bool) -> usize {
    if wide { 8 } else { 4 }
}
