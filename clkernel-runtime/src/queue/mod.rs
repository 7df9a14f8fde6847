//! Queues, and the commands that move data.

mod attachment;
mod command;
mod fill;
mod map;
mod outbox;
mod profiled;
mod rect;
mod stop;
mod transfer;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use once_cell::sync::OnceCell;

pub use rect::Corner;
pub(crate) use transfer::{host_vec, same_length};

use self::attachment::Attachment;
use self::outbox::Outbox;
use crate::context::Context;
use crate::fault::{Log, PINNED_BYTES};
use crate::order::Timeline;
use crate::profile::{self, Recorder};
use crate::{Device, Error, Event, Result, driver};

/// Runs commands on a device, one after another.
///
/// Calls that give data to the host wait for it, and so does a `write` of more than 64 KiB. No other
/// call waits for earlier commands. Clones are the same queue.
///
/// Commands on different queues may overlap, except that those on one buffer or image take
/// effect in program order. Dropping the last clone waits for its commands, and prints each fault
/// that nothing has reported. After a timeout or in a panic, it [cancels](Self::cancel) them first.
///
/// ```
/// use clkernel::{Device, Queue};
///
/// let device = Device::preferred()?;
/// let (first, second) = (Queue::new(&device)?, Queue::new(&device)?);
/// let mut buffer = first.zeros::<i32>(2)?;
/// first.fill(&mut buffer, 5)?;
/// assert_eq!(second.download(&buffer)?, [5, 5]);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    timeline: Arc<Timeline>,
    pub(crate) kernels: Arc<Attachment>,
    pub(crate) slate: Arc<Attachment>,
    /// For `time` alone: profiling slows every command of a queue that has it.
    profiler: Arc<OnceCell<driver::Queue>>,
    lifetime: Arc<Lifetime>,
    context: Arc<Context>,
    device: Device,
}

/// What ends when the last clone of a queue is dropped.
struct Lifetime {
    outbox: Outbox,
    recorder: Option<Arc<Recorder>>,
    timeline: Arc<Timeline>,
    context: Arc<Context>,
}

impl Queue {
    /// A new queue on `device`.
    ///
    /// # Errors
    /// If the device cannot be used, or `CLKERNEL_PROFILE` names a file that cannot be written.
    pub fn new(device: &Device) -> Result<Self> {
        if profile::is_wanted_for_all()? {
            return Self::recorded(device, false);
        }
        Self::wrap(device, device.context()?.new_queue(false)?, None)
    }

    pub(crate) fn wrap(
        device: &Device,
        queue: driver::Queue,
        recorder: Option<Arc<Recorder>>,
    ) -> Result<Self> {
        let context = device.context()?.clone();
        context.queues.fetch_add(1, Ordering::Relaxed);
        let timeline = Arc::new(Timeline::new(queue, context.extension()));
        driver::exit::register_handler();
        if device.driver_profile().compiles_in_background {
            driver::exit::wait_for(&timeline.queue);
        }
        Ok(Self {
            lifetime: Arc::new(Lifetime {
                outbox: Outbox::default(),
                recorder,
                timeline: timeline.clone(),
                context: context.clone(),
            }),
            timeline,
            kernels: Arc::default(),
            slate: Arc::default(),
            profiler: Arc::default(),
            context,
            device: device.clone(),
        })
    }

    /// The device that runs the commands.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Starts the commands so far, without waiting for them. A driver may otherwise hold them back
    /// until something waits.
    ///
    /// # Errors
    /// Only if the driver fails.
    pub fn flush(&self) -> Result<()> {
        self.timeline.queue.flush()
    }

    /// Waits for all commands so far.
    ///
    /// # Errors
    /// [`ErrorKind::Fault`](crate::ErrorKind::Fault) if a launch of this queue had a fault that no call has returned yet. Of
    /// several it gives the first, with a count of the rest.
    pub fn finish(&self) -> Result<()> {
        driver::usable()?;
        let horizon = self.timeline.drain(driver::Queue::finish)?;
        self.timeline.faults.report(horizon)
    }

    /// An event that happens when all commands so far have ended.
    ///
    /// # Errors
    /// Only if the driver fails. A kernel's fault comes from waiting for the event.
    pub fn event(&self) -> Result<Event> {
        driver::usable()?;
        let checkpoint = self.timeline.checkpoint()?;
        self.flush()?;
        Ok(Event::reporting(checkpoint, self.timeline.faults.clone()))
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.timeline
    }

    #[inline]
    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Where the queue's launches record their faults.
    #[inline]
    pub(crate) fn fault_log(&self) -> Result<&Arc<Log>> {
        self.timeline.faults.log(|| self.new_fault_log())
    }

    #[cold]
    fn new_fault_log(&self) -> Result<Log> {
        // NVIDIA's driver reads into pinned memory four times as fast.
        let gains_by_pinning = self.device.driver_profile().staging_threads.is_some();
        let pinned = gains_by_pinning.then(|| self.context.pin(PINNED_BYTES));
        Log::new(
            &self.context.handle,
            self.timeline.queue.clone(),
            pinned.transpose()?,
        )
    }

    pub(crate) fn profiler(&self) -> Result<&driver::Queue> {
        self.profiler
            .get_or_try_init(|| self.context.new_queue(true))
    }

    pub(crate) fn check_owner(&self, what: &str, owner: &Device) -> Result<()> {
        let device = &self.device;
        if owner == device {
            return Ok(());
        }
        let other = if owner.id() == device.id() {
            "context of the same device"
        } else {
            "device"
        };
        Err(Error::invalid(format_args!(
            "the {what} belongs to another {other} ({owner}) than the queue ({device})"
        )))
    }
}

impl Drop for Lifetime {
    fn drop(&mut self) {
        if driver::gone() {
            return self.outbox.leak();
        }
        match stop::finish_for_good(&self.timeline) {
            Ok(()) => _ = self.context.queues.fetch_sub(1, Ordering::Release),
            // It stays counted, so that the other queues go on waiting for its commands.
            Err(error) => {
                self.outbox.leak();
                tracing::warn!(target: "clkernel", %error, "a dropped queue did not finish")
            }
        }
        self.timeline.faults.print_unreported();
        if let Some(recorder) = &self.recorder {
            recorder.close();
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
