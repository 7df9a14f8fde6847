//! One launch as the tuner sees it, and what can come of it.

use crate::Result;
use crate::driver::Event;
use crate::frontend::{ARITHMETIC_BIT, LaunchFacts};
use crate::launch::form::FormObject;
use crate::launch::request::Request;
use crate::launch::shape::Shape;

/// The doubt that arithmetic may overflow. It is the same in every plan, and brings back no check of
/// an access.
const ARITHMETIC: u64 = 1 << ARITHMETIC_BIT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Only the opening forms are used.
    Off,
    /// Within the budget, and without ever waiting for a candidate.
    Background,
    /// From the first launch on, waiting for each build and each timing.
    Now,
    /// A test wants the candidate at this index, untimed.
    Forced(usize),
}

/// A launch that the first form's plan has judged, and that `may_transform`.
pub(in crate::launch) struct Turn<'a> {
    pub(super) request: &'a Request<'a>,
    /// The shape that the first form runs in.
    pub(super) shape: &'a Shape,
    pub(super) first: &'a mut FormObject,
    /// What the launch asks of every form, whatever its plan and its shape.
    pub(super) needs: LaunchFacts,
    /// What runs in the first form's place, if it can.
    pub(super) opening: Option<&'a mut dyn Substitute>,
    pub(super) launch: Launch,
}

/// A form that can run in place of the first.
pub(super) trait Substitute {
    /// `None` if nothing was enqueued, because the form does not serve this launch or the driver
    /// refuses it.
    fn launch(
        &mut self,
        turn: &mut Turn<'_>,
        keep_event: Option<&mut Option<Event>>,
    ) -> Option<Option<Event>>;
}

/// Launches a form, which must be sound for the request's arguments over the shape.
pub(super) type Launch = unsafe fn(&Request<'_>, &mut FormObject, &Shape) -> Result<Option<Event>>;

/// Something to wait for without the queue's lock, before the launch is tried again.
pub(in crate::launch) type Wait = Box<dyn FnOnce()>;

pub(in crate::launch) enum Step {
    Launched(Result<Option<Event>>),
    Blocked(Wait),
}

impl<'a> Turn<'a> {
    #[inline(always)]
    pub(in crate::launch) fn new(
        request: &'a Request<'a>,
        shape: &'a Shape,
        first: &'a mut FormObject,
        launch: Launch,
    ) -> Self {
        let facts = (first.checked.as_ref()).map_or_else(LaunchFacts::default, |form| form.facts);
        Self {
            needs: LaunchFacts {
                doubted: facts.doubted & ARITHMETIC,
                views: facts.views,
                ..LaunchFacts::default()
            },
            request,
            shape,
            first,
            opening: None,
            launch,
        }
    }

    /// Launches `other`, or else the first form. With `keep_event`, the launch is timed if it can be.
    ///
    /// # Safety
    /// That form is sound for the request's arguments over its shape.
    pub(super) unsafe fn launch(
        &mut self,
        other: Option<(&mut FormObject, &Shape)>,
        mut keep_event: Option<&mut Option<Event>>,
    ) -> Result<Option<Event>> {
        if other.is_none()
            && let Some(opening) = self.opening.take()
            && let Some(event) = opening.launch(self, keep_event.as_deref_mut())
        {
            return Ok(event);
        }
        let (form, shape) = other.unwrap_or((self.first, self.shape));
        let Some(kept) = keep_event.filter(|_| self.request.queue.profiler().is_ok()) else {
            // SAFETY: the caller's condition is passed on.
            return unsafe { (self.launch)(self.request, form, shape) };
        };
        let timed = Request {
            is_timed: true,
            ..*self.request
        };
        // SAFETY: the same.
        let event = unsafe { (self.launch)(&timed, form, shape) }?;
        *kept = event.as_ref().and_then(|event| event.share().ok());
        Ok(event.filter(|_| self.request.is_timed))
    }
}
