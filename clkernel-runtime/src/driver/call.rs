//! What surrounds each driver call.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use crate::lock::lock;

static IN_PROGRESS: AtomicUsize = AtomicUsize::new(0);
static IN_TURN: AtomicBool = AtomicBool::new(false);
static COMPILER_IN_TURN: AtomicBool = AtomicBool::new(false);

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A call that may compile. It holds up nothing else, unless the compiler itself needs turns.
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

    /// Calls that are nested in `call` share its turn.
    pub(super) fn around<R>(self, call: impl FnOnce() -> R) -> R {
        let _call = Call::begin(self);
        call()
    }
}

/// Lives for as long as the call.
struct Call {
    turn: Option<MutexGuard<'static, ()>>,
}

impl Call {
    fn begin(kind: Kind) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        IN_PROGRESS.fetch_add(1, SeqCst);
        let in_turn = match kind {
            Kind::Compiler => &COMPILER_IN_TURN,
            Kind::Other => &IN_TURN,
        };
        // The call that has the turn may be waiting for a callback to return.
        let waits = in_turn.load(SeqCst) && !super::in_callback() && !HAS_TURN.replace(true);
        Self {
            turn: waits.then(|| lock(&TURN)),
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.turn.is_some() {
            HAS_TURN.set(false);
        }
        IN_PROGRESS.fetch_sub(1, SeqCst);
    }
}

/// Whether any thread is inside the driver.
pub(crate) fn busy() -> bool {
    IN_PROGRESS.load(SeqCst) > 0
}

/// From now on, lets one thread at a time into any driver, for the sake of one that needs it.
pub(crate) fn take_turns(in_compiler_too: bool) {
    COMPILER_IN_TURN.fetch_or(in_compiler_too, SeqCst);
    IN_TURN.store(true, SeqCst);
    super::direct::close();
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    #[test]
    fn no_other_thread_gets_between_nested_calls() {
        take_turns(true);
        let (sender, order) = channel();
        let call = |name| Kind::Other.around(|| sender.send(name).unwrap());
        for _ in 0..2 {
            std::thread::scope(|scope| {
                Kind::Compiler.around(|| {
                    call("first");
                    scope.spawn(|| call("other"));
                    std::thread::sleep(Duration::from_millis(20));
                    call("second");
                });
            });
            assert_eq!(
                Vec::from_iter(order.try_iter()),
                ["first", "second", "other"]
            );
        }
    }
}
