//! Host memory that we allocate on a driver's behalf, so that running out of it is an error.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::{Error, ErrorKind, Result};

/// An allocation fails unless it leaves this much free. The driver needs memory for its commands
/// and its compiler too, and crashes without it.
const RESERVE: usize = 32 << 20;
/// Memory that small buffers have given back is fragmented, and counts in pieces of this size.
const RESERVE_PIECE: usize = 256 << 10;
/// Testing the reserve takes two system calls, so it is done once for this many allocated bytes.
const BYTES_PER_TEST: usize = 1 << 20;
/// A generous estimate of what a driver allocates to keep track of one memory object.
const DRIVER_OVERHEAD: usize = 4 << 10;

/// Drivers free a released buffer on a thread of their own, so a failed allocation is retried.
const RETRIES: usize = 50;
const RETRY_DELAY: Duration = Duration::from_millis(2);

static UNTESTED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub(crate) enum Contents {
    Uninitialized,
    Zeros,
}

#[derive(Debug)]
pub(crate) struct HostBlock {
    base: NonNull<u8>,
    layout: Layout,
    alignment: usize,
}

// SAFETY: the block is the only owner of its bytes, and never reads or writes them itself.
unsafe impl Send for HostBlock {}
// SAFETY: as above.
unsafe impl Sync for HostBlock {}

impl HostBlock {
    pub(super) fn new(bytes: usize, alignment: usize, contents: Contents) -> Result<Self> {
        for _ in 0..RETRIES {
            match Self::allocate(bytes, alignment, contents) {
                Some(block) if reserve_remains(bytes) => return Ok(block),
                _ => thread::sleep(RETRY_DELAY),
            }
        }
        Err(Error::new(
            ErrorKind::OutOfMemory,
            "the host, whose memory this device uses, has too little left",
        ))
    }

    /// The start is aligned by hand. Asked for a large alignment, the allocator would write the
    /// zeros itself instead of mapping pages that the system zeroes at their first use.
    fn allocate(bytes: usize, alignment: usize, contents: Contents) -> Option<Self> {
        let padded = bytes.checked_next_multiple_of(alignment)?;
        let layout = Layout::array::<u8>(padded.checked_add(alignment)?).ok()?;
        // SAFETY: the size is at least the alignment, and so not zero.
        let base = unsafe {
            match contents {
                Contents::Uninitialized => System.alloc(layout),
                Contents::Zeros => System.alloc_zeroed(layout),
            }
        };
        NonNull::new(base).map(|base| Self {
            base,
            layout,
            alignment,
        })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        let align = |address: usize| address.next_multiple_of(self.alignment);
        let address = self.base.addr().get();
        // SAFETY: the allocation has `alignment` bytes to spare.
        unsafe { self.base.add(align(address) - address) }
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: this is the pointer and the layout from `allocate`.
        unsafe { System.dealloc(self.base.as_ptr(), self.layout) };
    }
}

fn reserve_remains(allocated: usize) -> bool {
    let cost = allocated.min(BYTES_PER_TEST) + DRIVER_OVERHEAD;
    if UNTESTED_BYTES.fetch_add(cost, Relaxed) + cost < BYTES_PER_TEST {
        return true;
    }
    let remains = can_allocate(1, RESERVE) || can_allocate(RESERVE / RESERVE_PIECE, RESERVE_PIECE);
    if remains {
        UNTESTED_BYTES.store(0, Relaxed);
    }
    remains
}

fn can_allocate(count: usize, bytes: usize) -> bool {
    if count == 0 {
        return true;
    }
    // Without `black_box`, the optimiser may remove an allocation that nothing uses.
    let block = black_box(HostBlock::allocate(bytes, 1, Contents::Uninitialized));
    block.is_some() && can_allocate(count - 1, bytes)
}
