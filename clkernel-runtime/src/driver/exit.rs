//! Lets work in flight end before the process tears the driver down.
//!
//! Drivers crash if `exit` destroys their compiler's globals while it runs. So the exit waits for
//! calls in progress, and for the queues of drivers that compile on a thread of their own after a
//! launch. Exit handlers run newest first, so one that is registered after those globals were made
//! finds the driver whole. The compiler makes some of them on first use, so the handler is
//! registered again and again.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::call::busy;
use super::process::{self, ExitRole};
use super::{Event, Queue};
use crate::lock::lock;

/// The longest that an exit is delayed, as it is by a kernel that cannot be cancelled.
pub(crate) const LIMIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(1);

/// Registrations cannot be withdrawn. By this many, the compiler has long made its globals.
const MAX_REGISTRATIONS: usize = 4096;

static REGISTRATIONS: AtomicUsize = AtomicUsize::new(0);
static HAS_MADE_CODE: AtomicBool = AtomicBool::new(false);
static QUEUES: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());
static CANCEL_ALL: OnceLock<fn()> = OnceLock::new();
static LAST_WORDS: OnceLock<fn()> = OnceLock::new();

/// `exit` destroys the calling thread's locals before it runs any handler, so this destructor is
/// the last chance to register our handler ahead of the drivers' own.
struct LastChance;

impl Drop for LastChance {
    fn drop(&mut self) {
        if REGISTRATIONS.load(Ordering::Relaxed) > 0 {
            register_handler();
        }
    }
}

thread_local! {
    static LAST_CHANCE: LastChance = const { LastChance };
}

/// Has this thread register the handler again when it ends.
#[inline]
pub(super) fn enlist_thread() {
    let _ = LAST_CHANCE.try_with(|_| ());
}

/// Puts the handler ahead of all that the drivers have set up so far.
pub(crate) fn register_handler() {
    if !process::gone() && REGISTRATIONS.fetch_add(1, Ordering::Relaxed) < MAX_REGISTRATIONS {
        process::at_exit(drain);
    }
}

/// Whether `follow_first_code` has been called.
pub(crate) fn has_made_code() -> bool {
    HAS_MADE_CODE.load(Ordering::Relaxed)
}

/// Waits until a flushed launch has started, and puts the handler ahead of the globals that the
/// driver's code generator has made for it. A thread that never used clkernel has no `LastChance`.
pub(crate) fn follow_first_code(launch: &Event) {
    /// The launch may be behind a command that waits for the caller.
    const LONGEST_WAIT: Duration = Duration::from_secs(2);

    let began = Instant::now();
    while !has_made_code() && launch.is_waiting() && began.elapsed() < LONGEST_WAIT {
        thread::sleep(POLL);
    }
    register_handler();
    HAS_MADE_CODE.store(true, Ordering::Relaxed);
}

/// Has the exit wait for `queue`, if it then still exists.
pub(crate) fn wait_for(queue: &Arc<Queue>) {
    let mut queues = lock(&QUEUES);
    queues.retain(|queue| queue.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

/// Has the exit call `cancel` before it waits for anything.
pub(crate) fn begin_with(cancel: fn()) {
    CANCEL_ALL.get_or_init(|| cancel);
}

/// Has the exit call `report` last, on a thread that may still use the driver.
pub(crate) fn end_with(report: fn()) {
    LAST_WORDS.get_or_init(|| report);
}

extern "C" fn drain() {
    if !process::begin_exit() {
        return;
    }
    let queues: Vec<_> = lock(&QUEUES).iter().filter_map(Weak::upgrade).collect();
    // The thread-locals of this thread, the driver's among them, are already destroyed.
    let Ok(finisher) = thread::Builder::new().spawn(move || finish(&queues)) else {
        return;
    };
    let start = Instant::now();
    while !finisher.is_finished() && start.elapsed() < LIMIT {
        thread::sleep(POLL);
    }
}

fn finish(queues: &[Arc<Queue>]) {
    process::take_exit_role(ExitRole::Admitted);
    // The second round catches a launch that was already on its way in during the first.
    for _ in 0..2 {
        if let Some(cancel) = CANCEL_ALL.get() {
            cancel();
        }
        while busy() {
            thread::sleep(POLL);
        }
        for queue in queues {
            let _ = queue.finish();
        }
        thread::yield_now();
    }
    if let Some(report) = LAST_WORDS.get() {
        report();
    }
}
