//! The one path of every launch: look up, bind, enqueue, record and trace.

use super::binder::Binder;
use super::enqueue::enqueue;
use super::entry::{Choice, Entry, FormObject};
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
                return launch(request, &mut entry.forms[index], &entry.shaper.shape);
            },
            Choice::Missing(kernel, variant) => {
                drop(table);
                let form = FormObject::checked(request, &kernel, variant).map_err(refused)?;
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
    let mut binder = Binder::new(queue, &mut form.object).map_err(|e| request.refused(e))?;
    let bound = arguments.iter().try_for_each(|given| binder.bind(given));
    let bound = bound.and_then(|()| form.hidden.bind(&mut binder, arguments, shape));
    bound.map_err(|cause| explain::bad_argument(request, binder.object, binder.index, cause))?;
    binder.check_ballot().map_err(|e| request.refused(e))?;

    // SAFETY: the request borrows what was just bound, and the caller's condition is passed on.
    let event = unsafe { enqueue(request, &binder.object.kernel, work) }.map_err(|cause| {
        let hidden = form.checked.as_ref().map_or(&[][..], |form| &form.hidden);
        explain::not_enqueued(request, binder.object, hidden, work, cause)
    })?;
    drop(binder);

    if let Some(record) = form.hidden.record() {
        record.note_launch();
    }
    arguments.iter().for_each(|given| given.record(queue));

    if trace::is_enabled() {
        let checked = form.checked.as_ref();
        let checks = checked.map(|_| form.hidden.record().is_some());
        trace::launch(
            request,
            work,
            checks,
            checked.map(|form| form.facts.doubted != 0),
        );
    }
    Ok(event)
}
