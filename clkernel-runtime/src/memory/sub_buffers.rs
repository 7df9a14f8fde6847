//! The sub-buffers that stand for an allocation's views, kept so that a view made anew for each
//! launch costs no driver object.
//!
//! NVIDIA's driver crashes in releasing one that a newer one overlaps. So they are released newest
//! first, and one stays for as long as a newer one that may overlap it.

use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;
use crate::driver::Mem;
use crate::lock::lock;

/// When this many can be released, they are.
const MAX_UNUSED: usize = 64;

/// A sub-buffer with its offset and size.
type Entry = ([usize; 2], Arc<Mem>);

/// Oldest first.
#[derive(Default)]
pub(super) struct SubBuffers(Mutex<Vec<Entry>>);

impl SubBuffers {
    pub(super) fn get(
        &self,
        parent: &Mem,
        range: [usize; 2],
        before_release: impl FnOnce() -> Result<()>,
    ) -> Result<Arc<Mem>> {
        let mut kept = lock(&self.0);
        if let Some((_, mem)) = kept.iter().rfind(|(kept, _)| *kept == range) {
            return Ok(mem.clone());
        }
        let unused = releasable(&kept);
        if unused.len() >= MAX_UNUSED {
            before_release()?;
            for index in unused {
                kept.remove(index);
            }
        }
        let mem = Arc::new(parent.sub_buffer(range[0], range[1])?);
        kept.push((range, mem.clone()));
        Ok(mem)
    }
}

/// The indices, newest first, of those that no view holds and that lie outside the span of the
/// newer ones that stay.
fn releasable(kept: &[Entry]) -> Vec<usize> {
    let (mut low, mut high) = (usize::MAX, 0);
    let mut indices = Vec::new();
    for (index, ([offset, size], mem)) in kept.iter().enumerate().rev() {
        let (start, end) = (*offset, offset + size);
        if Arc::strong_count(mem) == 1 && (end <= low || start >= high) {
            indices.push(index);
        } else {
            (low, high) = (low.min(start), high.max(end));
        }
    }
    indices
}

impl Drop for SubBuffers {
    fn drop(&mut self) {
        // In a forked child, a thread that is gone may hold the lock.
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        kept.drain(..).rev().for_each(drop);
    }
}
