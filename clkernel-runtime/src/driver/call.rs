//! What surrounds each driver call.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use crate::lock::lock;

static IN_PROGRESS: AtomicUsize = AtomicUsize::new(0);
static IN_TURN: AtomicBool = AtomicBool::new(false);

/// Lives for as long as the call.
pub(super) struct Call {
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Call {
    /// The two calls of a launch are brief, and are left out so that threads share no counter.
    pub(super) const fn is_counted(name: &str) -> bool {
        !matches!(
            name.as_bytes(),
            b"clSetKernelArg" | b"clEnqueueNDRangeKernel"
        )
    }

    #[inline(always)]
    pub(super) fn around<R>(counted: bool, call: impl FnOnce() -> R) -> R {
        let _call = (counted || IN_TURN.load(SeqCst)).then(Self::begin);
        call()
    }

    fn begin() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        IN_PROGRESS.fetch_add(1, SeqCst);
        // A callback runs within a call, which has the turn already.
        let waits = IN_TURN.load(SeqCst) && !super::in_callback();
        Self {
            _turn: waits.then(|| lock(&TURN)),
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        IN_PROGRESS.fetch_sub(1, SeqCst);
    }
}

/// Whether any thread is inside the driver.
pub(crate) fn busy() -> bool {
    IN_PROGRESS.load(SeqCst) > 0
}

/// From now on, lets one thread at a time into any driver, for the sake of one that is not
/// thread-safe.
pub(crate) fn take_turns() {
    IN_TURN.store(true, SeqCst);
}
