//! Giving up on a queue's work.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::driver::{self, Mem, SharedWord, Sharing};
use crate::fault::CancelFlag;
use crate::order::{Checkpoint, Timeline};
use crate::{DeviceKind, Error, ErrorKind, Event, Queue, Result};

/// OpenCL has no wait with a limit, so the host polls: at first often, and then this rarely.
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);

impl Queue {
    /// Like [`finish`](Self::finish), but waits no longer than `limit`.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// clkernel::cl_kernel! {
    ///     kernel void follow(global const uint *next, global uint *end) {
    ///         while (next[*end] != 0) *end = next[*end];
    ///     }
    /// }
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let (next, mut end) = (queue.upload(&[1, 2, 0])?, queue.zeros(1)?);
    /// follow(&next, &mut end).run(&queue, 1)?;
    /// if queue.finish_timeout(Duration::from_secs(60)).is_err() {
    ///     queue.cancel()?;
    /// }
    /// assert_eq!(queue.download(&end)?, [2]);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::Timeout`] if work remains. It goes on until it ends or is
    /// [cancelled](Self::cancel), as it is if the queue is dropped before any wait has succeeded.
    /// Otherwise as for `finish`.
    pub fn finish_timeout(&self, limit: Duration) -> Result<()> {
        driver::usable()?;
        let end = finish_within(&self.timeline, limit)?;
        self.timeline.set_timed_out(end.is_none());
        match end {
            Some(end) => Event::reporting(end, self.timeline.faults.clone()).wait(),
            None => Err(Error::new(
                ErrorKind::Timeout,
                format_args!(
                    "the queue on {} has not finished within {limit:?}",
                    self.device
                ),
            )),
        }
    }

    /// Stops each loop that is not known to end, in all that `run` has launched on this queue so far.
    /// It does not wait, and any thread may call it.
    ///
    /// A launch that is stopped has a fault at the line of its loop. Other commands run to their end,
    /// and the queue stays usable.
    ///
    /// # Errors
    /// Only in a process that was forked.
    pub fn cancel(&self) -> Result<()> {
        driver::usable()?;
        self.timeline.faults.cancel();
        Ok(())
    }

    pub(crate) fn cancel_flag(&self) -> Result<&Arc<CancelFlag>> {
        let sharing = if self.device.info().shares_memory || self.device.kind() == DeviceKind::Cpu {
            Sharing::Direct
        } else if self.device.driver_profile().has_host_buffers {
            Sharing::HostBuffers
        } else {
            Sharing::Pinned
        };
        let context = &self.context.handle;
        let make = || {
            let shared = SharedWord::new(context, self.device.id(), sharing)?;
            Ok((shared, Mem::copy_of(context, &[0; 2 * size_of::<u32>()])?))
        };
        self.timeline.faults.cancel_flag(make)
    }
}

/// The last wait of a queue. After a timeout or in a panic it cancels first, and then gives up on
/// what cannot be cancelled, so that the program gets to show its error.
pub(super) fn finish_for_good(timeline: &Arc<Timeline>) -> Result<()> {
    if timeline.has_timed_out() || thread::panicking() {
        timeline.faults.cancel();
        if finish_within(timeline, driver::exit::LIMIT)?.is_none() {
            // Releasing a driver's queue may wait for it.
            std::mem::forget(timeline.clone());
            return Err(Error::new(
                ErrorKind::Timeout,
                "its work could not be cancelled",
            ));
        }
    }
    timeline.drain(driver::Queue::finish).map(drop)
}

/// A point after the commands so far, if the queue reaches it in time.
fn finish_within(timeline: &Timeline, limit: Duration) -> Result<Option<Checkpoint>> {
    let start = Instant::now();
    let end = timeline.checkpoint()?;
    timeline.queue.flush()?;
    while end.event.outcome()?.is_none() {
        let waited = start.elapsed();
        if waited >= limit {
            return Ok(None);
        }
        thread::sleep(
            (waited / 8)
                .clamp(SHORTEST_SLEEP, LONGEST_SLEEP)
                .min(limit - waited),
        );
    }
    Ok(Some(end))
}
