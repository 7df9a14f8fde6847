//! Kernel arguments and limits.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use bytemuck::Pod;

use super::{DeviceId, Kernel, Mem, Raw, Sampler};
use crate::Result;

impl Kernel {
    pub(crate) fn work_group_info<T: Pod>(&self, device: DeviceId, what: u32) -> Result<T> {
        query!(
            self.rules,
            clGetKernelWorkGroupInfo(self.raw(), device.raw(), what)
        )
    }

    /// # Safety
    /// The parameter is passed by value: for any other, the driver would read `bytes` as a handle.
    #[inline(always)]
    pub(crate) unsafe fn set_value(&mut self, index: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: the pointer and the size are one slice's.
        unsafe { self.set(index, bytes.len(), bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    pub(crate) fn set_mem(&mut self, index: u32, mem: Option<&Mem>) -> Result<()> {
        let raw = mem.map_or(null_mut(), Mem::raw);
        // SAFETY: the value is a handle that is null or live.
        unsafe { self.set(index, size_of::<Raw>(), (&raw const raw).cast()) }
    }

    pub(crate) fn set_sampler(&mut self, index: u32, sampler: &Sampler) -> Result<()> {
        let raw = sampler.raw();
        // SAFETY: the value is a live handle.
        unsafe { self.set(index, size_of::<Raw>(), (&raw const raw).cast()) }
    }

    pub(crate) fn set_local(&mut self, index: u32, bytes: usize) -> Result<()> {
        // SAFETY: there is no value.
        unsafe { self.set(index, bytes, null()) }
    }

    /// # Safety
    /// `value` is null, or points to `size` bytes that suit the parameter.
    #[inline(always)]
    unsafe fn set(&mut self, index: u32, size: usize, value: *const c_void) -> Result<()> {
        let (kernel, rules) = (self.raw(), self.rules);
        direct!(rules, clSetKernelArg(kernel, index, size, value))
    }
}
