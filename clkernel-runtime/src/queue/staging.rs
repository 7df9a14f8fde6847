//! Large transfers of ordinary memory, through pinned chunks on several threads.
//!
//! NVIDIA's driver copies ordinary memory through a pinned area on one thread, and that copy is
//! several times slower than the bus. Here each thread has its own pinned chunk, so that one copies
//! while another's chunk is on the bus. Every call is blocking, so no event is needed and no
//! borrowed memory is ever in the driver's hands.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard};
use std::thread;

use super::bounce::Bounce;
use crate::driver::{self, Mem};
use crate::lock::lock;
use crate::memory::PinnedBlock;
use crate::{Device, Result, Vendor};

const CHUNK: usize = 4 << 20;

/// With fewer threads than this, or fewer bytes than `MIN_TRANSFER`, the driver is faster.
const MIN_THREADS: usize = 4;
const MAX_THREADS: usize = 8;
const MIN_TRANSFER: usize = 16 << 20;

/// Pinning the chunks takes as long as staging saves on about this many bytes, so a program that
/// moves fewer never pays for it.
const BREAK_EVEN: usize = 256 << 20;

#[derive(Default)]
pub(crate) struct Staging {
    chunks: Mutex<Chunks>,
    small_reads: Bounce,
}

#[derive(Default)]
struct Chunks {
    /// The bytes of large transfers so far, up to `BREAK_EVEN`.
    traffic: usize,
    blocks: Vec<PinnedBlock>,
}

impl Staging {
    #[inline]
    pub(super) fn write(
        &self,
        device: &Device,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        data: &[u8],
    ) -> Result<()> {
        match self.chunks_for(device, data) {
            Some(mut chunks) => chunks.write(queue, mem, offset, data),
            None => queue.write(mem, offset, data),
        }
    }

    #[inline]
    pub(super) fn read(
        &self,
        device: &Device,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        into: &mut [u8],
    ) -> Result<()> {
        match self.chunks_for(device, into) {
            Some(mut chunks) => chunks.read(queue, mem, offset, into),
            None => self.small_reads.read(device, queue, mem, offset, into),
        }
    }

    /// `None` leaves the transfer to the driver, as when another thread's has the chunks.
    #[inline]
    fn chunks_for(&self, device: &Device, host: &[u8]) -> Option<MutexGuard<'_, Chunks>> {
        if host.len() < MIN_TRANSFER || !pinning_helps(device, host) {
            return None;
        }
        let mut chunks = self.chunks.try_lock().ok()?;
        if chunks.traffic < BREAK_EVEN {
            chunks.traffic += host.len();
            let threads = thread::available_parallelism().map_or(1, NonZero::get);
            if chunks.traffic >= BREAK_EVEN && threads >= MIN_THREADS {
                chunks.blocks = pin(device, threads.min(MAX_THREADS)).unwrap_or_else(|error| {
                    tracing::debug!(target: "clkernel", %error, "large transfers will not be staged");
                    Vec::new()
                });
            }
        }
        Some(chunks).filter(|chunks| !chunks.blocks.is_empty())
    }
}

/// Whether a transfer of `host` can gain by going through pinned memory of ours.
#[inline]
pub(super) fn pinning_helps(device: &Device, host: &[u8]) -> bool {
    device.vendor() == Vendor::Nvidia && !device.pinned_ranges().contains(host)
}

fn pin(device: &Device, count: usize) -> Result<Vec<PinnedBlock>> {
    (0..count)
        .map(|_| PinnedBlock::zeroed(device, CHUNK))
        .collect()
}

impl Chunks {
    fn write(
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

    fn read(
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
        // The driver spins while it waits, which one thread can do as well as eight.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Queue;

    /// Only NVIDIA's devices are staged for, so this drives the chunks directly on any device.
    #[test]
    fn pieces_arrive_in_place_and_failures_are_reported() -> Result<()> {
        let queue = Queue::new(&Device::preferred()?)?;
        let mut chunks = Chunks {
            traffic: 0,
            blocks: pin(queue.device(), 3)?,
        };
        for len in [1, 4097, 3 * CHUNK + 5] {
            let data: Vec<u8> = (0..len).map(|n| (n % 251) as u8).collect();
            let buffer = queue.zeros::<u8>(len + 9)?;
            let (driver, mem) = (
                &queue.timeline().queue,
                buffer.region().allocation().unwrap().mem(),
            );
            chunks.write(driver, mem, 7, &data)?;
            assert!(queue.download(&buffer)? == [&[0; 7], &data[..], &[0; 2]].concat());
            let mut back = vec![0; len];
            chunks.read(driver, mem, 7, &mut back)?;
            assert!(back == data);
            assert!(chunks.read(driver, mem, 10, &mut back).is_err());
        }
        Ok(())
    }
}
