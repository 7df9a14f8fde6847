//! clkernel's own share of a launch, against a driver that does nothing.

use std::ffi::{c_ulong, c_void};
use std::io::Write;
use std::process::{Command, Stdio};
use std::ptr::null;

use clkernel::{Device, Module};
use clkernel_bench::{Trial, Unit, allocations, compare, timed};
use libloading::Library;

use crate::peers::ours::Launcher;
use crate::work::{Launches, RANGE, TALLY_SOURCE};

/// The name under which the benchmark runs itself again, with the null driver.
pub const INNER: &str = "overhead-inner";

/// clkernel loads this library in place of the OpenCL loader.
const LIBRARY: &str = "OPENCL_DYLIB_PATH";

#[global_allocator]
static ALLOCATOR: allocations::Counting = allocations::Counting;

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
    let (library, launches) = unsafe {
        let library = Library::new(std::env::var_os(LIBRARY).unwrap()).unwrap();
        let launches = *library
            .get::<*const c_ulong>(b"null_driver_launches")
            .unwrap();
        (library, launches)
    };
    // SAFETY: only this thread launches.
    let launches = || unsafe { launches.read_volatile() } as usize;
    for (title, changing) in [
        ("null driver, same arguments", false),
        ("null driver, all five change", true),
    ] {
        let work = Launches {
            count: 200_000,
            range: RANGE,
            changing,
        };
        let trial = |launch_all: fn(&mut Launcher, Launches)| -> Trial<'_> {
            let mut launcher = Launcher::new(device);
            launch_all(&mut launcher, work);
            Box::new(move || {
                let before = (launches() + work.count, allocations::count());
                let time = timed(|| launch_all(&mut launcher, work));
                assert_eq!(
                    (launches(), allocations::count()),
                    before,
                    "every launch arrives, and none allocates"
                );
                time
            })
        };
        let contenders = vec![
            ("launch", trial(Launcher::launch_all::<false>)),
            ("run", trial(Launcher::launch_all::<true>)),
            ("bare", bare(&library, work)),
            ("Module", module(device, work)),
        ];
        compare(title, Unit::Each(work.count), 21, contenders);
    }
}

fn module(device: &Device, work: Launches) -> Trial<'_> {
    let module = Module::new(TALLY_SOURCE, "").unwrap();
    let mut launcher = Launcher::new(device);
    Box::new(move || timed(|| launcher.run_module(&module, work)))
}

/// The driver's calls alone, which are part of clkernel's time too.
fn bare(library: &Library, work: Launches) -> Trial<'_> {
    type Raw = *const c_void;
    type Set = unsafe extern "C" fn(Raw, u32, usize, Raw) -> i32;
    type Enqueue = unsafe extern "C" fn(Raw, Raw, u32, Raw, Raw, Raw, u32, Raw, Raw) -> i32;
    // SAFETY: these are the signatures in `null_driver.c`, which reads no argument.
    unsafe {
        let set = *library.get::<Set>(b"clSetKernelArg").unwrap();
        let enqueue = *library.get::<Enqueue>(b"clEnqueueNDRangeKernel").unwrap();
        let arguments = if work.changing { 5 } else { 0 };
        let launch = move |_| {
            (0..arguments).for_each(|index| assert_eq!(set(null(), index, 4, null()), 0));
            assert_eq!(
                enqueue(null(), null(), 1, null(), null(), null(), 0, null(), null()),
                0
            );
        };
        Box::new(move || timed(|| work.sides().for_each(launch)))
    }
}
