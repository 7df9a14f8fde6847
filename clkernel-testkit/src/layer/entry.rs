//! The loader's way in.
//!
//! The shared library and the test executable each hold a copy of this crate, statics included. The
//! library's copy only forwards `clInitLayer` to the executable's, where tests can see the state.

use std::env::{self, consts};
use std::ffi::c_void;
use std::mem::{self, MaybeUninit};
use std::path::PathBuf;
use std::ptr;
use std::sync::OnceLock;

use dlopen2::raw::Library;
use opencl_sys::cl_icd::cl_icd_dispatch as Table;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::{CL_INVALID_OPERATION, CL_INVALID_VALUE};

use super::{distort, state, watch};

type Wrap = extern "C" fn(&Table) -> &'static Table;

static WRAP: OnceLock<Wrap> = OnceLock::new();

pub(crate) fn library() -> PathBuf {
    let name = format!(
        "{}clkernel_testkit{}",
        consts::DLL_PREFIX,
        consts::DLL_SUFFIX
    );
    let executable = env::current_exe().expect("the test executable");
    executable.with_file_name(name)
}

pub(super) fn connect() {
    let layer = Library::open(library()).expect("the layer beside the test executable");
    // SAFETY: this is the type of `clkernel_testkit_connect` below, and the library stays loaded.
    let connect = unsafe { layer.symbol::<extern "C" fn(Wrap)>("clkernel_testkit_connect") };
    connect.expect("the layer's entry point")(wrap);
    mem::forget(layer);

    // The loader opens its layers on the first call.
    let loader = Library::open("libOpenCL.so.1").expect("an OpenCL loader");
    type GetPlatformIds = unsafe extern "C" fn(u32, *mut c_void, *mut u32) -> i32;
    // SAFETY: this is the function's type, and it is only asked to write one count.
    unsafe {
        let platforms = loader.symbol::<GetPlatformIds>("clGetPlatformIDs");
        platforms.expect("an OpenCL loader")(0, ptr::null_mut(), &mut 0);
    }
    mem::forget(loader);
    let loaded = !state().calls.is_empty();
    assert!(
        loaded,
        "the layer was not loaded: use `Child::layer`, install the layer before any other use of \
         OpenCL, and use a loader that supports OPENCL_LAYERS, such as ocl-icd 2.3"
    );
}

extern "C" fn wrap(driver: &Table) -> &'static Table {
    Box::leak(Box::new(watch::wrap(distort::wrap(*driver))))
}

#[unsafe(no_mangle)]
extern "C" fn clkernel_testkit_connect(wrap: Wrap) {
    WRAP.get_or_init(|| wrap);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    query: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    if query != CL_LAYER_API_VERSION {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the loader passes the pointers of an ordinary query.
    unsafe {
        distort::reply(
            &CL_LAYER_API_VERSION_100.to_ne_bytes(),
            size,
            value,
            size_ret,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: u32,
    target: *const Table,
    entries_ret: *mut u32,
    table_ret: *mut *const Table,
) -> i32 {
    let Some(wrap) = WRAP.get() else {
        return CL_INVALID_OPERATION;
    };
    // The loader's table may be older or newer than ours; they share a prefix.
    let entries = (entries as usize).min(size_of::<Table>() / size_of::<usize>());
    let mut driver = MaybeUninit::<Table>::zeroed();
    // SAFETY: `target` holds `entries` optional function pointers, and zero is `None` for the rest.
    // The loader passes valid places for both results.
    unsafe {
        ptr::copy_nonoverlapping(target.cast::<usize>(), driver.as_mut_ptr().cast(), entries);
        *table_ret = wrap(driver.assume_init_ref());
        *entries_ret = entries as u32;
    }
    0
}
