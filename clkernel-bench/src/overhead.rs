//! clkernel's own share of a launch, against a driver that does nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::process::{Command, Stdio};

use clkernel::Device;
use clkernel_bench::{Trial, Unit, compare, timed};

use crate::peers::ours::Launcher;
use crate::work::{Launches, RANGE};

/// The name under which the benchmark runs itself again, with the null driver.
pub const INNER: &str = "overhead-inner";

/// cl3 loads this library in place of the OpenCL loader.
const LIBRARY: &str = "OPENCL_DYLIB_PATH";

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's conditions are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's conditions are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("null_driver.so");
    let mut compiler = Command::new("cc")
        .args([
            "-O2",
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-Wl,--no-as-needed",
            "-l:libOpenCL.so.1",
            "-o",
        ])
        .arg(&library)
        .stdin(Stdio::piped())
        .spawn()
        .expect("the null driver needs a C compiler");
    compiler
        .stdin
        .as_ref()
        .unwrap()
        .write_all(include_bytes!("null_driver.c"))
        .unwrap();
    assert!(compiler.wait().unwrap().success());
    let inner = Command::new(std::env::current_exe().unwrap())
        .arg(INNER)
        .env(LIBRARY, library)
        .status();
    assert!(inner.unwrap().success());
}

pub fn inner(device: &Device) {
    // SAFETY: the library is `null_driver.c`, which is loaded already and has this variable.
    let (_library, launches) = unsafe {
        let library = libloading::Library::new(std::env::var_os(LIBRARY).unwrap()).unwrap();
        let launches = *library
            .get::<*const std::ffi::c_ulong>(b"null_driver_launches")
            .unwrap();
        (library, launches)
    };
    // SAFETY: only this thread launches.
    let launches = || unsafe { launches.read_volatile() } as usize;
    for (title, changing) in [
        ("own share, same arguments", false),
        ("own share, all five change", true),
    ] {
        let work = Launches {
            count: 200_000,
            range: RANGE,
            changing,
        };
        let mut launcher = Launcher::new(device);
        launcher.run(work);
        let trial: Trial<'_> = Box::new(move || {
            let before = (launches() + work.count, ALLOCATIONS.get());
            let time = timed(|| launcher.run(work));
            assert_eq!(
                (launches(), ALLOCATIONS.get()),
                before,
                "every launch arrives, and none allocates"
            );
            time
        });
        compare(title, Unit::Each(work.count), 21, vec![("clkernel", trial)]);
    }
}
