//! Programs and their kernels.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use opencl_sys as cl;

use super::call::{Call, Kind};
use super::{Context, DeviceId, Kernel, Program, text};
use crate::Result;

impl Program {
    pub(crate) fn from_source(context: &Context, source: &str) -> Result<Self> {
        // A length of zero would have the driver look for a terminator.
        let source = if source.is_empty() { "\n" } else { source };
        let (start, length) = (source.as_ptr().cast(), source.len());
        create!(
            context.rules,
            clCreateProgramWithSource(context.raw(), 1, &start, &length)
        )
    }

    /// The device must say that it takes SPIR-V: older drivers lack the entry point.
    pub(crate) fn from_spirv(context: &Context, module: &[u8]) -> Result<Self> {
        // Drivers read the module as words, and embedded bytes are not aligned.
        let mut words = vec![0u32; module.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..module.len()].copy_from_slice(module);
        let start = words.as_ptr().cast();
        create!(
            context.rules,
            clCreateProgramWithIL(context.raw(), start, module.len())
        )
    }

    /// Drivers do not check a binary, so it must be one that this driver exported, whole.
    pub(crate) fn from_binary(context: &Context, device: DeviceId, binary: &[u8]) -> Result<Self> {
        let (device, start, length) = (device.raw(), binary.as_ptr(), binary.len());
        create!(
            context.rules,
            clCreateProgramWithBinary(context.raw(), 1, &device, &length, &start, null_mut())
        )
    }

    pub(crate) fn build(&self, device: DeviceId, options: &CStr) -> Result<()> {
        check!(
            self.rules,
            clBuildProgram(
                self.raw(),
                1,
                &device.raw(),
                options.as_ptr(),
                null(),
                null_mut()
            )
        )
    }

    pub(crate) fn log(&self, device: DeviceId) -> Result<String> {
        query_all!(
            self.rules,
            clGetProgramBuildInfo(self.raw(), device.raw(), cl::CL_PROGRAM_BUILD_LOG)
        )
        .map(text)
    }

    /// The binary for `device`, which is empty if the driver has none.
    pub(crate) fn binary(&self, device: DeviceId) -> Result<Vec<u8>> {
        // The driver is never told how much room there is. Oclgrind's binary can grow when any
        // other program is built, so none may be between asking for the size and for the bytes.
        let _exclusive = Call::begin(self.rules, Kind::Compiler);

        // An adopted context may have several devices, and the driver answers for all at once.
        let devices: Vec<usize> = query_all!(
            self.rules,
            clGetProgramInfo(self.raw(), cl::CL_PROGRAM_DEVICES)
        )?;
        let mut sizes = vec![0usize; devices.len()];
        // SAFETY: the answer is plain numbers.
        unsafe { self.fill(cl::CL_PROGRAM_BINARY_SIZES, &mut sizes) }?;
        // PoCL 3 lists every device but answers only for those built for, and that is ours alone.
        let filled: Vec<_> = (0..sizes.len()).filter(|&index| sizes[index] > 0).collect();
        let is_ours = |&&index: &&usize| filled.len() == 1 || devices[index] == device.raw().addr();
        let Some(&ours) = filled.iter().find(is_ours) else {
            return Ok(Vec::new());
        };
        let mut binaries: Vec<Vec<u8>> = sizes.iter().map(|&size| vec![0; size]).collect();
        let mut places: Vec<*mut u8> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
        // SAFETY: each place has the room that the driver has just asked for.
        unsafe { self.fill(cl::CL_PROGRAM_BINARIES, &mut places) }?;
        Ok(binaries.swap_remove(ours))
    }

    /// # Safety
    /// The answer is a list of `T`, or `values` point to room for it.
    unsafe fn fill<T>(&self, what: u32, values: &mut [T]) -> Result<()> {
        let (size, start) = (size_of_val(values), values.as_mut_ptr().cast());
        check!(
            self.rules,
            clGetProgramInfo(self.raw(), what, size, start, null_mut())
        )
    }

    /// The kernels' names, joined by semicolons.
    pub(crate) fn kernel_names(&self) -> Result<String> {
        query_all!(
            self.rules,
            clGetProgramInfo(self.raw(), cl::CL_PROGRAM_KERNEL_NAMES)
        )
        .map(text)
    }

    pub(crate) fn kernel(&self, name: &CStr) -> Result<Kernel> {
        create!(self.rules, clCreateKernel(self.raw(), name.as_ptr()))
    }
}

impl Kernel {
    pub(crate) fn parameter_names(&self) -> Result<Vec<String>> {
        let name = |index| {
            query_all!(
                self.rules,
                clGetKernelArgInfo(self.raw(), index, cl::CL_KERNEL_ARG_NAME)
            )
            .map(text)
        };
        (0..self.argument_count()?).map(name).collect()
    }

    pub(crate) fn argument_count(&self) -> Result<u32> {
        query!(
            self.rules,
            clGetKernelInfo(self.raw(), opencl_sys::CL_KERNEL_NUM_ARGS)
        )
    }
}
