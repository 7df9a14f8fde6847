//! A range of an allocation, whatever its element type.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::Allocation;
use crate::driver::Mem;
use crate::fault::Footprint;
use crate::{Error, Result};

#[derive(Default)]
pub struct Region {
    /// What a kernel gets where the range is not the whole allocation.
    sub_buffer: OnceCell<Arc<Mem>>,
    /// `None` where the range has no bytes, since OpenCL has no empty buffers.
    allocation: Option<Arc<Allocation>>,
    pub offset: usize,
    pub bytes: usize,
    /// Whether someone else may be using the rest of the allocation.
    pub split: bool,
    /// Whether it comes from `alias_mut`, and so may overlap another argument.
    pub is_alias: bool,
}

impl Region {
    pub(crate) fn whole(allocation: Arc<Allocation>) -> Self {
        Self {
            bytes: allocation.bytes(),
            allocation: Some(allocation),
            ..Self::default()
        }
    }

    /// `bytes` from `start`, which lie within this region.
    pub(crate) fn part(&self, start: usize, bytes: usize) -> Self {
        Self {
            sub_buffer: OnceCell::new(),
            allocation: self.allocation.clone().filter(|_| bytes > 0),
            offset: self.offset + start,
            bytes,
            split: self.split,
            is_alias: self.is_alias,
        }
    }

    #[inline]
    pub(crate) fn allocation(&self) -> Option<&Allocation> {
        self.allocation.as_deref()
    }

    /// Whether it is all of its allocation, or has no bytes.
    #[inline]
    pub(crate) fn is_whole(&self) -> bool {
        (self.allocation()).is_none_or(|allocation| self.bytes == allocation.bytes())
    }

    /// The allocation and this region's place in it, unless the region has no bytes.
    #[inline]
    pub(crate) fn located(&self) -> Option<(&Allocation, Footprint<'_>)> {
        let allocation = self.allocation()?;
        Some((allocation, allocation.marks.bytes(self.offset, self.bytes)))
    }

    /// A memory object that covers exactly this region.
    #[inline]
    pub(crate) fn exact_mem(&self) -> Result<Option<&Mem>> {
        match self.allocation() {
            None => Ok(None),
            Some(allocation) if self.bytes == allocation.bytes() => Ok(Some(allocation.mem())),
            Some(allocation) => (self.sub_buffer)
                .get_or_try_init(|| self.make_sub_buffer(allocation))
                .map(|mem| Some(&**mem)),
        }
    }

    /// The sub-buffer for one launch, if this region needs one but should not hold it: a held one
    /// would keep all older ones from being released.
    #[inline]
    pub(crate) fn borrowed_sub_buffer(&self) -> Option<Result<Arc<Mem>>> {
        let allocation = self.allocation()?;
        let is_part = self.bytes != allocation.bytes();
        (is_part && allocation.device().driver_profile().stacks_sub_buffers)
            .then(|| self.make_sub_buffer(allocation))
    }

    #[cold]
    fn make_sub_buffer(&self, allocation: &Allocation) -> Result<Arc<Mem>> {
        let device = allocation.device();
        let (offset, alignment) = (self.offset, device.view_alignment());
        if !offset.is_multiple_of(alignment) {
            return Err(Error::invalid(format_args!(
                "the view starts at byte {offset} of its buffer, but {device} takes only views \
                 with an alignment of {alignment} bytes; start it at a multiple of that, or use \
                 `run`, which takes any view"
            )));
        }
        allocation.sub_buffer(offset, self.bytes)
    }
}
