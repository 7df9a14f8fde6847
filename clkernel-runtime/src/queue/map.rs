//! Lending device memory to a closure on the host.

use std::any::type_name;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::memory::Allocation;
use crate::order::Access;
use crate::{DeviceKind, DeviceSlice, Queue, Result};

impl Queue {
    /// Calls `look` with the elements as they are after the commands so far. On a CPU device they
    /// are not copied.
    ///
    /// ```
    /// # let queue = clkernel::Queue::new(&clkernel::Device::preferred()?)?;
    /// let mut buffer = queue.zeros::<u32>(100)?;
    /// queue.map_mut(&mut buffer, |numbers| numbers[7] = 5)?;
    /// assert_eq!(queue.map(&buffer, |numbers| numbers.iter().sum::<u32>())?, 5);
    /// # Ok::<(), clkernel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `slice` belongs to another device, or a fault has poisoned an element.
    pub fn map<T: Pod, R>(
        &self,
        slice: &DeviceSlice<T>,
        look: impl FnOnce(&[T]) -> R,
    ) -> Result<R> {
        let Some(mapping) = Mapping::new(self, slice, Access::Read)? else {
            return Ok(look(&self.download(slice)?));
        };
        // SAFETY: the mapping is aligned and covers the elements. Earlier writes have ended, and
        // the borrow of `slice` rules out new ones until it is gone.
        let result = look(unsafe { mapping.elements(slice.len()).as_ref() });
        mapping.end().map(|()| result)
    }

    /// Like [`map`](Self::map), and the device sees what `change` leaves in the elements.
    ///
    /// # Errors
    /// As for `map`.
    pub fn map_mut<T: Pod, R>(
        &self,
        slice: &mut DeviceSlice<T>,
        change: impl FnOnce(&mut [T]) -> R,
    ) -> Result<R> {
        let Some(mapping) = Mapping::new(self, slice, Access::Write)? else {
            let mut copy = self.download(slice)?;
            let result = change(&mut copy);
            return self.write(slice, &copy).map(|()| result);
        };
        // SAFETY: as in `map`, and the borrow rules out reads too.
        let result = change(unsafe { mapping.elements(slice.len()).as_mut() });
        mapping.end().map(|()| result)
    }

    /// Like `read_bytes`, from the start of memory that is on the host already.
    pub(crate) fn read_by_mapping(&self, allocation: &Allocation, into: &mut [u8]) -> Result<()> {
        assert!(into.len() <= allocation.bytes());
        let mapping = Mapping::of_bytes(self, allocation, [0, into.len()], Access::Read)?;
        // SAFETY: the mapping covers these bytes, and earlier writes have ended.
        into.copy_from_slice(unsafe { mapping.elements(into.len()).as_ref() });
        mapping.end()
    }
}

/// Unmaps when dropped, so that a panic in the closure leaves the buffer usable.
struct Mapping<'a> {
    queue: &'a Queue,
    allocation: &'a Allocation,
    access: Access,
    start: NonNull<u8>,
}

impl<'a> Mapping<'a> {
    /// `None` where the elements must be copied instead.
    fn new<T>(queue: &'a Queue, slice: &'a DeviceSlice<T>, access: Access) -> Result<Option<Self>> {
        let region = slice.region();
        // The other half of a split may be used meanwhile. Where a mapping is a second copy of
        // the buffer, OpenCL leaves that undefined.
        let shared_copy = region.split && queue.device().kind() != DeviceKind::Cpu;
        let Some(allocation) = region.allocation().filter(|_| !shared_copy) else {
            return Ok(None);
        };
        let mapping = Self::of_bytes(queue, allocation, [region.offset, region.bytes], access)?;
        if !mapping.start.cast::<T>().is_aligned() {
            tracing::debug!(target: "clkernel", element = type_name::<T>(), "copying a misaligned mapping");
            return mapping.end().map(|()| None);
        }
        Ok(Some(mapping))
    }

    fn of_bytes(
        queue: &'a Queue,
        allocation: &'a Allocation,
        [offset, bytes]: [usize; 2],
        access: Access,
    ) -> Result<Self> {
        let faults = &queue.timeline().faults;
        let (start, horizon) = queue.command(&[(allocation, access)], |driver| {
            let horizon = faults.before_wait()?;
            let _alone = allocation.lock_mappings();
            let is_writable = access == Access::Write;
            let start = driver.map(allocation.mem(), offset, bytes, is_writable)?;
            Ok((start, horizon))
        })?;
        let mapping = Self {
            queue,
            allocation,
            access,
            start,
        };
        // SAFETY: mapping has waited for all that was enqueued before it.
        unsafe { faults.after_wait(horizon) };
        allocation.marks.bytes(offset, bytes).check()?;
        Ok(mapping)
    }

    fn elements<T>(&self, len: usize) -> NonNull<[T]> {
        NonNull::slice_from_raw_parts(self.start.cast(), len)
    }

    fn end(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).unmap()
    }

    fn unmap(&mut self) -> Result<()> {
        self.queue
            .command(&[(self.allocation, self.access)], |driver| {
                let _alone = self.allocation.lock_mappings();
                // SAFETY: this runs once, when the closure that borrowed the mapping has returned.
                unsafe { driver.unmap(self.allocation.mem(), self.start) }
            })
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.unmap() {
            tracing::warn!(target: "clkernel", %error, "a buffer was not unmapped");
        }
    }
}
