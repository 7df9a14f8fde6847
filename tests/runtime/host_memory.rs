//! Pinned buffers and mappings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use clkernel::bytemuck::{Pod, Zeroable};
use clkernel::{Queue, Result};
use clkernel_testkit::{Handle, under_layer};

use crate::{queue, stir, stir_on_host};

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "clkernel::bytemuck")]
#[repr(C, align(16384))]
struct Aligned([u8; 16384]);

#[test]
fn pinned_buffers_start_zeroed_and_outlive_their_queue() -> Result<()> {
    let mut host = queue().pinned::<u32>(1000)?;
    assert_eq!(*host, [0; 1000]);
    host[999] = 5;
    let queue = queue();
    let (from, mut to) = (queue.upload(&host)?, queue.upload(&[1; 1000])?);
    stir(0, &from, &mut to).launch(&queue, 1000)?;
    queue.read(&to, &mut host)?;
    assert_eq!(host[998..], [1, 6]);
    assert!(queue.pinned::<u8>(0)?.is_empty());
    assert!(queue.pinned::<Aligned>(2)?.as_ptr().is_aligned());
    Ok(())
}

#[test]
fn mappings_are_in_order_with_kernels_on_any_queue() -> Result<()> {
    let (first, second) = (queue(), queue());
    let (mut from, mut to) = (first.zeros(64)?, first.zeros(64)?);
    let (mut input, mut expected) = ([0; 64], [0; 64]);
    second.map_mut(&mut from.slice_mut(3..5)?, |part| {
        part.copy_from_slice(&[8, 9])
    })?;
    input[3..5].copy_from_slice(&[8, 9]);
    stir(2000, &from, &mut to).launch(&first, 64)?;
    stir_on_host(2000, &input, &mut expected);
    assert_eq!(second.map(&to, <[u32]>::to_vec)?, expected);
    Ok(())
}

#[test]
fn mapping_makes_no_transfer_and_is_undone() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let queue = queue();
    let mut buffer = queue.zeros::<u32>(4)?;
    queue.map_mut(&mut buffer, |elements| elements[1] = 3)?;
    assert_eq!(queue.map(&buffer, |elements| elements[1])?, 3);
    drop(queue.pinned::<u8>(4)?);
    assert_eq!(
        layer.count("clEnqueueReadBuffer") + layer.count("clEnqueueWriteBuffer"),
        0
    );
    // Where we allocate a device's memory, a pinned buffer needs no mapping.
    let mappings = layer.count("clEnqueueMapBuffer");
    assert!((2..=3).contains(&mappings));
    assert_eq!(layer.count("clEnqueueUnmapMemObject"), mappings);
    assert_eq!(layer.live(Handle::Memory), 1);
    Ok(())
}

#[test]
fn one_half_is_usable_while_the_other_is_mapped() -> Result<()> {
    let queue = queue();
    let other = Queue::new(queue.device())?;
    let mut buffer = queue.zeros::<u32>(4)?;
    let (mut front, mut back) = buffer.split_at_mut(2)?;
    queue.map_mut(&mut front, |front| {
        front.fill(1);
        other.fill(&mut back, 2)
    })??;
    assert_eq!(queue.download(&buffer)?, [1, 1, 2, 2]);
    Ok(())
}

#[test]
fn mapped_elements_are_aligned() -> Result<()> {
    let queue = queue();
    let mut buffers = [queue.zeros::<Aligned>(1)?, queue.zeros(2)?, queue.zeros(3)?];
    for buffer in &mut buffers {
        queue.map_mut(buffer, |elements| {
            elements[0].0[9] = elements.as_ptr().is_aligned().into()
        })?;
        assert_eq!(queue.map(buffer, |elements| elements[0].0[9])?, 1);
    }
    Ok(())
}

#[test]
fn a_panic_in_the_closure_leaves_the_buffer_usable() -> Result<()> {
    let queue = queue();
    let (from, mut to) = (queue.upload(&[1])?, queue.zeros(1)?);
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        queue.map_mut(&mut to, |elements| {
            elements[0] = 4;
            std::panic::resume_unwind(Box::new(()))
        })
    }));
    assert!(panicked.is_err());
    stir(0, &from, &mut to).launch(&queue, 1)?;
    assert_eq!(queue.download(&to)?, [5]);
    Ok(())
}
