//! Kernel arguments and limits.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use bytemuck::Pod;

use super::{DeviceId, Kernel, Mem, Raw, Sampler};
use crate::Result;

impl Kernel {
    pub(crate) fn work_group_info<T: Pod>(&self, device: DeviceId, what: u32) -> Result<T> {
        query!(clGetKernelWorkGroupInfo(self.raw(), device.raw(), what))
    }

    /// # Safety
    /// The parameter is passed by value: for any other, the driver would read `bytes` as a handle.
    #[inline(always)]
    pub(crate) unsafe fn set_value(&mut self, index: u32, bytes: &[u8]) -> Result<()> {
        self.set(index, bytes.len(), bytes.as_ptr().cast())
    }

    #[inline(always)]
    pub(crate) fn set_mem(&mut self, index: u32, mem: Option<&Mem>) -> Result<()> {
        self.set_handle(index, mem.map_or(null_mut(), Mem::raw))
    }

    pub(crate) fn set_sampler(&mut self, index: u32, sampler: &Sampler) -> Result<()> {
        self.set_handle(index, sampler.raw())
    }

    pub(crate) fn set_local(&mut self, index: u32, bytes: usize) -> Result<()> {
        self.set(index, bytes, null())
    }

    #[inline(always)]
    fn set_handle(&mut self, index: u32, raw: Raw) -> Result<()> {
        self.set(index, size_of::<Raw>(), (&raw const raw).cast())
    }

    #[inline(always)]
    fn set(&mut self, index: u32, size: usize, value: *const c_void) -> Result<()> {
        let kernel = self.raw();
        direct!(clSetKernelArg(kernel, index, size, value))
    }
}
