//! Sharing objects with other OpenCL libraries.

use std::any::type_name;
use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::Pod;

use crate::driver::{self, CallRules, Mem, MemInfo};
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{Buffer, Device, DeviceSlice, Error, Event, Queue, Result};

impl Device {
    /// The `cl_device_id`.
    pub fn as_raw(&self) -> *mut c_void {
        self.id().raw()
    }

    /// The `cl_context` of the device's queues and buffers, valid while the device lives.
    ///
    /// # Errors
    /// If the context has yet to be made, and the device cannot be used.
    pub fn raw_context(&self) -> Result<*mut c_void> {
        self.context().map(|context| context.handle.raw())
    }
}

impl Queue {
    /// The `cl_command_queue`, valid while the queue lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.timeline().queue.raw()
    }

    /// Adopts another library's `cl_command_queue`, taking a new reference to it.
    ///
    /// [`Queue::device`] then stands for the device in the queue's own context. Programs are built
    /// for that context and kept for as long as anything on it lives, so adopt a queue once.
    ///
    /// # Errors
    /// If the queue is out of order.
    ///
    /// # Safety
    /// `raw` is a valid command queue.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let queue = unsafe { driver::Queue::retain(raw, CallRules::ORDINARY) }?;
        if !queue.is_in_order()? {
            return Err(Error::invalid(
                "cannot adopt an out-of-order queue: commands must run in the order they are given",
            ));
        }
        let (context, device) = queue.owner()?;
        let device = Device::adopt(context, device)?;
        Self::wrap(
            &device,
            queue.with_rules(device.driver_profile().calls),
            None,
        )
    }
}

impl Event {
    /// The `cl_event`, valid while the event lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle().raw()
    }
}

impl<T> DeviceSlice<T> {
    /// A `cl_mem` of exactly these elements, or null if there are none. It is valid while this
    /// buffer or view lives, and for longer if it is retained.
    ///
    /// Commands that others enqueue on it are not tracked. Put them on the queue that last used
    /// the buffer, and finish that queue before another uses it. They neither see poison nor clear
    /// it: [`Queue::finish`] tells of a fault, and [`clear_poison`](Self::clear_poison) ends it.
    ///
    /// # Errors
    /// If this is a view that does not start at [`Device::view_alignment`].
    pub fn as_raw(&self) -> Result<*mut c_void> {
        driver::usable()?;
        let region = self.region();
        region
            .allocation()
            .inspect(|allocation| allocation.never_reuse());
        Ok(region.exact_mem()?.map_or(std::ptr::null_mut(), Mem::raw))
    }
}

impl<T: Pod> Buffer<T> {
    /// Adopts another library's `cl_mem`, taking a new reference to it. Later commands on any
    /// queue come after those that `queue` has so far.
    ///
    /// # Errors
    /// If it is not a buffer in `queue`'s context, or not a whole number of `T`.
    ///
    /// # Safety
    /// `raw` is a valid memory object whose contents are initialised. While the result lives:
    /// - other code treats the memory as borrowed, shared to read it and exclusively to write it,
    ///   and its commands have ended or are on the queue that uses the buffer next;
    /// - no kernel writes it if it is `CL_MEM_READ_ONLY`, or reads it if it is `CL_MEM_WRITE_ONLY`.
    ///
    /// Host memory behind `CL_MEM_USE_HOST_PTR` outlives all commands on it. For
    /// [`run`](crate::Launch::run), it starts at a multiple of [`Device::view_alignment`].
    pub unsafe fn from_raw(queue: &Queue, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let mem = unsafe { Mem::retain(raw, queue.device().driver_profile().calls) }?;
        let MemInfo {
            is_buffer,
            context,
            bytes,
            parent,
        } = mem.info()?;
        let refuse = |why: &str| {
            Err(Error::invalid(format_args!(
                "cannot adopt the buffer: {why}"
            )))
        };
        if !is_buffer {
            return refuse("it is an image or a pipe");
        }
        if context != queue.device().raw_context()? {
            return refuse(
                "it belongs to another context than the queue; adopt a queue of its own",
            );
        }
        let (name, size) = (type_name::<T>(), size_of::<T>());
        if size == 0 || !bytes.is_multiple_of(size) {
            return refuse(&format!(
                "its {bytes} bytes are no whole number of `{name}`"
            ));
        }
        // Sub-buffers do not nest, so views are cut from the parent.
        let (root, offset) = parent.unwrap_or((mem, 0));
        let root_bytes = root.info()?.bytes;
        let allocation = Allocation::unpooled(queue, root, root_bytes);
        queue.command(&[(&allocation, Access::Write)], |_| Ok(()))?;
        let mut region = Region::whole(Arc::new(allocation)).part(offset, bytes);
        region.split = bytes < root_bytes;
        Ok(Self::new(region, bytes / size))
    }
}
