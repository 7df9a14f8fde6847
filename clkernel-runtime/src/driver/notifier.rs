//! Threads of our own that act on the drivers' callbacks.
//!
//! A driver's thread must not wait for the driver, and waking or dropping a task can run any code.
//! So a callback only posts a job here. A job may block too, so one thread is always kept free.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::{io, thread};

use crate::lock::lock;

/// One to take the next job, and one that spares it from starting another.
const MAX_IDLE: usize = 2;

pub(super) type Job = Box<dyn FnOnce() + Send>;

struct State {
    jobs: VecDeque<Job>,
    idle_threads: usize,
}

static STATE: Mutex<State> = Mutex::new(State {
    jobs: VecDeque::new(),
    idle_threads: 0,
});
static POSTED: Condvar = Condvar::new();

/// Makes sure that a thread is waiting for jobs.
pub(super) fn start() -> io::Result<()> {
    let mut state = lock(&STATE);
    if state.idle_threads == 0 {
        let builder = thread::Builder::new().name("clkernel-events".into());
        builder.spawn(serve)?;
        state.idle_threads += 1;
    }
    Ok(())
}

pub(super) fn post(job: Job) {
    lock(&STATE).jobs.push_back(job);
    POSTED.notify_one();
}

fn serve() {
    loop {
        let job = next_job();
        // Without another thread, later jobs merely wait for this one.
        let _ = start();
        // The panic hook has already reported a panic.
        let _ = catch_unwind(AssertUnwindSafe(job));

        let mut state = lock(&STATE);
        if state.idle_threads >= MAX_IDLE {
            return;
        }
        state.idle_threads += 1;
    }
}

fn next_job() -> Job {
    let mut state = lock(&STATE);
    loop {
        if let Some(job) = state.jobs.pop_front() {
            state.idle_threads -= 1;
            return job;
        }
        state = POSTED.wait(state).unwrap_or_else(PoisonError::into_inner);
    }
}
