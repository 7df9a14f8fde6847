//! What a driver says of one kernel.

use opencl_sys as cl;

use super::request::Key;
use crate::{Device, Result};

/// What one kernel needs and allows on one device, from [`Launch::limits`](crate::Launch::limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelLimits {
    max_work_group_size: usize,
    preferred_multiple: usize,
    local_memory: u64,
    private_memory: u64,
}

impl KernelLimits {
    pub(super) fn of(key: &Key<'_>, device: &Device) -> Result<Self> {
        let kernel = key.program.kernel(device, key.options(), key.kernel)?;
        let id = device.id();
        // PoCL 7 gives 0 for a kernel that was loaded from a binary.
        let preferred_multiple =
            match kernel.work_group_info(id, cl::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)? {
                0 => id.get(cl::CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
                given => given,
            };
        Ok(Self {
            max_work_group_size: kernel.work_group_info(id, cl::CL_KERNEL_WORK_GROUP_SIZE)?,
            preferred_multiple,
            local_memory: kernel.work_group_info(id, cl::CL_KERNEL_LOCAL_MEM_SIZE)?,
            private_memory: kernel.work_group_info(id, cl::CL_KERNEL_PRIVATE_MEM_SIZE)?,
        })
    }

    /// The most work-items in a work-group. NVIDIA's driver often runs more than it says here.
    pub fn max_work_group_size(&self) -> usize {
        self.max_work_group_size
    }

    /// A work-group runs best if its size is a multiple of this.
    pub fn preferred_multiple(&self) -> usize {
        self.preferred_multiple
    }

    /// The bytes of the kernel's own `local` variables, without its [`Local`](crate::Local) arguments.
    pub fn local_memory_size(&self) -> u64 {
        self.local_memory
    }

    /// The bytes of private memory for each work-item. Some drivers give one number for all kernels.
    pub fn private_memory_size(&self) -> u64 {
        self.private_memory
    }
}
