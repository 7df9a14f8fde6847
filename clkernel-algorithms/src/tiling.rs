//! Which kernels a device gets for a job, and how the work is divided among them.

use clkernel_runtime::__private::library;
use clkernel_runtime::{Device, DeviceKind};

use crate::forced::Forced;
use crate::job::{Job, Values};
use crate::loop_limit;
use crate::shape::{Parts, Path, Shape, Tile, index_size};

/// The values of one digit of a sort.
pub(crate) const DIGITS: usize = 256;

/// From this length on, counts have 64 bits, since NVIDIA's sort uses two bits of each for a state.
const WIDE_FROM: usize = 1 << 30;

/// Larger elements leave no room for a tile in local memory.
const MAX_TILED_SIZE: usize = 128;

/// The smallest work-group of a tile: one segment of `portable/group.cl`.
const MIN_GROUP: usize = 16;

/// The local memory that OpenCL promises, and that tiles count on.
const LOCAL_MEMORY: usize = 32 << 10;

/// Every part reads the totals of those before it, so there must not be many.
const MAX_PARTS: usize = 2048;

/// Runs start at multiples of this, so that all are as well aligned as the first.
const RUN_UNIT: usize = 8;

/// The shape for a job, with work-groups of at most `max_group` work-items.
pub(crate) fn shape(job: &Job, device: &Device, len: usize, max_group: usize) -> Shape {
    let forced = Forced::current();
    let wide = forced.wide || len >= WIDE_FROM;
    let min_group = match job {
        Job::Sort { .. } => DIGITS,
        _ => MIN_GROUP,
    };
    let path = if max_group < min_group {
        Path::Runs
    } else {
        path(device, job, element_size(job, wide), forced.path)
    };
    let mut tile = match path {
        Path::Runs => Tile { group: 1, items: 1 },
        _ => forced.tile.unwrap_or_else(|| tile(job, path, wide, device)),
    };
    if tile.group > max_group.max(1) {
        tile.group = 1 << max_group.ilog2();
    }
    Shape {
        path,
        tile,
        wide,
        flags: forced.flags,
    }
}

/// Enough parts to keep the device busy. `len` is not zero.
pub(crate) fn few_parts(job: &Job, shape: Shape, device: &Device, len: usize) -> Parts {
    let most = (Forced::current().parts).unwrap_or_else(|| most_parts(job, shape, device, len));
    let unit = match shape.path {
        Path::Runs => RUN_UNIT,
        _ => shape.tile.len(),
    };
    let mut span = len.div_ceil(most.max(1)).next_multiple_of(unit);
    if library::traits(device).limits_loops {
        span = span.min(loop_limit::max_span(shape, element_size(job, shape.wide)));
    }
    Parts::new(len, span)
}

fn most_parts(job: &Job, shape: Shape, device: &Device, len: usize) -> usize {
    let for_each_unit = |parts: usize| (parts * device.compute_units()).min(MAX_PARTS);
    // A run shorter than this would end before another core has woken up to share the work.
    let runs_of = |bytes: usize| len.saturating_mul(element_size(job, shape.wide)) / bytes;
    match (shape.path, job) {
        (Path::Runs, Job::Reduce(_) | Job::Scan(_)) => for_each_unit(4).min(runs_of(512 << 10)),
        (Path::Runs, Job::Select { .. }) => for_each_unit(4).min(runs_of(128 << 10)),
        // Each doubling of the runs costs one more merge over all keys.
        (Path::Runs, Job::Sort { .. }) => for_each_unit(1).min(runs_of(32 << 10)),
        // With one tile in each part, neighbouring tiles run at the same time, so the cache
        // combines their scattered writes.
        (Path::Portable, Job::Sort { values, .. }) if *values != Values::None => len,
        (Path::Nvidia, Job::Sort { .. }) => for_each_unit(4),
        // Each work-item of the group that joins the parts then waits for only one of them.
        (Path::Nvidia, Job::Reduce(fold)) if fold.commutes() => {
            for_each_unit(2).min(shape.tile.group)
        }
        _ => for_each_unit(8),
    }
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
    let traits = library::traits(device);
    let takes_tiles = element_size <= MAX_TILED_SIZE
        && (!traits.limits_loops || loop_limit::can_tile(job))
        && device.max_work_group_size() >= DIGITS
        && device.local_memory_size() >= LOCAL_MEMORY;
    match forced {
        _ if !takes_tiles => Path::Runs,
        // Sorting a whole run takes more iterations than such a driver allows.
        _ if traits.limits_loops && matches!(job, Job::Sort { .. }) => Path::Portable,
        Some(path @ (Path::Runs | Path::Portable)) => path,
        _ if traits.takes_ptx => Path::Nvidia,
        _ if device.kind() == DeviceKind::Cpu && !traits.limits_loops => Path::Runs,
        _ => Path::Portable,
    }
}

/// The table of tiles. NVIDIA's were tuned on an H100, with `algorithms sweep` in the benchmarks.
fn tile(job: &Job, path: Path, wide: bool, device: &Device) -> Tile {
    let local_memory = library::traits(device).local_memory;
    // A smaller element still takes a whole register.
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
            let fitting = (local_memory - TABLES) / DIGITS / (key.size + origin);
            Tile {
                group: DIGITS,
                items: largest_odd(fitting.min(17)),
            }
        }
        (Path::Nvidia, Job::Scan(_) | Job::Select { .. }) if size == 8 => of_bytes(256, 168),
        (Path::Nvidia, Job::Scan(_) | Job::Select { .. }) => of_bytes(256, 124),
        (Path::Nvidia, Job::Reduce(fold)) if fold.commutes() => of_bytes(256, 124),
        _ if local_memory < LOCAL_MEMORY => of_bytes(64, 60),
        _ => of_bytes(256, 60),
    }
}

/// Rows of an odd length put neighbouring work-items in different banks of local memory.
fn largest_odd(most: usize) -> usize {
    most.saturating_sub(1) | 1
}
