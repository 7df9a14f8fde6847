//! The one path of every launch: look up, bind, enqueue, record and trace.

use std::mem;
use std::ops::ControlFlow::Break;
use std::sync::Arc;

use super::enqueue::{Needs, enqueue};
use super::entry::{Choice, Entry};
use super::form::FormObject;
use super::request::Request;
use super::shape::Shape;
use super::table::KernelTable;
use super::tune::{Step, Turn};
use super::{divert, explain, trace};
use crate::Result;
use crate::driver::{self, Event};
use crate::fault::Claim;

/// Gives an event if the launch is timed and its range is not empty.
///
/// # Safety
/// Unless the request is checked, it meets the conditions of `Launch::launch`.
pub(super) unsafe fn submit(request: &Request<'_>) -> Result<Option<Event>> {
    // SAFETY: the caller's condition is passed on.
    unsafe { follow::<true>(request) }
}

/// Builds and stores all that `submit` would, and stops there.
pub(super) fn prepare(request: &Request<'_>) -> Result<()> {
    // SAFETY: nothing is launched.
    unsafe { follow::<false>(request) }.map(drop)
}

/// # Safety
/// As for `submit`, if it launches.
#[inline(always)]
unsafe fn follow<const LAUNCHES: bool>(request: &Request<'_>) -> Result<Option<Event>> {
    driver::usable()?;
    let (key, kernels) = (
        &request.key,
        request.queue.kernels.get::<Arc<KernelTable>>(),
    );
    let refused = |cause| request.refused(cause);
    // Whatever is missing is built without the lock, so that other kernels can be launched meanwhile.
    loop {
        let mut table = kernels.lock();
        let Some(entry) = table.find(key) else {
            drop(table);
            // SAFETY: a diverted request is checked, or has the body that the caller vouches for,
            // with the edits of whoever set `CLKERNEL_RELOAD`.
            let again = |other: &Request<'_>| unsafe { follow::<LAUNCHES>(other) };
            if let Some(result) = divert::divert(request, &again) {
                return result;
            }
            let entry = Entry::new(request)?;
            kernels.lock_for(key).insert(key, entry);
            continue;
        };

        match entry.choose(request).map_err(refused)? {
            Choice::Nothing => return Ok(None),
            choice @ (Choice::Form(index) | Choice::Tuned(index)) if !LAUNCHES => {
                let form = entry.forms[index].checked.clone();
                let turn = Turn::new(
                    request,
                    &entry.shaper.shape,
                    &mut entry.forms[index],
                    launch,
                );
                let tuner = entry
                    .tuner
                    .as_mut()
                    .filter(|_| matches!(choice, Choice::Tuned(_)));
                let wait = tuner.and_then(|tuner| tuner.prepare(&turn));
                drop(table);
                form.inspect(|form| form.finish_export(request.queue.device()));
                wait.into_iter().for_each(|wait| wait());
                return Ok(None);
            }
            // SAFETY: the caller vouches for a kernel as it is written. Any other form checks each
            // access but those that were proved, under conditions which `choose` found to hold.
            Choice::Form(index) => unsafe {
                let (form, shape) = (&mut entry.forms[index], &entry.shaper.shape);
                let Some(sanitizing) = &mut entry.sanitizing else {
                    return launch(request, form, shape);
                };
                let launch = |request: &Request<'_>, form: &mut _| launch(request, form, shape);
                if let Break(result) = sanitizing.launch(request, form, shape, &launch) {
                    return result;
                }
            },
            Choice::Tuned(index) => {
                let Some(tuner) = &mut entry.tuner else {
                    unreachable!("the entry's tuner has asked for this launch");
                };
                let turn = Turn::new(
                    request,
                    &entry.shaper.shape,
                    &mut entry.forms[index],
                    launch,
                );
                // SAFETY: as for any form that `choose` gives.
                match unsafe { tuner.launch(turn) } {
                    Step::Launched(result) => return result,
                    Step::Blocked(wait) => {
                        drop(table);
                        wait();
                    }
                }
            }
            Choice::Unpinned(kernel, transformation) => {
                drop(table);
                let version = kernel.version(request.queue.device(), &transformation);
                let version = version.map_err(refused)?;
                if let Some(pinned) = kernels.lock().find(key).and_then(|e| e.pinned.as_mut()) {
                    pinned.add(version);
                }
            }
            Choice::Missing(version, facts) => {
                drop(table);
                let form = (version.form(request.queue.device(), facts))
                    .and_then(|form| FormObject::checked(request, form, &version))
                    .map_err(refused)?;
                if let Some(entry) = kernels.lock().find(key) {
                    entry.add(form, request.queue.device());
                }
            }
        }
    }
}

/// # Safety
/// The form is sound for the request's arguments over `shape`.
#[inline(never)]
unsafe fn launch(
    request: &Request<'_>,
    form: &mut FormObject,
    shape: &Shape,
) -> Result<Option<Event>> {
    // SAFETY: the arguments were just bound, and the caller's condition is passed on.
    let result = bind(request, form).and_then(|()| unsafe {
        match form.faults {
            None => dispatch_faultless(request, form, shape),
            Some(_) => dispatch_with_record(request, form, shape),
        }
    });
    form.object.release_borrowed();
    if trace::is_enabled() && result.is_ok() {
        trace::launch(request, &shape.launched, form);
    }
    result
}

#[inline(always)]
fn bind(request: &Request<'_>, form: &mut FormObject) -> Result<()> {
    let (queue, object) = (request.queue, &mut form.object);
    object.local.reset();
    let bound = match &mut form.views {
        None => object.bind(queue, request.arguments),
        Some(views) => views.bind(object, queue, request.arguments),
    };
    if let Err((index, cause)) = bound {
        return Err(explain::bad_argument(request, object, index, cause));
    }
    (object.local.check(queue.device())).map_err(|cause| request.refused(cause))
}

/// # Safety
/// As for `dispatch`.
#[inline(always)]
unsafe fn dispatch_faultless(
    request: &Request<'_>,
    form: &mut FormObject,
    shape: &Shape,
) -> Result<Option<Event>> {
    // SAFETY: the caller's conditions are passed on.
    let event = unsafe { dispatch(request, form, shape, None) }?;
    if !record_uses(request) {
        form.flow.spread(request.arguments, None);
    }
    Ok(event)
}

/// The record is claimed only now, since binding and recording may read any queue's log.
///
/// # Safety
/// As for `dispatch`.
#[inline(never)]
unsafe fn dispatch_with_record(
    request: &Request<'_>,
    form: &mut FormObject,
    shape: &Shape,
) -> Result<Option<Event>> {
    let log = request.queue.fault_log()?;
    let record = log.claim().map_err(|cause| request.refused(cause))?;
    // SAFETY: the caller's conditions are passed on.
    let event = unsafe { dispatch(request, form, shape, Some(&record)) }?;
    let itself = (form.faults.as_ref()).map(|reporters| record.commit(reporters, request.caller));
    record_uses(request);
    form.flow.spread(request.arguments, itself);
    Ok(event)
}

/// Sets the hidden arguments, and enqueues the kernel.
///
/// # Safety
/// The form has been given the request's arguments, and is sound for them over `shape`.
#[inline(always)]
unsafe fn dispatch(
    request: &Request<'_>,
    form: &mut FormObject,
    shape: &Shape,
    record: Option<&Claim<'_>>,
) -> Result<Option<Event>> {
    let (object, hidden, work) = (&mut form.object, &mut form.hidden, &shape.launched);
    if !hidden.kinds().is_empty() {
        (hidden.bind(
            object,
            request.arguments,
            shape,
            form.views.as_deref(),
            record,
        ))
        .map_err(|cause| explain::bad_hidden_argument(request, object, cause))?;
    }
    let is_watched = (form.tried.as_mut())
        .is_some_and(|tried| tried.is_new(work, request.queue.timeline().faults.failures.count()));
    let needs = Needs {
        is_watched,
        is_first_code: mem::take(&mut form.is_first_code),
    };
    // SAFETY: the request borrows its arguments, and the caller's condition is passed on.
    unsafe { enqueue(request, &object.kernel, work, needs) }
        .map_err(|cause| explain::not_enqueued(request, object, hidden.kinds(), work, cause))
}

/// Notes that the queue is working on the arguments' memory, and tells whether all of it is clean.
#[inline(never)]
fn record_uses(request: &Request<'_>) -> bool {
    let mut is_clean = true;
    for argument in request.arguments {
        if let Some((allocation, access)) = argument.allocation() {
            allocation.record(request.queue, access);
            is_clean &= allocation.marks.is_clean();
        }
    }
    is_clean
}
