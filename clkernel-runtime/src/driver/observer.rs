//! Lets a profile see the commands of a queue.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use super::{Event, Queue};

/// What a command does, as a profile tells them apart.
#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Kernel(&'a str),
    /// A name, and the bytes that it moves if they are known.
    Transfer(&'static str, Option<usize>),
}

pub(crate) trait Observer: Debug + RefUnwindSafe + Send + Sync {
    /// A command has been enqueued, by a call that began at `began`.
    fn enqueued(&self, work: Work<'_>, began: Instant, event: Event);

    /// The host has waited for the queue.
    fn waited(&self);
}

impl Queue {
    /// The queue has profiling enabled.
    pub(crate) fn observed_by(mut self, observer: Arc<dyn Observer>) -> Self {
        self.observer = Some(observer);
        self
    }

    #[inline(always)]
    pub(crate) fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    /// Reports a command whose event the caller has asked for. This cannot fail, since the command
    /// is on its way: if its event cannot be shared, it goes unrecorded.
    pub(crate) fn note(&self, work: Work<'_>, began: Instant, event: &Event) {
        if let Some(observer) = &self.observer
            && let Ok(event) = event.share()
        {
            observer.enqueued(work, began, event);
        }
    }

    #[inline]
    pub(crate) fn note_wait(&self) {
        if let Some(observer) = &self.observer {
            if self.rules.marks_events_late {
                // Earlier events are marked as ended before a later command starts. If the marker
                // fails, the next wait reports that.
                let _ = self.marker().and_then(|marker| marker.wait());
            }
            observer.waited();
        }
    }
}
