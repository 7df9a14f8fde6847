//! The sub-buffers that stand for an allocation's views, kept so that a view made anew for each
//! launch costs no driver object.
//!
//! They are released newest first, since NVIDIA's driver crashes in releasing one that a newer one
//! overlaps.

use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;
use crate::driver::Mem;
use crate::lock::lock;

/// When this many of the newest belong to no view, they are released.
const MAX_UNUSED: usize = 64;

/// Oldest first, each with its offset and size.
#[derive(Default)]
pub(super) struct SubBuffers(Mutex<Vec<([usize; 2], Arc<Mem>)>>);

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
        let unused = (kept.iter().rev())
            .take_while(|(_, mem)| Arc::strong_count(mem) == 1)
            .count();
        if unused >= MAX_UNUSED {
            before_release()?;
            let first = kept.len() - unused;
            kept.drain(first..).rev().for_each(drop);
        }
        let mem = Arc::new(parent.sub_buffer(range[0], range[1])?);
        kept.push((range, mem.clone()));
        Ok(mem)
    }
}

impl Drop for SubBuffers {
    fn drop(&mut self) {
        // In a forked child, a thread that is gone may hold the lock.
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        kept.drain(..).rev().for_each(drop);
    }
}
