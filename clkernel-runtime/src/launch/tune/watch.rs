//! Notices that a kernel keeps the device busy, and which of its numbers stay the same.
//!
//! Most launches only count down. Now and then one reads the clock, and only if launches have been
//! coming slowly enough for long enough is one of them timed.

use std::mem;
use std::time::{Duration, Instant};

use super::turn::{Mode, Turn};
use crate::driver::Event;
use crate::frontend::Input;
use crate::launch::inputs::{self, Constants};
use crate::program::Blueprint;

/// A quicker kernel is held back by the cost of launching it, which no form changes.
const SHORTEST_LAUNCH: Duration = Duration::from_micros(10);

/// The device's time that a kernel must have taken.
const LEAST_BUSY: Duration = Duration::from_millis(100);

/// The time before a launch is timed. It doubles whenever the kernel was not worth tuning.
const FIRST_PATIENCE: Duration = Duration::from_millis(200);
const MOST_DOUBLINGS: u32 = 7;

/// The first launches may include builds, so the clock starts after them.
const UNCLOCKED_LAUNCHES: u32 = 3;
const MOST_SKIPPED: u32 = 255;

/// A number must have stayed the same for this many launches to become a constant.
const STEADY_LAUNCHES: u32 = 4;

/// A number that has changed this often never becomes one again.
const MOST_CHANGES: u8 = 3;

/// It sees the launches of one size class that no study covers.
#[derive(Default)]
pub(super) struct Watch {
    /// How many launches pass before the next look.
    to_skip: u32,
    /// Those so far, and those that are to be skipped.
    launches: u32,
    /// When the present wait began, and the count of launches then.
    since: Option<(Instant, u32)>,
    doublings: u32,
    probe: Option<Probe>,
    numbers: Vec<Number>,
}

/// A timed launch, and the number of launches that have been compared since.
struct Probe {
    event: Option<Event>,
    compared: u32,
}

struct Number {
    input: Input,
    value: i128,
    changes: u8,
    /// Whether it has stayed the same during the probe.
    is_steady: bool,
}

pub(super) enum Look<'a> {
    Pass,
    /// The launch is to be timed, and its event put here.
    Time(&'a mut Option<Event>),
    /// The kernel is worth tuning for these numbers, which the launch has.
    Busy(Constants),
}

impl Watch {
    #[inline(always)]
    pub(super) fn skips(&mut self) -> bool {
        let skips = self.to_skip > 0;
        self.to_skip -= u32::from(skips);
        skips
    }

    pub(super) fn give_up(&mut self) {
        self.to_skip = u32::MAX;
    }

    pub(super) fn look(&mut self, turn: &Turn<'_>, blueprint: &Blueprint, mode: Mode) -> Look<'_> {
        if mode == Mode::Off {
            self.give_up();
            return Look::Pass;
        }
        if mode != Mode::Background {
            if mode != Mode::Now {
                self.numbers.clear();
            }
            self.compare(turn, blueprint);
            return Look::Busy(self.constants(|_| true));
        }
        if self.skips() {
            return Look::Pass;
        }
        if self.launches == 0 {
            // This lists the numbers, so that no warm launch has to allocate for them.
            self.compare(turn, blueprint);
        }
        self.launches = self.launches.saturating_add(1);
        if self.probe.is_some() {
            self.compare(turn, blueprint);
            return self.follow_probe();
        }
        if !self.has_waited_enough() {
            self.to_skip = (self.launches / 4).min(MOST_SKIPPED);
            self.launches = self.launches.saturating_add(self.to_skip);
            return Look::Pass;
        }

        self.compare(turn, blueprint);
        (self.numbers.iter_mut()).for_each(|number| number.is_steady = true);
        let probe = self.probe.insert(Probe {
            event: None,
            compared: 1,
        });
        Look::Time(&mut probe.event)
    }

    fn has_waited_enough(&mut self) -> bool {
        if self.launches <= UNCLOCKED_LAUNCHES {
            return false;
        }
        let now = Instant::now();
        let (began, earlier) = *self.since.get_or_insert((now, self.launches));
        if now - began < FIRST_PATIENCE * (1 << self.doublings) {
            return false;
        }
        self.since = None;
        now - began >= SHORTEST_LAUNCH * (self.launches - earlier)
    }

    fn follow_probe(&mut self) -> Look<'_> {
        let has_ended = |probe: &mut Probe| {
            probe.compared += 1;
            let is_running = |event: &Event| matches!(event.outcome(), Ok(None));
            probe.compared >= STEADY_LAUNCHES && !probe.event.as_ref().is_some_and(is_running)
        };
        let Some(probe) = self.probe.take_if(has_ended) else {
            return Look::Pass;
        };
        let duration = probe.event.and_then(|event| event.duration().ok());
        let duration = duration.unwrap_or_default();
        if duration < SHORTEST_LAUNCH || duration.saturating_mul(self.launches) < LEAST_BUSY {
            self.doublings = (self.doublings + 1).min(MOST_DOUBLINGS);
            return Look::Pass;
        }
        Look::Busy(self.constants(|number| number.is_steady))
    }

    fn compare(&mut self, turn: &Turn<'_>, blueprint: &Blueprint) {
        let value_of = |input| inputs::value_of(input, turn.request.arguments, turn.shape);
        if self.numbers.is_empty() {
            let all = inputs::specializable(blueprint, turn.request.arguments);
            self.numbers.extend(all.map(|input| Number {
                input,
                value: value_of(input),
                changes: 0,
                is_steady: true,
            }));
        }
        for number in &mut self.numbers {
            let value = value_of(number.input);
            if mem::replace(&mut number.value, value) != value {
                number.changes = number.changes.saturating_add(1);
                number.is_steady = false;
            }
        }
    }

    fn constants(&self, wanted: impl Fn(&Number) -> bool) -> Constants {
        let numbers = self.numbers.iter();
        let lasting = numbers.filter(|number| number.changes < MOST_CHANGES && wanted(number));
        lasting.map(|number| (number.input, number.value)).collect()
    }
}
