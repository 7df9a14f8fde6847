//! One memory object of the driver, shared by a buffer and its views.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::pool::{Block, Use};
use super::sub_buffers::{Release, SubBuffers};
use crate::context::Context;
use crate::driver::{self, Mem};
use crate::fault::Marks;
use crate::lock::lock;
use crate::order::{Access, Checkpoint, Order};
use crate::{Device, DeviceKind, Error, ErrorKind, Queue, Result};

pub(crate) struct Allocation {
    pub marks: Marks,
    sub_buffers: SubBuffers,
    block: ManuallyDrop<Block>,
    purpose: Use,
    reusable: AtomicBool,
    mapping: Mutex<()>,
    context: Arc<Context>,
    device: Device,
}

/// The bytes of `len` elements, if one buffer on `device` can hold them.
pub(crate) fn byte_size<T>(device: &Device, len: usize) -> Result<usize> {
    let (element, limit) = (size_of::<T>(), device.max_buffer_size());
    match len.checked_mul(element) {
        Some(bytes) if bytes <= limit => Ok(bytes),
        Some(bytes) => Err(Error::new(
            ErrorKind::OutOfMemory,
            format_args!(
                "cannot allocate {bytes} bytes: a buffer on {device} holds at most {limit}"
            ),
        )),
        None => Err(Error::invalid(format_args!(
            "the size of {len} elements of {element} bytes overflows"
        ))),
    }
}

impl Allocation {
    /// A buffer with any contents: the caller overwrites all of it.
    pub(crate) fn buffer(queue: &Queue, bytes: usize) -> Result<Self> {
        Self::pooled(queue, Use::Buffer, bytes)
    }

    /// At least this many bytes. There are eight sizes to a doubling, so that one block serves an
    /// input whose length keeps changing.
    pub(crate) fn temporary(queue: &Queue, bytes: usize) -> Result<Self> {
        let step = 1 << bytes.max(1024).ilog2() >> 3;
        let rounded = bytes.checked_next_multiple_of(step);
        let fitting = rounded.filter(|&rounded| rounded <= queue.device().max_buffer_size());
        Self::pooled(queue, Use::Temporary, fitting.unwrap_or(bytes))
    }

    /// A buffer on the host, for a device that has such.
    pub(crate) fn answer(queue: &Queue, bytes: usize) -> Result<Self> {
        Self::pooled(queue, Use::Answer, bytes)
    }

    fn pooled(queue: &Queue, purpose: Use, bytes: usize) -> Result<Self> {
        driver::usable()?;
        let Context { pool, handle, .. } = &**queue.context();
        let make = || match purpose {
            Use::Buffer | Use::Temporary => Mem::buffer(handle, bytes),
            Use::Answer => Mem::on_host(handle, queue.device().id().platform()?, bytes),
        };
        let block = match pool.take(purpose, bytes, queue.timeline()) {
            Some(block) => block,
            None => Block {
                mem: pool.retry_when_full(make)?,
                bytes,
                order: Order::default(),
            },
        };
        Ok(Self::new(queue, block, Some(purpose)))
    }

    /// A buffer that holds `data`, made without any command on a user's queue.
    pub(crate) fn holding(queue: &Queue, data: &[u8]) -> Result<Self> {
        let (context, bytes) = (queue.context(), data.len());
        let block = |mem| Block {
            mem,
            bytes,
            order: Order::default(),
        };
        // A CPU device would copy on the very threads that its kernels occupy.
        if queue.device().kind() == DeviceKind::Cpu {
            let mem = (context.pool).retry_when_full(|| Mem::copy_of(&context.handle, data))?;
            return Ok(Self::new(queue, block(mem), Some(Use::Buffer)));
        }
        let block = match context.pool.take_idle(bytes) {
            Some(block) => block,
            None => block((context.pool).retry_when_full(|| Mem::buffer(&context.handle, bytes))?),
        };
        (context.pool).retry_when_full(|| context.write_aside(&block.mem, data))?;
        Ok(Self::new(queue, block, Some(Use::Buffer)))
    }

    /// Whether a command of `queue` could have to wait for another queue's.
    pub(crate) fn is_busy_elsewhere(&self, queue: &Queue) -> bool {
        !self.block.order.is_free_for(queue.timeline())
    }

    /// An image or a foreign buffer, which the pool never sees.
    pub(crate) fn unpooled(queue: &Queue, mem: Mem, bytes: usize) -> Self {
        let order = Order::default();
        Self::new(queue, Block { mem, bytes, order }, None)
    }

    fn new(queue: &Queue, block: Block, pooled_as: Option<Use>) -> Self {
        Self {
            marks: Marks::new(&queue.timeline().faults.failures),
            sub_buffers: SubBuffers::default(),
            block: ManuallyDrop::new(block),
            purpose: pooled_as.unwrap_or(Use::Buffer),
            reusable: AtomicBool::new(pooled_as.is_some()),
            mapping: Mutex::default(),
            context: queue.context().clone(),
            device: queue.device().clone(),
        }
    }

    #[inline]
    pub(crate) fn mem(&self) -> &Mem {
        &self.block.mem
    }

    pub(crate) fn bytes(&self) -> usize {
        self.block.bytes
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// A memory object for these bytes, whose offset the device can take.
    pub(super) fn sub_buffer(&self, offset: usize, bytes: usize) -> Result<Arc<Mem>> {
        let profile = self.device.driver_profile();
        let release = if profile.stacks_sub_buffers {
            Release::NewestFirst
        } else {
            Release::Any
        };
        let create = || match profile.races_on_sub_buffers {
            true => self.mem().alias(&self.context.handle, offset, bytes),
            false => self.mem().sub_buffer(offset, bytes),
        };
        if self.has_unsafe_sub_buffers() {
            self.never_reuse();
        }
        let before_release = || self.wait_to_release_sub_buffers();
        self.sub_buffers
            .get([offset, bytes], release, before_release, create)
    }

    /// Whether the driver crashes if a sub-buffer is freed during a command. Where we allocated
    /// the memory, views are separate buffers instead, which leaves adopted and remote buffers.
    fn has_unsafe_sub_buffers(&self) -> bool {
        self.device.driver_profile().races_on_sub_buffers && !self.mem().has_host_block()
    }

    fn wait_to_release_sub_buffers(&self) -> Result<()> {
        match self.has_unsafe_sub_buffers() {
            true => self.block.order.finish(),
            false => Ok(()),
        }
    }

    /// Held while the driver maps or unmaps the memory. PoCL finds a mapping by its address, and
    /// so may end one that another thread is still making.
    pub(crate) fn lock_mappings(&self) -> MutexGuard<'_, ()> {
        lock(&self.mapping)
    }

    /// Keeps the memory out of the pool, because something else may go on using it.
    pub(crate) fn never_reuse(&self) {
        self.reusable.store(false, Ordering::Relaxed);
    }

    /// Comes before every command on this memory.
    #[inline]
    pub(crate) fn acquire(&self, queue: &Queue, access: Access) -> Result<()> {
        // Only a queue of the right device can hold a ticket.
        if self.block.order.has_ticket(queue.timeline(), access) {
            return Ok(());
        }
        self.acquire_without_ticket(queue, access)
    }

    #[cold]
    fn acquire_without_ticket(&self, queue: &Queue, access: Access) -> Result<()> {
        queue.check_owner("memory", &self.device)?;
        self.block.order.acquire(queue.timeline(), access)
    }

    /// Comes after every command on this memory that may still be running.
    #[inline]
    pub(crate) fn record(&self, queue: &Queue, access: Access) {
        self.record_until(queue, access, None);
    }

    /// Like `record`, with an event after the queue's last command on this memory, if there is one.
    #[inline]
    pub(crate) fn record_until(&self, queue: &Queue, access: Access, end: Option<&Checkpoint>) {
        if !self.block.order.has_ticket(queue.timeline(), access) {
            self.block.order.record(queue.timeline(), access, end);
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if !driver::gone() && !self.sub_buffers.is_empty() {
            // If the commands failed, their queue's next wait reports it.
            let _ = self.wait_to_release_sub_buffers();
        }
        self.sub_buffers = SubBuffers::default();
        // SAFETY: the field is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if *self.reusable.get_mut() && !driver::gone() {
            self.context.pool.put(self.purpose, block);
        }
    }
}
