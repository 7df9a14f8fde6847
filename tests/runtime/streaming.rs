//! Transfers that do not wait for the device.

use clkernel::{Queue, Result};
use clkernel_testkit::{Child, Layer, role, under_layer};
use opencl3::device::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU};
use opencl3::event::{CL_COMPLETE, create_user_event, release_event, set_user_event_status};

use crate::{SLOW, allocations, invalid, queue, stir, stir_on_host};

/// Runs `work` while nothing that `queue` is given can start. Whatever waits for it hangs.
fn while_held<T>(queue: &Queue, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let gate = create_user_event(queue.device().raw_context()?).unwrap();
    // SAFETY: the queue and the event are alive, and the barrier's own event is released.
    unsafe {
        let barrier =
            opencl3::command_queue::enqueue_barrier_with_wait_list(queue.as_raw(), 1, &gate);
        release_event(barrier.unwrap()).unwrap();
    }
    // The queue knows only of its own commands.
    queue.zeros::<u8>(1)?;
    let outcome = work();
    set_user_event_status(gate, CL_COMPLETE).unwrap();
    // SAFETY: this is the reference from above.
    unsafe { release_event(gate) }.unwrap();
    outcome
}

#[test]
fn uploads_and_small_writes_pass_a_queue_that_is_held_up() -> Result<()> {
    let Some(role) = role() else {
        // These run each command as it is flushed, and cannot hold one back.
        let device = clkernel::Device::preferred()?;
        if ["Oclgrind", "rusticl"].contains(&device.platform())
            || device.name().starts_with("basic")
        {
            clkernel_testkit::ignore("the driver runs commands on the calling thread");
            return Ok(());
        }
        for role in ["as it is", "as a GPU"] {
            Child::new().layer().role(role).run();
        }
        return Ok(());
    };
    let layer = Layer::install();
    if role == "as a GPU" {
        layer.answer("clGetDeviceInfo", CL_DEVICE_TYPE, |_| {
            CL_DEVICE_TYPE_GPU.to_ne_bytes().into()
        });
    }
    let (held, other) = (queue(), queue());
    let numbers: Vec<u32> = (0..1 << 18).collect();
    let (mut target, mut shared) = (held.zeros::<u32>(1 << 14)?, held.zeros::<u32>(1)?);
    let (uploads, history) = while_held(&held, || {
        let uploads = [held.upload(&numbers[..1])?, held.upload(&numbers)?];
        held.fill(&mut shared, 1)?;
        other.write(&mut shared, &[2])?;
        // More than a page of copies, from memory that changes at once.
        let rounds = (0..40).map(|round| {
            held.write(&mut target, &vec![round; 1 << 14])?;
            held.duplicate(&target.slice((1 << 14) - 1..)?)
        });
        Ok((uploads, rounds.collect::<Result<Vec<_>>>()?))
    })?;

    assert_eq!(other.download(&uploads[0])?, [0]);
    assert!(other.download(&uploads[1])? == numbers);
    assert_eq!(held.download(&shared)?, [2]);
    for (copy, round) in history.iter().zip(0..) {
        assert_eq!(held.read_one(copy, 0)?, round);
    }
    Ok(())
}

#[test]
fn copies_of_small_writes_are_reused() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let (mut buffer, mut data) = (queue.zeros::<u32>(1 << 14)?, vec![0; 1 << 14]);
    let before = allocations::live_bytes();
    for round in 0..400 {
        queue.fill(&mut buffer, 0)?;
        data[77] = round;
        queue.write(&mut buffer, &data)?;
        data[77] = 0;
        assert_eq!(queue.read_one(&buffer, 77)?, round);
    }
    assert!(allocations::live_bytes() - before < 3 << 20);
    Ok(())
}

#[test]
fn two_buffers_stream_through_two_queues_without_allocating() -> Result<()> {
    let (moving, computing) = (queue(), queue());
    let slot = || Result::<_>::Ok((moving.zeros::<u32>(64)?, moving.zeros::<u32>(64)?));
    let mut slots = [slot()?, slot()?];
    let mut host = moving.pinned::<u32>(64)?;
    let mut fetching = computing.read_async(&slots[1].1, vec![0; 64]);
    let mut before = 0;
    for frame in 0..20 {
        if frame == 10 {
            before = allocations::calls();
        }
        let (from, to) = &mut slots[frame as usize % 2];
        host.fill(frame + 1);
        let sending = moving.write_async(from, host);
        computing.fill(to, 0)?;
        stir(0, from, to).run(&computing, 64)?;
        let earlier = fetching.wait()?;
        assert_eq!(earlier, [frame; 64]);
        fetching = computing.read_async(to, earlier);
        host = sending.wait()?;
    }
    assert_eq!(allocations::calls(), before);
    assert_eq!(pollster::block_on(fetching)?, [20; 64]);
    Ok(())
}

/// On NVIDIA a marker after a write would keep the next kernel from overlapping a read.
#[test]
fn a_write_hands_its_buffer_over_by_its_own_event() -> Result<()> {
    let Some(layer) = under_layer() else {
        return Ok(());
    };
    let (moving, computing) = (queue(), queue());
    let (mut from, mut to) = (computing.zeros(1)?, computing.zeros(1)?);
    stir(0, &from, &mut to).run(&computing, 1)?;
    let first = moving.write_async(&mut from, vec![2]);
    stir(0, &from, &mut to).run(&computing, 1)?;

    layer.reset();
    let second = moving.write_async(&mut from, vec![3]);
    assert_eq!(layer.count("clEnqueueMarkerWithWaitList"), 0);
    stir(0, &from, &mut to).run(&computing, 1)?;
    assert_eq!(computing.download(&to)?, [5]);
    first.wait().and(second.wait()).map(drop)
}

#[test]
fn a_transfer_that_is_dropped_or_forgotten_still_takes_place() -> Result<()> {
    let queue = queue();
    let (one, mut slow) = (queue.upload(&[1])?, queue.zeros(1)?);
    let (mut dropped, mut forgotten) = (queue.zeros::<u32>(1000)?, queue.zeros::<u32>(1000)?);
    stir(SLOW, &one, &mut slow).launch(&queue, 1)?;
    drop(queue.write_async(&mut dropped, vec![3; 1000]));
    std::mem::forget(queue.write_async(&mut forgotten, vec![4; 1000]));
    drop(queue.read_async(&dropped, queue.pinned(1000)?));
    let bystander = vec![9_u32; 1000];

    let mut expected = [0];
    stir_on_host(SLOW, &[1], &mut expected);
    assert_eq!(queue.download(&slow)?, expected);
    assert_eq!(
        [
            queue.download(&dropped)?,
            queue.download(&forgotten)?,
            bystander
        ],
        [[3; 1000], [4; 1000], [9; 1000]]
    );
    invalid(
        queue.write_async(&mut dropped, vec![0; 2]).wait(),
        &["write 2 elements", "of 1000"],
    );
    invalid(
        queue.read_async(&slow, Vec::new()).wait(),
        &["read 1 elements", "of 0"],
    );
    Ok(())
}

#[test]
fn clones_are_one_queue_that_lives_as_long_as_the_last() -> Result<()> {
    let first = queue();
    let (clone, mut buffer) = (first.clone(), first.zeros::<u8>(1)?);
    assert_eq!(clone.as_raw(), first.as_raw());
    first.write(&mut buffer, &[5])?;
    drop(first);
    assert_eq!(
        std::thread::spawn(move || clone.download(&buffer))
            .join()
            .unwrap()?,
        [5]
    );
    Ok(())
}
