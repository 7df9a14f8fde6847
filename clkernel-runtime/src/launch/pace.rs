//! Spaces a costly task that every launch would like done, so that it takes a small share of a
//! program's time. The launches in between only count down, and read no clock.

use std::time::{Duration, Instant};

/// This many are never skipped, so that a short program and a test behave alike on every machine.
const FIRST_TASKS: u64 = 64;

/// After those, the task takes about one part in this many of the time.
const SHARE: u128 = 200;

/// A program that slows down is noticed within this many launches.
const MOST_SKIPPED: u128 = 20_000;

pub(super) struct Pace {
    /// How many more times the task is done whatever it costs.
    unpaced: u64,
    /// The launches from the last task to the next, and how many of them have come.
    period: u32,
    launches: u32,
    last_end: Instant,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            unpaced: FIRST_TASKS,
            period: 1,
            launches: 0,
            last_end: Instant::now(),
        }
    }

    /// Counts a launch. If this says so, the caller does the task through `timed`.
    #[inline]
    pub(super) fn is_due(&mut self) -> bool {
        self.launches += 1;
        self.launches >= self.period
    }

    pub(super) fn timed<T>(&mut self, task: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = task();
        let end = Instant::now();
        self.set_period(start - self.last_end, end - start);
        self.last_end = end;
        result
    }

    pub(super) fn never_skip(&mut self) {
        (self.unpaced, self.period) = (u64::MAX, 1);
    }

    fn set_period(&mut self, since_last: Duration, cost: Duration) {
        self.unpaced = self.unpaced.saturating_sub(1);
        if self.unpaced == 0 {
            let each_launch = since_last.as_nanos() / u128::from(self.launches.max(1));
            let skipped = SHARE * cost.as_nanos() / each_launch.max(1);
            self.period = 1 + skipped.min(MOST_SKIPPED) as u32;
        }
        self.launches = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of `launches` do a task of 10 µs.
    fn tasks(pace: &mut Pace, launches: u32, each_launch: Duration) -> u32 {
        let mut tasks = 0;
        for _ in 0..launches {
            if pace.is_due() {
                pace.set_period(each_launch * pace.launches, Duration::from_micros(10));
                tasks += 1;
            }
        }
        tasks
    }

    #[test]
    fn only_quick_launches_are_skipped_and_never_the_first() {
        let (quick, slow) = (Duration::from_micros(5), Duration::from_millis(5));
        let mut pace = Pace::new();
        assert_eq!(tasks(&mut pace, 64, quick), 64);
        assert_eq!(tasks(&mut pace, 4010, quick), 10);
        assert_eq!(tasks(&mut pace, 1000, slow), 600);

        pace.never_skip();
        assert_eq!(tasks(&mut pace, 1000, quick), 1000);
    }
}
