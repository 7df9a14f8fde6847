//! Decides which launches of a kernel are sanitized.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use super::planner::Planner;
use super::request::Request;
use crate::driver::Event;
use crate::frontend::{LaunchFacts, Sanitize};
use crate::program::Blueprint;
use crate::{Result, variables};

/// A debug build sanitizes a kernel until it has had this many launches, or they took this long.
const TRIAL_LAUNCHES: u64 = 100;
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// A launch's time is known only once it has ended, so the host may run just this far ahead.
const MOST_UNFINISHED: usize = 4;
/// A launch that has not ended after such a wait ends the trial. It may be waiting for the caller.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// What a kernel has used up of the launches that a debug build sanitizes, on all queues.
#[derive(Default)]
pub(crate) struct Trial {
    launches: AtomicU64,
    nanoseconds: AtomicU64,
}

impl Trial {
    fn is_over(&self) -> bool {
        self.launches.load(Relaxed) >= TRIAL_LAUNCHES
            || Duration::from_nanos(self.nanoseconds.load(Relaxed)) >= TRIAL_TIME
    }

    fn spend(&self, time: Duration) {
        let nanoseconds = time.min(TRIAL_TIME).as_nanos() as u64;
        self.nanoseconds.fetch_add(nanoseconds, Relaxed);
    }
}

/// The sanitizing of one kernel on one queue.
pub(super) struct Sanitizing {
    checks: Sanitize,
    /// Whether the form that was last chosen makes any.
    is_active: bool,
    /// `None` if every launch is sanitized.
    trial: Option<Arc<Trial>>,
    /// The trial's launches whose time has not been counted, oldest first.
    unfinished: VecDeque<Event>,
}

type Launch<'a> = &'a mut dyn FnMut(&Request<'_>) -> Result<Option<Event>>;

impl Sanitizing {
    /// `None` if no launch is to be sanitized.
    pub(super) fn new(request: &Request<'_>, blueprint: &Blueprint) -> Result<Option<Self>> {
        let asked = request.key.program.switches().sanitize;
        let (checks, trial) = match asked.or(variables::sanitize()?) {
            Some(checks) => (checks, None),
            None if cfg!(debug_assertions) => (Sanitize::USUAL, Some(blueprint.trial.clone())),
            None => return Ok(None),
        };
        Ok((checks & blueprint.plan.sanitizable).any().then(|| Self {
            checks,
            is_active: false,
            trial,
            unfinished: VecDeque::new(),
        }))
    }

    /// Adds the checks that the next launch is to make to the facts that `planner` has just given.
    #[inline(never)]
    pub(super) fn add_to(&mut self, facts: &mut LaunchFacts, planner: &Planner) {
        self.count_time();
        if self.trial.as_deref().is_some_and(Trial::is_over) {
            self.checks = Sanitize::NONE;
            self.unfinished.clear();
        }
        facts.sanitize = self.checks & planner.sanitizable();
        self.is_active = facts.sanitize.any();
    }

    /// Launches the form that was last chosen, and counts that against the trial.
    #[inline(never)]
    pub(super) fn launch(
        &mut self,
        request: &Request<'_>,
        launch: Launch<'_>,
    ) -> Result<Option<Event>> {
        let Some(trial) = self.trial.as_ref().filter(|_| self.is_active) else {
            return launch(request);
        };
        let event = launch(&Request {
            is_timed: true,
            ..*request
        })?;
        trial.launches.fetch_add(1, Relaxed);
        (self.unfinished).extend(event.as_ref().map(Event::share).transpose()?);
        Ok(event.filter(|_| request.is_timed))
    }

    /// A launch that failed counts for nothing here. The caller's next wait reports it.
    fn count_time(&mut self) {
        let Some(trial) = &self.trial else { return };
        let began = Instant::now();
        while let Some(oldest) = self.unfinished.front()
            && !trial.is_over()
        {
            if !matches!(oldest.outcome(), Ok(None)) {
                trial.spend(oldest.duration().unwrap_or_default());
                self.unfinished.pop_front();
            } else if self.unfinished.len() < MOST_UNFINISHED {
                break;
            } else if began.elapsed() < LONGEST_WAIT {
                thread::sleep(Duration::from_micros(100));
            } else {
                trial.spend(LONGEST_WAIT);
            }
        }
    }
}
