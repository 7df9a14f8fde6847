//! Apple's driver.

use std::time::Duration;

use clkernel::{Image2d, ImageFormat, cl_kernel};
use clkernel_testkit::Persona;
use opencl_sys::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};

use crate::{posing_as, queue};

#[test]
fn fills_do_without_the_drivers_own() -> clkernel::Result<()> {
    let Some(layer) = posing_as(Persona::AppleSilicon) else {
        return Ok(());
    };
    let queue = queue();
    for len in [1, 3, 4096, 4097, 100_003] {
        let mut buffer = queue.zeros::<u32>(len + 2)?;
        queue.fill(&mut buffer.slice_mut(1..=len)?, 0x0102_0304)?;
        let expected = [vec![0], vec![0x0102_0304; len], vec![0]].concat();
        assert_eq!(queue.download(&buffer)?, expected);
    }
    if queue.device().supports_images() {
        let image: Image2d = queue.zeros_image(ImageFormat::RGBA8, [3, 2])?;
        assert_eq!(queue.download_image::<u8>(&image)?, [0; 24]);
    }
    assert_eq!(layer.count("clEnqueueFillBuffer"), 0);
    Ok(())
}

#[test]
fn ticks_become_time() {
    cl_kernel! { kernel void nothing(void) {} }

    let Some(layer) = posing_as(Persona::AppleSilicon) else {
        return;
    };
    let call = "clGetEventProfilingInfo";
    layer.claim(call, CL_PROFILING_COMMAND_START, 1000u64.to_ne_bytes());
    layer.claim(call, CL_PROFILING_COMMAND_END, 25_000u64.to_ne_bytes());
    // SAFETY: the kernel does nothing.
    let time = unsafe { nothing().time(&queue(), 1) };
    assert_eq!(time.unwrap(), Duration::from_millis(1));
}
