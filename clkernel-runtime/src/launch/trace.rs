//! What launches log.

use tracing::Level;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

use super::form::FormObject;
use super::request::Request;
use super::shape::Shaper;
use crate::driver::WorkSize;
use crate::frontend::Transformation;

/// A range of fewer work-items than this is quick however it is grouped.
const LARGE_RANGE: usize = 10_000;
/// A work-group below this leaves most of a GPU's warp, or of a CPU's vector, idle.
const SMALL_GROUP: usize = 16;

#[inline(always)]
pub(super) fn is_enabled() -> bool {
    Level::TRACE <= STATIC_MAX_LEVEL && Level::TRACE <= LevelFilter::current()
}

/// For a checked form, `checks` tells whether any are left on the device, and `fallback` whether a
/// condition of the proof has failed.
#[cold]
pub(super) fn launch(request: &Request<'_>, work: &WorkSize, form: &FormObject) {
    let checks = form.checked.as_ref().map(|_| form.faults.is_some());
    let fallback = form.checked.as_ref().map(|form| form.facts.doubted != 0);
    let transformed = (form.version.as_ref())
        .map(|(version, _)| *version.transformation() != Transformation::default());
    tracing::trace!(
        target: "clkernel::launch",
        kernel = &*request.key.spec().name,
        program = &*request.key.program.spec().name,
        device = request.queue.device().name(),
        global = ?&work.global[..work.dimensions],
        local = ?work.local.as_ref().map(|local| &local[..work.dimensions]),
        checks,
        fallback,
        transformed,
        "launch"
    );
}

/// Warns, once for each kernel, of a large range that the driver can divide only into tiny groups.
pub(super) fn warn_if_awkward(request: &Request<'_>, shaper: &Shaper) {
    let (key, work) = (&request.key, &shaper.shape.launched);
    if work.local.is_some()
        || work.items() < LARGE_RANGE
        || work.items().is_multiple_of(SMALL_GROUP)
        || shaper.grouping.limit() < SMALL_GROUP
    {
        return;
    }
    let group = (shaper.grouping).largest_dividing(work, request.queue.device());
    let best: usize = group.iter().product();
    if best < SMALL_GROUP && key.program.is_first_awkward_range(key.kernel) {
        tracing::warn!(
            target: "clkernel::launch",
            kernel = &*key.spec().name,
            "kernel `{}` may be a hundred times slower than it could be: the range {:?} \
             divides only into work-groups of {best}. Use `run`, which pads the range, or \
             `NdRange::local` with `round_up` and a test in the kernel",
            key.spec().name,
            &work.global[..work.dimensions],
        );
    }
}
