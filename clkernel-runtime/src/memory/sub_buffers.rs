//! The sub-buffers that stand for an allocation's views, kept so that a view made anew for each
//! launch costs no driver object.

use std::sync::{Arc, Mutex};

use crate::Result;
use crate::driver::Mem;
use crate::lock::lock;

/// When this many belong to no view, the older half of them is released.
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
        if let Some((_, mem)) = kept.iter().find(|(kept, _)| *kept == range) {
            return Ok(mem.clone());
        }
        let unused = |mem: &Arc<Mem>| Arc::strong_count(mem) == 1;
        if kept.iter().filter(|(_, mem)| unused(mem)).count() >= MAX_UNUSED {
            before_release()?;
            kept.extract_if(.., |(_, mem)| unused(mem))
                .take(MAX_UNUSED / 2)
                .for_each(drop);
        }
        let mem = Arc::new(parent.sub_buffer(range[0], range[1])?);
        kept.push((range, mem.clone()));
        Ok(mem)
    }
}
