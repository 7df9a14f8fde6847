//! The work-group of a launch, where the driver cannot be left to choose it or to refuse it.

use crate::driver::WorkSize;
use crate::{Device, Error, Result};

/// The share of a stack that private memory may take. The rest is for the driver's own frames, and
/// for the values that the compiler keeps across barriers.
const STACK_SHARE: (u64, u64) = (3, 4);

/// What limits the work-groups of one kernel on one device.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    /// The most work-items in one, as the driver gives it for this kernel.
    kernel_limit: usize,
    private_bytes: u64,
    /// The most work-items whose private memory fits on the stack.
    stack_limit: usize,
    /// Ranges of one dimension up to this size are one work-group, as the driver would have it.
    single_up_to: usize,
    /// A range with more work-items than this may break a limit.
    harmless_items: usize,
}

impl Grouping {
    pub(super) fn new(device: &Device, kernel_limit: usize, private_bytes: u64) -> Self {
        let profile = device.driver_profile();
        let fitting = stack_budget(device).and_then(|budget| budget.checked_div(private_bytes));
        let stack_limit = match fitting {
            Some(1..) if profile.stack_lanes.is_some() => usize::MAX,
            _ => saturate(fitting),
        };
        let harmless_items = if stack_limit < device.max_work_group_size() {
            stack_limit
        } else {
            saturate(profile.max_groups).min(saturate(profile.max_extent))
        };
        Self {
            kernel_limit,
            private_bytes,
            stack_limit,
            single_up_to: if profile.searches_for_group {
                kernel_limit
            } else {
                0
            },
            harmless_items,
        }
    }

    pub(super) fn at_most(&self, limit: usize, device: &Device) -> Self {
        Self::new(device, self.kernel_limit.min(limit), self.private_bytes)
    }

    /// The most work-items in a group that is picked for the kernel.
    pub(super) fn limit(&self) -> usize {
        self.kernel_limit.min(self.stack_limit)
    }

    /// Gives `work` a work-group if it has none and needs one, or refuses the one that it has.
    #[inline]
    pub(super) fn settle(&self, work: &mut WorkSize, device: &Device) -> Result<()> {
        if work.local.is_none() && work.dimensions == 1 && work.global[0] <= self.single_up_to {
            work.local = Some(work.global);
        }
        if work.offset.is_some() {
            check_ids(work, device)?;
        }
        if work.items() > self.harmless_items {
            return self.hold_to_limits(work, device);
        }
        Ok(())
    }

    #[inline(never)]
    fn hold_to_limits(&self, work: &mut WorkSize, device: &Device) -> Result<()> {
        let local = match work.local {
            Some(local) => local,
            None => self.largest_dividing(work, device),
        };
        work.local = Some(local);
        self.check_stack(local.iter().product(), device)?;
        check_count(work, &local, device)
    }

    /// Kernels that use their group often halve it, as in a reduction.
    pub(super) fn largest_power_of_two(&self, work: &WorkSize, device: &Device) -> [usize; 3] {
        let global = work.global.map(|size| 1 << size.trailing_zeros());
        self.largest_dividing(&WorkSize { global, ..*work }, device)
    }

    pub(super) fn largest_dividing(&self, work: &WorkSize, device: &Device) -> [usize; 3] {
        let mut room = self.limit();
        std::array::from_fn(|d| {
            let most = room
                .min(device.max_work_item_sizes()[d])
                .min(work.global[d]);
            let size = (1..=most).rfind(|&size| work.global[d].is_multiple_of(size));
            room /= size.unwrap_or(1);
            size.unwrap_or(1)
        })
    }

    /// A CPU device that overflows its stack takes the process with it.
    fn check_stack(&self, items: usize, device: &Device) -> Result<()> {
        if items <= self.stack_limit {
            return Ok(());
        }
        let (each, budget) = (self.private_bytes, stack_budget(device).unwrap_or(0));
        let remedy = match self.stack_limit {
            0 => "keep the data in a buffer".into(),
            limit => format!("use a work-group of at most {limit}"),
        };
        Err(Error::invalid(format_args!(
            "a work-group of {items} with {each} bytes of private memory for each work-item does \
             not fit in the {budget} bytes of stack that {device} can spare; {remedy}"
        )))
    }
}

/// Drivers that count in 32 bits crash on more, or silently run a part.
fn check_count(work: &WorkSize, local: &[usize; 3], device: &Device) -> Result<()> {
    let (profile, range) = (device.driver_profile(), &work.global[..work.dimensions]);
    let groups = work.items() / local.iter().product::<usize>();
    let max_groups = saturate(profile.max_groups);
    if groups > max_groups {
        return Err(Error::invalid(format_args!(
            "the range {range:?} makes {groups} work-groups of {:?}, but {device} can count only \
             {max_groups}; use larger work-groups or several launches",
            &local[..work.dimensions]
        )));
    }
    check_ids(work, device)
}

/// Refuses a range in which the driver would give wrong ids, on which every proof rests.
pub(super) fn check_ids(work: &WorkSize, device: &Device) -> Result<()> {
    let (profile, range) = (device.driver_profile(), &work.global[..work.dimensions]);
    let (max_id, max_extent) = (
        saturate(profile.max_offset_id),
        saturate(profile.max_extent),
    );
    let offset = &work.offset.unwrap_or([0; 3])[..work.dimensions];
    let is_too_far = |(&start, &len): (&usize, &usize)| start > 0 && start + (len - 1) > max_id;
    if offset.iter().zip(range).any(is_too_far) {
        return Err(Error::invalid(format_args!(
            "the range {range:?} at the offset {offset:?} ends too far out: with an offset, \
             {device} gives ids only up to {max_id}; pass the offset as an argument instead"
        )));
    }
    if range.iter().any(|&extent| extent > max_extent) {
        return Err(Error::invalid(format_args!(
            "the range {range:?} is too long: {device} can count only {max_extent} work-items \
             along a dimension"
        )));
    }
    Ok(())
}

fn stack_budget(device: &Device) -> Option<u64> {
    let (numerator, denominator) = STACK_SHARE;
    let profile = device.driver_profile();
    Some(profile.group_stack? / profile.stack_lanes.unwrap_or(1) / denominator * numerator)
}

fn saturate(limit: Option<u64>) -> usize {
    limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX))
}
