//! One fault, and whether anybody has been given it.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use crate::{Error, Result};

/// A queue keeps this many faults that nobody has been given, and only counts further ones.
const MAX_UNREPORTED: usize = 1024;

/// A fault, shared by its queue and by all memory that it has poisoned.
pub(super) struct Incident {
    pub error: Error,
    /// A moment after the launch, and the launch's place in its batch. By this order a fault comes
    /// before any that it has caused, on whichever queue.
    pub order: (u64, usize),
    is_returned: AtomicBool,
    /// The fault with which this one is reported, if its queue has only counted it.
    leader: Option<Arc<Incident>>,
}

/// A number above zero, and above all that were given out before.
pub(super) fn now() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(1);
    CLOCK.fetch_add(1, SeqCst)
}

impl Incident {
    pub(super) fn new(error: Error, order: (u64, usize)) -> Self {
        Self {
            error,
            order,
            is_returned: AtomicBool::new(false),
            leader: None,
        }
    }

    pub(super) fn is_returned(&self) -> bool {
        self.is_returned.load(SeqCst) || self.leader.as_deref().is_some_and(Self::is_returned)
    }

    pub(super) fn mark_returned(&self) {
        self.is_returned.store(true, SeqCst);
    }
}

/// The faults that a queue may still have to report, oldest first.
#[derive(Default)]
pub(super) struct Unreported(VecDeque<Entry>);

struct Entry {
    incident: Arc<Incident>,
    batch: u64,
    /// How many later faults are only counted.
    followers: usize,
    is_printed: bool,
}

impl Entry {
    /// How many of its faults nobody has been given.
    fn count(&self) -> usize {
        usize::from(!self.incident.is_returned()) + self.followers
    }
}

impl Unreported {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, mut incident: Incident, batch: u64) -> Arc<Incident> {
        self.0.retain(|entry| entry.count() > 0);
        if let Some(last) = self.0.get_mut(MAX_UNREPORTED - 1) {
            last.followers += 1;
            incident.leader = Some(last.incident.clone());
            return Arc::new(incident);
        }
        let incident = Arc::new(incident);
        self.0.push_back(Entry {
            incident: incident.clone(),
            batch,
            followers: 0,
            is_printed: false,
        });
        incident
    }

    /// Takes the faults of the batches up to this one, and gives the first with a count of the rest.
    pub(super) fn report(&mut self, batch: u64) -> Result<()> {
        let due = self.0.partition_point(|entry| entry.batch <= batch);
        let (mut first, mut count) = (None, 0);
        for entry in self.0.drain(..due).filter(|entry| entry.count() > 0) {
            count += entry.count();
            entry.incident.mark_returned();
            first.get_or_insert_with(|| entry.incident.error.clone());
        }
        first.map_or(Ok(()), |first| Err(with_count(first, count - 1)))
    }

    /// The faults that nobody has been given or shown. An event can still report them.
    pub(super) fn take_unprinted(&mut self) -> Vec<Error> {
        let unprinted = (self.0.iter_mut()).filter(|entry| entry.count() > 0 && !entry.is_printed);
        let take = |entry: &mut Entry| {
            entry.is_printed = true;
            with_count(entry.incident.error.clone(), entry.followers)
        };
        unprinted.map(take).collect()
    }
}

fn with_count(error: Error, more: usize) -> Error {
    match more {
        0 => error,
        1 => error.note("1 more launch had a fault"),
        _ => error.note(format_args!("{more} more launches had faults")),
    }
}

/// Shows an error that no call has returned. `occasion` says what ended.
pub(super) fn print(occasion: &str, error: &Error) {
    let message = format!("{occasion} with a fault that nothing had reported: {error}");
    if tracing::event_enabled!(target: "clkernel", tracing::Level::ERROR) {
        tracing::error!(target: "clkernel", "{message}");
    } else {
        // This runs in destructors, which must not panic if the stream is closed.
        let _ = writeln!(io::stderr(), "clkernel: {message}");
    }
}
