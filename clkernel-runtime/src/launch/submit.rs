//! The one path of every launch: look up, bind, enqueue, record and trace.

use super::argument::Argument;
use super::binder::Binder;
use super::enqueue::enqueue;
use super::entry::{Choice, Entry};
use super::form::FormObject;
use super::request::Request;
use super::shape::Shape;
use super::{divert, explain, trace};
use crate::Result;
use crate::driver::{self, Event};

/// Gives an event if the launch is timed and its range is not empty.
///
/// # Safety
/// Unless the request is checked, it meets the conditions of `Launch::launch`.
pub(super) unsafe fn submit(request: &Request<'_>) -> Result<Option<Event>> {
    driver::usable()?;
    let (key, kernels) = (&request.key, request.queue.kernels());
    let refused = |cause| request.refused(cause);
    // Whatever is missing is built without the lock, so that other kernels can be launched meanwhile.
    loop {
        let mut table = kernels.lock();
        let Some(entry) = table.find(key) else {
            drop(table);
            // SAFETY: a diverted request is checked, or has the body that the caller vouches for,
            // with the edits of whoever set `CLKERNEL_RELOAD`.
            if let Some(result) = divert::divert(request, &|other| unsafe { submit(other) }) {
                return result;
            }
            let entry = Entry::new(request)?;
            kernels.lock_for(key).insert(key, entry);
            continue;
        };

        match entry.choose(request).map_err(refused)? {
            Choice::Nothing => return Ok(None),
            // SAFETY: the caller vouches for a kernel as it is written. Any other form checks each
            // access but those that were proved, under conditions which `choose` found to hold.
            Choice::Form(index) => unsafe {
                let (form, shape) = (&mut entry.forms[index], &entry.shaper.shape);
                return match &mut entry.sanitizing {
                    None => launch(request, form, shape),
                    Some(sanitizing) => sanitizing.launch(request, &mut |r| launch(r, form, shape)),
                };
            },
            Choice::Missing(kernel, facts) => {
                drop(table);
                let form = (kernel.form(key.program, request.queue.device(), facts))
                    .and_then(|form| FormObject::checked(request, form, &kernel.blueprint.plan))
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
#[inline(always)]
unsafe fn launch(
    request: &Request<'_>,
    form: &mut FormObject,
    shape: &Shape,
) -> Result<Option<Event>> {
    let (queue, arguments, work) = (request.queue, request.arguments, &shape.launched);
    let refused = |cause| request.refused(cause);
    let bad_argument = |binder: &Binder<'_>, cause| {
        explain::bad_argument(request, binder.object, binder.index, cause)
    };

    let mut binder = Binder::new(queue, &mut form.object).map_err(refused)?;
    for argument in arguments {
        (binder.bind(argument)).map_err(|cause| bad_argument(&binder, cause))?;
    }
    binder.check_ballot().map_err(refused)?;
    // This comes after the arguments, since taking over their memory may read other queues' logs.
    let record = match &form.faults {
        Some((log, _)) => Some(log.claim().map_err(refused)?),
        None => None,
    };
    (form
        .hidden
        .bind(&mut binder, arguments, shape, record.as_ref()))
    .map_err(|cause| bad_argument(&binder, cause))?;

    let failures = &queue.timeline().faults.failures;
    let is_watched =
        (form.tried.as_mut()).is_some_and(|tried| tried.is_new(work, failures.count()));
    // SAFETY: the request borrows what was just bound, and the caller's condition is passed on.
    let event =
        unsafe { enqueue(request, &binder.object.kernel, work, is_watched) }.map_err(|cause| {
            explain::not_enqueued(request, binder.object, form.hidden.kinds(), work, cause)
        })?;
    drop(binder);

    let itself = record.zip(form.faults.as_ref());
    let itself = itself.map(|(record, (_, reporters))| record.commit(reporters, request.caller));
    if !record_uses(request) || itself.is_some() {
        form.flow.spread(arguments, itself);
    }
    if trace::is_enabled() {
        trace::launch(request, work, form);
    }
    Ok(event)
}

/// Notes that the queue is working on the arguments' memory, and tells whether all of it is clean.
#[inline(always)]
fn record_uses(request: &Request<'_>) -> bool {
    let mut is_clean = true;
    for (allocation, access) in request.arguments.iter().filter_map(Argument::allocation) {
        allocation.record(request.queue, access);
        is_clean &= allocation.marks.is_clean();
    }
    is_clean
}
