//! Work on a thread of its own, whose result a launch can ask for without waiting.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use once_cell::sync::OnceCell;

use super::turn::Wait;
use crate::{Error, ErrorKind, Result};

/// Drivers' compilers recurse deeply, and expect at least the stack of a main thread.
const STACK_BYTES: usize = 64 << 20;

/// Dropping it lets the work go on. An exit waits only for a call that is within the driver.
pub(super) struct Job<T>(Arc<OnceCell<Result<T>>>);

impl<T: Clone + Send + Sync + 'static> Job<T> {
    pub(super) fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (result, builder) = (Arc::new(OnceCell::new()), thread::Builder::new());
        let shared = result.clone();
        let builder = builder
            .name("clkernel-tuner".into())
            .stack_size(STACK_BYTES);
        let started = builder.spawn(move || {
            let panicked = |_| Err(Error::new(ErrorKind::Build, "the checker panicked"));
            let _ = shared.set(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked));
        });
        if let Err(cause) = started {
            let _ = result.set(Err(Error::io("cannot start a thread", cause)));
        }
        Self(result)
    }

    /// `None` while it runs.
    pub(super) fn result(&self) -> Option<Result<T>> {
        self.0.get().cloned()
    }

    pub(super) fn wait(&self) -> Wait {
        let result = self.0.clone();
        Box::new(move || _ = result.wait())
    }
}
