//! What the queues and the memory of one device share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use once_cell::sync::OnceCell;

use crate::Result;
use crate::device::{Info, Profile};
use crate::driver::{self, DeviceId};
use crate::image::Samplers;
use crate::memory::{PinnedBlock, PinnedRanges, Pool};
use crate::profile::Recorders;
use crate::program::Builds;
use crate::staging::Staging;

/// A driver's context, and all that is kept in it.
///
/// Nothing in here may hold a `Device` or a `Context`, or an adopted one would never be released.
pub(crate) struct Context {
    pub builds: Arc<Builds>,
    pub pool: Pool,
    pub staging: Staging,
    pub pinned: PinnedRanges,
    pub samplers: Samplers,
    pub recorders: Recorders,
    /// How many `Queue`s there are.
    pub queues: AtomicUsize,
    /// For mapping pinned memory, which must not wait behind a user's commands.
    mapping_queue: OnceCell<Arc<driver::Queue>>,
    /// For uploads, likewise.
    upload_queue: OnceCell<driver::Queue>,
    device: DeviceId,
    pub handle: driver::Context,
}

impl Context {
    pub(crate) fn new(
        handle: driver::Context,
        device: DeviceId,
        info: &Info,
        profile: &Profile,
    ) -> Self {
        Self {
            builds: Arc::default(),
            pool: Pool::new(info),
            staging: Staging::new(profile),
            pinned: PinnedRanges::default(),
            samplers: Samplers::default(),
            recorders: Recorders::default(),
            queues: AtomicUsize::new(0),
            mapping_queue: OnceCell::new(),
            upload_queue: OnceCell::new(),
            device,
            handle,
        }
    }

    pub(crate) fn new_queue(&self, profiling: bool) -> Result<driver::Queue> {
        driver::Queue::new(&self.handle, self.device, profiling)
    }

    /// Fills memory that no command is using, beside whatever the user's queues are doing.
    pub(crate) fn write_aside(&self, mem: &driver::Mem, data: &[u8]) -> Result<()> {
        let queue = self
            .upload_queue
            .get_or_try_init(|| self.new_queue(false))?;
        self.write(queue, mem, 0, data)?;
        queue.finish()
    }

    /// `bytes` of zeroed host memory that the device reaches directly.
    pub(crate) fn pin(&self, bytes: usize) -> Result<PinnedBlock> {
        let make_queue = || self.new_queue(false).map(Arc::new);
        let queue = self.mapping_queue.get_or_try_init(make_queue)?;
        self.pool
            .retry_when_full(|| PinnedBlock::zeroed(&self.handle, queue, bytes))
    }
}
