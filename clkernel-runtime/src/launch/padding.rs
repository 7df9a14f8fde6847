//! The work-group of a kernel that cannot observe it, and the range padded to whole groups.
//!
//! PoCL compiles a kernel anew for each work-group. So no group follows the range's exact size, and
//! there a range of one dimension gets one of two groups, and a range of two gets one of three.

use crate::driver::WorkSize;
use crate::{Device, DeviceKind};

/// From this many work-items on, large groups still leave every compute unit several.
const LARGE_RANGE: usize = 1 << 16;

/// From this many work-items on, a form without tests of the range is worth its build.
const WORTH_A_FORM: usize = 1 << 18;

/// The work-items in a group, and how many of them lie along the first of several dimensions.
struct Preference {
    items: usize,
    width: usize,
}

/// The width of a warp whose work-items all lie along the first dimension.
const WHOLE_WARP: usize = 32;

pub(super) fn is_large(work: &WorkSize) -> bool {
    work.items() >= LARGE_RANGE
}

/// For a kernel whose first id strides through memory: a tile, which uses all of each cache line.
fn tile(warp_width: usize, device: &Device) -> Preference {
    match device.kind() {
        DeviceKind::Cpu => Preference {
            items: 128,
            width: 8,
        },
        _ => Preference {
            items: 256,
            width: warp_width,
        },
    }
}

fn preference(device: &Device, work: &WorkSize) -> Preference {
    let (items, width) = match (device.kind(), is_large(work)) {
        (DeviceKind::Cpu, true) => (1024, 512),
        (DeviceKind::Cpu, false) => (128, 64),
        (_, true) => (256, 64),
        (_, false) => (64, 32),
    };
    Preference { items, width }
}

/// One of three preferences for a range of several dimensions, by the length of its rows.
fn coarse_preference(work: &WorkSize, prefers_one_row: bool) -> Preference {
    const WIDE: usize = 512;

    let row = work.global[0];
    let pads_little = (WIDE - row % WIDE) % WIDE <= row / 4;
    let (items, width) = match row {
        ..=32 => (128, 8),
        _ if !pads_little || !is_large(work) => (256, 32),
        _ if prefers_one_row => (WIDE, WIDE),
        _ => (2 * WIDE, WIDE),
    };
    Preference { items, width }
}

fn group(work: &WorkSize, limit: usize, warp_width: usize, device: &Device) -> [usize; 3] {
    let (profile, mut shape) = (device.driver_profile(), *work);
    let strides = warp_width < WHOLE_WARP && work.dimensions > 1;
    let Preference { items, width } = if profile.compiles_for_each_group && work.dimensions > 1 {
        // The group is that of a range which fills it, so that short sides do not change it.
        let preference = match strides {
            true => tile(warp_width, device),
            false => coarse_preference(work, profile.prefers_one_row),
        };
        shape.global[0] = preference.width;
        shape.global[work.dimensions - 1] = preference.items;
        preference
    } else if strides {
        tile(warp_width, device)
    } else {
        preference(device, work)
    };
    let items = 1 << items.min(limit).max(1).ilog2();
    spread(&shape, items, width, device.max_work_item_sizes())
}

/// `work` in groups of at most `limit`, or `None` if the padding would overflow the device's ids.
/// Past its first `dimensions`, a group's size is 1.
pub(super) fn pad(
    work: &WorkSize,
    dimensions: usize,
    limit: usize,
    warp_width: usize,
    device: &Device,
) -> Option<WorkSize> {
    let mut observed = *work;
    observed.dimensions = dimensions.min(work.dimensions);
    observed.global[dimensions..].fill(1);
    let local = group(&observed, limit, warp_width, device);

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

/// Whether a launch takes the form that tests each work-item against the range. Small ranges always
/// do, which spares a build. In a large one that needs no padding, the tests would cost a GPU several
/// percent, and keep PoCL from vectorising calls of builtins.
pub(super) fn needs_tests(asked: &WorkSize, padded: &WorkSize) -> bool {
    asked.global != padded.global || asked.items() < WORTH_A_FORM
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
