//! Pinned memory for copies of a record. NVIDIA's driver reads into it four times as fast.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::Result;
use crate::context::Context;
use crate::frontend::RECORD_WORDS;
use crate::staging::PinnedBlock;

pub(super) type Words = [u32; RECORD_WORDS];

const PAGE: usize = 4096;

/// Room for one copy, which nothing else points to.
pub(super) struct Slot {
    words: NonNull<Words>,
    _page: Arc<PinnedBlock>,
}

// SAFETY: the slot is the only owner of its bytes, like a `Box`.
unsafe impl Send for Slot {}

impl Slot {
    pub(super) fn page(context: &Context) -> Result<impl Iterator<Item = Self> + use<>> {
        let mut page = context.pin(PAGE)?;
        let first = NonNull::from(page.bytes_mut()).cast::<Words>();
        let page = Arc::new(page);
        Ok((0..PAGE / size_of::<Words>()).map(move |index| Self {
            // SAFETY: the slot lies within the page.
            words: unsafe { first.add(index) },
            _page: page.clone(),
        }))
    }

    pub(super) fn as_raw(&self) -> *mut [u8] {
        ptr::slice_from_raw_parts_mut(self.words.as_ptr().cast(), size_of::<Words>())
    }

    /// # Safety
    /// No command is still writing to the slot.
    pub(super) unsafe fn words(&self) -> Words {
        // SAFETY: the page is initialised and alive, and the caller rules out a race.
        unsafe { self.words.read_unaligned() }
    }
}
