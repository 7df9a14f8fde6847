//! Waiting for a queue, by blocking or with `.await`.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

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
    /// Shared with the driver's callback, once there is one.
    signal: Option<Arc<Mutex<Signal>>>,
}

#[derive(Default)]
struct Signal {
    ended: bool,
    waker: Option<Waker>,
}

impl Event {
    pub(crate) fn new(checkpoint: Checkpoint) -> Self {
        Self {
            checkpoint,
            signal: None,
        }
    }

    pub(crate) fn handle(&self) -> &driver::Event {
        &self.checkpoint.event
    }

    /// Blocks until the commands before the event have ended.
    ///
    /// # Errors
    /// If one of them failed, or has a fault that nothing has reported.
    pub fn wait(&self) -> Result<()> {
        self.handle().wait()?;
        // SAFETY: the event has ended.
        unsafe { self.checkpoint.duties.report() }
    }

    /// Whether they have ended, without blocking.
    ///
    /// # Errors
    /// If one of them failed, or has a fault that nothing has reported.
    pub fn is_complete(&self) -> Result<bool> {
        let has_ended = self.handle().outcome()?.transpose()?.is_some();
        if has_ended {
            // SAFETY: the event has ended.
            unsafe { self.checkpoint.duties.report() }?;
        }
        Ok(has_ended)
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
