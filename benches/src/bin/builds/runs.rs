//! One timed run of each contender. The clock starts once there is a queue and a buffer.

use std::error::Error;
use std::ptr;
use std::time::Instant;

use clkernel::{Device, Module, Origin, Queue, args};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ALL};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const LENGTH: usize = 256;
pub const OPTIONS: &str = "-cl-std=CL1.2";

mod one {
    clkernel::cl_kernel! {
        #![program(PROGRAM)]
        #include "src/bin/builds/one.cl"
    }
}

mod twenty {
    clkernel::cl_kernel! {
        #![program(PROGRAM)]
        #include "src/bin/builds/one.cl"
        #include "src/bin/builds/more.cl"
    }
}

pub fn source(kernels: usize) -> &'static str {
    match kernels {
        1 => include_str!("one.cl"),
        _ => concat!(include_str!("one.cl"), include_str!("more.cl")),
    }
}

fn input() -> Vec<u32> {
    (0..LENGTH as u32).collect()
}

/// What the kernel `mix1` must give.
pub fn expected() -> Vec<u32> {
    let mix = |value: u32| (0..8).fold(value, |value, _| (value ^ (value >> 3)).wrapping_mul(3));
    input().into_iter().map(mix).collect()
}

/// Prints the seconds to the end of the build and to the first result, and then that result.
fn print(built: f64, start: Instant, result: &[u32]) {
    let finished = start.elapsed().as_secs_f64();
    let result: Vec<_> = result.iter().map(u32::to_string).collect();
    println!("{built} {finished} {}", result.join(" "));
}

/// The first run leaves the build to the launch, as most programs do. The others time it apart.
pub fn clkernel(kernels: usize, run: usize) -> Result<()> {
    let device = Device::preferred()?;
    let queue = Queue::new(&device)?;
    let mut x = queue.upload(&input())?;
    queue.finish()?;

    let start = Instant::now();
    if run > 1 {
        let program = if kernels == 1 {
            &one::PROGRAM
        } else {
            &twenty::PROGRAM
        };
        if clkernel::__private::build_as_written(program, &device)?.origin() != Origin::Cache
            && run > 2
        {
            return Err("a warm run did not load from the cache".into());
        }
    }
    let built = start.elapsed().as_secs_f64();
    // SAFETY: there is one work-item for each element.
    unsafe {
        match kernels {
            1 => one::mix1(&mut x).launch(&queue, LENGTH)?,
            _ => twenty::mix1(&mut x).launch(&queue, LENGTH)?,
        }
    }
    print(built, start, &queue.download(&x)?);
    Ok(())
}

/// A module is built by its first `run`, so its build includes that call.
pub fn module(kernels: usize) -> Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let mut x = queue.upload(&input())?;
    queue.finish()?;

    let start = Instant::now();
    let module = Module::new(source(kernels), OPTIONS)?;
    module.call("mix1", args![&mut x])?.run(&queue, LENGTH)?;
    let built = start.elapsed().as_secs_f64();
    print(built, start, &queue.download(&x)?);
    Ok(())
}

pub fn opencl3(kernels: usize, name: &str) -> Result<()> {
    let platforms = get_platforms()?;
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let named = |device: &device::Device| device.name().is_ok_and(|found| found.trim() == name);
    let device = ids
        .map(device::Device::new)
        .find(named)
        .ok_or("the device is gone")?;
    let context = Context::from_device(&device)?;
    #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut values = input();
    // SAFETY: the transfers block, and there is one work-item for each element.
    unsafe {
        let mut x = Buffer::create(&context, CL_MEM_READ_WRITE, LENGTH, ptr::null_mut())?;
        queue.enqueue_write_buffer(&mut x, CL_BLOCKING, 0, &values, &[])?;

        let start = Instant::now();
        let program = Program::create_and_build_from_source(&context, source(kernels), OPTIONS)?;
        let built = start.elapsed().as_secs_f64();
        let kernel = Kernel::create(&program, "mix1")?;
        ExecuteKernel::new(&kernel)
            .set_arg(&x)
            .set_global_work_size(LENGTH)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&x, CL_BLOCKING, 0, &mut values, &[])?;
        print(built, start, &values);
    }
    Ok(())
}
