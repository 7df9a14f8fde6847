//! What a driver that limits loops can take.
//!
//! Mesa's llvmpipe silently ends a work-item's loops after 65,535 iterations in all. So it gets
//! tiles where it can take them, and short parts.

use clkernel_runtime::__private::library;
use clkernel_runtime::{Device, ErrorKind, Result};

use crate::job::{Fold, Job, word};
use crate::shape::{Parts, Path, Shape};

/// The most tiles in a part.
const TILES: usize = 128;

/// The most bytes in a run.
const RUN_BYTES: usize = 16 << 10;

/// Each run loops over the totals of those before it.
const MAX_RUNS: usize = 1 << 15;

/// The most elements in a part.
pub(crate) fn max_span(shape: Shape, element_size: usize) -> usize {
    match shape.path {
        Path::Runs => RUN_BYTES.div_ceil(element_size),
        _ => TILES * shape.tile.len(),
    }
}

/// llvmpipe takes minutes to compile tiles of structs, and then computes them wrongly.
pub(crate) fn can_tile(job: &Job) -> bool {
    match job {
        Job::Reduce(fold) | Job::Scan(fold) => !matches!(fold, Fold::Custom { .. }),
        Job::Select { element, .. } => *element == word(*element),
        Job::Sort { .. } => true,
    }
}

/// Refuses more runs than a driver that limits loops can go through.
pub(crate) fn admit(device: &Device, path: Path, parts: Parts) -> Result<()> {
    if path != Path::Runs || parts.count <= MAX_RUNS || !library::traits(device).limits_loops {
        return Ok(());
    }
    let (len, most) = (parts.len, parts.span * MAX_RUNS);
    let message =
        format!("{device} ends long loops early, so it can take {most} such elements, not {len}");
    Err(library::error(ErrorKind::Unsupported, message))
}
