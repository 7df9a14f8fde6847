//! Spares NVIDIA's driver its search for a work-group.
//!
//! Given none, it tries sizes downwards from the kernel's limit, which for a very small range takes
//! as long as the rest of the launch. For a range within that limit it ends at the range itself.

use cl3::kernel::CL_KERNEL_WORK_GROUP_SIZE;

use crate::driver::{Kernel, WorkSize};
use crate::{Device, Result, Vendor};

#[derive(Clone, Copy)]
pub(super) struct Grouping {
    /// Ranges of one dimension up to this size are one work-group.
    single_up_to: usize,
}

impl Grouping {
    pub(super) fn new(device: &Device, kernel: &Kernel) -> Result<Self> {
        let single_up_to = match device.vendor() {
            Vendor::Nvidia => kernel.work_group_info(device.id(), CL_KERNEL_WORK_GROUP_SIZE)?,
            _ => 0,
        };
        Ok(Self { single_up_to })
    }

    #[inline]
    pub(super) fn choose(self, work: &mut WorkSize) {
        if work.local.is_none() && work.dimensions == 1 && work.global[0] <= self.single_up_to {
            work.local = Some(work.global);
        }
    }
}
