//! Changes what the driver is told and what it answers.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::OnceLock;
use std::{ptr, slice};

use opencl_sys::CL_INVALID_VALUE;
use opencl_sys::cl_icd::cl_icd_dispatch as Table;

use super::state;

type Object = *mut c_void;

static DRIVER: OnceLock<Table> = OnceLock::new();

macro_rules! driver {
    ($name:ident) => {
        DRIVER
            .get()
            .and_then(|table| table.$name)
            .expect("a driver entry")
    };
}

/// Answers a query with `bytes`. The pointers must be null or valid, `value` for `size` bytes.
pub(super) unsafe fn reply(bytes: &[u8], size: usize, value: Object, size_ret: *mut usize) -> i32 {
    if !value.is_null() {
        if size < bytes.len() {
            return CL_INVALID_VALUE;
        }
        // SAFETY: `value` has room for `size` bytes.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), value.cast(), bytes.len()) };
    }
    if !size_ret.is_null() {
        // SAFETY: it is a valid place.
        unsafe { *size_ret = bytes.len() };
    }
    0
}

/// The driver's whole answer to a query.
fn fetch(ask: impl Fn(usize, Object, *mut usize) -> i32) -> Result<Vec<u8>, i32> {
    let check = |status| if status == 0 { Ok(()) } else { Err(status) };
    let mut size = 0;
    check(ask(0, ptr::null_mut(), &mut size))?;
    let mut bytes = vec![0u8; size];
    if size > 0 {
        check(ask(size, bytes.as_mut_ptr().cast(), ptr::null_mut()))?;
    }
    Ok(bytes)
}

macro_rules! queries {
    ($($name:ident($($object:ident),*))*) => {
        pub(super) const QUERIES: &[&str] = &[$(stringify!($name)),*];

        fn wrap_queries(table: &mut Table) {$({
            unsafe extern "C" fn hook(
                $($object: Object,)* query: u32, size: usize, value: Object, size_ret: *mut usize,
            ) -> i32 {
                // SAFETY: the objects are the application's, and the places its own or `fetch`'s.
                let ask = |size, value, size_ret| unsafe {
                    driver!($name)($($object,)* query, size, value, size_ret)
                };
                let claim = state().claims.get(&(stringify!($name), query)).cloned();
                if let Some(claim) = claim {
                    // SAFETY: the application passed the pointers of an ordinary query.
                    return unsafe { reply(&claim, size, value, size_ret) };
                }
                let rewrite = state().answers.get(&(stringify!($name), query)).cloned();
                let Some(rewrite) = rewrite else { return ask(size, value, size_ret) };
                match fetch(ask) {
                    // SAFETY: the application passed the pointers of an ordinary query.
                    Ok(bytes) => unsafe { reply(&rewrite(bytes), size, value, size_ret) },
                    Err(status) => status,
                }
            }
            table.$name = Some(hook);
        })*}
    };
}

queries! {
    clGetPlatformInfo(platform)
    clGetDeviceInfo(device)
    clGetProgramInfo(program)
    clGetProgramBuildInfo(program, device)
    clGetKernelInfo(kernel)
    clGetKernelWorkGroupInfo(kernel, device)
    clGetEventInfo(event)
    clGetEventProfilingInfo(event)
}

unsafe extern "C" fn create_kernel(
    program: Object,
    name: *const c_char,
    status: *mut i32,
) -> Object {
    // SAFETY: the application passes a C string.
    let asked = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let real = match &state().kernel_suffix {
        Some(suffix) => asked.strip_suffix(suffix).unwrap_or("no_such_kernel"),
        None => &asked,
    };
    let real = CString::new(real).expect("part of a C string");
    // SAFETY: the other arguments are the application's own.
    unsafe { driver!(clCreateKernel)(program, real.as_ptr(), status) }
}

unsafe extern "C" fn create_program(
    context: Object,
    count: u32,
    texts: *mut *const c_char,
    lengths: *const usize,
    status: *mut i32,
) -> Object {
    let create = driver!(clCreateProgramWithSource);
    let rewrite = state().source.clone();
    // SAFETY: the arguments are the application's own, and a text is read only with its length.
    unsafe {
        match rewrite {
            Some(rewrite) if count == 1 && !lengths.is_null() => {
                let source = rewrite(slice::from_raw_parts((*texts).cast(), *lengths).to_vec());
                create(
                    context,
                    1,
                    &mut source.as_ptr().cast(),
                    &source.len(),
                    status,
                )
            }
            _ => create(context, count, texts, lengths, status),
        }
    }
}

unsafe extern "C" fn list_platforms(room: u32, out: *mut Object, count: *mut u32) -> i32 {
    let mut real = [ptr::null_mut(); 64];
    let mut found = 0;
    // SAFETY: `real` has the room that the call is told of.
    let status =
        unsafe { driver!(clGetPlatformIDs)(real.len() as u32, real.as_mut_ptr(), &mut found) };
    let listed = real[..found as usize].repeat(state().platform_copies);
    // SAFETY: the application's pointers are null or valid, `out` for `room` handles.
    unsafe {
        if !out.is_null() {
            ptr::copy_nonoverlapping(listed.as_ptr(), out, listed.len().min(room as usize));
        }
        if !count.is_null() {
            *count = listed.len() as u32;
        }
    }
    status
}

unsafe extern "C" fn build_program(
    program: Object,
    count: u32,
    devices: *const Object,
    options: *const c_char,
    notify: Option<unsafe extern "C" fn(Object, Object)>,
    data: Object,
) -> i32 {
    // SAFETY: the arguments are the application's own, and its options are null or a C string.
    unsafe {
        let text = if options.is_null() {
            c""
        } else {
            CStr::from_ptr(options)
        };
        state().build_options.push(text.to_string_lossy().into());
        driver!(clBuildProgram)(program, count, devices, options, notify, data)
    }
}

pub(super) fn wrap(mut table: Table) -> Table {
    DRIVER.get_or_init(|| table);
    wrap_queries(&mut table);
    table.clGetPlatformIDs = Some(list_platforms);
    table.clBuildProgram = Some(build_program);
    table.clCreateKernel = Some(create_kernel);
    table.clCreateProgramWithSource = Some(create_program);
    table
}
