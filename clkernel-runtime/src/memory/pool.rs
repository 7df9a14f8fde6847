//! Dropped buffers, kept for the next one of the same size.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use opencl_sys::CL_OUT_OF_RESOURCES;

use crate::driver::Mem;
use crate::lock::lock;
use crate::order::{Order, Timeline};
use crate::{Error, ErrorKind, Result};

const MAX_BLOCKS: usize = 64;
const MAX_BYTES: u64 = 256 << 20;

/// A memory object with the record of who is working on it, which follows it into the pool.
pub(crate) struct Block {
    pub mem: Mem,
    pub bytes: usize,
    pub order: Order,
}

/// What a block is for. Each use has its own share of the pool, so that none evicts another.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Buffer,
    /// An algorithm's, which may be as large as its input.
    Temporary,
    /// A few bytes that a kernel leaves on the host.
    Answer,
}

pub(crate) struct Pool([Share; 3]);

struct Share {
    max_bytes: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    /// Oldest first.
    blocks: VecDeque<Block>,
    bytes: usize,
}

impl Pool {
    pub(crate) fn new(global_memory: u64) -> Self {
        let sixteenth = global_memory / 16;
        Self(
            [MAX_BYTES.min(sixteenth), sixteenth, MAX_BYTES].map(|max_bytes| Share {
                max_bytes: max_bytes.try_into().unwrap_or(usize::MAX),
                kept: Mutex::default(),
            }),
        )
    }

    /// A block that another queue is still using stays here, since taking it would tie `timeline`
    /// to work that it has nothing to do with.
    pub(super) fn take(
        &self,
        purpose: Use,
        bytes: usize,
        timeline: &Arc<Timeline>,
    ) -> Option<Block> {
        self.take_if(purpose, bytes, |order| order.is_free_for(timeline))
    }

    /// A block that no queue is using.
    pub(super) fn take_idle(&self, bytes: usize) -> Option<Block> {
        self.take_if(Use::Buffer, bytes, Order::is_idle)
    }

    fn take_if(
        &self,
        purpose: Use,
        bytes: usize,
        is_free: impl Fn(&Order) -> bool,
    ) -> Option<Block> {
        let mut kept = lock(&self.0[purpose as usize].kept);
        let index = (kept.blocks.iter())
            .rposition(|block| block.bytes == bytes && is_free(&block.order))?;
        kept.bytes -= bytes;
        kept.blocks.remove(index)
    }

    pub(super) fn put(&self, purpose: Use, block: Block) {
        let share = &self.0[purpose as usize];
        if block.bytes > share.max_bytes {
            return;
        }
        // Declared first, so that the releases, which may block, come after the unlocking.
        let mut evicted = Vec::new();
        let mut kept = lock(&share.kept);
        kept.bytes += block.bytes;
        kept.blocks.push_back(block);
        while (kept.blocks.len() > MAX_BLOCKS || kept.bytes > share.max_bytes)
            && let Some(oldest) = kept.blocks.pop_front()
        {
            kept.bytes -= oldest.bytes;
            evicted.push(oldest);
        }
    }

    /// Runs a driver call; if memory runs out, gives back all that is kept and runs it again.
    ///
    /// Drivers allocate lazily, so this surrounds commands as well as the making of objects.
    #[inline(always)]
    pub(crate) fn retry_when_full<R>(&self, mut call: impl FnMut() -> Result<R>) -> Result<R> {
        match call() {
            Err(error) if self.make_room(&error) => call(),
            result => result,
        }
    }

    #[cold]
    fn make_room(&self, error: &Error) -> bool {
        if error.kind() != ErrorKind::OutOfMemory && error.code() != Some(CL_OUT_OF_RESOURCES) {
            return false;
        }
        let emptied = |share: &Share| std::mem::take(&mut *lock(&share.kept)).blocks;
        let blocks: Vec<_> = self.0.iter().flat_map(emptied).collect();
        for block in &blocks {
            // The memory is free only once its commands have ended. If they failed, the call that
            // is tried again reports it.
            let _ = block.order.finish();
        }
        !blocks.is_empty()
    }
}
