//! The search for one workload's fastest form. Each candidate is built, and then timed against the
//! best form so far. Launches drive it forward, and nothing happens between them but a build.

use std::mem;
use std::sync::Arc;

use super::budget;
use super::build::{Built, Candidates};
use super::job::Job;
use super::report::{self, Decision};
use super::route::Route;
use super::timing::{Showing, Timing};
use super::turn::{Mode, Step, Substitute, Turn, Wait};
use crate::Result;
use crate::driver::Event;
use crate::launch::inputs;
use crate::program::{SafeKernel, Tuning};

/// How many launches pass before the budget is asked again.
const REST: u8 = 8;

pub(super) struct Study {
    tuning: Tuning,
    /// `None` while the first form is the best.
    best: Option<Route>,
    stage: Stage,
    candidates: Option<Arc<Candidates>>,
}

enum Stage {
    /// No launch has come yet.
    New,
    /// The stored winner is being built.
    Restoring(Job<Built>),
    /// The next candidate waits for this many launches, and then for the budget.
    Resting(u8),
    Building(Job<Option<Built>>),
    Timing(Box<Timing>),
    /// The winner's binary is being stored.
    Exporting(Job<()>),
    Settled,
}

/// What a study does once it has looked at its stage.
enum Move {
    To(Stage),
    Stay,
    Wait(Wait),
}

impl Study {
    pub(super) fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            best: None,
            stage: Stage::New,
            candidates: None,
        }
    }

    pub(super) fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    pub(super) fn covers(&self, turn: &Turn<'_>) -> bool {
        self.tuning.needs == turn.needs
            && inputs::has_constants(&self.tuning.constants, turn.request.arguments, turn.shape)
    }

    /// For a turn that it covers.
    ///
    /// # Safety
    /// As for `Tuner::launch`.
    pub(super) unsafe fn launch(
        &mut self,
        turn: &mut Turn<'_>,
        kernel: &Arc<SafeKernel>,
        mode: Mode,
    ) -> Step {
        loop {
            match self.next_move(turn, kernel, mode) {
                Move::To(stage) => self.stage = stage,
                Move::Stay => break,
                Move::Wait(wait) => return Step::Blocked(wait),
            }
        }
        let best = &mut self.best;
        if let Stage::Timing(timing) = &mut self.stage
            // SAFETY: the caller's condition is passed on.
            && let Some(launched) = timing.launch(turn, mode, |turn, event| unsafe {
                launch_best(best, turn, Some(event))
            })
        {
            return Step::Launched(launched);
        }
        // SAFETY: the same.
        Step::Launched(unsafe { launch_best(best, turn, None) })
    }

    fn next_move(&mut self, turn: &Turn<'_>, kernel: &Arc<SafeKernel>, mode: Mode) -> Move {
        let or_stay = |wait: &dyn Fn() -> Option<Wait>| match mode {
            Mode::Background => Move::Stay,
            _ => wait().map_or(Move::Stay, Move::Wait),
        };
        match &mut self.stage {
            Stage::Settled => Move::Stay,
            Stage::New => Move::To(self.restore(turn, kernel)),
            // The stored winner is worth a wait: launches may come faster than it is loaded.
            Stage::Restoring(job) => match job.result() {
                None => Move::Wait(job.wait()),
                Some(built) => Move::To(self.take_restored(turn, built)),
            },
            Stage::Resting(0) => self.build_next(turn, kernel, mode),
            Stage::Resting(launches) => {
                *launches -= 1;
                Move::Stay
            }
            Stage::Building(job) => match job.result() {
                None => or_stay(&|| Some(job.wait())),
                Some(built) => Move::To(self.take_built(turn, kernel, mode, built)),
            },
            Stage::Timing(timing) => {
                timing.collect();
                match timing.outcome() {
                    None => or_stay(&|| timing.wait()),
                    Some(showing) => Move::To(self.take_showing(turn, kernel, showing)),
                }
            }
            Stage::Exporting(job) => match job.result() {
                None => or_stay(&|| Some(job.wait())),
                Some(_) => Move::To(Stage::Settled),
            },
        }
    }

    fn restore(&mut self, turn: &Turn<'_>, kernel: &Arc<SafeKernel>) -> Stage {
        let Some(winner) = self.tuning.winner.clone() else {
            return self.resume(turn);
        };
        let (kernel, device) = (kernel.clone(), turn.request.queue.device().clone());
        let needs = turn.needs;
        Stage::Restoring(Job::start(move || {
            Built::of(&kernel, &device, winner, needs)
        }))
    }

    fn take_restored(&mut self, turn: &Turn<'_>, built: Result<Built>) -> Stage {
        match built.and_then(|built| Route::new(turn, &built, &built.contenders[0])) {
            Ok(route) => {
                self.best = Some(route);
                self.report(turn, Decision::Restored);
            }
            Err(error) => {
                report::failed(turn, &error);
                let constants = mem::take(&mut self.tuning.constants);
                self.tuning = Tuning::new(self.tuning.size_class, turn.needs, constants);
            }
        }
        self.resume(turn)
    }

    fn resume(&self, turn: &Turn<'_>) -> Stage {
        if !self.tuning.is_settled {
            return Stage::Resting(0);
        }
        self.report(turn, Decision::Settled);
        Stage::Settled
    }

    fn build_next(&mut self, turn: &Turn<'_>, kernel: &Arc<SafeKernel>, mode: Mode) -> Move {
        let new = || Candidates::new(kernel, self.tuning.constants.clone(), turn, mode).into();
        let candidates = self.candidates.get_or_insert_with(new).clone();
        let index = match mode {
            Mode::Forced(index) => index,
            _ => self.tuning.tried,
        };
        if candidates.end_before(index) {
            return Move::To(self.settle(turn, kernel));
        }
        let permit = match mode {
            Mode::Background => match budget::permit() {
                None => return Move::To(Stage::Resting(REST)),
                permit => permit,
            },
            _ => None,
        };
        Move::To(Stage::Building(Job::start(move || {
            let _permit = permit;
            candidates.build(index)
        })))
    }

    fn take_built(
        &mut self,
        turn: &Turn<'_>,
        kernel: &SafeKernel,
        mode: Mode,
        built: Result<Option<Built>>,
    ) -> Stage {
        let timed = match built {
            Ok(None) if matches!(mode, Mode::Forced(_)) => return Stage::Settled,
            Ok(None) => return self.settle(turn, kernel),
            Ok(Some(built)) => Some((routes(turn, &built), built.elapsed)),
            Err(error) => {
                report::failed(turn, &error);
                None
            }
        };
        match (timed.filter(|(routes, _)| !routes.is_empty()), mode) {
            (None, Mode::Forced(_)) => Stage::Settled,
            (Some((mut routes, _)), Mode::Forced(_)) => {
                // Tests at several sizes thus meet each of its groups.
                let route = routes.swap_remove(turn.shape.asked.items() % routes.len());
                self.adopt(turn, route, 1.0);
                Stage::Settled
            }
            (None, _) => self.pass_on(turn, kernel),
            (Some((routes, build)), _) => Stage::Timing(Timing::new(routes, build, turn).into()),
        }
    }

    fn take_showing(
        &mut self,
        turn: &Turn<'_>,
        kernel: &SafeKernel,
        showing: Option<Showing>,
    ) -> Stage {
        match showing {
            None => report::failed(turn, &"it could not be launched and timed"),
            Some(Showing { route, gain, wins }) => match self.tuning.gain * gain {
                gain if wins => self.adopt(turn, route, gain),
                gain => report::decided(turn, Decision::Rejected, Some(&route.contender), gain),
            },
        }
        self.pass_on(turn, kernel)
    }

    fn adopt(&mut self, turn: &Turn<'_>, route: Route, gain: f64) {
        (self.tuning.winner, self.tuning.gain) = (Some(route.contender.clone()), gain);
        self.best = Some(route);
        self.report(turn, Decision::Adopted);
    }

    /// Each step is stored, so that a later process goes on where this one ends.
    fn pass_on(&mut self, turn: &Turn<'_>, kernel: &SafeKernel) -> Stage {
        self.tuning.tried += 1;
        kernel
            .tunings
            .keep(turn.request.queue.device(), &self.tuning);
        Stage::Resting(0)
    }

    fn settle(&mut self, turn: &Turn<'_>, kernel: &SafeKernel) -> Stage {
        let device = turn.request.queue.device().clone();
        (self.tuning.is_settled, self.candidates) = (true, None);
        kernel.tunings.keep(&device, &self.tuning);
        self.report(turn, Decision::Settled);
        let Some(form) = self.best.as_ref().map(|best| best.form.clone()) else {
            return Stage::Settled;
        };
        Stage::Exporting(Job::start(move || {
            form.finish_export(&device);
            Ok(())
        }))
    }

    fn report(&self, turn: &Turn<'_>, decision: Decision) {
        report::decided(
            turn,
            decision,
            self.tuning.winner.as_ref(),
            self.tuning.gain,
        );
    }
}

/// The ways to launch `built` that serve the turn.
fn routes(turn: &Turn<'_>, built: &Built) -> Vec<Route> {
    let contenders = built.contenders.iter();
    let mut routes: Vec<_> = (contenders.flat_map(|each| Route::new(turn, built, each))).collect();
    routes.retain_mut(|route| route.serves(turn));
    if routes.is_empty() {
        let transformation = &built.contenders[0].transformation;
        let why = format_args!("it cannot be launched with {transformation}");
        report::failed(turn, &why);
    }
    routes
}

/// # Safety
/// As for `Tuner::launch`.
unsafe fn launch_best(
    best: &mut Option<Route>,
    turn: &mut Turn<'_>,
    mut keep_event: Option<&mut Option<Event>>,
) -> Result<Option<Event>> {
    match (best.as_mut()).and_then(|best| best.launch(turn, keep_event.as_deref_mut())) {
        Some(event) => Ok(event),
        // SAFETY: the caller's condition is passed on.
        None => unsafe { turn.launch(None, keep_event) },
    }
}
