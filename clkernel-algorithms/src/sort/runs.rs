//! A CPU's sort: each core sorts a run, and then all of them merge.

use clkernel_runtime::Result;

use super::{Side, sort_arguments};
use crate::launch::{Given, Launcher, ulong};
use crate::step::Step;

/// Both sides have the launcher's length.
pub(super) fn sort(launcher: &Launcher, own: Side, spare: Side) -> Result<()> {
    let parts = launcher.few_parts();
    let merges = parts.count.next_power_of_two().ilog2();
    let sides = sort_arguments(own, spare, parts);
    // Each merge changes sides, and the last must end on the caller's.
    let ends_in_spare = merges % 2;
    // SAFETY: each work-item stays within its part of both sides.
    unsafe {
        launcher.launch_with(
            Step::Runs,
            parts.count,
            &sides,
            &[Given::Uint(ends_in_spare)],
        )
    }?;

    let (mut from, mut to) = if ends_in_spare == 1 {
        (spare, own)
    } else {
        (own, spare)
    };
    for merge in 0..merges {
        let (sides, width) = (sort_arguments(from, to, parts), ulong(parts.span << merge));
        // SAFETY: the runs of this width are sorted, and nobody else can write to them.
        unsafe { launcher.launch_with(Step::Merge, parts.count, &sides, &[width]) }?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}
