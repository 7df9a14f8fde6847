//! Programs and their kernels.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::{Context, DeviceId, Kernel, Program, text};
use crate::Result;

impl Program {
    pub(crate) fn from_source(context: &Context, source: &str) -> Result<Self> {
        let (start, length) = (source.as_ptr().cast(), source.len());
        create!(clCreateProgramWithSource(context.raw(), 1, &start, &length)).map(Self::own)
    }

    pub(crate) fn build(&self, device: DeviceId, options: &CStr) -> Result<()> {
        check!(clBuildProgram(
            self.raw(),
            1,
            &device.raw(),
            options.as_ptr(),
            None,
            null_mut()
        ))
    }

    pub(crate) fn log(&self, device: DeviceId) -> Result<String> {
        let what = cl3::program::CL_PROGRAM_BUILD_LOG;
        query_all!(clGetProgramBuildInfo(self.raw(), device.raw(), what)).map(text)
    }

    pub(crate) fn kernel(&self, name: &CStr) -> Result<Kernel> {
        create!(clCreateKernel(self.raw(), name.as_ptr())).map(Kernel::own)
    }
}
