//! Keeps what tuning costs, for all kernels together, to a small share of the program's time so far.
//!
//! A build counts with its share of the machine's cores. A timed launch counts with the time that
//! it took beyond the best form's.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;

use crate::lock::lock;

/// Tuning may take one part in this many.
const SHARE: u32 = 20;

/// What a build is expected to take until one has been made.
const USUAL_BUILD: Duration = Duration::from_millis(200);

static BUDGET: Lazy<Mutex<Budget>> = Lazy::new(|| {
    Mutex::new(Budget {
        began: Instant::now(),
        spent: Duration::ZERO,
        last_build: USUAL_BUILD,
        is_building: false,
    })
});

static CORES: Lazy<u32> =
    Lazy::new(|| thread::available_parallelism().map_or(1, NonZero::get) as u32);

struct Budget {
    began: Instant,
    spent: Duration,
    last_build: Duration,
    /// Only one candidate is built at a time, so that an exit waits for at most one.
    is_building: bool,
}

/// The right to build a candidate. The time until it is dropped is charged.
pub(super) struct Permit(Instant);

impl Budget {
    fn affords(&self, cost: Duration) -> bool {
        self.spent + cost <= self.began.elapsed() / SHARE
    }
}

/// The program's time counts from the first call.
pub(super) fn start_clock() {
    Lazy::force(&BUDGET);
}

pub(super) fn affords(cost: Duration) -> bool {
    lock(&BUDGET).affords(cost)
}

pub(super) fn charge(cost: Duration) {
    lock(&BUDGET).spent += cost;
}

/// `None` while the budget lacks room for a build like the last one.
pub(super) fn permit() -> Option<Permit> {
    let mut budget = lock(&BUDGET);
    if budget.is_building || !budget.affords(budget.last_build / *CORES) {
        return None;
    }
    budget.is_building = true;
    Some(Permit(Instant::now()))
}

impl Drop for Permit {
    fn drop(&mut self) {
        let (mut budget, elapsed) = (lock(&BUDGET), self.0.elapsed());
        budget.spent += elapsed / *CORES;
        budget.last_build = elapsed;
        budget.is_building = false;
    }
}
