//! The loader's functions, with the calling convention that OpenCL gives them.

use std::ffi::{c_char, c_void};

use dlopen2::raw::Library;
use opencl_sys::{cl_bool, cl_image_format, cl_int, cl_uint, cl_ulong};

use super::{INSTALL_HINT, Raw};

const LOADER: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else if cfg!(target_os = "android") {
    "libOpenCL.so"
} else {
    "libOpenCL.so.1"
};

/// opencl3 does not know the name of Android's loader, and lacks 32-bit Windows' calling convention.
const OPENCL3_WORKS: bool = !cfg!(any(
    target_os = "android",
    all(windows, target_arch = "x86")
));

/// Loaders to try instead of the system's, with semicolons between them. opencl3 reads it too.
const OVERRIDE: &str = "OPENCL_DYLIB_PATH";

/// The address of a function that this crate never supplies.
type NoCallback = *const c_void;
type EventCallback = unsafe extern "system" fn(Raw, cl_int, *mut c_void);
type MemCallback = unsafe extern "system" fn(Raw, *mut c_void);
/// An origin or an extent, as three numbers.
type Triple = *const usize;

macro_rules! table {
    (
        functions { $($name:ident($($param:ty),*) -> $result:ty;)* }
        constructors { $($constructor:ident($($part:ty),*);)* }
        queries { $($query:ident($($object:ty),*);)* }
        commands { $($command:ident($($operand:ty),*);)* }
    ) => {
        table! {
            $($name($($param),*) -> $result;)*
            $($constructor($($part,)* *mut cl_int) -> Raw;)*
            $($query($($object,)* cl_uint, usize, *mut c_void, *mut usize) -> cl_int;)*
            $($command(Raw, $($operand,)* cl_uint, *const Raw, *mut Raw) -> cl_int;)*
        }
    };
    ($($name:ident($($param:ty),*) -> $result:ty;)*) => {
        /// A function is `None` where an old loader lacks it.
        #[allow(non_snake_case, clippy::type_complexity)]
        pub(super) struct Api {
            $(pub $name: Option<unsafe extern "system" fn($($param),*) -> $result>,)*
            /// Whether opencl3 loads this same library, and calls it correctly.
            pub suits_opencl3: bool,
            _library: Library,
        }

        impl Api {
            fn of(library: Library, suits_opencl3: bool) -> Self {
                Self {
                    // SAFETY: the types are those of the specification, and the library stays open.
                    $($name: unsafe { library.symbol(stringify!($name)) }.ok(),)*
                    suits_opencl3,
                    _library: library,
                }
            }
        }
    };
}

table! {
    functions {
        clBuildProgram(Raw, cl_uint, *const Raw, *const c_char, NoCallback, *mut c_void) -> cl_int;
        clEnqueueMapBuffer(
            Raw, Raw, cl_bool, cl_ulong, usize, usize, cl_uint, *const Raw, *mut Raw, *mut cl_int
        ) -> *mut c_void;
        clFinish(Raw) -> cl_int;
        clFlush(Raw) -> cl_int;
        clGetDeviceIDs(Raw, cl_ulong, cl_uint, *mut Raw, *mut cl_uint) -> cl_int;
        clGetExtensionFunctionAddressForPlatform(Raw, *const c_char) -> *const c_void;
        clGetPlatformIDs(cl_uint, *mut Raw, *mut cl_uint) -> cl_int;
        clGetSupportedImageFormats(
            Raw, cl_ulong, cl_uint, cl_uint, *mut cl_image_format, *mut cl_uint
        ) -> cl_int;
        clReleaseCommandQueue(Raw) -> cl_int;
        clReleaseContext(Raw) -> cl_int;
        clReleaseEvent(Raw) -> cl_int;
        clReleaseKernel(Raw) -> cl_int;
        clReleaseMemObject(Raw) -> cl_int;
        clReleaseProgram(Raw) -> cl_int;
        clReleaseSampler(Raw) -> cl_int;
        clRetainCommandQueue(Raw) -> cl_int;
        clRetainContext(Raw) -> cl_int;
        clRetainEvent(Raw) -> cl_int;
        clRetainMemObject(Raw) -> cl_int;
        clSetEventCallback(Raw, cl_int, EventCallback, *mut c_void) -> cl_int;
        clSetKernelArg(Raw, cl_uint, usize, *const c_void) -> cl_int;
        clSetMemObjectDestructorCallback(Raw, MemCallback, *mut c_void) -> cl_int;
        clSetUserEventStatus(Raw, cl_int) -> cl_int;
        clWaitForEvents(cl_uint, *const Raw) -> cl_int;
    }

    // These end in the place for a status, and return a handle.
    constructors {
        clCreateBuffer(Raw, cl_ulong, usize, *mut c_void);
        clCreateCommandQueue(Raw, Raw, cl_ulong);
        clCreateContext(*const isize, cl_uint, *const Raw, NoCallback, *mut c_void);
        clCreateImage(Raw, cl_ulong, *const cl_image_format, *const c_void, *mut c_void);
        clCreateKernel(Raw, *const c_char);
        clCreateProgramWithBinary(
            Raw, cl_uint, *const Raw, *const usize, *const *const u8, *mut cl_int
        );
        clCreateProgramWithIL(Raw, *const c_void, usize);
        clCreateProgramWithSource(Raw, cl_uint, *const *const c_char, *const usize);
        clCreateSampler(Raw, cl_bool, cl_uint, cl_uint);
        clCreateSubBuffer(Raw, cl_ulong, cl_uint, *const c_void);
        clCreateUserEvent(Raw);
    }

    // These end in the question, the room for its answer, the answer and its size.
    queries {
        clGetCommandQueueInfo(Raw);
        clGetDeviceInfo(Raw);
        clGetEventInfo(Raw);
        clGetEventProfilingInfo(Raw);
        clGetKernelArgInfo(Raw, cl_uint);
        clGetKernelInfo(Raw);
        clGetKernelWorkGroupInfo(Raw, Raw);
        clGetMemObjectInfo(Raw);
        clGetPlatformInfo(Raw);
        clGetProgramBuildInfo(Raw, Raw);
        clGetProgramInfo(Raw);
    }

    // These start with a queue, and end in a wait list and the place for an event.
    commands {
        clEnqueueBarrierWithWaitList();
        clEnqueueCopyBuffer(Raw, Raw, usize, usize, usize);
        clEnqueueCopyBufferRect(Raw, Raw, Triple, Triple, Triple, usize, usize, usize, usize);
        clEnqueueCopyBufferToImage(Raw, Raw, usize, Triple, Triple);
        clEnqueueCopyImage(Raw, Raw, Triple, Triple, Triple);
        clEnqueueCopyImageToBuffer(Raw, Raw, Triple, Triple, usize);
        clEnqueueFillBuffer(Raw, *const c_void, usize, usize, usize);
        clEnqueueMarkerWithWaitList();
        clEnqueueNDRangeKernel(Raw, cl_uint, Triple, Triple, Triple);
        clEnqueueReadBuffer(Raw, cl_bool, usize, usize, *mut c_void);
        clEnqueueReadImage(Raw, cl_bool, Triple, Triple, usize, usize, *mut c_void);
        clEnqueueUnmapMemObject(Raw, *mut c_void);
        clEnqueueWriteBuffer(Raw, cl_bool, usize, usize, *const c_void);
        clEnqueueWriteImage(Raw, cl_bool, Triple, Triple, usize, usize, *const c_void);
    }
}

impl Api {
    /// The loader's functions, or a message that says why there are none.
    pub(super) fn load() -> Result<Self, String> {
        let setting = std::env::var_os(OVERRIDE);
        if let Some(paths) = setting.as_ref().filter(|paths| !paths.is_empty()) {
            return Self::load_named(&paths.to_string_lossy());
        }
        let library = Library::open(LOADER)
            .map_err(|cause| format!("cannot load the OpenCL library ({cause}). {INSTALL_HINT}"))?;
        // opencl3 takes an empty setting for a library's name.
        Ok(Self::of(library, OPENCL3_WORKS && setting.is_none()))
    }

    fn load_named(paths: &str) -> Result<Self, String> {
        let mut message = format!("{OVERRIDE} is {paths:?}, which names no OpenCL library");
        for (index, path) in paths.split(';').enumerate() {
            // opencl3 takes the first library that opens, even one that is passed over here.
            let suits_opencl3 = OPENCL3_WORKS && index == 0;
            match Library::open(path).map(|library| Self::of(library, suits_opencl3)) {
                Ok(api) if api.clGetPlatformIDs.is_some() => return Ok(api),
                Ok(_) => message += &format!("\n  {path:?} has no clGetPlatformIDs"),
                Err(cause) => message += &format!("\n  {cause}"),
            }
        }
        Err(message + "\nhelp: correct it, or unset it to use the system's loader")
    }
}
