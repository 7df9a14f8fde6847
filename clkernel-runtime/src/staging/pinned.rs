//! Blocks of host memory that the device reads and writes without a copy in between.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::slice;
use std::sync::{Arc, Mutex};

use crate::Result;
use crate::driver::{self, Contents, HostBlock, Mem};
use crate::lock::lock;

pub(crate) struct PinnedBlock {
    start: NonNull<u8>,
    bytes: usize,
    owner: Owner,
}

enum Owner {
    /// The driver allocated the block, and it is mapped for its whole life.
    Driver(Mem, Arc<driver::Queue>),
    /// The device computes in ordinary memory, so nothing needs to be pinned.
    Host { _block: HostBlock },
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
        let (start, owner) = match context.host_block(bytes, Contents::Zeros)? {
            Some(block) => (block.start(), Owner::Host { _block: block }),
            None => {
                let mem = Mem::pinned(context, bytes)?;
                let start = queue.map(&mem, 0, bytes, true)?;
                // SAFETY: the mapping is writable and `bytes` long.
                unsafe { start.write_bytes(0, bytes) };
                (start, Owner::Driver(mem, queue.clone()))
            }
        };
        Ok(Self {
            start,
            bytes,
            owner,
        })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised, and no command ever uses the owner's memory object.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.bytes) }
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        let Owner::Driver(mem, queue) = &self.owner else {
            return;
        };
        // SAFETY: this is the mapping from `zeroed`, and nothing borrows it now.
        let unmapped = unsafe { queue.unmap(mem, self.start) };
        if let Err(error) = unmapped.and_then(|()| queue.finish())
            && !driver::gone()
        {
            tracing::warn!(target: "clkernel", %error, "pinned memory was not unmapped");
        }
    }
}

/// The start and end addresses of the pinned blocks that users hold. A transfer from one of them
/// needs no staging.
#[derive(Default)]
pub(crate) struct PinnedRanges(Mutex<BTreeMap<usize, usize>>);

impl PinnedRanges {
    pub(crate) fn insert(&self, block: &PinnedBlock) {
        let start = block.start.addr().get();
        lock(&self.0).insert(start, start + block.bytes);
    }

    pub(crate) fn remove(&self, block: &PinnedBlock) {
        lock(&self.0).remove(&block.start.addr().get());
    }

    pub(super) fn contains(&self, data: &[u8]) -> bool {
        let address = data.as_ptr().addr();
        let ranges = lock(&self.0);
        let last_before = ranges.range(..=address).next_back();
        last_before.is_some_and(|(_, &end)| address < end)
    }
}
