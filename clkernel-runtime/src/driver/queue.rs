//! Commands. The driver checks every range against its memory object.

use std::ptr::{NonNull, null, null_mut};

use cl3::command_queue as cl;
use cl3::error_codes::CL_MAP_FAILURE;
use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use cl3::types::{CL_BLOCKING, CL_NON_BLOCKING};

use super::{Context, DeviceId, Event, Kernel, Mem, Queue, Raw};
use crate::{Error, Result};

/// The work-items of a launch. Dimensions that it lacks have size 1 and offset 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorkSize {
    pub dimensions: usize,
    pub offset: Option<[usize; 3]>,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

/// A box of pixels.
#[derive(Clone, Copy)]
pub(crate) struct Box3 {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

/// Enqueues a command with no wait list and, unless one is given, no event.
macro_rules! enqueue {
    ($name:ident($($arg:expr),*)) => { enqueue!($name($($arg),*), null_mut()) };
    ($name:ident($($arg:expr),*), $event:expr) => { check!($name($($arg,)* 0, null(), $event)) };
}

fn with_event(command: impl FnOnce(*mut Raw) -> Result<()>) -> Result<Event> {
    let mut event = null_mut();
    command(&mut event).map(|()| Event::own(event))
}

impl Queue {
    pub(crate) fn new(context: &Context, device: DeviceId, profiling: bool) -> Result<Self> {
        let properties = if profiling {
            cl::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        create!(clCreateCommandQueue(
            context.raw(),
            device.raw(),
            properties
        ))
        .map(Self::own)
    }

    pub(crate) fn owner(&self) -> Result<(Context, DeviceId)> {
        let context: usize = query!(clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_CONTEXT))?;
        let device = query!(clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_DEVICE))?;
        // SAFETY: a queue keeps its context alive.
        Ok((
            unsafe { Context::retain(context as Raw) }?,
            DeviceId(device),
        ))
    }

    pub(crate) fn is_in_order(&self) -> Result<bool> {
        let properties: u64 = query!(clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_PROPERTIES))?;
        Ok(properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub(crate) fn flush(&self) -> Result<()> {
        check!(clFlush(self.raw()))
    }

    pub(crate) fn finish(&self) -> Result<()> {
        check!(clFinish(self.raw()))
    }

    /// Like `finish`, for a driver that waits only if it has a command to flush.
    pub(crate) fn finish_after_marker(&self) -> Result<()> {
        enqueue!(clEnqueueMarkerWithWaitList(self.raw()))?;
        self.finish()
    }

    /// An event that ends after all commands so far.
    pub(crate) fn marker(&self) -> Result<Event> {
        with_event(|event| enqueue!(clEnqueueMarkerWithWaitList(self.raw()), event))
    }

    /// Holds later commands back until `event` has ended.
    pub(crate) fn barrier(&self, event: &Event) -> Result<()> {
        check!(clEnqueueBarrierWithWaitList(
            self.raw(),
            1,
            &event.raw(),
            null_mut()
        ))
    }

    pub(crate) fn write(&self, mem: &Mem, offset: usize, data: &[u8]) -> Result<()> {
        let (bytes, data) = (data.len(), data.as_ptr().cast());
        enqueue!(clEnqueueWriteBuffer(
            self.raw(),
            mem.raw(),
            CL_BLOCKING,
            offset,
            bytes,
            data
        ))
    }

    pub(crate) fn read(&self, mem: &Mem, offset: usize, into: &mut [u8]) -> Result<()> {
        let (bytes, into) = (into.len(), into.as_mut_ptr().cast());
        enqueue!(clEnqueueReadBuffer(
            self.raw(),
            mem.raw(),
            CL_BLOCKING,
            offset,
            bytes,
            into
        ))
    }

    /// # Safety
    /// `into` stays allocated and untouched until the event has ended.
    pub(crate) unsafe fn start_read(
        &self,
        mem: &Mem,
        offset: usize,
        into: *mut [u8],
    ) -> Result<Event> {
        let (queue, mem, bytes, into) = (self.raw(), mem.raw(), into.len(), into.cast());
        with_event(|event| {
            enqueue!(
                clEnqueueReadBuffer(queue, mem, CL_NON_BLOCKING, offset, bytes, into),
                event
            )
        })
    }

    pub(crate) fn copy(&self, to: (&Mem, usize), from: (&Mem, usize), bytes: usize) -> Result<()> {
        enqueue!(clEnqueueCopyBuffer(
            self.raw(),
            from.0.raw(),
            to.0.raw(),
            from.1,
            to.1,
            bytes
        ))
    }

    pub(crate) fn fill(
        &self,
        mem: &Mem,
        offset: usize,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let (period, pattern) = (pattern.len(), pattern.as_ptr().cast());
        enqueue!(clEnqueueFillBuffer(
            self.raw(),
            mem.raw(),
            pattern,
            period,
            offset,
            bytes
        ))
    }

    /// Waits until the range can be used through the pointer, as it can until `unmap`.
    pub(crate) fn map(
        &self,
        mem: &Mem,
        offset: usize,
        bytes: usize,
        write: bool,
    ) -> Result<NonNull<u8>> {
        let flags = if write {
            CL_MAP_READ | CL_MAP_WRITE
        } else {
            CL_MAP_READ
        };
        let (queue, mem) = (self.raw(), mem.raw());
        create!(clEnqueueMapBuffer(
            queue,
            mem,
            CL_BLOCKING,
            flags,
            offset,
            bytes,
            0,
            null(),
            null_mut()
        ))
        .and_then(|start| {
            NonNull::new(start.cast())
                .ok_or_else(|| Error::driver("clEnqueueMapBuffer", CL_MAP_FAILURE))
        })
    }

    /// # Safety
    /// `mapped` came from `map` on `mem`, and is not used again.
    pub(crate) unsafe fn unmap(&self, mem: &Mem, mapped: NonNull<u8>) -> Result<()> {
        enqueue!(clEnqueueUnmapMemObject(
            self.raw(),
            mem.raw(),
            mapped.as_ptr().cast()
        ))
    }

    /// # Safety
    /// `data` holds all the pixels of the box.
    pub(crate) unsafe fn write_image(&self, image: &Mem, at: &Box3, data: &[u8]) -> Result<()> {
        let (origin, size, data) = (
            at.origin.as_ptr(),
            at.size.as_ptr(),
            data.as_ptr().cast_mut().cast(),
        );
        enqueue!(clEnqueueWriteImage(
            self.raw(),
            image.raw(),
            CL_BLOCKING,
            origin,
            size,
            0,
            0,
            data
        ))
    }

    /// # Safety
    /// `into` has room for all the pixels of the box.
    pub(crate) unsafe fn read_image(&self, image: &Mem, at: &Box3, into: &mut [u8]) -> Result<()> {
        let (origin, size, into) = (
            at.origin.as_ptr(),
            at.size.as_ptr(),
            into.as_mut_ptr().cast(),
        );
        enqueue!(clEnqueueReadImage(
            self.raw(),
            image.raw(),
            CL_BLOCKING,
            origin,
            size,
            0,
            0,
            into
        ))
    }

    pub(crate) fn copy_image(&self, to: (&Mem, &Box3), from: (&Mem, &Box3)) -> Result<()> {
        let (source, target, size) = (
            from.1.origin.as_ptr(),
            to.1.origin.as_ptr(),
            to.1.size.as_ptr(),
        );
        enqueue!(clEnqueueCopyImage(
            self.raw(),
            from.0.raw(),
            to.0.raw(),
            source,
            target,
            size
        ))
    }

    pub(crate) fn copy_to_image(&self, image: &Mem, at: &Box3, from: (&Mem, usize)) -> Result<()> {
        let (origin, size) = (at.origin.as_ptr(), at.size.as_ptr());
        enqueue!(clEnqueueCopyBufferToImage(
            self.raw(),
            from.0.raw(),
            image.raw(),
            from.1,
            origin,
            size
        ))
    }

    pub(crate) fn copy_from_image(&self, to: (&Mem, usize), image: &Mem, at: &Box3) -> Result<()> {
        let (origin, size) = (at.origin.as_ptr(), at.size.as_ptr());
        enqueue!(clEnqueueCopyImageToBuffer(
            self.raw(),
            image.raw(),
            to.0.raw(),
            origin,
            size,
            to.1
        ))
    }

    /// # Safety
    /// The kernel's arguments are live, and its body is sound for them over `work`.
    #[inline]
    pub(crate) unsafe fn launch(&self, kernel: &Kernel, work: &WorkSize) -> Result<()> {
        self.enqueue_kernel(kernel, work, null_mut())
    }

    /// # Safety
    /// As for `launch`.
    pub(crate) unsafe fn launch_with_event(
        &self,
        kernel: &Kernel,
        work: &WorkSize,
    ) -> Result<Event> {
        with_event(|event| self.enqueue_kernel(kernel, work, event))
    }

    #[inline(always)]
    fn enqueue_kernel(&self, kernel: &Kernel, work: &WorkSize, event: *mut Raw) -> Result<()> {
        let optional = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |s| s.as_ptr());
        let (offset, global, local) = (
            optional(&work.offset),
            work.global.as_ptr(),
            optional(&work.local),
        );
        let (queue, kernel, dimensions) = (self.raw(), kernel.raw(), work.dimensions as u32);
        let (waits, wait_list) = (0, null());
        direct!(clEnqueueNDRangeKernel(
            queue, kernel, dimensions, offset, global, local, waits, wait_list, event
        ))
    }
}
