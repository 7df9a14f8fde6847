//! Which launches of a kernel are to be sanitized.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::variant::TestSwitches;
use crate::frontend::Sanitize;
use crate::{Result, variables};

/// A debug build sanitizes a kernel until it has had this many launches, or they took this long.
const TRIAL_LAUNCHES: u64 = 100;
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// The checks of a kernel's first launch, and whether they end with its [`Trial`].
pub(crate) fn first_checks(switches: &TestSwitches) -> Result<(Sanitize, bool)> {
    Ok(match switches.sanitize.or(variables::sanitize()?) {
        Some(checks) => (checks, false),
        None if cfg!(debug_assertions) => (Sanitize::USUAL, true),
        None => (Sanitize::NONE, false),
    })
}

/// What a kernel has used up of the launches that a debug build sanitizes, on all queues.
#[derive(Default)]
pub(crate) struct Trial {
    launches: AtomicU64,
    nanoseconds: AtomicU64,
}

impl Trial {
    pub(crate) fn is_over(&self) -> bool {
        self.launches.load(Relaxed) >= TRIAL_LAUNCHES
            || Duration::from_nanos(self.nanoseconds.load(Relaxed)) >= TRIAL_TIME
    }

    pub(crate) fn count_launch(&self) {
        self.launches.fetch_add(1, Relaxed);
    }

    pub(crate) fn spend(&self, time: Duration) {
        let nanoseconds = time.min(TRIAL_TIME).as_nanos() as u64;
        self.nanoseconds.fetch_add(nanoseconds, Relaxed);
    }
}
