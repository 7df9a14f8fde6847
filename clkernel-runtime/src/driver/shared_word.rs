//! A word that the host can change while a kernel reads it.
//!
//! OpenCL 1.2 promises no such thing. It works where the kernel reads the host's memory in place.

use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

use super::{Context, DeviceId, Mem, Queue};
use crate::Result;

/// Drivers use memory in place only if it is aligned to a page.
const PAGE: usize = 4096;

/// How a device reaches the host's memory.
#[derive(Clone, Copy)]
pub(crate) enum Sharing {
    /// It computes there.
    Direct,
    /// Through `cl_nv_create_buffer`.
    HostBuffers,
    /// Through pinned memory, if at all.
    Pinned,
}

pub(crate) struct SharedWord {
    mem: Mem,
    word: NonNull<AtomicU32>,
    /// The queue that has mapped it, if it is the driver's memory.
    mapped_by: Option<Queue>,
}

// SAFETY: the pointer is to an atomic, which lives as long as `mem`.
unsafe impl Send for SharedWord {}
// SAFETY: as above.
unsafe impl Sync for SharedWord {}

impl SharedWord {
    /// Its value is unspecified at first.
    pub(crate) fn new(context: &Context, device: DeviceId, sharing: Sharing) -> Result<Self> {
        let mem = match sharing {
            Sharing::Direct => {
                let (mem, start) = Mem::in_host_memory(context, PAGE)?;
                return Ok(Self {
                    mem,
                    word: start.cast(),
                    mapped_by: None,
                });
            }
            Sharing::HostBuffers => Mem::on_host(context, device.platform()?, PAGE)?,
            Sharing::Pinned => Mem::pinned(context, PAGE)?,
        };
        // On a user's queue, mapping would wait for earlier commands.
        let queue = Queue::new(context, device, false)?;
        let word = queue.map(&mem, 0, PAGE, true)?.cast();
        Ok(Self {
            mem,
            word,
            mapped_by: Some(queue),
        })
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        &self.mem
    }

    #[inline]
    pub(crate) fn word(&self) -> &AtomicU32 {
        // SAFETY: the memory is aligned, and stays allocated and mapped until the drop.
        unsafe { self.word.as_ref() }
    }
}

impl Drop for SharedWord {
    fn drop(&mut self) {
        let Some(queue) = self.mapped_by.as_ref().filter(|_| !super::gone()) else {
            return;
        };
        // SAFETY: this is the mapping from `new`, which nothing borrows any more.
        let unmapped = unsafe { queue.unmap(&self.mem, self.word.cast()) };
        if let Err(error) = unmapped.and_then(|()| queue.finish()) {
            tracing::warn!(target: "clkernel", %error, "a buffer was not unmapped");
        }
    }
}
