//! Hands a kernel whose arguments are set to the driver.

use std::time::Instant;

use super::request::Request;
use crate::driver::{Event, Kernel, Work, WorkSize, exit};
use crate::{Queue, Result};

/// Why a launch needs an event, apart from being timed or profiled.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// Waits are to find out if the driver drops it.
    pub is_watched: bool,
    /// The process's exit must learn of the driver's code generator.
    pub is_first_code: bool,
}

/// Gives an event if the launch is timed.
///
/// # Safety
/// As for `driver::Queue::launch`.
#[inline(always)]
pub(super) unsafe fn enqueue(
    request: &Request<'_>,
    kernel: &Kernel,
    work: &WorkSize,
    needs: Needs,
) -> Result<Option<Event>> {
    let (timeline, pool) = (request.queue.timeline(), &request.queue.context().pool);
    let needs_event = request.is_timed || needs.is_watched || needs.is_first_code;
    let enqueued = if needs_event || timeline.queue.is_observed() {
        // SAFETY: the caller's conditions are passed on.
        pool.retry_when_full(|| unsafe { with_event(request, kernel, work, needs) })
    } else {
        // SAFETY: the same.
        pool.retry_when_full(
            #[inline(always)]
            || unsafe { timeline.queue.launch(kernel, work) },
        )
        .map(|()| None)
    };
    timeline.note_command();
    enqueued
}

/// # Safety
/// As for `driver::Queue::launch`.
#[inline(never)]
unsafe fn with_event(
    request: &Request<'_>,
    kernel: &Kernel,
    work: &WorkSize,
    needs: Needs,
) -> Result<Option<Event>> {
    let (driver, began) = (&request.queue.timeline().queue, Instant::now());
    // SAFETY: the caller's conditions are passed on.
    let event = unsafe {
        if request.is_timed {
            timed(request.queue, kernel, work)
        } else {
            driver.launch_with_event(kernel, work)
        }
    }?;
    let name = &request.key.spec().name;
    driver.note(Work::Kernel(name), began, &event);
    if needs.is_first_code && driver.flush().is_ok() {
        exit::follow_first_code(&event);
    }
    if !needs.is_watched {
        return Ok(request.is_timed.then_some(event));
    }
    // The launch is on its way, so its memory must be recorded even if the event cannot be shared.
    let timed = request.is_timed.then(|| event.share().ok()).flatten();
    request.queue.timeline().faults.failures.watch(event, name);
    Ok(timed)
}

/// Runs the kernel on the profiling queue. Barriers keep it in order with the ordinary queue.
///
/// # Safety
/// As for `driver::Queue::launch`.
unsafe fn timed(queue: &Queue, kernel: &Kernel, work: &WorkSize) -> Result<Event> {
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
