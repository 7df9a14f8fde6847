//! Launches that the driver itself failed to run.
//!
//! If PoCL 7 cannot generate code for a launch, it drops that launch and every command that waits
//! for it, on any queue. Blocking calls still succeed, and only the events tell. Nobody knows which
//! commands were lost, so such a failure poisons all memory of its context.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::incident::{Incident, now};
use crate::Result;
use crate::driver::Event;
use crate::lock::lock;

/// The failures in one context.
#[derive(Default)]
pub(crate) struct Failures {
    count: AtomicUsize,
    is_watching: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Launches that may yet fail, with their kernels' names.
    watched: Vec<(Event, String)>,
    latest: Option<Arc<Incident>>,
}

impl Failures {
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count.load(SeqCst)
    }

    #[inline]
    pub(super) fn is_watching(&self) -> bool {
        self.is_watching.load(SeqCst)
    }

    pub(crate) fn watch(&self, launch: Event, kernel: &str) {
        let mut state = lock(&self.state);
        state.watched.push((launch, kernel.into()));
        self.is_watching.store(true, SeqCst);
        // A program that never waits must not pile events up.
        if state.watched.len().is_power_of_two() {
            // If the driver cannot be asked, the next wait says so.
            let _ = self.poll_locked(&mut state);
        }
    }

    /// Notices the launches that have failed by now.
    #[inline]
    pub(super) fn poll(&self) -> Result<()> {
        if !self.is_watching() {
            return Ok(());
        }
        self.poll_locked(&mut lock(&self.state))
    }

    fn poll_locked(&self, state: &mut State) -> Result<()> {
        // Newest first, so that the failure which is kept is the one that caused the others.
        for index in (0..state.watched.len()).rev() {
            let Some(outcome) = state.watched[index].0.outcome()? else {
                continue;
            };
            let (_, kernel) = state.watched.remove(index);
            if let Err(cause) = outcome {
                let error = cause.context(format_args!(
                    "the driver failed to run kernel `{kernel}`, and may have dropped the commands \
                     after it, so the device's memory must be written anew"
                ));
                state.latest = Some(Arc::new(Incident::new(error, (now(), 0))));
                self.count.fetch_add(1, SeqCst);
            }
        }
        self.is_watching.store(!state.watched.is_empty(), SeqCst);
        Ok(())
    }

    /// The count and the latest failure, if there have been more than `seen`.
    #[inline]
    pub(super) fn since(&self, seen: usize) -> Option<(usize, Arc<Incident>)> {
        if self.count() <= seen {
            return None;
        }
        let state = lock(&self.state);
        Some((self.count(), state.latest.clone()?))
    }
}
