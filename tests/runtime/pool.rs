//! The reuse of dropped buffers.

use clkernel::{ErrorKind, Result};
use clkernel_testkit::{Handle, under_layer};

use crate::{SLOW, assert_usable, queue, refused, stir, stir_on_host};

const CL_MEM_OBJECT_ALLOCATION_FAILURE: i32 = -4;

#[test]
fn a_temporary_is_made_once_and_is_zero_each_time() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    for _ in 0..10 {
        let mut temporary = queue.zeros::<u32>(100)?;
        assert_eq!(queue.download(&temporary)?, [0; 100]);
        queue.fill(&mut temporary, 9)?;
    }
    assert_eq!(layer.count("clCreateBuffer"), 1);
    Ok(())
}

#[test]
fn what_is_kept_is_bounded_in_number_and_size() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    (1..200).try_for_each(|len| queue.zeros::<u8>(len).map(drop))?;
    assert_eq!(layer.live(Handle::Memory), 64);
    let limit = (queue.device().global_memory_size() / 16).min(256 << 20) as usize;
    (1..6).try_for_each(|n| queue.zeros::<u8>(limit / 4 + n).map(drop))?;
    assert_eq!(layer.live(Handle::Memory), 3);
    Ok(())
}

#[test]
fn a_buffer_is_not_reused_under_another_queues_kernel_or_a_raw_handle() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let (first, second) = (queue(), queue());
    let (from, mut to) = (first.upload(&[5; 3])?, first.zeros(1)?);
    stir(SLOW, &from, &mut to).launch(&first, 1)?;
    drop(from);
    layer.reset();
    second.zeros::<u32>(3)?.as_raw()?;
    second.zeros::<u32>(3)?.as_raw()?;
    assert_eq!(layer.count("clCreateBuffer"), 2);
    let mut expected = [0];
    stir_on_host(SLOW, &[5], &mut expected);
    assert_eq!(first.download(&to)?, expected);
    second.zeros::<u32>(3)?;
    assert_eq!(
        layer.count("clCreateBuffer"),
        2,
        "it is free now that the kernel has ended"
    );
    Ok(())
}

#[test]
fn memory_is_given_back_wherever_the_driver_runs_out() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let from = queue.upload(&[4])?;
    for (len, call) in [
        (2, "clCreateBuffer"),
        (3, "clEnqueueFillBuffer"),
        (4, "clEnqueueNDRangeKernel"),
    ] {
        queue.zeros::<u8>(1000)?;
        layer.fail(call, CL_MEM_OBJECT_ALLOCATION_FAILURE, 1);
        let mut to = queue.zeros(len)?;
        stir(0, &from, &mut to).launch(&queue, 1)?;
        assert_eq!(queue.download(&to)?[..2], [4, 0]);
        assert_eq!(layer.live(Handle::Memory), 2, "{call}");
    }
    layer.fail("clEnqueueFillBuffer", CL_MEM_OBJECT_ALLOCATION_FAILURE, 2);
    let parts = [
        "cannot allocate 77 bytes",
        "CL_MEM_OBJECT_ALLOCATION_FAILURE",
    ];
    refused(queue.zeros::<u8>(77), ErrorKind::OutOfMemory, &parts);
    assert_usable(&queue);
    Ok(())
}
