//! Host memory that the device reads and writes without a copy in between.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

use super::byte_size;
use crate::context::Context;
use crate::driver;
use crate::staging::PinnedBlock;
use crate::{Error, Queue, Result};

/// A `[T]` in page-locked host memory, which a GPU transfers at the full speed of its bus.
///
/// Use it wherever a transfer takes a host slice. It is slow to make, so keep it for many.
///
/// ```
/// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
/// let mut host = queue.pinned::<u32>(1024)?;
/// host.fill(7);
/// let buffer = queue.upload(&host)?;
/// queue.read(&buffer.slice(..2)?, &mut host[..2])?;
/// assert_eq!(host[1], 7);
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct PinnedBuffer<T> {
    elements: NonNull<[T]>,
    block: PinnedBlock,
    context: Arc<Context>,
}

// SAFETY: the buffer is the only owner of its elements, like a `Box<[T]>`.
unsafe impl<T: Send> Send for PinnedBuffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for PinnedBuffer<T> {}

impl Queue {
    /// `len` zeroed elements in page-locked host memory, for any queue of this device.
    ///
    /// # Errors
    /// [`ErrorKind::OutOfMemory`](crate::ErrorKind::OutOfMemory) if that is more than a buffer
    /// holds, or than the host can lock.
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        let (device, context) = (self.device(), self.context().clone());
        driver::usable()?;
        // The slack makes room for any alignment, and keeps an empty block from the driver.
        let bytes = byte_size::<T>(device, len)?.saturating_add(align_of::<T>());
        let block = context.pin(bytes).map_err(|e: Error| {
            e.context(format_args!(
                "cannot pin {bytes} bytes of host memory for {device}"
            ))
        })?;
        let address = block.start().addr().get();
        // SAFETY: the padding is less than the slack.
        let first = unsafe {
            block
                .start()
                .add(address.next_multiple_of(align_of::<T>()) - address)
        };
        context.staging.pinned.insert(&block);
        Ok(PinnedBuffer {
            elements: NonNull::slice_from_raw_parts(first.cast(), len),
            block,
            context,
        })
    }
}

impl<T> PinnedBuffer<T> {
    pub(crate) fn as_raw_elements(&mut self) -> *mut [T] {
        self.elements.as_ptr()
    }
}

impl<T> Deref for PinnedBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements lie aligned in the block, and any bytes are valid for a `Pod` type.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> DerefMut for PinnedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { self.elements.as_mut() }
    }
}

impl<T> Drop for PinnedBuffer<T> {
    fn drop(&mut self) {
        if !driver::gone() {
            self.context.staging.pinned.remove(&self.block);
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
