//! Transfers that the host does not wait for. Each owns its host memory meanwhile.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytemuck::Pod;

use crate::driver::Gate;
use crate::order::Access;
use crate::queue::{host_vec, same_length};
use crate::{DeviceSlice, Error, Event, PinnedBuffer, Queue, Result};

/// The most bytes of ordinary memory that every driver takes without blocking.
const MAX_UNGATED: usize = 1 << 20;

/// Host memory that a [`Transfer`] can own: a `Vec` or a [`PinnedBuffer`].
pub trait HostMemory<T>: Stationary<T> + Send + 'static {}

impl<T, H: Stationary<T> + Send + 'static> HostMemory<T> for H {}

/// # Safety
/// The elements stay where they are when their owner is moved.
pub unsafe trait Stationary<T> {
    const IS_PINNED: bool;

    fn elements(&mut self) -> *mut [T];
}

// SAFETY: the elements are on the heap.
unsafe impl<T> Stationary<T> for Vec<T> {
    const IS_PINNED: bool = false;

    fn elements(&mut self) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(self.as_mut_ptr(), self.len())
    }
}

// SAFETY: the elements are in the driver's memory.
unsafe impl<T> Stationary<T> for PinnedBuffer<T> {
    const IS_PINNED: bool = true;

    fn elements(&mut self) -> *mut [T] {
        self.as_raw_elements()
    }
}

/// A transfer in progress, from [`Queue::write_async`] or [`Queue::read_async`]. Waiting for it, or
/// awaiting it on any executor, gives its host memory back.
///
/// It borrows nothing, and can be dropped or forgotten at any time. The transfer still takes place.
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut buffer = queue.zeros::<u32>(1024)?;
/// let mut frame = queue.pinned::<u32>(1024)?;
/// frame.fill(7);
/// let sending = queue.write_async(&mut buffer, frame);
/// let fetching = queue.read_async(&buffer, vec![0; 1024]);
/// // The host is free meanwhile.
/// frame = sending.wait()?;
/// assert_eq!(fetching.wait()?, *frame);
/// # Ok::<(), clkernel::Error>(())
/// ```
#[must_use = "the host memory is lost unless the transfer is waited for"]
pub struct Transfer<H: Send + 'static> {
    /// In the driver's hands until the command has ended. `None` once it has been given back.
    host: Option<H>,
    /// `None` if there is nothing to move.
    command: Result<Option<Event>>,
}

/// The future of [`Queue::download_async`].
///
/// It owns the memory that the driver writes to, so it borrows nothing and can be dropped or
/// forgotten at any time.
#[must_use = "the data is lost unless the download is awaited"]
pub struct Download<T: Send + 'static>(Transfer<Vec<T>>);

impl Queue {
    /// Starts to copy `from` to the host, and gives a future of the copy, for any executor.
    ///
    /// The copy has the elements as they are after the commands so far, whenever it is awaited.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let mut buffer = queue.upload(&[1u8, 2])?;
    /// let before = queue.download_async(&buffer);
    /// queue.fill(&mut buffer, 9)?;
    /// assert_eq!(before.await?, [1, 2]);
    /// # Ok::<(), clkernel::Error>(()) }).unwrap();
    /// ```
    pub fn download_async<T: Pod + Send>(&self, from: &DeviceSlice<T>) -> Download<T> {
        Download(match host_vec(from.len()) {
            Ok(into) => self.read_async(from, into),
            Err(error) => Transfer {
                host: None,
                command: Err(error),
            },
        })
    }

    /// Starts to copy `from` into host memory of the same length, after the commands so far. An
    /// error comes from waiting for the result.
    pub fn read_async<T: Pod, H: HostMemory<T>>(
        &self,
        from: &DeviceSlice<T>,
        into: H,
    ) -> Transfer<H> {
        Transfer::start(self, from, into, Access::Read)
    }

    /// Starts to copy host memory of the same length to the device, after the commands so far. An
    /// error comes from waiting for the result.
    pub fn write_async<T: Pod, H: HostMemory<T>>(
        &self,
        to: &mut DeviceSlice<T>,
        data: H,
    ) -> Transfer<H> {
        Transfer::start(self, to, data, Access::Write)
    }
}

impl<H: Send + 'static> Transfer<H> {
    fn start<T: Pod>(queue: &Queue, slice: &DeviceSlice<T>, mut host: H, access: Access) -> Self
    where
        H: Stationary<T>,
    {
        // SAFETY: `host` is neither touched nor freed before the command has ended.
        let command = unsafe { enqueue(queue, slice, &mut host, access) };
        Self {
            host: Some(host),
            command,
        }
    }

    /// Blocks until the transfer has ended, and gives the host memory back.
    ///
    /// # Errors
    /// If the lengths differ, the driver fails, or a fault had poisoned what was read.
    pub fn wait(mut self) -> Result<H> {
        if let Some(event) = self.command.as_ref().map_err(Error::clone)? {
            event.wait()?;
        }
        self.take_host()
    }

    /// The command has ended.
    fn take_host(&mut self) -> Result<H> {
        let again = || Error::invalid("the transfer has already given its result");
        self.host.take().ok_or_else(again)
    }
}

/// On an error, nothing is left that uses `host`.
///
/// # Safety
/// The elements of `host` stay allocated and untouched until the event has ended.
unsafe fn enqueue<T: Pod, H: Stationary<T>>(
    queue: &Queue,
    slice: &DeviceSlice<T>,
    host: &mut H,
    access: Access,
) -> Result<Option<Event>> {
    let (host, region) = (host.elements(), slice.region());
    match access {
        Access::Read => same_length("read", slice.len(), host.len())?,
        Access::Write => same_length("write", host.len(), slice.len())?,
    }
    let Some((allocation, footprint)) = region.located() else {
        return Ok(None);
    };
    let (mem, offset) = (allocation.mem(), region.offset);
    let bytes = std::ptr::slice_from_raw_parts_mut(host.cast(), region.bytes);
    let would_block = queue.device().driver_profile().blocks_on_ordinary_memory
        && !H::IS_PINNED
        && region.bytes > MAX_UNGATED;

    let checkpoint = queue.command_with_event(allocation, access, region.split, |driver| {
        let gate = would_block.then(|| Gate::new(&queue.context().handle));
        let gate = gate.transpose()?;
        // SAFETY: the caller's condition is passed on.
        unsafe {
            match access {
                Access::Read => driver.start_read(mem, offset, bytes, gate.as_ref()),
                Access::Write => driver.start_write(mem, offset, bytes, gate.as_ref()),
            }
        }
    })?;
    if access == Access::Write {
        footprint.clear();
    }
    let moved = footprint.snapshot();

    // Should this fail, the command is still enqueued, and waiting for it flushes again.
    if let Err(error) = queue.flush() {
        checkpoint.event.wait().map_err(|_| error)?;
    }
    let faults = queue.timeline().faults.clone();
    Ok(Some(Event::of_transfer(checkpoint, faults, moved)))
}

impl<H: Send + 'static> Drop for Transfer<H> {
    fn drop(&mut self) {
        if let Some(host) = self.host.take()
            && let Ok(Some(event)) = &self.command
            && !matches!(event.handle().outcome(), Ok(Some(_)))
            && let Err(error) = event.handle().when_ended(move || drop(host))
        {
            tracing::warn!(target: "clkernel", %error, "leaking the memory of a dropped transfer");
        }
    }
}

impl<H: Send + 'static> Unpin for Transfer<H> {}

impl<H: Send + 'static> Future for Transfer<H> {
    type Output = Result<H>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<H>> {
        if let Some(event) = self.command.as_mut().map_err(|error| error.clone())? {
            ready!(Pin::new(event).poll(context))?;
        }
        Poll::Ready(self.take_host())
    }
}

impl<T: Send + 'static> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context)
    }
}

impl<H: Send + 'static> fmt::Debug for Transfer<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").finish_non_exhaustive()
    }
}

impl<T: Send + 'static> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download").finish_non_exhaustive()
    }
}
