//! The functions of the stand-in loader. Each only passes its arguments on.

use std::mem;

use dlopen2::raw::Library;
use opencl_sys::cl_icd::cl_icd_dispatch as Table;

use super::entry::target;

/// A pointer, a handle or a `size_t`.
type Word = usize;

/// Gives each parameter a name, which is new at each step since macros are hygienic.
macro_rules! export {
    ($name:ident [$($named:tt)*] ($next:ident $($rest:ident)*) $result:ty) => {
        export!($name [$($named)* argument: $next,] ($($rest)*) $result);
    };
    ($name:ident [$($argument:ident: $ty:ty,)*] () $result:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $ty),*) -> $result {
            let next = target().$name.expect(concat!("a loader with ", stringify!($name)));
            // SAFETY: each type is passed as the real one is, and the values are the application's.
            unsafe {
                let next: unsafe extern "C" fn($($ty),*) -> $result =
                    mem::transmute(next as *const ());
                next($($argument),*)
            }
        }
    };
}

macro_rules! exports {
    ($($name:ident $parameters:tt -> $result:ty;)*) => {
        $(export!($name [] $parameters $result);)*

        /// The same functions of another loader, as far as it has them.
        pub(super) fn table_of(loader: Library) -> Table {
            // SAFETY: every entry is an optional function, for which zero is `None`. Each is
            // looked up by its own name, and the library stays loaded.
            unsafe {
                let mut table: Table = mem::zeroed();
                $(table.$name = loader.symbol(stringify!($name)).ok();)*
                mem::forget(loader);
                table
            }
        }
    };
}

exports! {
    clGetPlatformIDs(u32 Word Word) -> u32;
    clGetPlatformInfo(Word u32 Word Word Word) -> u32;
    clGetDeviceIDs(Word u64 u32 Word Word) -> u32;
    clGetDeviceInfo(Word u32 Word Word Word) -> u32;
    clRetainDevice(Word) -> u32;
    clReleaseDevice(Word) -> u32;
    clGetContextInfo(Word u32 Word Word Word) -> u32;
    clGetCommandQueueInfo(Word u32 Word Word Word) -> u32;
    clFlush(Word) -> u32;
    clFinish(Word) -> u32;
    clGetMemObjectInfo(Word u32 Word Word Word) -> u32;
    clGetImageInfo(Word u32 Word Word Word) -> u32;
    clGetSamplerInfo(Word u32 Word Word Word) -> u32;
    clGetSupportedImageFormats(Word u64 u32 u32 Word Word) -> u32;
    clSetMemObjectDestructorCallback(Word Word Word) -> u32;
    clBuildProgram(Word u32 Word Word Word Word) -> u32;
    clGetProgramInfo(Word u32 Word Word Word) -> u32;
    clGetProgramBuildInfo(Word Word u32 Word Word Word) -> u32;
    clSetKernelArg(Word u32 Word Word) -> u32;
    clGetKernelInfo(Word u32 Word Word Word) -> u32;
    clGetKernelArgInfo(Word u32 u32 Word Word Word) -> u32;
    clGetKernelWorkGroupInfo(Word Word u32 Word Word Word) -> u32;
    clGetKernelSubGroupInfo(Word Word u32 Word Word Word Word Word) -> u32;
    clWaitForEvents(u32 Word) -> u32;
    clGetEventInfo(Word u32 Word Word Word) -> u32;
    clGetEventProfilingInfo(Word u32 Word Word Word) -> u32;
    clSetEventCallback(Word u32 Word Word) -> u32;
    clSetUserEventStatus(Word u32) -> u32;
    clEnqueueNDRangeKernel(Word Word u32 Word Word Word u32 Word Word) -> u32;
    clEnqueueReadBuffer(Word Word u32 Word Word Word u32 Word Word) -> u32;
    clEnqueueWriteBuffer(Word Word u32 Word Word Word u32 Word Word) -> u32;
    clEnqueueCopyBuffer(Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueFillBuffer(Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueReadBufferRect(Word Word u32 Word Word Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueWriteBufferRect(Word Word u32 Word Word Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueCopyBufferRect(Word Word Word Word Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueReadImage(Word Word u32 Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueWriteImage(Word Word u32 Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueCopyImage(Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueFillImage(Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueCopyImageToBuffer(Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueCopyBufferToImage(Word Word Word Word Word Word u32 Word Word) -> u32;
    clEnqueueUnmapMemObject(Word Word Word u32 Word Word) -> u32;
    clEnqueueMigrateMemObjects(Word u32 Word u64 u32 Word Word) -> u32;
    clEnqueueMarkerWithWaitList(Word u32 Word Word) -> u32;
    clEnqueueBarrierWithWaitList(Word u32 Word Word) -> u32;
    clEnqueueMapBuffer(Word Word u32 u64 Word Word u32 Word Word Word) -> Word;
    clEnqueueMapImage(Word Word u32 u64 Word Word Word Word u32 Word Word Word) -> Word;
    clRetainContext(Word) -> u32;
    clReleaseContext(Word) -> u32;
    clCreateContext(Word u32 Word Word Word Word) -> Word;
    clCreateContextFromType(Word u64 Word Word Word) -> Word;
    clRetainCommandQueue(Word) -> u32;
    clReleaseCommandQueue(Word) -> u32;
    clCreateCommandQueue(Word Word u64 Word) -> Word;
    clCreateCommandQueueWithProperties(Word Word Word Word) -> Word;
    clRetainMemObject(Word) -> u32;
    clReleaseMemObject(Word) -> u32;
    clCreateBuffer(Word u64 Word Word Word) -> Word;
    clCreateSubBuffer(Word u64 u32 Word Word) -> Word;
    clCreateImage(Word u64 Word Word Word Word) -> Word;
    clRetainSampler(Word) -> u32;
    clReleaseSampler(Word) -> u32;
    clCreateSampler(Word u32 u32 u32 Word) -> Word;
    clCreateSamplerWithProperties(Word Word Word) -> Word;
    clRetainProgram(Word) -> u32;
    clReleaseProgram(Word) -> u32;
    clCreateProgramWithSource(Word u32 Word Word Word) -> Word;
    clCreateProgramWithBinary(Word u32 Word Word Word Word Word) -> Word;
    clCreateProgramWithIL(Word Word Word Word) -> Word;
    clRetainKernel(Word) -> u32;
    clReleaseKernel(Word) -> u32;
    clCreateKernel(Word Word Word) -> Word;
    clCloneKernel(Word Word) -> Word;
    clRetainEvent(Word) -> u32;
    clReleaseEvent(Word) -> u32;
    clCreateUserEvent(Word Word) -> Word;
    clCreateSubDevices(Word Word u32 Word Word) -> u32;
    clGetExtensionFunctionAddressForPlatform(Word Word) -> Word;
}
