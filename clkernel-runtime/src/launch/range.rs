//! The work-items of a launch.

use crate::device::Info;
use crate::dims::{Dims, padded};
use crate::driver::WorkSize;
use crate::{Error, Result};

/// How many work-items a launch has, and how they are grouped.
///
/// A launch also takes a plain `usize`, `[usize; 2]` or `[usize; 3]`. A range with no work-items
/// launches nothing, and succeeds.
///
/// ```
/// use clkernel::NdRange;
///
/// // 1920 × 1088 work-items in tiles of 16 × 16; the kernel skips the last eight rows.
/// let range = NdRange::new([1920, 1080]).local([16, 16]).round_up();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct NdRange {
    global: Given,
    local: Option<Given>,
    offset: Option<Given>,
    round_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Given {
    dimensions: usize,
    sizes: [usize; 3],
}

impl Given {
    #[inline]
    fn new(dims: impl Dims, rest: usize) -> Self {
        Self {
            dimensions: dims.sizes().len(),
            sizes: padded(dims, rest),
        }
    }

    fn shown(&self) -> &[usize] {
        &self.sizes[..self.dimensions]
    }
}

impl NdRange {
    /// One work-item for each index below `global`.
    #[inline]
    pub fn new(global: impl Dims) -> Self {
        Self {
            global: Given::new(global, 1),
            local: None,
            offset: None,
            round_up: false,
        }
    }

    /// Sets the size of a work-group, which must divide the range. The default is the kernel's
    /// `reqd_work_group_size`, else the driver's choice.
    #[inline]
    pub fn local(self, size: impl Dims) -> Self {
        Self {
            local: Some(Given::new(size, 1)),
            ..self
        }
    }

    /// Starts the global ids at `origin` instead of zero.
    #[inline]
    pub fn offset(self, origin: impl Dims) -> Self {
        Self {
            offset: Some(Given::new(origin, 0)),
            ..self
        }
    }

    /// Grows the range to whole work-groups; the kernel must skip the extra work-items. Where the
    /// driver chooses the work-group, nothing needs to grow.
    #[inline]
    pub fn round_up(self) -> Self {
        Self {
            round_up: true,
            ..self
        }
    }

    /// The work-items as they were given, before `resolve`.
    #[inline(always)]
    pub(super) fn work(&self) -> WorkSize {
        WorkSize {
            dimensions: self.global.dimensions,
            offset: None,
            global: self.global.sizes,
            local: None,
        }
    }

    /// Completes `work` for a kernel that requires the work-group `required`. It does so in place,
    /// since moving it through a `Result` costs a fifth of a launch.
    #[inline(always)]
    pub(super) fn resolve(
        &self,
        work: &mut WorkSize,
        required: &Option<[usize; 3]>,
        device: &Info,
    ) -> Result<()> {
        if self.local.is_some() || required.is_some() {
            self.group(work, *required, device)?;
        }
        let mut last = work.global;
        if let Some(offset) = &self.offset {
            self.same_dimensions("offset", offset)?;
            work.offset = Some(offset.sizes);
            for (last, origin) in last.iter_mut().zip(offset.sizes) {
                *last = last.checked_add(origin).ok_or_else(|| self.overflow())?;
            }
        }
        let [x, y, z] = work.global;
        match x.checked_mul(y).and_then(|area| area.checked_mul(z)) {
            Some(items) if items | last[0] | last[1] | last[2] <= device.max_size => Ok(()),
            _ => Err(self.overflow()),
        }
    }

    fn group(
        &self,
        work: &mut WorkSize,
        required: Option<[usize; 3]>,
        device: &Info,
    ) -> Result<()> {
        let local = match (&self.local, required) {
            (Some(given), _) => {
                self.same_dimensions("work-group", given)?;
                if let Some(required) = required.filter(|&required| required != given.sizes) {
                    return Err(Error::invalid(format_args!(
                        "the work-group {:?} contradicts the kernel's reqd_work_group_size of \
                         {required:?}; leave it out to use that",
                        given.shown()
                    )));
                }
                given.sizes
            }
            (None, required) => required.unwrap_or([1; 3]),
        };
        // The driver compares a required size in every dimension that it spans.
        let spanned = local
            .iter()
            .rposition(|&size| size != 1)
            .map_or(1, |d| d + 1);
        work.dimensions = work.dimensions.max(spanned);
        let shown = &local[..work.dimensions];
        let (limits, limit) = (device.max_work_item_sizes, device.group_ceiling);
        if local.contains(&0) {
            return Err(Error::invalid(format_args!(
                "the work-group {shown:?} is empty"
            )));
        }
        if (0..3).any(|d| local[d] > limits[d])
            || local
                .iter()
                .fold(1, |items: usize, &size| items.saturating_mul(size))
                > limit
        {
            return Err(Error::invalid(format_args!(
                "the work-group {shown:?} is too large: {} allows {limit} work-items in one, and \
                 {limits:?} along its dimensions",
                device.name
            )));
        }
        for (global, &size) in work.global.iter_mut().zip(shown) {
            if global.is_multiple_of(size) {
                continue;
            }
            if !self.round_up {
                return Err(Error::invalid(format_args!(
                    "the work-group {shown:?} does not divide the range {:?}; \
                     `NdRange::round_up` adds work-items for the kernel to skip",
                    self.global.shown()
                )));
            }
            *global = global
                .checked_next_multiple_of(size)
                .ok_or_else(|| self.overflow())?;
        }
        work.local = Some(local);
        Ok(())
    }

    fn same_dimensions(&self, what: &str, other: &Given) -> Result<()> {
        if other.dimensions == self.global.dimensions {
            return Ok(());
        }
        Err(Error::invalid(format_args!(
            "the {what} {:?} and the range {:?} differ in their number of dimensions",
            other.shown(),
            self.global.shown()
        )))
    }

    #[cold]
    fn overflow(&self) -> Error {
        let range = self.global.shown();
        Error::invalid(format_args!(
            "the range {range:?} overflows the device's size_t"
        ))
    }
}

impl<D: Dims> From<D> for NdRange {
    #[inline]
    fn from(global: D) -> Self {
        Self::new(global)
    }
}
