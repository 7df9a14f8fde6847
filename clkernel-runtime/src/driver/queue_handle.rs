//! The owned reference to a queue, with the observer that is told of its commands.

use std::sync::Arc;
use std::time::Instant;

use super::handle::{Owned, handles, next_serial};
use super::{CallRules, Event, Observer, Raw, Work};
use crate::Result;

handles! {
    Queue { observer: Option<Arc<dyn Observer>> }: clReleaseCommandQueue, clRetainCommandQueue;
}

impl Queue {
    /// An adopted queue is retained before its driver is known.
    pub(crate) fn with_rules(mut self, rules: CallRules) -> Self {
        self.rules = rules;
        self
    }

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
            observer.waited();
        }
    }
}
