//! Small reads into ordinary memory, through one pinned block.
//!
//! NVIDIA's driver takes a slower path for ordinary memory than a copy of our own costs. Small
//! writes gain nothing this way.

use std::sync::Mutex;

use super::staging::pinning_helps;
use crate::driver::{self, Mem};
use crate::memory::PinnedBlock;
use crate::{Device, Result};

const MAX_READ: usize = 1 << 20;

/// Pinning the block takes about as long as this many reads save.
const BREAK_EVEN: usize = 1000;

#[derive(Default)]
pub(super) struct Bounce(Mutex<State>);

#[derive(Default)]
struct State {
    reads: usize,
    block: Option<PinnedBlock>,
}

impl Bounce {
    #[inline]
    pub(super) fn read(
        &self,
        device: &Device,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        into: &mut [u8],
    ) -> Result<()> {
        if into.len() <= MAX_READ
            && pinning_helps(device, into)
            && let Ok(mut state) = self.0.try_lock()
            && let Some(block) = state.block(device)
        {
            let pinned = &mut block.bytes_mut()[..into.len()];
            queue.read(mem, offset, pinned)?;
            into.copy_from_slice(pinned);
            return Ok(());
        }
        queue.read(mem, offset, into)
    }
}

impl State {
    fn block(&mut self, device: &Device) -> Option<&mut PinnedBlock> {
        if self.reads < BREAK_EVEN {
            self.reads += 1;
            if self.reads == BREAK_EVEN {
                self.block = PinnedBlock::zeroed(device, MAX_READ).ok();
            }
        }
        self.block.as_mut()
    }
}
