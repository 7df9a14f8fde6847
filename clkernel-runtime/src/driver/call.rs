//! What surrounds each driver call: the count of calls in progress, and the lock for drivers that
//! take one thread at a time.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use crate::lock::lock;

static IN_PROGRESS: AtomicUsize = AtomicUsize::new(0);
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

thread_local! {
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// How one driver must be called. A context hands this on to every object that is made from it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallRules {
    /// Two threads must not be inside it at once, unless one of them only compiles.
    pub one_thread: bool,
    /// Nor may a compilation run beside another call.
    pub one_thread_in_compiler: bool,
    /// `clFinish` waits only for commands since the last flush.
    pub finish_forgets_flushed: bool,
    /// Its profiling times are ticks of a 24 MHz clock, not nanoseconds.
    pub counts_ticks: bool,
}

impl CallRules {
    pub(crate) const ORDINARY: Self = Self {
        one_thread: false,
        one_thread_in_compiler: false,
        finish_forgets_flushed: false,
        counts_ticks: false,
    };
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Compiler,
    Other,
}

impl Kind {
    pub(super) const fn of(name: &str) -> Self {
        match name.as_bytes() {
            b"clBuildProgram" | b"clGetProgramInfo" => Self::Compiler,
            _ => Self::Other,
        }
    }
}

/// Lives for as long as the call. Calls that are nested in it share its lock.
pub(super) struct Call {
    exclusive: Option<MutexGuard<'static, ()>>,
}

impl Call {
    pub(super) fn begin(rules: CallRules, kind: Kind) -> Self {
        IN_PROGRESS.fetch_add(1, SeqCst);
        let needs_lock = match kind {
            Kind::Compiler => rules.one_thread_in_compiler,
            Kind::Other => rules.one_thread,
        };
        let takes_lock = needs_lock && !HOLDS_LOCK.replace(true);
        Self {
            exclusive: takes_lock.then(|| lock(&ONE_AT_A_TIME)),
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.exclusive.is_some() {
            HOLDS_LOCK.set(false);
        }
        IN_PROGRESS.fetch_sub(1, SeqCst);
    }
}

/// Whether any thread is inside the driver.
pub(super) fn busy() -> bool {
    IN_PROGRESS.load(SeqCst) > 0
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    const STRICT: CallRules = CallRules {
        one_thread: true,
        one_thread_in_compiler: true,
        ..CallRules::ORDINARY
    };

    #[test]
    fn only_another_drivers_thread_gets_between_nested_calls() {
        let (sender, order) = channel();
        let call = |rules, name| {
            let _call = Call::begin(rules, Kind::Other);
            sender.send(name).unwrap();
        };
        for _ in 0..2 {
            std::thread::scope(|scope| {
                let _outer = Call::begin(STRICT, Kind::Compiler);
                call(STRICT, "first");
                scope.spawn(|| call(STRICT, "same driver"));
                let other = scope.spawn(|| call(CallRules::default(), "other driver"));
                other.join().unwrap();
                std::thread::sleep(Duration::from_millis(20));
                call(STRICT, "second");
            });
            assert_eq!(
                Vec::from_iter(order.try_iter()),
                ["first", "other driver", "second", "same driver"]
            );
        }
    }
}
