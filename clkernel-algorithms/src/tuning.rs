//! Which kernels a device gets for a job, and how the work is divided among them.

use std::cell::Cell;

use clkernel_runtime::{Device, DeviceKind};

use crate::job::{Job, Values};
use crate::llvmpipe;

/// The values of one digit of a sort.
pub(crate) const DIGITS: usize = 256;

/// From this length on, counts have 64 bits. NVIDIA's sort keeps two bits of each for itself.
const WIDE_FROM: usize = 1 << 30;

/// Larger elements leave no room for a tile in local memory.
const MAX_TILED_SIZE: usize = 128;

/// The local memory that OpenCL promises, and that tiles count on.
const LOCAL_MEMORY: usize = 32 << 10;

/// Every part reads the totals of those before it, so there must not be many.
const MAX_PARTS: usize = 2048;

/// Runs start at multiples of this, so that all are as well aligned as the first.
const RUN_UNIT: usize = 8;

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

/// Choices that tests and benchmarks make in place of this module.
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

/// Holds for this thread from now on.
///
/// # Safety
/// A tile, if given, is one that its kernels can take, and the flags change nothing that they do.
pub unsafe fn force(choices: Forced) {
    FORCED.set(choices);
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
    pub(crate) fn of(job: &Job, device: &Device, len: usize) -> Self {
        let forced = FORCED.get();
        let wide = forced.wide || len >= WIDE_FROM;
        let size = element_size(job, wide);
        let path = path(device, job, size, forced.path);
        let tile = match path {
            Path::Runs => Tile { group: 1, items: 1 },
            _ => forced.tile.unwrap_or_else(|| tile(job, path, wide, device)),
        };
        Self {
            path,
            tile,
            wide,
            flags: forced.flags,
        }
    }

    /// The bytes of a count.
    pub(crate) fn index_size(self) -> usize {
        index_size(self.wide)
    }

    /// Enough parts to keep the device busy. `len` is not zero.
    pub(crate) fn few_parts(self, job: &Job, device: &Device, len: usize) -> Parts {
        let most = (FORCED.get().parts).unwrap_or_else(|| self.most_parts(job, device, len));
        let unit = match self.path {
            Path::Runs => RUN_UNIT,
            _ => self.tile.len(),
        };
        let mut span = len.div_ceil(most.max(1)).next_multiple_of(unit);
        if llvmpipe::is(device) {
            span = span.min(match self.path {
                Path::Runs => llvmpipe::RUN_BYTES.div_ceil(element_size(job, self.wide)),
                _ => llvmpipe::TILES * self.tile.len(),
            });
        }
        Parts::new(len, span)
    }

    fn most_parts(self, job: &Job, device: &Device, len: usize) -> usize {
        let for_each_unit = |parts: usize| (parts * device.compute_units()).min(MAX_PARTS);
        // A shorter run ends before another core has woken up.
        let runs_of = |bytes: usize| len.saturating_mul(element_size(job, self.wide)) / bytes;
        match (self.path, job) {
            (Path::Runs, Job::Reduce(_) | Job::Scan(_)) => for_each_unit(4).min(runs_of(512 << 10)),
            (Path::Runs, Job::Select { .. }) => for_each_unit(4).min(runs_of(128 << 10)),
            // Twice as many would take another merge.
            (Path::Runs, Job::Sort { .. }) => for_each_unit(1).min(runs_of(32 << 10)),
            // Only the writes of neighbouring tiles that run together meet in the cache.
            (Path::Portable, Job::Sort { values, .. }) if *values != Values::None => len,
            (Path::Nvidia, Job::Sort { .. }) => for_each_unit(4),
            // Each work-item of the last part then waits for one other part.
            (Path::Nvidia, Job::Reduce(fold)) if fold.commutes() => {
                for_each_unit(2).min(self.tile.group)
            }
            _ => for_each_unit(8),
        }
    }

    /// A part for each tile.
    pub(crate) fn each_tile(self, len: usize) -> Parts {
        Parts::new(len, self.tile.len())
    }
}

impl Parts {
    fn new(len: usize, span: usize) -> Self {
        let count = len.div_ceil(span);
        Self { len, span, count }
    }
}

fn index_size(wide: bool) -> usize {
    if wide { 8 } else { 4 }
}

/// The bytes of what a tile holds.
fn element_size(job: &Job, wide: bool) -> usize {
    match job {
        Job::Reduce(fold) | Job::Scan(fold) => fold.value_size(),
        Job::Select { element, .. } => element.size(),
        Job::Sort { key, values } => key.size.max(match values {
            Values::None => 0,
            Values::Carried(value) => value.size(),
            Values::Gathered(_) => index_size(wide),
        }),
    }
}

fn path(device: &Device, job: &Job, element_size: usize, forced: Option<Path>) -> Path {
    let takes_tiles = element_size <= MAX_TILED_SIZE
        && (!llvmpipe::is(device) || llvmpipe::can_tile(job))
        && device.max_work_group_size() >= DIGITS
        && device.local_memory_size() >= LOCAL_MEMORY;
    // PoCL drives NVIDIA's GPUs too, with another compiler.
    let takes_ptx = device.platform() == "NVIDIA CUDA";
    match forced {
        _ if !takes_tiles => Path::Runs,
        // Its loops would end before a run is sorted.
        _ if llvmpipe::is(device) && matches!(job, Job::Sort { .. }) => Path::Portable,
        Some(path @ (Path::Runs | Path::Portable)) => path,
        _ if takes_ptx => Path::Nvidia,
        _ if device.kind() == DeviceKind::Cpu && !llvmpipe::is(device) => Path::Runs,
        _ => Path::Portable,
    }
}

/// The local memory that a kernel may declare. rusticl 22 counts all of it twice.
fn local_memory(device: &Device) -> usize {
    let share = if device.platform() == "rusticl" { 2 } else { 1 };
    device.local_memory_size() / share
}

/// The table of tiles. NVIDIA's were tuned on an H100, with `algorithms sweep` in the benchmarks.
fn tile(job: &Job, path: Path, wide: bool, device: &Device) -> Tile {
    // Only the size of a register matters to smaller elements.
    let size = element_size(job, wide).max(4);
    let of_bytes = |group: usize, bytes_each: usize| Tile {
        group: group.min(1 << (32 * group / size).ilog2()),
        items: largest_odd(bytes_each / size),
    };
    match (path, job) {
        (Path::Nvidia, Job::Sort { .. }) => {
            // What is left of 48 KiB beside the tables.
            let room = if wide { 37 << 10 } else { 38 << 10 };
            Tile {
                group: DIGITS,
                items: (room / DIGITS / size).min(32),
            }
        }
        (_, Job::Sort { key, values }) => {
            /// The counters, and the other tables beside the tile.
            const TABLES: usize = 13 << 10;
            let origin = if *values == Values::None { 0 } else { 2 };
            let fitting = (local_memory(device) - TABLES) / DIGITS / (key.size + origin);
            Tile {
                group: DIGITS,
                items: largest_odd(fitting.min(17)),
            }
        }
        (Path::Nvidia, Job::Scan(_) | Job::Select { .. }) if size == 8 => of_bytes(256, 168),
        (Path::Nvidia, Job::Scan(_) | Job::Select { .. }) => of_bytes(256, 124),
        (Path::Nvidia, Job::Reduce(fold)) if fold.commutes() => of_bytes(256, 124),
        _ if local_memory(device) < LOCAL_MEMORY => of_bytes(64, 60),
        _ => of_bytes(256, 60),
    }
}

/// Rows of an odd length put neighbouring work-items in different banks of local memory.
fn largest_odd(most: usize) -> usize {
    most.saturating_sub(1) | 1
}
