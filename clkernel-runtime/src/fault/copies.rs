//! Host memory for copies of records.
//!
//! Pinning waits for the device, which may be busy with a kernel that never ends. So what is pinned
//! is pinned before the first launch, and further copies go to ordinary memory.

use std::ptr::{self, NonNull};

use super::batch::BATCH_LEN;
use super::report::Record;
use crate::staging::PinnedBlock;

/// Room for four full batches and some small ones.
pub(crate) const PINNED_BYTES: usize = (4 * BATCH_LEN + 64) * size_of::<Record>();

const SIZE_CLASSES: usize = BATCH_LEN.ilog2() as usize + 1;

/// Room for `len` records, which nothing else points to.
pub(super) struct HostCopy {
    start: NonNull<Record>,
    len: usize,
    /// The room, unless that is in the pinned block. It is reached only through `start`.
    _ordinary: Vec<Record>,
}

// SAFETY: the copy is the only user of its bytes, like a `Box`.
unsafe impl Send for HostCopy {}

/// It must outlive the copies that it gives out.
pub(super) struct Copies {
    /// Those that are not in use, by the power of two that they have room for.
    free: [Vec<HostCopy>; SIZE_CLASSES],
    /// The part of the pinned block that no copy has yet.
    unused: NonNull<[Record]>,
    _pinned: Option<PinnedBlock>,
}

// SAFETY: `unused` points into the block, which it owns.
unsafe impl Send for Copies {}

impl Copies {
    pub(super) fn new(mut pinned: Option<PinnedBlock>) -> Self {
        let bytes = pinned.as_mut().map_or(&mut [][..], PinnedBlock::bytes_mut);
        let len = bytes.len() / size_of::<Record>();
        Self {
            free: Default::default(),
            unused: NonNull::slice_from_raw_parts(NonNull::from(bytes).cast(), len),
            _pinned: pinned,
        }
    }

    pub(super) fn take(&mut self, len: usize) -> HostCopy {
        if let Some(copy) = self.free[size_class(len)].pop() {
            return HostCopy { len, ..copy };
        }
        let (room, mut ordinary) = (len.next_power_of_two(), Vec::new());
        let mut start = self.unused.cast::<Record>();
        if let Some(left) = self.unused.len().checked_sub(room) {
            // SAFETY: that many records are unused.
            self.unused = NonNull::slice_from_raw_parts(unsafe { start.add(room) }, left);
        } else {
            ordinary = vec![Record::default(); room];
            start = NonNull::from(&mut ordinary[..]).cast();
        }
        HostCopy {
            start,
            len,
            _ordinary: ordinary,
        }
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
        // SAFETY: the memory is initialised and alive, and the caller rules out a race.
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
