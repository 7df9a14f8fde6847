//! Finds the races among the cells that a launch touched, by their definition.

use std::collections::BTreeMap;

use crate::interpret::{Touch, Trace};
use crate::kernel::{Action, Kernel};
use crate::launch::Launch;

/// Two touches of one cell of this buffer that race, if there are any.
pub fn find<'a>(
    kernel: &Kernel,
    launch: &Launch,
    trace: &'a Trace,
    buffer: usize,
) -> Option<[&'a Touch; 2]> {
    let mut by_cell: BTreeMap<i128, Vec<&Touch>> = BTreeMap::new();
    for touch in trace.touches.iter().filter(|it| it.buffer == buffer) {
        for cell in touch.cells.clone() {
            let earlier = by_cell.entry(cell).or_default();
            let is_race = |other: &&&Touch| {
                conflict(other.action, touch.action)
                    && concurrent(kernel, launch, trace, [other, touch])
            };
            if let Some(other) = earlier.iter().find(is_race) {
                return Some([other, touch]);
            }
            let is_repeat = |last: &&Touch| {
                (last.work_item, last.phase, last.action)
                    == (touch.work_item, touch.phase, touch.action)
            };
            if !earlier.last().is_some_and(is_repeat) {
                earlier.push(touch);
            }
        }
    }
    None
}

/// Only stores of a work-item's own value race with their like.
fn conflict(first: Action, second: Action) -> bool {
    first != second || first == Action::StoreOwn
}

/// Work-items that disagree on their barriers make a fault of another kind. That cannot be ruled
/// out for one that was given up.
fn concurrent(kernel: &Kernel, launch: &Launch, trace: &Trace, [a, b]: [&Touch; 2]) -> bool {
    let group =
        |touch: &Touch| [0, 1, 2].map(|d| touch.work_item[d] / launch.dimensions[d].group_size);
    if group(a) != group(b) {
        return kernel.space == "global";
    }
    let [first, second] = [a, b].map(|touch| trace.barriers.get(&touch.work_item));
    let agree = !kernel.has_barriers || first.is_some() && first == second;
    a.work_item != b.work_item && a.phase == b.phase && agree
}
