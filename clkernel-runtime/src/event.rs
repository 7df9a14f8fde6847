//! Waiting for a queue, by blocking or with `.await`.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use crate::fault::{Snapshot, Watch};
use crate::lock::lock;
use crate::order::Checkpoint;
use crate::{Result, driver};

/// A point in a queue, from [`Queue::event`](crate::Queue::event).
///
/// It is a future that needs no particular executor: a thread of clkernel's wakes it.
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let buffer = queue.zeros::<u8>(1 << 20)?;
/// let zeroed = queue.event()?;
/// // The host is free meanwhile.
/// zeroed.wait()?;
/// # Ok::<(), clkernel::Error>(())
/// ```
#[must_use = "an event does nothing unless it is waited for"]
pub struct Event {
    checkpoint: Checkpoint,
    faults: Arc<Watch>,
    duty: Duty,
    /// Shared with the driver's callback, once there is one.
    signal: Option<Arc<Mutex<Signal>>>,
}

/// Which faults waiting for an event gives.
enum Duty {
    /// Those of its queue that nobody has been given.
    Report,
    /// That of the bytes which a transfer has moved.
    Check(Snapshot),
}

#[derive(Default)]
struct Signal {
    ended: bool,
    waker: Option<Waker>,
}

impl Event {
    pub(crate) fn reporting(checkpoint: Checkpoint, faults: Arc<Watch>) -> Self {
        Self {
            checkpoint,
            faults,
            duty: Duty::Report,
            signal: None,
        }
    }

    pub(crate) fn of_transfer(checkpoint: Checkpoint, faults: Arc<Watch>, moved: Snapshot) -> Self {
        Self {
            checkpoint,
            faults,
            duty: Duty::Check(moved),
            signal: None,
        }
    }

    pub(crate) fn handle(&self) -> &driver::Event {
        &self.checkpoint.event
    }

    /// Blocks until the commands before the event have ended.
    ///
    /// # Errors
    /// If one of them failed, or had a fault that no call has returned yet.
    pub fn wait(&self) -> Result<()> {
        self.handle().wait()?;
        // SAFETY: the event has ended.
        unsafe { self.conclude() }
    }

    /// Whether they have ended, without blocking.
    ///
    /// # Errors
    /// If one of them failed, or had a fault that no call has returned yet.
    pub fn is_complete(&self) -> Result<bool> {
        let has_ended = self.handle().outcome()?.transpose()?.is_some();
        if has_ended {
            // SAFETY: the event has ended.
            unsafe { self.conclude() }?;
        }
        Ok(has_ended)
    }

    /// # Safety
    /// The event has ended.
    unsafe fn conclude(&self) -> Result<()> {
        // SAFETY: the horizon was taken before the event's command was enqueued.
        unsafe { self.faults.after_wait(self.checkpoint.horizon) };
        match &self.duty {
            Duty::Report => self.faults.report(self.checkpoint.horizon),
            Duty::Check(moved) => moved.check(),
        }
    }

    fn subscribe(&self) -> Result<Arc<Mutex<Signal>>> {
        let signal = Arc::<Mutex<Signal>>::default();
        let shared = signal.clone();
        self.handle().when_ended(move || {
            let ended = Signal {
                ended: true,
                waker: None,
            };
            let waiting = std::mem::replace(&mut *lock(&shared), ended);
            waiting.waker.into_iter().for_each(Waker::wake);
        })?;
        Ok(signal)
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        let signal = match self.signal.take() {
            Some(signal) => signal,
            None => self.subscribe()?,
        };
        let mut signal = lock(self.signal.insert(signal));
        let replaced = signal.waker.replace(context.waker().clone());
        let ended = signal.ended;
        drop(signal);
        drop(replaced);
        if ended {
            // A driver may call back just before it publishes the status.
            context.waker().wake_by_ref();
        }
        Poll::Pending
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Some(signal) = self.signal.as_ref().filter(|_| !driver::gone()) {
            let waker = lock(signal).waker.take();
            drop(waker);
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
