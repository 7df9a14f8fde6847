//! Filling memory with one value of any size.

use bytemuck::Pod;

use crate::driver::Mem;
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{DeviceSlice, Queue, Result};

/// The driver repeats patterns whose size is a power of two up to this.
const MAX_PATTERN: usize = 128;

/// A fill by copies starts from about this many bytes, which saves a command for each doubling.
const SEED: usize = 16 << 10;

impl Queue {
    /// Sets every element to `value`.
    ///
    /// # Errors
    /// If `to` belongs to another device.
    pub fn fill<T: Pod>(&self, to: &mut DeviceSlice<T>, value: T) -> Result<()> {
        self.fill_bytes(to.region(), bytemuck::bytes_of(&value))
    }

    /// The size of `value` divides that of `region`.
    pub(crate) fn fill_bytes(&self, region: &Region, value: &[u8]) -> Result<()> {
        let Some((allocation, footprint)) = region.located() else {
            return Ok(());
        };
        self.enqueue_fill(allocation, region, value)?;
        footprint.clear();
        Ok(())
    }

    fn enqueue_fill(&self, allocation: &Allocation, region: &Region, value: &[u8]) -> Result<()> {
        let (mem, offset, bytes) = (allocation.mem(), region.offset, region.bytes);
        let uses = [(allocation, Access::Write)];
        let profile = self.device().driver_profile();
        let is_in_reach = profile.max_fill_end.is_none_or(|end| offset + bytes <= end);
        let driver_can = |&period: &usize| {
            offset.is_multiple_of(period) && is_in_reach && !profile.fills_wrongly
        };
        if let Some(period) = period(value).filter(driver_can) {
            // Drivers fill words faster than bytes.
            let word: [u8; 4] = std::array::from_fn(|n| value[n % period]);
            let widen = period < word.len() && (offset | bytes).is_multiple_of(word.len());
            let pattern = if widen { &word } else { &value[..period] };
            return self.command(&uses, |queue| queue.fill(mem, offset, bytes, pattern));
        }
        let seed = value.repeat(bytes.min(SEED).div_ceil(value.len()));
        let first = Mem::copy_of(&self.context().handle, &seed)?;
        self.command(&uses, |queue| {
            queue.copy((mem, offset), (&first, 0), seed.len())?;
            let mut filled = seed.len();
            while filled < bytes {
                let more = filled.min(bytes - filled);
                queue.copy((mem, offset + filled), (mem, offset), more)?;
                filled += more;
            }
            Ok(())
        })
    }
}

/// The size of the shortest pattern that the driver can repeat to make `value`.
fn period(value: &[u8]) -> Option<usize> {
    (0..=MAX_PATTERN.ilog2())
        .map(|power| 1 << power)
        .find(|&size| {
            value.len().is_multiple_of(size) && value[size..] == value[..value.len() - size]
        })
}
