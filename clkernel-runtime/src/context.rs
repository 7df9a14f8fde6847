//! What the queues and the memory of one device share.

use std::any::Any;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use crate::Result;
use crate::driver::{self, DeviceId};
use crate::lock::lock;
use crate::memory::Pool;
use crate::profile::Recorders;
use crate::staging::{PinnedBlock, Staging};

/// A driver's context, and all that is kept in it.
///
/// Nothing in here may hold a `Device` or a `Context`, or an adopted one would never be released.
pub(crate) struct Context {
    /// What the modules above this one keep for the context, one value of each type.
    extensions: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    pub pool: Pool,
    pub staging: Staging,
    pub recorders: Recorders,
    /// How many `Queue`s there are.
    pub queues: AtomicUsize,
    /// For mapping pinned memory, which must not wait behind a user's commands.
    mapping_queue: OnceCell<Arc<driver::Queue>>,
    /// For uploads, which must not wait behind them either.
    upload_queue: OnceCell<driver::Queue>,
    device: DeviceId,
    pub handle: driver::Context,
}

impl Context {
    pub(crate) fn new(
        handle: driver::Context,
        device: DeviceId,
        global_memory: u64,
        staging_threads: Option<usize>,
    ) -> Self {
        Self {
            extensions: Mutex::default(),
            pool: Pool::new(global_memory),
            staging: Staging::new(staging_threads),
            recorders: Recorders::default(),
            queues: AtomicUsize::new(0),
            mapping_queue: OnceCell::new(),
            upload_queue: OnceCell::new(),
            device,
            handle,
        }
    }

    /// The context's one value of this type, which is made at first use and dropped with it.
    pub(crate) fn extension<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut extensions = lock(&self.extensions);
        let found = extensions.iter().find_map(|it| it.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let new = Arc::<T>::default();
            extensions.push(new.clone());
            new
        })
    }

    pub(crate) fn new_queue(&self, profiling: bool) -> Result<driver::Queue> {
        driver::Queue::new(&self.handle, self.device, profiling)
    }

    /// A blocking write, through pinned memory where that is faster.
    #[inline]
    pub(crate) fn write(
        &self,
        queue: &driver::Queue,
        mem: &driver::Mem,
        offset: usize,
        data: &[u8],
    ) -> Result<()> {
        let pin = |bytes| self.pin(bytes);
        self.staging.write(queue, mem, offset, data, &pin)
    }

    /// A blocking read, through pinned memory where that is faster.
    #[inline]
    pub(crate) fn read(
        &self,
        queue: &driver::Queue,
        mem: &driver::Mem,
        offset: usize,
        into: &mut [u8],
    ) -> Result<()> {
        let pin = |bytes| self.pin(bytes);
        self.staging.read(queue, mem, offset, into, &pin)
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
