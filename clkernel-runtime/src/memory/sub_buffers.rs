//! The sub-buffers that stand for an allocation's views, kept so that a view made anew for each
//! launch costs no driver object.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;
use crate::driver::Mem;
use crate::lock::lock;

/// At least this many are made between two sweeps for those that nobody holds.
const SWEEP_INTERVAL: usize = 64;

/// An offset and a size.
type Range = [usize; 2];

/// Which of the sub-buffers that nobody holds can be released.
#[derive(Clone, Copy)]
pub(super) enum Release {
    Any,
    /// Only those newer than all that are held.
    NewestFirst,
}

#[derive(Default)]
pub(super) struct SubBuffers(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    by_range: HashMap<Range, Arc<Mem>>,
    oldest_first: Vec<Range>,
    /// How many the last sweep left.
    survivors: usize,
}

impl SubBuffers {
    pub(super) fn is_empty(&mut self) -> bool {
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        kept.oldest_first.is_empty()
    }

    pub(super) fn get(
        &self,
        range: Range,
        release: Release,
        before_release: impl FnOnce() -> Result<()>,
        create: impl FnOnce() -> Result<Mem>,
    ) -> Result<Arc<Mem>> {
        let mut kept = lock(&self.0);
        if let Some(mem) = kept.by_range.get(&range) {
            return Ok(mem.clone());
        }
        if kept.is_due() {
            before_release()?;
            match release {
                Release::Any => kept.release_any(),
                Release::NewestFirst => kept.release_newest(),
            }
        }
        let mem = Arc::new(create()?);
        kept.by_range.insert(range, mem.clone());
        kept.oldest_first.push(range);
        Ok(mem)
    }
}

impl Kept {
    /// Waiting for the number to double keeps the cost linear when many are held.
    fn is_due(&self) -> bool {
        self.oldest_first.len() >= self.survivors + self.survivors.max(SWEEP_INTERVAL)
    }

    fn release_any(&mut self) {
        self.by_range.retain(|_, mem| is_held(mem));
        let by_range = &self.by_range;
        self.oldest_first
            .retain(|range| by_range.contains_key(range));
        self.survivors = self.oldest_first.len();
    }

    /// If the newest is held, as by an earlier argument of this launch, the sweep stays due.
    fn release_newest(&mut self) {
        let by_range = &mut self.by_range;
        while let Some(range) = self.oldest_first.pop_if(|range| !is_held(&by_range[range])) {
            by_range.remove(&range);
            self.survivors = self.oldest_first.len();
        }
    }
}

fn is_held(mem: &Arc<Mem>) -> bool {
    Arc::strong_count(mem) > 1
}

impl Drop for SubBuffers {
    fn drop(&mut self) {
        // In a forked child, a thread that is gone may hold the lock.
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for range in kept.oldest_first.iter().rev() {
            kept.by_range.remove(range);
        }
    }
}
