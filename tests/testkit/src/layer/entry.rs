//! The way in.
//!
//! The shared library stands in for the loader, which works on every system. It and the test
//! executable each hold a copy of this crate, statics included. The library's copy only passes
//! calls on: to the executable's, where tests can see the state, or else to the real loader.

use std::env::{self, consts};
use std::ffi::OsString;
use std::mem;
use std::path::PathBuf;
use std::sync::OnceLock;

use dlopen2::raw::Library;
use opencl_sys::cl_icd::cl_icd_dispatch as Table;

use super::{distort, exports, habits, watch};

/// Names the library that clkernel and opencl3 take for the loader.
pub(crate) const LOADER: &str = "OPENCL_DYLIB_PATH";
/// Names the library that the stand-in passes calls to.
pub(crate) const REAL_LOADER: &str = "CLKERNEL_TEST_LOADER";

static TARGET: OnceLock<Table> = OnceLock::new();

/// Where the stand-in sends a call.
pub(super) fn target() -> &'static Table {
    TARGET.get_or_init(real_loader)
}

pub(crate) fn library() -> PathBuf {
    let name = format!(
        "{}clkernel_testkit{}",
        consts::DLL_PREFIX,
        consts::DLL_SUFFIX
    );
    let executable = env::current_exe().expect("the test executable");
    executable.with_file_name(name)
}

/// The loader that this process would use.
pub(crate) fn loader() -> OsString {
    let system = match consts::OS {
        "windows" => "OpenCL.dll",
        "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
        "android" => "libOpenCL.so",
        _ => "libOpenCL.so.1",
    };
    env::var_os(LOADER).unwrap_or(system.into())
}

fn real_loader() -> Table {
    let name = env::var_os(REAL_LOADER).expect("a process started with `Child::layer`");
    exports::table_of(Library::open(name).expect("an OpenCL loader"))
}

pub(super) fn connect() {
    let table = watch::wrap(distort::wrap(habits::wrap(real_loader())));
    let stand_in = Library::open(library()).expect("the layer beside the test executable");
    // SAFETY: this is the type of `clkernel_testkit_connect` below, and the library stays loaded.
    let connect =
        unsafe { stand_in.symbol::<extern "C" fn(&Table) -> bool>("clkernel_testkit_connect") };
    let in_time = connect.expect("the layer's entry point")(&table);
    mem::forget(stand_in);
    assert!(in_time, "install the layer before any other use of OpenCL");
}

#[unsafe(no_mangle)]
extern "C" fn clkernel_testkit_connect(table: &Table) -> bool {
    TARGET.set(*table).is_ok()
}
