//! Times one candidate, in each of its work-groups, against the best form so far.

use std::collections::VecDeque;
use std::time::Duration;

use super::budget;
use super::heat::{Decision, HOLDER, Heat};
use super::route::Route;
use super::turn::{Mode, Substitute, Turn, Wait};
use crate::driver::Event;

/// What a timed launch costs beyond its kernel: it passes to another queue, and back.
const HAND_OVER: Duration = Duration::from_micros(50);

pub(super) struct Timing {
    heat: Heat,
    /// The entrants after the holder.
    challengers: Vec<Route>,
    /// The launches whose times are not in, oldest first.
    samples: VecDeque<Sample>,
    /// The most that the driver may take to compile a challenger at its first launch.
    late_build: Duration,
}

struct Sample {
    entrant: usize,
    event: Event,
    /// Ranges may differ, so times are compared for each work-item.
    items: f64,
    /// The most time that it may have spent in a late build.
    late_build: Duration,
}

/// What a finished heat has shown of its fastest challenger.
pub(super) struct Showing {
    pub route: Route,
    pub gain: f64,
    pub wins: bool,
}

impl Timing {
    pub(super) fn new(challengers: Vec<Route>, build: Duration, turn: &Turn<'_>) -> Self {
        let builds_late = turn
            .request
            .queue
            .device()
            .driver_profile()
            .compiles_in_background;
        Self {
            heat: Heat::new(challengers.len()),
            challengers,
            samples: VecDeque::new(),
            late_build: if builds_late { build } else { Duration::ZERO },
        }
    }

    /// Takes in the times of the launches that have ended.
    pub(super) fn collect(&mut self) {
        let has_ended = |sample: &Sample| !matches!(sample.event.outcome(), Ok(None));
        while self.samples.front().is_some_and(has_ended)
            && let Some(sample) = self.samples.pop_front()
        {
            let Ok(times) = sample.event.times() else {
                self.heat.withdraw(sample.entrant);
                continue;
            };
            let ran = times.end.saturating_sub(times.start);
            let usual = self.heat.pace().map(|pace| pace * sample.items);
            let lost = usual.map_or(0.0, |usual| (ran.as_secs_f64() - usual).max(0.0));
            let delay = times.start.saturating_sub(times.queued);
            budget::charge(
                HAND_OVER + Duration::from_secs_f64(lost) + delay.min(sample.late_build),
            );
            let time = ran.max(Duration::from_nanos(1)).as_secs_f64() / sample.items;
            self.heat.note_time(sample.entrant, time);
        }
    }

    /// A wait for the oldest launch whose time is not in.
    pub(super) fn wait(&self) -> Option<Wait> {
        let event = self.samples.front()?.event.share().ok()?;
        Some(Box::new(move || _ = event.wait()))
    }

    /// `None` while the heat goes on. It ends with no showing if no challenger could be timed.
    pub(super) fn outcome(&mut self) -> Option<Option<Showing>> {
        let Decision { challenger, wins } = self.heat.decision()?;
        Some(challenger.map(|(entrant, gain)| Showing {
            route: self.challengers.swap_remove(entrant - 1),
            gain,
            wins,
        }))
    }

    /// Launches the entrant whose turn it is. `None` if that is nobody's, or nothing was enqueued.
    /// `holder` launches the best form so far.
    pub(super) fn launch(
        &mut self,
        turn: &mut Turn<'_>,
        mode: Mode,
        holder: impl FnOnce(&mut Turn<'_>, &mut Option<Event>) -> Launched,
    ) -> Option<Launched> {
        let (entrant, round) = self.heat.next()?;
        let late_build = match entrant != HOLDER && round == 0 {
            true => self.late_build,
            false => Duration::ZERO,
        };
        if mode == Mode::Background && round == 0 && !budget::affords(late_build / 2) {
            return None;
        }

        let mut event = None;
        let launched = match entrant {
            HOLDER => Some(holder(turn, &mut event)),
            _ => (self.challengers[entrant - 1].launch(turn, Some(&mut event))).map(Ok),
        };
        match (event, &launched) {
            (Some(event), _) => {
                self.heat.note_turn(entrant);
                self.samples.push_back(Sample {
                    entrant,
                    event,
                    items: turn.shape.asked.items() as f64,
                    late_build,
                });
            }
            // The caller's own mistake says nothing of the holder.
            (None, Some(Err(_))) => {}
            (None, _) => self.heat.withdraw(entrant),
        }
        launched
    }
}

type Launched = crate::Result<Option<Event>>;
