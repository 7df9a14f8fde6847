//! The pinned block that small reads go through.
//!
//! NVIDIA's driver reads into ordinary memory slowly. Reading into pinned memory and copying from
//! there is faster. Small writes gain nothing.

use super::pinned::PinnedBlock;
use crate::Result;

pub(super) const MAX_READ: usize = 1 << 20;

/// Pinning the block takes about as long as this many reads save.
const BREAK_EVEN: usize = 1000;

#[derive(Default)]
pub(super) struct SmallReads {
    count: usize,
    block: Option<PinnedBlock>,
}

impl SmallReads {
    /// Counts a read, and gives the block once there have been enough to pay for it.
    pub(super) fn block(
        &mut self,
        pin: impl FnOnce(usize) -> Result<PinnedBlock>,
    ) -> Option<&mut [u8]> {
        if self.count < BREAK_EVEN {
            self.count += 1;
            if self.count == BREAK_EVEN {
                self.block = pin(MAX_READ).ok();
            }
        }
        self.block.as_mut().map(PinnedBlock::bytes_mut)
    }
}
