//! What checked and unchecked launches share: the enqueue, and the words for what goes wrong.

use std::time::Instant;

use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use tracing::Level;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

use super::NdRange;
use super::args::AnyArgs;
use super::binder::Binder;
use super::table::Key;
use crate::driver::{Event, Kernel, Work, WorkSize};
use crate::{Error, Queue, Result, program};

/// One call of `launch`, `time`, `run` or `run_timed`, but for its arguments.
pub(super) struct Submission<'a> {
    pub key: &'a Key<'a>,
    pub queue: &'a Queue,
    pub range: &'a NdRange,
    /// Whether the kernel gets an event that tells how long it ran.
    pub timed: bool,
}

impl Submission<'_> {
    /// # Safety
    /// `binder` has been given all arguments, which are still borrowed, and the kernel's body is
    /// sound for them over `work`.
    #[inline(always)]
    pub(super) unsafe fn enqueue(
        &self,
        binder: &Binder<'_>,
        args: &dyn AnyArgs,
        work: &WorkSize,
    ) -> Result<Option<Event>> {
        let (queue, kernel) = (self.queue, &binder.object.kernel);
        let enqueued = queue.context().pool.retry_when_full(
            #[inline(always)]
            // SAFETY: the caller's conditions are passed on.
            || unsafe {
                if self.timed || queue.timeline().queue.is_observed() {
                    self.enqueue_with_event(kernel, work)
                } else {
                    queue.timeline().queue.launch(kernel, work).map(|()| None)
                }
            },
        );
        queue.timeline().note_command();
        enqueued.map_err(|cause| self.not_enqueued(binder, args, work, cause))
    }

    /// # Safety
    /// As for `driver::Queue::launch`.
    #[inline(never)]
    unsafe fn enqueue_with_event(&self, kernel: &Kernel, work: &WorkSize) -> Result<Option<Event>> {
        let (driver, began) = (&self.queue.timeline().queue, Instant::now());
        // SAFETY: the caller's conditions are passed on.
        let event = unsafe {
            if self.timed {
                enqueue_timed(self.queue, kernel, work)
            } else {
                driver.launch_with_event(kernel, work)
            }
        }?;
        driver.note(Work::Kernel(&self.key.spec().name), began, &event);
        Ok(self.timed.then_some(event))
    }

    #[inline(always)]
    pub(super) fn is_traced(&self) -> bool {
        Level::TRACE <= STATIC_MAX_LEVEL && Level::TRACE <= LevelFilter::current()
    }

    /// `checks` is `None` for the user's own text, else whether any checks are left on the device.
    #[cold]
    pub(super) fn trace(&self, work: &WorkSize, checks: Option<bool>, fallback: Option<bool>) {
        tracing::trace!(
            target: "clkernel::launch",
            kernel = &*self.key.spec().name,
            program = &*self.key.program.spec().name,
            device = self.queue.device().name(),
            global = ?&work.global[..work.dimensions],
            local = ?work.local.as_ref().map(|local| &local[..work.dimensions]),
            checks,
            fallback,
            "launch"
        );
    }

    /// Says which kernel an error is about, as a fault does by itself.
    #[cold]
    pub(super) fn refused(&self, cause: Error) -> Error {
        if cause.fault().is_some() {
            return cause;
        }
        cause.context(format_args!(
            "cannot launch kernel `{}`",
            self.key.spec().name
        ))
    }

    #[cold]
    pub(super) fn bad_argument(
        &self,
        binder: &Binder<'_>,
        args: &dyn AnyArgs,
        cause: Error,
    ) -> Error {
        let cause = match self.key.spec().params.get(binder.index) {
            Some(param) => cause.context(format_args!("argument `{}`", param.name)),
            None => cause.context("an argument of its checks"),
        };
        self.refused_by_driver(binder, args, cause)
    }

    /// The kernel's own limit only explains a failure, and is not enforced beforehand: NVIDIA
    /// reports 256 for kernels that run with 1024.
    #[cold]
    fn not_enqueued(
        &self,
        binder: &Binder<'_>,
        args: &dyn AnyArgs,
        work: &WorkSize,
        mut cause: Error,
    ) -> Error {
        let limit = binder.object.group_limit;
        if let Some(CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES) = cause.code()
            && let Some(items) = work.local.map(|local| local.iter().product::<usize>())
            && items > limit
        {
            cause = cause.context(format_args!(
                "a work-group of {items} is too large for this kernel, which allows {limit}"
            ));
        }
        self.refused_by_driver(binder, args, cause)
    }

    fn refused_by_driver(
        &self,
        binder: &Binder<'_>,
        args: &dyn AnyArgs,
        mut cause: Error,
    ) -> Error {
        let (device, spec) = (self.queue.device(), self.key.spec());
        if cause.code().is_some() {
            cause = self.oversized_constant(args, cause);
            // A checked kernel has more arguments than its declaration.
            if binder.object.argument_count() == spec.params.len() {
                cause = program::disagreement(device, spec, &binder.object.kernel, cause);
            }
        }
        self.refused(cause)
    }

    /// The device's limit only explains a failure too: some drivers take more than they say.
    fn oversized_constant(&self, args: &dyn AnyArgs, cause: Error) -> Error {
        let device = self.queue.device();
        let limit = device.info().constant_memory;
        let mut sizes = Vec::new();
        let _ = args.visit(&mut |argument| {
            sizes.push(argument.memory_bytes());
            Ok(())
        });
        let mut params = self.key.spec().params.iter().zip(sizes);
        match params.find(|(param, bytes)| param.is_constant && *bytes > limit) {
            Some((param, bytes)) => cause.context(format_args!(
                "`{}` has {bytes} bytes, but a `constant` buffer on {device} holds at most \
                 {limit}; declare it `global const`",
                param.name
            )),
            None => cause,
        }
    }
}

/// Runs the kernel on the profiling queue, fenced into the place that it would have had.
///
/// # Safety
/// As for `driver::Queue::launch`.
unsafe fn enqueue_timed(queue: &Queue, kernel: &Kernel, work: &WorkSize) -> Result<Event> {
    let (ordinary, profiler) = (&queue.timeline().queue, queue.profiler()?);
    let before = ordinary.marker()?;
    ordinary.flush()?;
    profiler.barrier(&before)?;
    // SAFETY: the caller's conditions are passed on.
    let event = unsafe { profiler.launch_with_event(kernel, work) }?;
    let fenced = profiler.flush().and_then(|()| ordinary.barrier(&event));
    fenced.or_else(|_| event.wait())?;
    Ok(event)
}
