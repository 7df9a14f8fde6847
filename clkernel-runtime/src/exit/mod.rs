//! Lets work in flight end before the process tears the driver down.
//!
//! Drivers crash if `exit` destroys their compiler's globals while it runs. So the exit waits for
//! calls in progress, and for the queues of drivers that compile on a thread of their own after a
//! launch. Exit handlers run newest first, so one that is registered after those globals were made
//! finds the driver whole. The compiler makes some of them on first use, so the handler is
//! registered again and again.

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static"),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod glibc;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::Device;
use crate::driver::{self, ExitRole};
use crate::lock::lock;
use crate::order::Timeline;

/// The longest that an exit is delayed, as it is by a kernel that never ends.
const LIMIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(1);

static GUARDS: AtomicUsize = AtomicUsize::new(0);
static QUEUES: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());

/// Registrations cannot be withdrawn. By this many, the compiler has long made its globals.
const MAX_GUARDS: usize = 4096;

/// `exit` destroys the calling thread's locals before it runs any handler, which is the last chance
/// to get ahead of them all.
struct LastChance;

impl Drop for LastChance {
    fn drop(&mut self) {
        register();
    }
}

thread_local! {
    static LAST_CHANCE: LastChance = const { LastChance };
}

extern "C" fn enlist_thread() {
    let _ = LAST_CHANCE.try_with(|_| ());
}

fn register() {
    if GUARDS.load(Ordering::Relaxed) > 0 && !driver::gone() {
        driver::at_exit(drain);
    }
}

/// Puts the handler ahead of all that the drivers have set up so far, and has this thread do
/// so again when it ends.
pub(crate) fn guard() {
    if GUARDS.fetch_add(1, Ordering::Relaxed) < MAX_GUARDS {
        register();
        enlist_thread();
    }
}

pub(crate) fn watch(device: &Device, timeline: &Arc<Timeline>) {
    guard();
    if device.info().quirks.compiles_in_background {
        let mut queues = lock(&QUEUES);
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(timeline));
    }
}

extern "C" fn drain() {
    if !driver::begin_exit() {
        return;
    }
    let queues: Vec<_> = lock(&QUEUES).iter().filter_map(Weak::upgrade).collect();
    // The thread-locals of this thread, the driver's among them, are already destroyed.
    let finisher = thread::Builder::new().spawn(move || {
        driver::take_exit_role(ExitRole::Admitted);
        // The second round catches a launch that was already past the gate during the first.
        for _ in 0..2 {
            while driver::busy() {
                thread::sleep(POLL);
            }
            for queue in &queues {
                let _ = queue.finish();
            }
            thread::yield_now();
        }
    });
    let start = Instant::now();
    while finisher.as_ref().is_ok_and(|thread| !thread.is_finished()) && start.elapsed() < LIMIT {
        thread::sleep(POLL);
    }
}
