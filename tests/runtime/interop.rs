//! Objects shared with opencl3.

use std::ptr::null_mut;

use clkernel::{
    Addressing, Buffer, Coordinates, Device, Filter, Queue, Result, Sampler, cl_kernel,
};
use clkernel_testkit::{Handle, under_layer};
use opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue, enqueue_read_buffer,
};
use opencl3::context::Context;
use opencl3::memory::{self as cl, ClMem};

use crate::{assert_usable, invalid, queue, stir};

/// A context and a queue that clkernel did not make.
fn foreign() -> (Context, CommandQueue) {
    let device = opencl3::device::Device::new(Device::preferred().unwrap().as_raw());
    let context = Context::from_device(&device).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    (context, queue)
}

fn adopt(theirs: &CommandQueue) -> Result<Queue> {
    // SAFETY: the handle is live.
    unsafe { Queue::from_raw(theirs.get()) }
}

fn foreign_buffer(context: &Context, queue: &CommandQueue, data: &[u32]) -> cl::Buffer<u32> {
    // SAFETY: there is no host pointer, and the write is blocking.
    unsafe {
        let mut buffer =
            cl::Buffer::create(context, cl::CL_MEM_READ_WRITE, data.len(), null_mut()).unwrap();
        queue
            .enqueue_write_buffer(&mut buffer, 1, 0, data, &[])
            .unwrap();
        buffer
    }
}

#[test]
fn our_kernel_runs_on_their_queue_and_buffers() -> Result<()> {
    let (context, their_queue) = foreign();
    let theirs = foreign_buffer(&context, &their_queue, &[1, 2]);
    let queue = adopt(&their_queue)?;
    assert_eq!(queue.device().raw_context()?, context.get());
    // SAFETY: opencl3 uses the buffer only on the same queue, and not while `ours` is borrowed.
    let mut ours = unsafe { Buffer::from_raw(&queue, theirs.get())? };
    stir(0, &queue.upload(&[10, 20])?, &mut ours).launch(&queue, 2)?;
    drop((ours, queue));
    let mut found = [0; 2];
    // SAFETY: the read is blocking.
    unsafe {
        their_queue
            .enqueue_read_buffer(&theirs, 1, 0, &mut found, &[])
            .unwrap()
    };
    assert_eq!(found, [11, 22]);
    Ok(())
}

#[test]
fn their_calls_work_on_our_handles() -> Result<()> {
    let queue = queue();
    let skip = queue.device().view_alignment();
    let mut buffer = queue.zeros::<u8>(skip + 2)?;
    let mut view = buffer.slice_mut(skip..)?;
    queue.fill(&mut view, 7)?;
    let (mut found, after) = ([0_u8; 2], queue.event()?);
    let into = found.as_mut_ptr().cast();
    // SAFETY: the handles are live, and the read is blocking and of two bytes.
    let read = unsafe {
        enqueue_read_buffer(
            queue.as_raw(),
            view.as_raw()?,
            1,
            0,
            2,
            into,
            1,
            &after.as_raw(),
        )
    };
    drop(opencl3::event::Event::new(read.unwrap()));
    assert_eq!(found, [7, 7]);
    assert!(queue.zeros::<u8>(0)?.as_raw()?.is_null());
    // SAFETY: the handle is live.
    let again = unsafe { Queue::from_raw(queue.as_raw())? };
    assert_eq!(again.device(), queue.device());
    Ok(())
}

#[test]
fn a_foreign_sub_buffer_can_be_sliced_again() -> Result<()> {
    let (context, their_queue) = foreign();
    let queue = adopt(&their_queue)?;
    let unit = queue.device().view_alignment() / 4;
    let parent = foreign_buffer(
        &context,
        &their_queue,
        &(0..3 * unit as u32).collect::<Vec<_>>(),
    );
    // SAFETY: the part is aligned and within the parent, and nothing else uses it.
    let ours = unsafe {
        let part = parent.create_sub_buffer(0, unit, 2 * unit).unwrap();
        Buffer::<u32>::from_raw(&queue, part.get())?
    };
    drop(parent);
    let mut out = queue.zeros(1)?;
    stir(0, &ours.slice(unit..)?, &mut out).launch(&queue, 1)?;
    assert_eq!(
        (ours.len(), queue.download(&out)?[0]),
        (2 * unit, 2 * unit as u32)
    );
    Ok(())
}

#[test]
fn objects_of_another_device_are_refused() -> Result<()> {
    cl_kernel! {
        kernel void sampled(sampler_t sampler) {}
    }
    let ((context, their_queue), ours) = (foreign(), queue());
    let other = adopt(&their_queue)?;
    let (mut strange, mut own) = (other.upload(&[1])?, ours.upload(&[2])?);
    let parts = ["belongs to another context"];
    invalid(
        stir(0, &strange, &mut own).launch(&ours, 1),
        &["argument `from`", parts[0]],
    );
    invalid(ours.download(&strange), &parts);
    invalid(ours.copy(&mut own, &strange), &parts);
    invalid(ours.fill(&mut strange, 0), &parts);
    invalid(ours.map(&strange, |_| ()), &parts);
    invalid(pollster::block_on(ours.download_async(&strange)), &parts);
    if ours.device().supports_images() {
        let sampler = Sampler::new(
            other.device(),
            Coordinates::Pixels,
            Addressing::Clamp,
            Filter::Nearest,
        )?;
        // SAFETY: the kernel does nothing.
        invalid(unsafe { sampled(&sampler).launch(&ours, 1) }, &parts);
    }
    let theirs = foreign_buffer(&context, &their_queue, &[1]);
    // SAFETY: the handle is live, and nothing else uses it.
    unsafe {
        invalid(
            Buffer::<u32>::from_raw(&ours, theirs.get()),
            &["another context"],
        );
        invalid(
            Buffer::<u64>::from_raw(&other, theirs.get()),
            &["4 bytes", "u64"],
        );
    }
    assert_eq!(ours.download(&own)?, [2]);
    assert_usable(&ours);
    Ok(())
}

#[test]
fn an_out_of_order_queue_is_refused() {
    let (context, _) = foreign();
    let device = opencl3::device::Device::new(context.default_device());
    if device.queue_on_host_properties().unwrap() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        let unordered =
            CommandQueue::create_default(&context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        invalid(adopt(&unordered.unwrap()), &["out-of-order"]);
    }
}

#[test]
fn each_context_gets_its_own_program_and_takes_it_along() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    for _ in 0..4 {
        let (context, their_queue) = foreign();
        let queues = [adopt(&their_queue)?, adopt(&their_queue)?];
        assert_eq!(queues[0].device(), queues[1].device());
        queues.iter().for_each(assert_usable);
        assert_eq!(layer.live(Handle::Program), 1);
        drop((their_queue, context, queues));
        let kinds = [
            Handle::Context,
            Handle::Queue,
            Handle::Program,
            Handle::Kernel,
            Handle::Memory,
        ];
        assert_eq!(kinds.map(|kind| layer.live(kind)), [0; 5]);
    }
    Ok(())
}
