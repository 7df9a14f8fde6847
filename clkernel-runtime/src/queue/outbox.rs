//! Copies of small writes, which wait here for their turn so that the host need not.

use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

use crate::Result;
use crate::driver::{self, Event, Mem};
use crate::lock::lock;

/// The largest write that is copied.
pub(super) const MAX_WRITE: usize = 64 << 10;

const PAGE: usize = 2 * MAX_WRITE;
/// With this many pages on their way, the host is far enough ahead to wait for the oldest.
const MAX_PAGES: usize = 512;

/// It is dropped only after its queue has finished.
#[derive(Default)]
pub(super) struct Outbox(Mutex<Pages>);

#[derive(Default)]
struct Pages {
    current: Option<Page>,
    /// Oldest first, each with an event after its last write.
    full: VecDeque<(Page, Event)>,
}

/// A `Box<[u8]>` whose used part the driver reads while the rest is written.
struct Page {
    bytes: NonNull<[u8]>,
    used: usize,
}

// SAFETY: the page is the only owner of its bytes.
unsafe impl Send for Page {}

impl Outbox {
    /// Enqueues a write of at most `MAX_WRITE` bytes.
    pub(super) fn write(
        &self,
        queue: &driver::Queue,
        mem: &Mem,
        offset: usize,
        data: &[u8],
    ) -> Result<()> {
        let mut pages = lock(&self.0);
        let page = pages.with_room(data.len(), queue)?;
        // SAFETY: the page has that much room, which no command reads.
        let copy = unsafe {
            let start = page.bytes.cast::<u8>().add(page.used).as_ptr();
            ptr::copy_nonoverlapping(data.as_ptr(), start, data.len());
            ptr::slice_from_raw_parts(start, data.len())
        };
        page.used += data.len();
        // SAFETY: these bytes stay as they are until an event after the write has ended.
        unsafe { queue.post_write(mem, offset, copy) }
    }

    /// Gives up the pages without freeing them, for a queue that may still read them.
    pub(super) fn leak(&mut self) {
        std::mem::forget(std::mem::take(self));
    }
}

impl Pages {
    fn with_room(&mut self, bytes: usize, queue: &driver::Queue) -> Result<&mut Page> {
        if self
            .current
            .as_ref()
            .is_some_and(|page| page.used + bytes > PAGE)
        {
            let event = queue.marker()?;
            self.full
                .extend(self.current.take().map(|page| (page, event)));
            queue.flush()?;
            self.current = self.reuse_oldest()?;
        }
        Ok(self.current.get_or_insert_with(Page::new))
    }

    fn reuse_oldest(&mut self) -> Result<Option<Page>> {
        let mut free = None;
        while let Some((_, event)) = self.full.front() {
            if self.full.len() >= MAX_PAGES {
                event.wait()?;
            } else if event.outcome()?.is_none() {
                break;
            }
            free = self.full.pop_front().map(|(page, _)| page);
        }
        free.iter_mut().for_each(|page| page.used = 0);
        Ok(free)
    }
}

impl Page {
    fn new() -> Self {
        Self {
            bytes: NonNull::from(Box::leak(vec![0; PAGE].into_boxed_slice())),
            used: 0,
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // SAFETY: this is the box from `new`, and no command reads it any more.
        drop(unsafe { Box::from_raw(self.bytes.as_ptr()) });
    }
}
