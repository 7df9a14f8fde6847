//! Commands. The driver checks every range against its memory object.

use std::ptr::{NonNull, null, null_mut};
use std::time::Instant;

use opencl_sys::{
    self as cl, CL_BLOCKING, CL_MAP_FAILURE, CL_MAP_READ, CL_MAP_WRITE, CL_NON_BLOCKING,
};

use super::handle::Owned;
use super::{Context, DeviceId, Event, Gate, Kernel, Mem, Queue, Raw, Work};
use crate::{Error, Result};

/// The work-items of a launch. Dimensions that it lacks have size 1 and offset 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkSize {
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

/// Where a rectangle lies in a buffer, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Pitched<'a> {
    pub mem: &'a Mem,
    pub start: usize,
    pub row_pitch: usize,
    /// A multiple of `row_pitch`, or zero if there is one layer.
    pub layer_pitch: usize,
}

impl Pitched<'_> {
    fn origin(&self) -> [usize; 3] {
        [self.start % self.row_pitch, self.start / self.row_pitch, 0]
    }
}

impl WorkSize {
    /// The range has been checked for overflow.
    #[inline]
    pub(crate) fn items(&self) -> usize {
        self.global[0] * self.global[1] * self.global[2]
    }
}

/// The most bytes in one fill or copy. NVIDIA's driver hangs on a fill of 2 GiB or more.
const MAX_COMMAND: usize = 1 << 30;

/// Enqueues a command with no wait list and no event.
macro_rules! enqueue {
    ($queue:ident, $name:ident($($arg:expr),*)) => {
        check!($queue.rules, $name($queue.raw(), $($arg,)* 0, null(), null_mut()))
    };
}

/// Like `enqueue!`, and gives the command's event. It may be given a gate to wait for.
macro_rules! enqueue_with_event {
    ($queue:ident, $name:ident($($arg:expr),*)) => {
        enqueue_with_event!($queue, $name($($arg),*), None)
    };
    ($queue:ident, $name:ident($($arg:expr),*), $gate:expr) => {{
        let gate = $gate.map(|gate: &Gate| gate.0.raw());
        let (waits, wait_list) = gate.as_ref().map_or((0, null()), |gate| (1, gate));
        let mut event = null_mut();
        check!($queue.rules, $name($queue.raw(), $($arg,)* waits, wait_list, &mut event))
            // SAFETY: the call has just returned this reference.
            .map(|()| unsafe { Event::own(event, $queue.rules) })
    }};
}

/// Like `enqueue!`, for a transfer that an observer is told of, by its name and its bytes.
macro_rules! transfer {
    ($queue:ident, $what:literal, $bytes:expr, $name:ident($($arg:expr),*)) => {
        match &$queue.observer {
            None => enqueue!($queue, $name($($arg),*)),
            Some(observer) => {
                let (work, began) = (Work::Transfer($what, $bytes), Instant::now());
                enqueue_with_event!($queue, $name($($arg),*))
                    .map(|event| observer.enqueued(work, began, event))
            }
        }
    };
}

/// The start and the size of each command that `bytes` are split into.
fn pieces(bytes: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = (0..bytes).step_by(MAX_COMMAND);
    starts.map(move |start| (start, MAX_COMMAND.min(bytes - start)))
}

impl Queue {
    pub(crate) fn new(context: &Context, device: DeviceId, profiling: bool) -> Result<Self> {
        let properties = if profiling {
            cl::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        create!(
            context.rules,
            clCreateCommandQueue(context.raw(), device.raw(), properties)
        )
    }

    pub(crate) fn owner(&self) -> Result<(Context, DeviceId)> {
        let context: usize = query!(
            self.rules,
            clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_CONTEXT)
        )?;
        let device = query!(
            self.rules,
            clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_DEVICE)
        )?;
        // SAFETY: a queue keeps its context alive.
        Ok((
            unsafe { Context::retain(context as Raw, self.rules) }?,
            DeviceId(device),
        ))
    }

    pub(crate) fn is_in_order(&self) -> Result<bool> {
        let properties: u64 = query!(
            self.rules,
            clGetCommandQueueInfo(self.raw(), cl::CL_QUEUE_PROPERTIES)
        )?;
        Ok(properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub(crate) fn flush(&self) -> Result<()> {
        check!(self.rules, clFlush(self.raw()))
    }

    pub(crate) fn finish(&self) -> Result<()> {
        let observed = self
            .observer
            .as_ref()
            .map(|observer| (observer, Instant::now()));
        if self.rules.finish_forgets_flushed {
            enqueue!(self, clEnqueueMarkerWithWaitList())?;
        }
        check!(self.rules, clFinish(self.raw()))?;
        if let Some((observer, began)) = observed {
            observer.finished(began);
        }
        Ok(())
    }

    /// An event that ends after all commands so far.
    pub(crate) fn marker(&self) -> Result<Event> {
        enqueue_with_event!(self, clEnqueueMarkerWithWaitList())
    }

    /// Holds later commands back until `event` has ended.
    pub(crate) fn barrier(&self, event: &Event) -> Result<()> {
        check!(
            self.rules,
            clEnqueueBarrierWithWaitList(self.raw(), 1, &event.raw(), null_mut())
        )
    }

    pub(crate) fn write(&self, mem: &Mem, offset: usize, data: &[u8]) -> Result<()> {
        let (bytes, data) = (data.len(), data.as_ptr().cast());
        transfer!(
            self,
            "write",
            Some(bytes),
            clEnqueueWriteBuffer(mem.raw(), CL_BLOCKING, offset, bytes, data)
        )
    }

    pub(crate) fn read(&self, mem: &Mem, offset: usize, into: &mut [u8]) -> Result<()> {
        let (bytes, into) = (into.len(), into.as_mut_ptr().cast());
        transfer!(
            self,
            "read",
            Some(bytes),
            clEnqueueReadBuffer(mem.raw(), CL_BLOCKING, offset, bytes, into)
        )
    }

    /// # Safety
    /// `into` stays allocated and untouched until the event has ended.
    pub(crate) unsafe fn start_read(
        &self,
        mem: &Mem,
        offset: usize,
        into: *mut [u8],
        gate: Option<&Gate>,
    ) -> Result<Event> {
        let (mem, bytes, into) = (mem.raw(), into.len(), into.cast());
        let began = Instant::now();
        enqueue_with_event!(
            self,
            clEnqueueReadBuffer(mem, CL_NON_BLOCKING, offset, bytes, into),
            gate
        )
        .inspect(|event| self.note(Work::Transfer("read", Some(bytes)), began, event))
    }

    /// # Safety
    /// `data` stays allocated and unchanged until the event has ended.
    pub(crate) unsafe fn start_write(
        &self,
        mem: &Mem,
        offset: usize,
        data: *const [u8],
        gate: Option<&Gate>,
    ) -> Result<Event> {
        let (mem, bytes, data) = (mem.raw(), data.len(), data.cast());
        let began = Instant::now();
        enqueue_with_event!(
            self,
            clEnqueueWriteBuffer(mem, CL_NON_BLOCKING, offset, bytes, data),
            gate
        )
        .inspect(|event| self.note(Work::Transfer("write", Some(bytes)), began, event))
    }

    /// Like `start_write`, with no event.
    ///
    /// # Safety
    /// `data` stays allocated and unchanged until a later command has ended.
    pub(crate) unsafe fn post_write(
        &self,
        mem: &Mem,
        offset: usize,
        data: *const [u8],
    ) -> Result<()> {
        let (mem, bytes, data) = (mem.raw(), data.len(), data.cast());
        transfer!(
            self,
            "write",
            Some(bytes),
            clEnqueueWriteBuffer(mem, CL_NON_BLOCKING, offset, bytes, data)
        )
    }

    /// Like `start_read` from the start of `mem`, with no event.
    ///
    /// # Safety
    /// `into` stays allocated and untouched until a later command has ended.
    pub(crate) unsafe fn post_read(&self, mem: &Mem, into: *mut [u8]) -> Result<()> {
        let (mem, bytes, into) = (mem.raw(), into.len(), into.cast());
        enqueue!(
            self,
            clEnqueueReadBuffer(mem, CL_NON_BLOCKING, 0, bytes, into)
        )
    }

    pub(crate) fn copy(&self, to: (&Mem, usize), from: (&Mem, usize), bytes: usize) -> Result<()> {
        let (source, target) = (from.0.raw(), to.0.raw());
        pieces(bytes).try_for_each(|(start, bytes)| {
            let (from, to) = (from.1 + start, to.1 + start);
            transfer!(
                self,
                "copy",
                Some(bytes),
                clEnqueueCopyBuffer(source, target, from, to, bytes)
            )
        })
    }

    /// Copies layers of rows between two different buffers. `size` starts with the bytes of a row.
    pub(crate) fn copy_rect(
        &self,
        to: &Pitched<'_>,
        from: &Pitched<'_>,
        size: [usize; 3],
    ) -> Result<()> {
        let (source, target) = (from.origin(), to.origin());
        transfer!(
            self,
            "copy",
            Some(size.iter().product()),
            clEnqueueCopyBufferRect(
                from.mem.raw(),
                to.mem.raw(),
                source.as_ptr(),
                target.as_ptr(),
                size.as_ptr(),
                from.row_pitch,
                from.layer_pitch,
                to.row_pitch,
                to.layer_pitch
            )
        )
    }

    /// The size of `pattern` is a power of two.
    pub(crate) fn fill(
        &self,
        mem: &Mem,
        offset: usize,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let (mem, period, pattern) = (mem.raw(), pattern.len(), pattern.as_ptr().cast());
        pieces(bytes).try_for_each(|(start, bytes)| {
            transfer!(
                self,
                "fill",
                Some(bytes),
                clEnqueueFillBuffer(mem, pattern, period, offset + start, bytes)
            )
        })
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
        pointer!(
            self.rules,
            clEnqueueMapBuffer(
                queue,
                mem,
                CL_BLOCKING,
                flags,
                offset,
                bytes,
                0,
                null(),
                null_mut()
            )
        )
        .and_then(|start| {
            NonNull::new(start.cast())
                .ok_or_else(|| Error::driver("clEnqueueMapBuffer", CL_MAP_FAILURE))
        })
    }

    /// # Safety
    /// `mapped` came from `map` on `mem`, and is not used again.
    pub(crate) unsafe fn unmap(&self, mem: &Mem, mapped: NonNull<u8>) -> Result<()> {
        enqueue!(
            self,
            clEnqueueUnmapMemObject(mem.raw(), mapped.as_ptr().cast())
        )
    }

    /// # Safety
    /// `data` holds all the pixels of the box.
    pub(crate) unsafe fn write_image(&self, image: &Mem, at: &Box3, data: &[u8]) -> Result<()> {
        let bytes = data.len();
        let (origin, size, data) = (at.origin.as_ptr(), at.size.as_ptr(), data.as_ptr().cast());
        transfer!(
            self,
            "write image",
            Some(bytes),
            clEnqueueWriteImage(image.raw(), CL_BLOCKING, origin, size, 0, 0, data)
        )
    }

    /// # Safety
    /// `into` has room for all the pixels of the box.
    pub(crate) unsafe fn read_image(&self, image: &Mem, at: &Box3, into: &mut [u8]) -> Result<()> {
        let bytes = into.len();
        let (origin, size, into) = (
            at.origin.as_ptr(),
            at.size.as_ptr(),
            into.as_mut_ptr().cast(),
        );
        transfer!(
            self,
            "read image",
            Some(bytes),
            clEnqueueReadImage(image.raw(), CL_BLOCKING, origin, size, 0, 0, into)
        )
    }

    pub(crate) fn copy_image(&self, to: (&Mem, &Box3), from: (&Mem, &Box3)) -> Result<()> {
        let (source, target, size) = (
            from.1.origin.as_ptr(),
            to.1.origin.as_ptr(),
            to.1.size.as_ptr(),
        );
        transfer!(
            self,
            "copy image",
            None,
            clEnqueueCopyImage(from.0.raw(), to.0.raw(), source, target, size)
        )
    }

    pub(crate) fn copy_to_image(&self, image: &Mem, at: &Box3, from: (&Mem, usize)) -> Result<()> {
        let (origin, size) = (at.origin.as_ptr(), at.size.as_ptr());
        transfer!(
            self,
            "copy image",
            None,
            clEnqueueCopyBufferToImage(from.0.raw(), image.raw(), from.1, origin, size)
        )
    }

    pub(crate) fn copy_from_image(&self, to: (&Mem, usize), image: &Mem, at: &Box3) -> Result<()> {
        let (origin, size) = (at.origin.as_ptr(), at.size.as_ptr());
        transfer!(
            self,
            "copy image",
            None,
            clEnqueueCopyImageToBuffer(image.raw(), to.0.raw(), origin, size, to.1)
        )
    }

    /// # Safety
    /// The kernel's arguments are live, and its body is sound for them over `work`.
    #[inline]
    pub(crate) unsafe fn launch(&self, kernel: &Kernel, work: &WorkSize) -> Result<()> {
        // SAFETY: the caller's conditions are passed on.
        unsafe { self.enqueue_kernel(kernel, work, null_mut()) }
    }

    /// # Safety
    /// As for `launch`.
    pub(crate) unsafe fn launch_with_event(
        &self,
        kernel: &Kernel,
        work: &WorkSize,
    ) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: the caller's conditions are passed on, and the call returns a new reference.
        unsafe {
            self.enqueue_kernel(kernel, work, &mut event)?;
            Ok(Event::own(event, self.rules))
        }
    }

    /// # Safety
    /// As for `launch`, and `event` is null or writable.
    #[inline(always)]
    unsafe fn enqueue_kernel(
        &self,
        kernel: &Kernel,
        work: &WorkSize,
        event: *mut Raw,
    ) -> Result<()> {
        let optional = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |s| s.as_ptr());
        let (offset, global, local) = (
            optional(&work.offset),
            work.global.as_ptr(),
            optional(&work.local),
        );
        let (queue, kernel, dimensions) = (self.raw(), kernel.raw(), work.dimensions as u32);
        let (rules, waits, wait_list) = (self.rules, 0, null());
        direct!(
            rules,
            clEnqueueNDRangeKernel(
                queue, kernel, dimensions, offset, global, local, waits, wait_list, event
            )
        )
    }
}
