//! Host memory that the device reads and writes without a copy in between.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::byte_size;
use crate::context::Context;
use crate::driver::{self, Mem};
use crate::lock::lock;
use crate::{Error, Queue, Result};

/// A driver's host allocation, mapped for its whole life.
pub(crate) struct PinnedBlock {
    start: NonNull<u8>,
    bytes: usize,
    mem: Mem,
    queue: Arc<driver::Queue>,
}

// SAFETY: the block is the only owner of its bytes, like a `Box<[u8]>`.
unsafe impl Send for PinnedBlock {}
// SAFETY: as above.
unsafe impl Sync for PinnedBlock {}

impl PinnedBlock {
    pub(crate) fn zeroed(
        context: &driver::Context,
        queue: &Arc<driver::Queue>,
        bytes: usize,
    ) -> Result<Self> {
        let mem = Mem::pinned(context, bytes)?;
        let start = queue.map(&mem, 0, bytes, true)?;
        // SAFETY: the mapping is writable and `bytes` long.
        unsafe { start.write_bytes(0, bytes) };
        Ok(Self {
            start,
            bytes,
            mem,
            queue: queue.clone(),
        })
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised, and no command ever uses `mem`.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.bytes) }
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // SAFETY: this is the mapping from `zeroed`, and nothing borrows it now.
        let unmapped = unsafe { self.queue.unmap(&self.mem, self.start) };
        if let Err(error) = unmapped.and_then(|()| self.queue.finish())
            && !driver::gone()
        {
            tracing::warn!(target: "clkernel", %error, "pinned memory was not unmapped");
        }
    }
}

/// Where a device's [`PinnedBuffer`]s lie, as start and end addresses, so that a transfer from one
/// is not staged.
#[derive(Default)]
pub(crate) struct PinnedRanges(Mutex<BTreeMap<usize, usize>>);

impl PinnedRanges {
    pub(crate) fn contains(&self, data: &[u8]) -> bool {
        let address = data.as_ptr().addr();
        let ranges = lock(&self.0);
        ranges
            .range(..=address)
            .next_back()
            .is_some_and(|(_, &end)| address < end)
    }
}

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
        let address = block.start.addr().get();
        // SAFETY: the padding is less than the slack.
        let first = unsafe {
            block
                .start
                .add(address.next_multiple_of(align_of::<T>()) - address)
        };
        lock(&context.pinned.0).insert(address, address + bytes);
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
            lock(&self.context.pinned.0).remove(&self.block.start.addr().get());
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
