//! The work-group of a kernel that cannot observe it, and the range padded to whole groups.
//!
//! PoCL compiles a kernel anew for each work-group. So a large range gets one group and a small
//! range another, and neither follows the range's exact size.

use crate::driver::WorkSize;
use crate::{Device, DeviceKind};

/// From this many work-items on, large groups still leave every compute unit several.
const LARGE_RANGE: usize = 1 << 16;

/// The work-items in a group, and how many of them lie along the first of several dimensions.
struct Preference {
    items: usize,
    width: usize,
}

fn preference(device: &Device, work: &WorkSize) -> Preference {
    let in_one_row = work.dimensions > 1 && device.profile().prefers_one_row;
    let (items, width) = match (device.kind(), work.items() >= LARGE_RANGE) {
        (DeviceKind::Cpu, true) if in_one_row => (512, 512),
        (DeviceKind::Cpu, true) => (1024, 512),
        (DeviceKind::Cpu, false) => (128, 64),
        (_, true) => (256, 32),
        (_, false) => (64, 32),
    };
    Preference { items, width }
}

/// `work` in groups of at most `limit`, or `None` if the padding would overflow the device's ids.
pub(super) fn pad(work: &WorkSize, limit: usize, device: &Device) -> Option<WorkSize> {
    let Preference { items, width } = preference(device, work);
    let items = 1 << items.min(limit).max(1).ilog2();
    let local = spread(work, items, width, device.max_work_item_sizes());

    let mut global = work.global;
    let mut total = 1_usize;
    for d in 0..3 {
        global[d] = global[d].checked_next_multiple_of(local[d])?;
        total = total.checked_mul(global[d])?;
        let end = global[d].checked_add(work.offset.map_or(0, |offset| offset[d]))?;
        if end.max(total) > device.info().max_size {
            return None;
        }
    }
    Some(WorkSize {
        global,
        local: Some(local),
        ..*work
    })
}

/// Shares `items`, a power of two, among the dimensions, so that a short one is not padded much.
fn spread(work: &WorkSize, items: usize, width: usize, limits: [usize; 3]) -> [usize; 3] {
    let mut local = [1; 3];
    let mut grow = |d: usize, up_to: usize| {
        while local.iter().product::<usize>() < items && 2 * local[d] <= up_to.min(limits[d]) {
            local[d] *= 2;
        }
    };
    if work.dimensions == 1 {
        grow(0, items);
    } else {
        let [x, y, z] = work.global.map(|size| size.min(items).next_power_of_two());
        grow(0, x.min(width));
        grow(1, y);
        grow(2, z);
        grow(0, x);
    }
    local
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_dimensions_pass_their_share_on() {
        let group = |dimensions, global| {
            let work = WorkSize {
                dimensions,
                global,
                ..WorkSize::default()
            };
            spread(&work, 256, 32, [1024, 1024, 64])
        };
        assert_eq!(group(1, [3, 1, 1]), [256, 1, 1]);
        assert_eq!(group(2, [4001, 4001, 1]), [32, 8, 1]);
        assert_eq!(group(2, [3, 100_000, 1]), [4, 64, 1]);
        assert_eq!(group(2, [100_000, 2, 1]), [128, 2, 1]);
        assert_eq!(group(3, [1, 1, 100_000]), [1, 1, 64]);
    }
}
