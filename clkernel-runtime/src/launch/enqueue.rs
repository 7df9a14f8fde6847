//! Hands a kernel whose arguments are set to the driver.

use std::time::Instant;

use super::request::Request;
use crate::driver::{Event, Kernel, Work, WorkSize};
use crate::{Queue, Result};

/// Gives an event if the launch is timed. With `is_watched`, waits find out if the driver drops it.
///
/// # Safety
/// As for `driver::Queue::launch`.
#[inline(always)]
pub(super) unsafe fn enqueue(
    request: &Request<'_>,
    kernel: &Kernel,
    work: &WorkSize,
    is_watched: bool,
) -> Result<Option<Event>> {
    let (timeline, pool) = (request.queue.timeline(), &request.queue.context().pool);
    let enqueued = if request.is_timed || is_watched || timeline.queue.is_observed() {
        // SAFETY: the caller's conditions are passed on.
        pool.retry_when_full(|| unsafe { with_event(request, kernel, work, is_watched) })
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
    is_watched: bool,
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
    if !is_watched {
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
