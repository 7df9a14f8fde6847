//! Decides which launches of a kernel are sanitized.

use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};

use super::form::FormObject;
use super::racy::RacyFinder;
use super::request::Request;
use super::shadow::{Shadows, Shortage};
use super::shape::Shape;
use crate::driver::Event;
use crate::frontend::{LaunchFacts, Sanitize};
use crate::program::{Blueprint, Trial, first_checks};
use crate::{DeviceKind, Error, ErrorKind, Result};

/// A launch's time is known only once it has ended, so the host may run just this far ahead.
const MOST_UNFINISHED: usize = 4;
/// A launch that has not ended after such a wait ends the trial. It may be waiting for the caller.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// The bytes that a device clears in a nanosecond. A launch's own time leaves out that of its shadow.
const CPU_CLEARING_RATE: u64 = 4;
const GPU_CLEARING_RATE: u64 = 100;

/// The sanitizing of one kernel on one queue.
pub(super) struct Sanitizing {
    checks: Sanitize,
    racy: RacyFinder,
    /// A launch has had no room in local memory for its shadow.
    spills_shadow: bool,
    has_warned: bool,
    /// `None` if every launch is sanitized.
    trial: Option<Arc<Trial>>,
    /// The trial's launches whose time has not been counted, oldest first.
    unfinished: VecDeque<Event>,
}

type Launch<'a> = &'a dyn Fn(&Request<'_>, &mut FormObject) -> Result<Option<Event>>;

impl Sanitizing {
    /// `None` if no launch is to be sanitized.
    pub(super) fn new(request: &Request<'_>, blueprint: &Blueprint) -> Result<Option<Self>> {
        let (checks, ends) = first_checks(request.key.program.switches())?;
        let trial = ends.then(|| blueprint.trial.clone());
        let checks = checks & blueprint.plan.sanitizable;
        Ok(checks.any().then(|| Self {
            checks,
            racy: RacyFinder::new(&blueprint.plan),
            spills_shadow: false,
            has_warned: false,
            trial,
            unfinished: VecDeque::new(),
        }))
    }

    /// Adds the checks that the next launch is to make.
    #[inline(never)]
    pub(super) fn add_to(
        &mut self,
        facts: &mut LaunchFacts,
        blueprint: &Blueprint,
        request: &Request<'_>,
        shape: &Shape,
    ) {
        self.count_time();
        if self.trial.as_deref().is_some_and(Trial::is_over) {
            self.checks = Sanitize::NONE;
            self.unfinished.clear();
        }
        if self.checks.races && !request.allows_races {
            facts.racy = self
                .racy
                .objects(&blueprint.plan, request, shape, facts.disjoint);
        }
        facts.sanitize = Sanitize {
            races: !facts.racy.is_empty(),
            ..self.checks
        };
        facts.spills_shadow = self.spills_shadow && facts.sanitize.races;
    }

    /// Launches the form that was last chosen. If the device has no room for its checks, this asks
    /// for another choice, since no sound launch may fail for them.
    #[inline(never)]
    pub(super) fn launch(
        &mut self,
        request: &Request<'_>,
        form: &mut FormObject,
        shape: &Shape,
        launch: Launch<'_>,
    ) -> ControlFlow<Result<Option<Event>>> {
        if !(form.checked.as_ref()).is_some_and(|form| form.facts.sanitize.any()) {
            return Break(launch(request, form));
        }
        let checks_elements = (form.checked.as_ref()).is_some_and(|it| it.facts.sanitize.elements);
        let (object, hidden) = (&mut form.object, form.hidden.kinds());
        form.hidden.shadows = match Shadows::new(request, object, hidden, checks_elements, shape) {
            Ok(shadows) => shadows,
            Err(Shortage::LocalMemory) => {
                self.spills_shadow = true;
                return Continue(());
            }
            Err(Shortage::Other(error)) => return self.give_up(request, &error),
        };
        let is_timed = request.is_timed || self.trial.is_some();
        let result = launch(
            &Request {
                is_timed,
                ..*request
            },
            form,
        );
        let shadows = mem::take(&mut form.hidden.shadows);
        if shadows.is_partial() {
            self.warn(
                request,
                "is searched for races only in part",
                &"its memory is too large",
            );
        }
        let cleared_bytes = shadows.cleared_bytes();
        shadows.release(request.queue);

        match result {
            Err(error) if is_shortage(&error) => self.give_up(request, &error),
            Err(error) => Break(Err(error)),
            Ok(event) => {
                self.count_launch(request, event.as_ref(), cleared_bytes);
                Break(Ok(event.filter(|_| request.is_timed)))
            }
        }
    }

    /// Leaves this and all later launches unsanitized.
    pub(super) fn give_up<T>(&mut self, request: &Request<'_>, cause: &Error) -> ControlFlow<T> {
        self.checks = Sanitize::NONE;
        self.warn(request, "is not sanitized", cause);
        Continue(())
    }

    fn warn(&mut self, request: &Request<'_>, what: &str, cause: &dyn Display) {
        if !mem::replace(&mut self.has_warned, true) {
            let name = &request.key.spec().name;
            tracing::warn!(target: "clkernel::check", "kernel `{name}` {what}: {cause}");
        }
    }

    fn count_launch(&mut self, request: &Request<'_>, event: Option<&Event>, cleared_bytes: u64) {
        let Some(trial) = &self.trial else { return };
        let rate = match request.queue.device().kind() {
            DeviceKind::Gpu => GPU_CLEARING_RATE,
            _ => CPU_CLEARING_RATE,
        };
        trial.count_launch();
        trial.spend(Duration::from_nanos(cleared_bytes / rate));
        (self.unfinished).extend(event.and_then(|event| event.share().ok()));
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

/// Whether a launch was refused for what a smaller kernel might not need.
fn is_shortage(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfMemory
        || matches!(
            error.code(),
            Some(CL_OUT_OF_RESOURCES | CL_INVALID_WORK_GROUP_SIZE)
        )
}
