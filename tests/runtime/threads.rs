//! Threads that share a queue or a buffer, and the driver's own threads.

use std::pin::Pin;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use clkernel::{PinnedBuffer, Queue, Result};
use clkernel_testkit::Child;

use crate::{SLOW, queue, stir};

fn on_four_threads(work: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let work = &work;
        let threads = [1, 2, 3, 4].map(|n| scope.spawn(move || work(n)));
        threads.into_iter().try_for_each(|t| t.join().unwrap())
    })
}

#[test]
fn threads_map_one_buffer_at_the_same_time() -> Result<()> {
    if !Child::new().enter() {
        return Ok(());
    }
    let numbers: Vec<u32> = (0..256).collect();
    let shared = queue().upload(&numbers)?;
    on_four_threads(|_| {
        let queue = queue();
        for _ in 0..3000 {
            assert!(queue.map(&shared, |seen| seen == numbers)?);
        }
        Ok(())
    })
}

/// PoCL's `basic` device runs commands on the calling thread. Other drivers ignore the variable.
#[test]
fn threads_that_share_a_queue_read_what_they_wrote() -> Result<()> {
    let child = Child::new().env("POCL_DEVICES", "basic");
    if !child.env_remove("CLKERNEL_DEVICE").enter() {
        return Ok(());
    }
    let queue = queue();
    on_four_threads(|thread| {
        let mut own = queue.zeros::<u32>(512)?;
        for value in (0..4000).map(|round| 8 * round + thread) {
            queue.fill(&mut own, value)?;
            assert_eq!(queue.download(&own)?[511], value);
        }
        Ok(())
    })
}

/// A task whose executor has gone, so that its waker is its last owner.
struct Orphan {
    event: Mutex<clkernel::Event>,
    _pinned: PinnedBuffer<u8>,
    _queue: Queue,
    woken_on: Sender<Option<String>>,
}

impl Wake for Orphan {
    fn wake(self: Arc<Self>) {
        // A waker may wait for another future, which something else must then wake.
        let (queue, _busy) = busy_queue().unwrap();
        pollster::block_on(queue.event().unwrap()).unwrap();
        let report = self.woken_on.clone();
        drop(self);
        let name = thread::current().name().map(String::from);
        report.send(name).unwrap();
    }
}

fn busy_queue() -> Result<(Queue, clkernel::Event)> {
    let queue = queue();
    let (from, mut to) = (queue.zeros(4)?, queue.zeros(4)?);
    (0..8).try_for_each(|_| stir(SLOW, &from, &mut to).launch(&queue, 1))?;
    let event = queue.event()?;
    Ok((queue, event))
}

#[test]
fn wakers_and_their_destructors_stay_off_the_drivers_threads() -> Result<()> {
    if !Child::new().env("POCL_MAX_PTHREAD_COUNT", "1").enter() {
        return Ok(());
    }
    let (woken_on, woken) = channel();
    for _ in 0..5 {
        let pinned = queue().pinned(1)?;
        let (queue, event) = busy_queue()?;
        let task = Arc::new(Orphan {
            event: Mutex::new(event),
            _pinned: pinned,
            _queue: queue,
            woken_on: woken_on.clone(),
        });
        let waker = Waker::from(task.clone());
        let mut context = Context::from_waker(&waker);
        let poll = Pin::new(&mut *task.event.lock().unwrap()).poll(&mut context);
        drop((task, waker));
        // A driver that runs commands as they are flushed has nothing to wake.
        if poll.is_pending() {
            let name = woken.recv_timeout(Duration::from_secs(60)).unwrap();
            assert_eq!(name.as_deref(), Some("clkernel-events"));
        }
    }
    Ok(())
}
