//! A download that the host does not wait for.

use std::fmt;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::ptr;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytemuck::Pod;

use crate::driver::Work;
use crate::order::{Access, Checkpoint};
use crate::queue::host_vec;
use crate::{DeviceSlice, Error, Event, Queue, Result};

/// The future of [`Queue::download_async`].
///
/// It owns the memory that the driver writes to, so it borrows nothing and can be dropped or
/// forgotten at any time.
#[must_use = "the data is lost unless the download is awaited"]
pub struct Download<T: Send + 'static>(Option<Result<Transfer<T>>>);

struct Transfer<T: Send + 'static> {
    /// In the driver's hands until `read` has ended.
    data: ManuallyDrop<Vec<T>>,
    read: Option<Event>,
}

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
        Download(Some(Transfer::start(self, from)))
    }
}

impl<T: Pod + Send> Transfer<T> {
    fn start(queue: &Queue, from: &DeviceSlice<T>) -> Result<Self> {
        let data = ManuallyDrop::new(host_vec::<T>(from.len())?);
        let mut transfer = Self { data, read: None };
        let region = from.region();
        if let Some(allocation) = region.allocation() {
            let into =
                ptr::slice_from_raw_parts_mut(transfer.data.as_mut_ptr().cast(), region.bytes);
            let read = queue.command(&[(allocation, Access::Read)], |driver| {
                let duties = queue.timeline().faults.before_event()?;
                let began = Instant::now();
                // SAFETY: `data` is neither touched nor freed before `read` has ended.
                let event = unsafe { driver.start_read(allocation.mem(), region.offset, into) }?;
                driver.note(Work::Transfer("read", Some(region.bytes)), began, &event);
                Ok(Checkpoint { event, duties })
            })?;
            transfer.read = Some(Event::new(read));
            queue.flush()?;
        }
        Ok(transfer)
    }
}

impl<T: Send + 'static> Drop for Transfer<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again. Moving a `Vec` leaves its elements where they are.
        let data = unsafe { ManuallyDrop::take(&mut self.data) };
        if let Some(read) = self.read.as_ref().map(Event::handle)
            && !matches!(read.outcome(), Ok(Some(_)))
            && let Err(error) = read.when_ended(move || drop(data))
        {
            tracing::warn!(target: "clkernel", %error, "leaking the memory of a dropped download");
        }
    }
}

impl<T: Send + 'static> Unpin for Download<T> {}

impl<T: Send + 'static> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let Some(Ok(Transfer {
            read: Some(read), ..
        })) = &mut self.0
        {
            ready!(Pin::new(read).poll(context))?;
        }
        let finished = || Err(Error::invalid("the download has already given its result"));
        let mut transfer = self.0.take().unwrap_or_else(finished)?;
        Poll::Ready(Ok(std::mem::take(&mut *transfer.data)))
    }
}

impl<T: Send + 'static> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download").finish_non_exhaustive()
    }
}
