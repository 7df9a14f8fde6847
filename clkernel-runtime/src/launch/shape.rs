//! From the range that a caller gives to the work-items and work-groups that the driver gets.

use super::grouping::{Grouping, check_ids};
use super::padding;
use super::range::NdRange;
use crate::driver::WorkSize;
use crate::{Device, Result};

#[derive(Default)]
pub(super) struct Shape {
    /// What the caller asked for, which is what a contract and the kernel see.
    pub asked: WorkSize,
    /// What the driver is given.
    pub launched: WorkSize,
    pub is_padded: bool,
    pub is_empty: bool,
}

/// How a range gets a work-group if it names none.
#[derive(Clone, Copy)]
pub(super) enum GroupChoice {
    /// Never for a checked kernel: AMD's driver may choose groups of unequal sizes, which the proof
    /// rules out.
    Driver,
    /// The largest that divides the range, with a power of two in each dimension.
    Dividing,
    /// One that suits the device and this width of a warp, with the range padded to it in up to so
    /// many dimensions.
    Padded {
        width: usize,
        dimensions: usize,
        /// It also replaces the group that a large range names. Groups that suit a GPU have rows too
        /// short for a CPU's vectors and prefetcher.
        overrides: bool,
    },
}

/// Shapes the ranges of one kernel, and keeps the last shape.
pub(super) struct Shaper {
    pub shape: Shape,
    pub grouping: Grouping,
    /// The range that `shape` was made for.
    range: Option<NdRange>,
    required_group: Option<[usize; 3]>,
    choice: GroupChoice,
}

impl Shaper {
    pub(super) fn new(
        grouping: Grouping,
        required_group: Option<[usize; 3]>,
        choice: GroupChoice,
    ) -> Self {
        Self {
            shape: Shape::default(),
            grouping,
            range: None,
            required_group,
            choice,
        }
    }

    /// Keeps the work-groups that it picks within what the driver allows a form that was built.
    pub(super) fn limit_groups(&mut self, limit: usize, device: &Device) {
        self.grouping = self.grouping.at_most(limit, device);
        self.range = None;
    }

    #[inline]
    pub(super) fn has_shaped(&self, range: &NdRange) -> bool {
        self.range.as_ref() == Some(range)
    }

    pub(super) fn reshape(&mut self, range: &NdRange, device: &Device) -> Result<()> {
        self.range = None;
        let shape = &mut self.shape;
        shape.asked = range.work();
        range.resolve(&mut shape.asked, &self.required_group, device.info())?;
        shape.launched = shape.asked;
        shape.is_padded = false;
        shape.is_empty = shape.asked.global.contains(&0);

        if !shape.is_empty {
            let overrides = matches!(
                self.choice,
                GroupChoice::Padded {
                    overrides: true,
                    ..
                }
            );
            if shape.asked.local.is_none() || overrides && padding::is_large(&shape.asked) {
                self.choose_group(device);
            }
            self.grouping.settle(&mut self.shape.launched, device)?;
        }
        self.range = Some(*range);
        Ok(())
    }

    fn choose_group(&mut self, device: &Device) {
        let (shape, grouping) = (&mut self.shape, &self.grouping);
        let padded = match self.choice {
            GroupChoice::Driver => return,
            GroupChoice::Dividing => {
                shape.launched.local = Some(grouping.largest_power_of_two(&shape.asked, device));
                return;
            }
            GroupChoice::Padded {
                width, dimensions, ..
            } => padding::pad(&shape.asked, dimensions, grouping.limit(), width, device),
        };
        match padded.filter(|padded| check_ids(padded, device).is_ok()) {
            Some(padded) => {
                shape.is_padded = padding::needs_tests(&shape.asked, &padded);
                shape.launched = padded;
            }
            None => shape.launched.local = Some(grouping.largest_dividing(&shape.asked, device)),
        }
    }
}
