//! What a queue's waits look at and report.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use once_cell::sync::OnceCell;

use super::cancel::CancelFlag;
use super::failures::Failures;
use super::incident::print;
use super::log::Log;
use crate::lock::lock;
use crate::{Result, driver};

/// The logs that the end of the process looks at.
static LOGS: Mutex<Vec<Weak<Log>>> = Mutex::new(Vec::new());

pub(crate) struct Watch {
    /// Made for the first kernel that can fault.
    log: OnceCell<Arc<Log>>,
    /// Made for the first kernel that can be cancelled.
    cancel_flag: OnceCell<Arc<CancelFlag>>,
    pub failures: Arc<Failures>,
    /// How many of those came before the queue, or have been reported by it.
    failures_seen: AtomicUsize,
}

/// Stands for the launches that a queue had enqueued at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Horizon(Option<u64>);

impl Watch {
    pub(crate) fn new(failures: Arc<Failures>) -> Self {
        Self {
            log: OnceCell::new(),
            cancel_flag: OnceCell::new(),
            failures_seen: AtomicUsize::new(failures.count()),
            failures,
        }
    }

    pub(crate) fn log(&self, make: impl FnOnce() -> Result<Log>) -> Result<&Arc<Log>> {
        self.log.get_or_try_init(|| {
            let log = Arc::new(make()?);
            let mut logs = lock(&LOGS);
            logs.retain(|log| log.strong_count() > 0);
            logs.push(Arc::downgrade(&log));
            driver::exit::end_with(print_at_exit);
            Ok(log)
        })
    }

    pub(crate) fn cancel_flag(
        &self,
        make: impl FnOnce() -> Result<(driver::SharedWord, driver::Mem)>,
    ) -> Result<&Arc<CancelFlag>> {
        self.cancel_flag
            .get_or_try_init(|| make().map(|(shared, relay)| CancelFlag::new(shared, relay)))
    }

    /// Stops the loops of the launches so far.
    pub(crate) fn cancel(&self) {
        if let Some(flag) = self.cancel_flag.get() {
            flag.raise();
        }
    }

    /// Whether any launch has yet to be judged. It takes no lock.
    pub(crate) fn has_unjudged(&self) -> bool {
        self.log.get().is_some_and(|log| log.has_unjudged())
    }

    /// Whether a wait could have anything to report.
    pub(crate) fn may_report(&self) -> bool {
        self.open_log().is_some()
            || self.failures.is_watching()
            || self.failures.count() > self.failures_seen.load(SeqCst)
    }

    #[inline]
    fn open_log(&self) -> Option<&Arc<Log>> {
        (self.log.get()).filter(|log| log.has_unjudged() || log.has_unreported())
    }

    /// Comes just before a call that blocks until the queue's commands have ended.
    #[inline]
    pub(crate) fn before_wait(&self) -> Result<Horizon> {
        let number = self.open_log().map(|log| log.read(false));
        number.transpose().map(Horizon)
    }

    /// Comes just before a command whose event is waited for later, or by another queue.
    #[inline]
    pub(crate) fn before_event(&self) -> Result<Horizon> {
        let number = self.open_log().map(|log| log.read(true));
        number.transpose().map(Horizon)
    }

    /// Judges the launches up to `horizon`.
    ///
    /// # Safety
    /// A command that was enqueued after `horizon` was taken has ended.
    #[inline]
    pub(crate) unsafe fn after_wait(&self, horizon: Horizon) {
        if let Some((log, number)) = self.log.get().zip(horizon.0) {
            // SAFETY: the readings came before that command, and the queue is in order.
            unsafe { log.judge(number) };
        }
    }

    /// Reports a failure of the driver, or the faults up to `horizon` that nobody has been given.
    #[inline]
    pub(crate) fn report(&self, horizon: Horizon) -> Result<()> {
        self.report_failure()?;
        let due = self.log.get().zip(horizon.0);
        due.map_or(Ok(()), |(log, number)| log.report(number))
    }

    #[inline]
    fn report_failure(&self) -> Result<()> {
        self.failures.poll()?;
        let Some((count, failure)) = self.failures.since(self.failures_seen.load(SeqCst)) else {
            return Ok(());
        };
        self.failures_seen.store(count, SeqCst);
        failure.mark_returned();
        Err(failure.error.clone())
    }

    /// Prints what nobody has been given. The queue has finished for good.
    pub(crate) fn print_unreported(&self) {
        // If the driver cannot be asked, there is nothing to print.
        let _ = self.failures.poll();
        let failure = self.failures.since(self.failures_seen.load(SeqCst));
        let failure = failure.filter(|(_, failure)| !failure.is_returned());
        let faults = self
            .log
            .get()
            .into_iter()
            .flat_map(|log| log.take_unprinted());
        for error in faults.chain(failure.map(|(_, failure)| failure.error.clone())) {
            print("a queue was dropped", &error);
        }
    }
}

fn print_at_exit() {
    /// A thread that the exit has stopped within a launch never gives its lock back.
    const PATIENCE: Duration = Duration::from_millis(20);

    let print_known = |log: &Log| {
        let faults = log.take_unprinted();
        faults.iter().for_each(|it| print("the process ends", it));
    };
    let mut logs: Vec<_> = lock(&LOGS).iter().filter_map(Weak::upgrade).collect();
    if logs.iter().any(|log| log.is_locked()) {
        thread::sleep(PATIENCE);
        logs.retain(|log| !log.is_locked());
    }
    // What is known comes first, since a kernel that never ends holds up all that follows.
    logs.iter().for_each(|log| print_known(log));
    for log in &logs {
        if log.settle_all().is_ok() {
            print_known(log);
        }
    }
}
