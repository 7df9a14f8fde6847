//! The steps of one launch.

use std::time::Duration;

use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use opencl3::kernel::CL_KERNEL_WORK_GROUP_SIZE;
use tracing::Level;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

use super::NdRange;
use super::args::{Bind, Enqueued};
use super::binder::Binder;
use super::table::{Key, Prepared};
use crate::driver::{self, WorkSize};
use crate::{Device, Error, Queue, Result, program};

/// # Safety
/// As for `Launch::launch`.
#[inline]
pub(super) unsafe fn enqueue(
    key: &Key<'_>,
    args: &impl Bind,
    queue: &Queue,
    range: &NdRange,
) -> Result<()> {
    submit(key, args, queue, range, |kernel, work| {
        // SAFETY: `args` borrows what was just bound, and the caller vouches for the body.
        unsafe { queue.timeline().queue.launch(kernel, work) }
    })
    .map(drop)
}

/// # Safety
/// As for `Launch::launch`.
pub(super) unsafe fn time(
    key: &Key<'_>,
    args: &impl Bind,
    queue: &Queue,
    range: &NdRange,
) -> Result<Duration> {
    let event = submit(key, args, queue, range, |kernel, work| {
        // The kernel runs on the profiling queue, fenced into the place it would have had.
        let (ordinary, profiler) = (&queue.timeline().queue, queue.profiler()?);
        let before = ordinary.marker()?;
        ordinary.flush()?;
        profiler.barrier(&before)?;
        // SAFETY: as in `enqueue`.
        let event = unsafe { profiler.launch_with_event(kernel, work) }?;
        (profiler.flush().and_then(|()| ordinary.barrier(&event))).or_else(|_| event.wait())?;
        Ok(event)
    })?;
    event.map_or(Ok(Duration::ZERO), |event| {
        event.wait().and_then(|()| event.duration())
    })
}

/// Gives `None` for an empty range, which older drivers refuse.
#[inline]
fn submit<R>(
    key: &Key<'_>,
    args: &impl Bind,
    queue: &Queue,
    range: &NdRange,
    enqueue: impl Fn(&driver::Kernel, &WorkSize) -> Result<R>,
) -> Result<Option<R>> {
    driver::usable()?;
    let device = queue.device();
    let mut rows = queue.kernels().lock();
    let prepared = loop {
        if let Some(prepared) = rows.find(key) {
            break prepared;
        }
        drop(rows);
        queue.kernels().prepare(device, key)?;
        rows = queue.kernels().lock();
    };
    let mut work = range.work();
    range
        .resolve(&mut work, &prepared.required_group, device.info())
        .map_err(|e| refused(key, e))?;
    prepared.borrowed.clear();
    let local_bytes = prepared.own_local;
    let mut binder = Binder {
        queue,
        work: &work,
        prepared,
        index: 0,
        local_bytes,
    };
    if key.options.is_none() {
        args.check(&binder).map_err(|e| refused(key, e))?;
    }
    binder.check_local().map_err(|e| refused(key, e))?;
    args.bind(&mut binder)
        .map_err(|e| bad_argument(key, &binder, oversized_constant(key, args, device, e)))?;
    if work.global.contains(&0) {
        return Ok(None);
    }
    (prepared.grouping.settle(&mut work, device)).map_err(|e| refused(key, e))?;
    let result = (queue.context().pool.retry_when_full(
        #[inline(always)]
        || enqueue(&prepared.kernel, &work),
    ))
    .map_err(|e| {
        not_enqueued(
            key,
            queue,
            prepared,
            &work,
            oversized_constant(key, args, device, e),
        )
    })?;
    prepared.borrowed.clear();
    drop(rows);
    args.record(Enqueued(queue));
    if Level::TRACE <= STATIC_MAX_LEVEL && Level::TRACE <= LevelFilter::current() {
        trace(key, queue, &work);
    }
    Ok(Some(result))
}

#[cold]
fn trace(key: &Key<'_>, queue: &Queue, work: &WorkSize) {
    tracing::trace!(
        target: "clkernel::launch",
        kernel = &*key.spec().name,
        program = &*key.program.spec().name,
        device = queue.device().name(),
        global = ?&work.global[..work.dimensions],
        local = ?work.local.as_ref().map(|local| &local[..work.dimensions]),
        "launch"
    );
}

#[cold]
fn refused(key: &Key<'_>, cause: Error) -> Error {
    cause.context(format_args!("cannot launch kernel `{}`", key.spec().name))
}

#[cold]
fn bad_argument(key: &Key<'_>, binder: &Binder<'_>, cause: Error) -> Error {
    let cause = cause.context(format_args!(
        "argument `{}`",
        key.spec().params[binder.index].name
    ));
    from_driver(key, binder.queue, binder.prepared, cause)
}

/// The kernel's own limit only explains a failure, and is not enforced beforehand: NVIDIA reports
/// 256 for kernels that run with 1024.
#[cold]
fn not_enqueued(
    key: &Key<'_>,
    queue: &Queue,
    prepared: &Prepared,
    work: &WorkSize,
    mut cause: Error,
) -> Error {
    if let Some(CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES) = cause.code()
        && let Some(items) = work.local.map(|local| local.iter().product::<usize>())
        && let Ok(limit) = prepared
            .kernel
            .work_group_info(queue.device().id(), CL_KERNEL_WORK_GROUP_SIZE)
        && items > limit
    {
        cause = cause.context(format_args!(
            "a work-group of {items} is too large for this kernel, which allows {limit}"
        ));
    }
    from_driver(key, queue, prepared, cause)
}

/// The device's limit only explains a failure, and is not enforced beforehand: some drivers take
/// more than they say.
#[cold]
fn oversized_constant(key: &Key<'_>, args: &impl Bind, device: &Device, cause: Error) -> Error {
    let limit = device.info().constant_memory;
    let mut sizes = Vec::new();
    args.sizes(&mut |bytes| sizes.push(bytes));
    let mut params = key.spec().params.iter().zip(sizes);
    match params.find(|(param, bytes)| param.is_constant && *bytes > limit) {
        Some((param, bytes)) if cause.code().is_some() => cause.context(format_args!(
            "`{}` has {bytes} bytes, but a `constant` buffer on {device} holds at most {limit}; \
             declare it `global const`",
            param.name
        )),
        _ => cause,
    }
}

fn from_driver(key: &Key<'_>, queue: &Queue, prepared: &Prepared, cause: Error) -> Error {
    let cause = match cause.code() {
        Some(_) => program::disagreement(queue.device(), key.spec(), &prepared.kernel, cause),
        None => cause,
    };
    refused(key, cause)
}
