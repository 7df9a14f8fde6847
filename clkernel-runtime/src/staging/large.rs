//! Large transfers of ordinary memory, through pinned chunks on several threads.
//!
//! NVIDIA's driver copies ordinary memory through a pinned area on one thread, and that copy is
//! several times slower than the bus. Here each thread has its own pinned chunk, so that one copies
//! while another's chunk is on the bus. Every call is blocking, so no event is needed and no
//! borrowed memory is ever in the driver's hands.

use std::sync::Mutex;
use std::thread;

use super::pinned::PinnedBlock;
use crate::Result;
use crate::driver::{self, Mem};
use crate::lock::lock;

const CHUNK: usize = 4 << 20;

/// With fewer threads than this, or fewer bytes than `MIN_TRANSFER`, the driver is faster.
const MIN_THREADS: usize = 4;
const MAX_THREADS: usize = 8;
pub(super) const MIN_TRANSFER: usize = 16 << 20;

/// Pinning the chunks takes as long as staging saves on about this many bytes, so a program that
/// moves fewer never pays for it.
const BREAK_EVEN: usize = 256 << 20;

pub(super) struct Chunks {
    threads: usize,
    /// The bytes of large transfers so far, up to `BREAK_EVEN`.
    traffic: usize,
    blocks: Vec<PinnedBlock>,
}

impl Chunks {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: threads.min(MAX_THREADS),
            traffic: 0,
            blocks: Vec::new(),
        }
    }

    /// Counts a transfer, pins the chunks once that pays, and tells whether there are any.
    pub(super) fn prepare(
        &mut self,
        bytes: usize,
        pin: impl Fn(usize) -> Result<PinnedBlock>,
    ) -> bool {
        if self.traffic < BREAK_EVEN && self.threads >= MIN_THREADS {
            self.traffic += bytes;
            if self.traffic >= BREAK_EVEN {
                let blocks: Result<_> = (0..self.threads).map(|_| pin(CHUNK)).collect();
                self.blocks = blocks.unwrap_or_else(|error| {
                    tracing::debug!(target: "clkernel", %error, "large transfers will not be staged");
                    Vec::new()
                });
            }
        }
        !self.blocks.is_empty()
    }

    pub(super) fn write(
        &mut self,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        data: &[u8],
    ) -> Result<()> {
        let size = self.piece_size(data.len());
        self.share(queue, data.chunks(size), |index, piece, pinned| {
            let pinned = &mut pinned[..piece.len()];
            pinned.copy_from_slice(piece);
            queue.write(mem, offset + index * size, pinned)
        })
    }

    pub(super) fn read(
        &mut self,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        into: &mut [u8],
    ) -> Result<()> {
        let size = self.piece_size(into.len());
        self.share(queue, into.chunks_mut(size), |index, piece, pinned| {
            let pinned = &mut pinned[..piece.len()];
            queue.read(mem, offset + index * size, pinned)?;
            piece.copy_from_slice(pinned);
            Ok(())
        })
    }

    /// Gives every thread a piece, in whole pages.
    fn piece_size(&self, bytes: usize) -> usize {
        bytes
            .div_ceil(self.blocks.len())
            .next_multiple_of(4096)
            .min(CHUNK)
    }

    /// Calls `transfer` for each piece, with its index and the calling thread's pinned chunk.
    fn share<P>(
        &mut self,
        queue: &driver::Queue,
        pieces: impl Iterator<Item = P> + Send,
        transfer: impl Fn(usize, P, &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        // The driver busy-waits, so earlier commands are awaited here, on one thread instead of all.
        queue.finish()?;
        let pieces = Mutex::new(pieces.enumerate());
        let outcome = Mutex::new(Ok(()));
        let work = |block: &mut PinnedBlock| {
            let mut remaining = std::iter::from_fn(|| lock(&pieces).next());
            let result =
                remaining.try_for_each(|(index, piece)| transfer(index, piece, block.bytes_mut()));
            if result.is_err() {
                *lock(&outcome) = result;
            }
        };
        let (own, others) = self.blocks.split_at_mut(1);
        thread::scope(|scope| {
            for block in others {
                // A thread that cannot start leaves its share to the rest.
                let _ = thread::Builder::new().spawn_scoped(scope, || work(block));
            }
            work(&mut own[0]);
        });
        lock(&outcome).clone()
    }
}
