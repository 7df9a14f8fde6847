//! The limits of Mesa's CPU device.
//!
//! It silently ends a work-item's loops after 65,535 rounds in all. So it gets tiles where it can
//! take them, and short parts.

use clkernel_runtime::__private::library;
use clkernel_runtime::{Device, ErrorKind, Result};

use crate::job::{Fold, Job};
use crate::source::word;
use crate::tuning::{Parts, Path};

/// The most tiles in a part.
pub(crate) const TILES: usize = 128;

/// The most bytes in a run.
pub(crate) const RUN_BYTES: usize = 16 << 10;

/// Each run loops over the totals of those before it.
const MAX_RUNS: usize = 1 << 15;

pub(crate) fn is(device: &Device) -> bool {
    device.name().starts_with("llvmpipe")
}

/// It takes minutes to compile tiles of structs, and gets them wrong.
pub(crate) fn can_tile(job: &Job) -> bool {
    match job {
        Job::Reduce(fold) | Job::Scan(fold) => !matches!(fold, Fold::Custom { .. }),
        Job::Select { element, .. } => *element == word(*element),
        Job::Sort { .. } => true,
    }
}

/// Refuses more parts than it can go through. Other devices pass.
pub(crate) fn admit(device: &Device, path: Path, parts: Parts) -> Result<()> {
    if path != Path::Runs || parts.count <= MAX_RUNS || !is(device) {
        return Ok(());
    }
    let (len, most) = (parts.len, parts.span * MAX_RUNS);
    let message =
        format!("{device} ends long loops early, so it can take {most} such elements, not {len}");
    Err(library::error(ErrorKind::Unsupported, message))
}
