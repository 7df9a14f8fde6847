//! Transfers of ordinary memory through pinned memory of ours, where that beats the driver.

mod large;
mod pinned;
mod small;

use std::sync::{Mutex, MutexGuard};

use self::large::Chunks;
pub(crate) use self::pinned::PinnedBlock;
use self::pinned::PinnedRanges;
use self::small::SmallReads;
use crate::Result;
use crate::driver::{Mem, Queue};

/// Allocates a pinned block of so many bytes.
type Pin<'a> = &'a dyn Fn(usize) -> Result<PinnedBlock>;

/// A thread that finds the staging memory in use leaves its transfer to the driver.
pub(crate) struct Staging {
    pub pinned: PinnedRanges,
    enabled: bool,
    chunks: Mutex<Chunks>,
    small_reads: Mutex<SmallReads>,
}

impl Staging {
    /// Without a number of threads, nothing is staged.
    pub(crate) fn new(threads: Option<usize>) -> Self {
        Self {
            pinned: PinnedRanges::default(),
            enabled: threads.is_some(),
            chunks: Mutex::new(Chunks::new(threads.unwrap_or(0))),
            small_reads: Mutex::default(),
        }
    }

    #[inline]
    pub(crate) fn write(
        &self,
        queue: &Queue,
        mem: &Mem,
        offset: usize,
        data: &[u8],
        pin: Pin<'_>,
    ) -> Result<()> {
        match self.chunks_for(data, pin) {
            Some(mut chunks) => chunks.write(queue, mem, offset, data),
            None => queue.write(mem, offset, data),
        }
    }

    #[inline]
    pub(crate) fn read(
        &self,
        queue: &Queue,
        mem: &Mem,
        offset: usize,
        into: &mut [u8],
        pin: Pin<'_>,
    ) -> Result<()> {
        if let Some(mut chunks) = self.chunks_for(into, pin) {
            return chunks.read(queue, mem, offset, into);
        }
        if into.len() <= small::MAX_READ
            && self.staging_helps(into)
            && let Ok(mut reads) = self.small_reads.try_lock()
            && let Some(block) = reads.block(pin)
        {
            let pinned = &mut block[..into.len()];
            queue.read(mem, offset, pinned)?;
            into.copy_from_slice(pinned);
            return Ok(());
        }
        queue.read(mem, offset, into)
    }

    #[inline]
    fn chunks_for(&self, host: &[u8], pin: Pin<'_>) -> Option<MutexGuard<'_, Chunks>> {
        if host.len() < large::MIN_TRANSFER || !self.staging_helps(host) {
            return None;
        }
        let mut chunks = self.chunks.try_lock().ok()?;
        let ready = chunks.prepare(host.len(), pin);
        ready.then_some(chunks)
    }

    #[inline]
    fn staging_helps(&self, host: &[u8]) -> bool {
        self.enabled && !self.pinned.contains(host)
    }
}

#[cfg(test)]
mod tests {
    use crate::device::DriverProfile;
    use crate::lock::lock;
    use crate::{Device, Queue, Result};

    /// A queue on the real driver, which is taken for NVIDIA's on a machine of five cores.
    fn staged_queue() -> Result<Queue> {
        let real = Device::preferred()?;
        let profile = DriverProfile {
            calls: real.driver_profile().calls,
            staging_threads: Some(5),
            ..DriverProfile::nvidia()
        };
        Queue::new(&real.with_profile(profile)?)
    }

    fn pattern(len: usize, seed: usize) -> Vec<u8> {
        let period: Vec<u8> = (0..251).map(|n| (n + seed) as u8).collect();
        let mut data = period.repeat(len.div_ceil(period.len()));
        data.truncate(len);
        data
    }

    #[test]
    fn large_transfers_arrive_in_place_before_and_after_they_are_staged() -> Result<()> {
        let queue = staged_queue()?;
        let len = (50 << 20) + 13;
        let mut buffer = queue.zeros::<u8>(len + 9)?;
        for round in 0..4 {
            let data = pattern(len, round);
            queue.write(&mut buffer.slice_mut(7..7 + len)?, &data)?;
            assert!(queue.download(&buffer)? == [&[0; 7], &data[..], &[0; 2]].concat());
        }

        let mut chunks = lock(&queue.context().staging.chunks);
        assert!(chunks.prepare(0, |_| unreachable!()), "nothing was staged");
        let mem = buffer.region().allocation().unwrap().mem();
        let past_the_end = chunks.read(&queue.timeline().queue, mem, 10, &mut vec![0; len]);
        assert!(past_the_end.is_err());
        Ok(())
    }

    #[test]
    fn large_transfers_that_own_their_memory_pass_their_gates() -> Result<()> {
        let queue = staged_queue()?;
        let data = pattern((1 << 20) + 9, 0);
        let mut buffer = queue.zeros::<u8>(data.len())?;
        let sending = queue.write_async(&mut buffer, data);
        let fetching = queue.read_async(&buffer, vec![0; buffer.len()]);
        assert!(fetching.wait()? == sending.wait()?);
        Ok(())
    }

    #[test]
    fn small_reads_arrive_in_place_before_and_after_they_are_staged() -> Result<()> {
        let queue = staged_queue()?;
        let data = pattern((1 << 20) + 9, 0);
        let buffer = queue.upload(&data)?;
        for len in (1..1200).chain([1 << 20, (1 << 20) + 1]) {
            let range = len % 7..len % 7 + len;
            assert!(queue.download(&buffer.slice(range.clone())?)? == data[range]);
        }
        let mut reads = lock(&queue.context().staging.small_reads);
        assert!(reads.block(|_| unreachable!()).is_some());
        Ok(())
    }
}
