//! Events and downloads on executors.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use clkernel::{Buffer, Queue, Result};
use clkernel_testkit::Child;

use crate::{SLOW, allocations, invalid, queue, stir, stir_on_host};

/// A buffer that a slow kernel is still writing, and what it will hold.
fn in_progress(queue: &Queue, len: usize) -> Result<(Buffer<u32>, Vec<u32>)> {
    let (from, mut to, mut expected) = (queue.upload(&[1])?, queue.zeros(len)?, vec![0; len]);
    for _ in 0..4 {
        stir_on_host(SLOW, &[1], &mut expected);
    }
    (0..4).try_for_each(|_| stir(SLOW, &from, &mut to).launch(queue, 1))?;
    Ok((to, expected))
}

async fn await_both() -> Result<()> {
    let queue = queue();
    let (mut buffer, expected) = in_progress(&queue, 3)?;
    let download = queue.download_async(&buffer);
    queue.fill(&mut buffer, 0)?;
    drop(buffer);
    assert_eq!(download.await?, expected);

    let _running = in_progress(&queue, 1)?;
    let earlier = queue.event()?;
    queue.event()?.await?;
    assert!(earlier.is_complete()?);
    assert_eq!(queue.download_async(&queue.zeros::<u8>(0)?).await?, []);
    earlier.wait()
}

#[test]
fn pollster_can_await() -> Result<()> {
    pollster::block_on(await_both())
}

#[test]
fn the_futures_executor_can_await_on_another_thread() -> Result<()> {
    let future = await_both();
    std::thread::spawn(|| futures_executor::block_on(future))
        .join()
        .unwrap()
}

#[test]
fn the_latest_waker_is_the_one_woken() -> Result<()> {
    let queue = queue();
    let (buffer, expected) = in_progress(&queue, 1)?;
    let mut download = pin!(queue.download_async(&buffer));
    let found = match download
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
    {
        Poll::Ready(found) => found,
        Poll::Pending => pollster::block_on(download.as_mut()),
    };
    assert_eq!(found?, expected);
    invalid(pollster::block_on(download), &["already"]);
    Ok(())
}

#[test]
fn a_dropped_download_is_freed_only_after_the_driver_is_done() -> Result<()> {
    const LEN: usize = 1 << 18;
    if !Child::new().enter() {
        return Ok(());
    }
    let queue = queue();
    let (mut buffer, _) = in_progress(&queue, LEN)?;
    queue.fill(&mut buffer, u32::MAX)?;
    std::mem::forget(queue.download_async(&buffer));
    let before = allocations::live_bytes();
    // The allocator would hand a download's memory out again at once, had it been freed.
    let mut bystanders = Vec::new();
    for _ in 0..8 {
        let _running = in_progress(&queue, 1)?;
        drop(queue.download_async(&buffer));
        bystanders.push(vec![1_u32; LEN]);
    }
    queue.finish()?;
    assert!(
        bystanders
            .into_iter()
            .all(|bystander| bystander == [1; LEN])
    );
    // Callbacks may run a little after the queue has finished.
    let freed = (0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        allocations::live_bytes() - before < LEN as isize
    });
    assert!(freed, "the dropped downloads were leaked");
    Ok(())
}
