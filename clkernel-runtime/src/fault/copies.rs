//! Pinned memory for copies of records. NVIDIA's driver reads into it four times as fast.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::batch::BATCH_LEN;
use super::report::Record;
use crate::Result;
use crate::staging::PinnedBlock;

const PAGE: usize = 4096;
const SIZE_CLASSES: usize = BATCH_LEN.ilog2() as usize + 1;

/// Gives zeroed, pinned memory of this many bytes.
pub(super) type Pin = Box<dyn Fn(usize) -> Result<PinnedBlock> + Send>;

/// Room for `len` records, which nothing else points to.
pub(super) struct HostCopy {
    start: NonNull<Record>,
    len: usize,
    _block: Arc<PinnedBlock>,
}

// SAFETY: the copy is the only owner of its bytes, like a `Box`.
unsafe impl Send for HostCopy {}

/// The copies that are not in use, by the power of two that they have room for.
pub(super) struct Copies {
    free: [Vec<HostCopy>; SIZE_CLASSES],
    pin: Pin,
}

impl Copies {
    pub(super) fn new(pin: Pin) -> Self {
        Self {
            free: Default::default(),
            pin,
        }
    }

    pub(super) fn take(&mut self, len: usize) -> Result<HostCopy> {
        let free = &mut self.free[size_class(len)];
        if let Some(copy) = free.pop() {
            return Ok(HostCopy { len, ..copy });
        }
        let room = len.next_power_of_two();
        let bytes = PAGE.max(room * size_of::<Record>());
        let mut block = (self.pin)(bytes)?;
        let first = NonNull::from(block.bytes_mut()).cast::<Record>();
        let block = Arc::new(block);
        let copy_at = |index| HostCopy {
            // SAFETY: each index below is of a record within the block.
            start: unsafe { first.add(index) },
            len,
            _block: block.clone(),
        };
        free.extend(
            (room..bytes / size_of::<Record>())
                .step_by(room)
                .map(copy_at),
        );
        Ok(copy_at(0))
    }

    pub(super) fn put_back(&mut self, copy: HostCopy) {
        self.free[size_class(copy.len)].push(copy);
    }
}

fn size_class(len: usize) -> usize {
    len.next_power_of_two().ilog2() as usize
}

impl HostCopy {
    pub(super) fn as_raw(&self) -> *mut [u8] {
        ptr::slice_from_raw_parts_mut(self.start.as_ptr().cast(), self.len * size_of::<Record>())
    }

    /// The records that hold a fault, with their places. They are emptied, so that a later read
    /// which the driver drops does not show them again.
    ///
    /// # Safety
    /// No command is still writing to the copy.
    pub(super) unsafe fn take_faults(&mut self) -> Vec<(usize, Record)> {
        // SAFETY: the block is initialised and alive, and the caller rules out a race.
        let bytes = unsafe { &mut *self.as_raw() };
        let mut faults = Vec::new();
        for (place, bytes) in bytes.chunks_exact_mut(size_of::<Record>()).enumerate() {
            let record: Record = bytemuck::pod_read_unaligned(bytes);
            if record != Record::default() {
                faults.push((place, record));
                bytes.fill(0);
            }
        }
        faults
    }
}
