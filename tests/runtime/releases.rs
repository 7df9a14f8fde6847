//! Buffers that are dropped while commands on them and on their views are pending.

use clkernel::{Buffer, Queue, Result, cl_kernel};
use clkernel_testkit::Child;
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};

use crate::queue;

cl_kernel! {
    #![unsafe(contract(increment: global[0] <= counts.len()))]

    kernel void increment(global uint *counts) { counts[get_global_id(0)]++; }
}

const LEN: usize = 2048;

/// Each generation is a new buffer with the last one's counts, and a random view of it counts up.
fn count_through(generations: usize, new: impl Fn(&Queue) -> Result<Buffer<u32>>) -> Result<()> {
    let queue = queue();
    let step = queue.device().view_alignment().div_ceil(size_of::<u32>());
    let is_simulated = queue.device().platform() == "Oclgrind";
    let mut random = fastrand::Rng::with_seed(20);
    let (mut counts, mut expected) = (queue.zeros::<u32>(LEN)?, [0; LEN]);
    for generation in 0..if is_simulated { 50 } else { generations } {
        let start = random.usize(..=(LEN - 100) / step) * step;
        // Only an unchecked launch takes a sub-buffer.
        increment(&mut counts.slice_mut(start..start + 100)?).launch(&queue, 100)?;
        expected[start..start + 100]
            .iter_mut()
            .for_each(|count| *count += 1);

        let mut next = new(&queue)?;
        queue.copy(&mut next, &counts)?;
        counts = next;
        if generation % 10 == 9 {
            assert!(queue.download(&counts)? == expected);
        }
    }
    Ok(())
}

#[test]
fn a_buffer_can_be_dropped_right_after_a_kernel_on_its_view() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    count_through(10_000, |queue| queue.zeros(LEN))
}

#[test]
fn so_can_an_adopted_buffer() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    count_through(10_000, |queue| {
        let context = queue.device().raw_context()?;
        let (bytes, host) = (LEN * size_of::<u32>(), std::ptr::null_mut());
        // SAFETY: the handle is new and ours alone, and the buffer is written before it is read.
        unsafe {
            let raw = create_buffer(context, CL_MEM_READ_WRITE, bytes, host).unwrap();
            let adopted = Buffer::from_raw(queue, raw);
            release_mem_object(raw).unwrap();
            adopted
        }
    })
}
