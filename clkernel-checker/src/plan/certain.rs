//! Faults that the host can see coming, so that nothing need be launched.

use nanoserde::{DeBin, SerBin};

use super::report::Details;
use super::{Plan, Report};

/// An access that every work-item makes, at `first + stride * n` bytes for the `n`th along one
/// dimension. No access before it can fault, but other sweeps. The numbers name slots.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Sweep {
    pub site: u32,
    pub object: u32,
    pub dimension: u8,
    /// In bytes, and positive.
    pub stride: u64,
    /// True if no arithmetic on the way wraps.
    pub exact: u32,
    pub first: u32,
    pub count: u32,
    pub bytes: u32,
    pub origin: [u32; 3],
}

impl Sweep {
    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let own = [
            &mut self.exact,
            &mut self.first,
            &mut self.count,
            &mut self.bytes,
        ];
        own.into_iter().chain(&mut self.origin)
    }

    /// The first work-item along the dimension that is out of bounds, and its offset.
    fn first_outside(&self, extent: u64, slots: &[i128]) -> Option<(i128, i128)> {
        let [first, count, bytes] = [self.first, self.count, self.bytes].map(|s| slots[s as usize]);
        let (stride, last_valid) = (i128::from(self.stride), bytes - i128::from(extent));

        let item = match first {
            0.. if first <= last_valid => (last_valid - first) / stride + 1,
            _ => 0,
        };
        (item < count).then(|| (item, first + item * stride))
    }

    fn is_exact(&self, slots: &[i128]) -> bool {
        slots[self.exact as usize] == 1 && i64::try_from(slots[self.first as usize]).is_ok()
    }
}

impl Plan {
    pub(super) fn certain_fault(&self, slots: &[i128]) -> Option<Report> {
        let exact = self.sweeps.iter().take_while(|sweep| sweep.is_exact(slots));
        let outside = exact.filter_map(|sweep| {
            let extent = self.sites[sweep.site as usize].extent;
            Some((sweep.first_outside(extent, slots)?, sweep))
        });
        let ((item, offset), sweep) = outside.min_by_key(|((item, _), _)| *item)?;

        let mut work_item = sweep.origin.map(|slot| slots[slot as usize] as u64);
        work_item[usize::from(sweep.dimension)] += item as u64;
        self.describe(&Details {
            site: sweep.site,
            object: sweep.object,
            axis: 0,
            offset,
            limit: slots[sweep.bytes as usize] as u64,
            work_item,
            was_proved: false,
        })
    }
}
