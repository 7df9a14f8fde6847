//! Small programs to build, and what a child tells its parent about the build.

use std::fs;
use std::path::{Path, PathBuf};

use clkernel::{BuildOptions, Device, Queue, Result, cl_kernel};
use clkernel_testkit::{Child, Layer, Output, Trace, capture};
use opencl_sys::CL_PLATFORM_NAME;

cl_kernel! {
    #![program(SMALL)]
    #![options = "-DFACTOR=3"]
    kernel void scale(global int *x) { x[get_global_id(0)] *= FACTOR; }
}

cl_kernel! {
    #![program(LARGE)]
    kernel void add1(global int *x) { x[get_global_id(0)] += 1; }
    kernel void add2(global int *x) { x[get_global_id(0)] += 2; }
    kernel void add3(global int *x) { x[get_global_id(0)] += 3; }
    kernel void add4(global int *x) { x[get_global_id(0)] += 4; }
    kernel void add5(global int *x) { x[get_global_id(0)] += 5; }
    kernel void add6(global int *x) { x[get_global_id(0)] += 6; }
}

pub const POCL: &str = "Portable Computing Language";
pub const NVIDIA: &str = "NVIDIA CUDA";

pub fn device() -> Device {
    Device::preferred().unwrap()
}

pub fn queue() -> Queue {
    Queue::new(&device()).unwrap()
}

/// Has clkernel take the driver for another. Call it before the first use of a device.
pub fn pose_as(layer: Layer, platform: &'static str) {
    layer.answer_text("clGetPlatformInfo", CL_PLATFORM_NAME, move |_| {
        platform.into()
    });
}

/// The options of each build, without the define that PoCL 7 needs for images.
pub fn flags_given(layer: Layer) -> Vec<String> {
    let builds = layer.build_options().into_iter();
    builds
        .map(|flags| flags.replace(" -D__opencl_c_images=1", ""))
        .collect()
}

/// `[1, 2, 3]` after `scale`.
pub fn scaled(options: &BuildOptions) -> Result<Vec<i32>> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2, 3])?;
    // SAFETY: there is one work-item for each element.
    unsafe { scale(&mut x).options(options).launch(&queue, 3)? };
    queue.download(&x)
}

/// Launches the kernel of [`SMALL`] and checks its result.
pub fn run_small() {
    assert_eq!(scaled(&BuildOptions::new()).unwrap(), [3, 6, 9]);
}

/// Launches two kernels of [`LARGE`] and checks their result.
pub fn run_large() {
    let queue = queue();
    let mut x = queue.upload(&[10, 20]).unwrap();
    // SAFETY: there is one work-item for each element.
    unsafe {
        add1(&mut x).launch(&queue, 2).unwrap();
        add6(&mut x).launch(&queue, 2).unwrap();
    }
    assert_eq!(queue.download(&x).unwrap(), [17, 27]);
}

/// In a child: runs `work` and prints what its builds did.
pub fn tell(layer: Layer, work: impl FnOnce()) -> Trace {
    let ((), trace) = capture(work);
    for span in trace.spans.iter().filter(|span| span.name == "build") {
        println!("origin: {}", span.field("origin"));
    }
    for event in &trace.events {
        println!(
            "{}: {}",
            event.level,
            event.fields.get("message").map_or("", String::as_str)
        );
    }
    println!("sources: {}", layer.count("clCreateProgramWithSource"));
    println!("binaries: {}", layer.count("clCreateProgramWithBinary"));
    trace
}

/// A child that can install the layer.
pub fn child() -> Child {
    Child::new().layer()
}

/// Runs a child that builds one program without a warning, and gives the program's origin.
#[track_caller]
pub fn origin(child: &Child) -> String {
    let output = child.run();
    assert_eq!(output.values("WARN"), [""; 0]);
    output.value("origin").into()
}

/// Whether a child logged `text` at information level.
pub fn mentions(output: &Output, text: &str) -> bool {
    output
        .values("INFO")
        .iter()
        .any(|message| message.contains(text))
}

/// Everything in a folder, by name.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten();
    let mut files: Vec<_> = listing.map(|item| item.unwrap().path()).collect();
    files.sort();
    files
}

/// The one file in a child's cache.
#[track_caller]
pub fn only_entry(child: &Child) -> PathBuf {
    let [entry] = files(&child.cache_dir())
        .try_into()
        .expect("one file in the cache");
    entry
}
