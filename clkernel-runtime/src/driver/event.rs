//! Waiting for commands.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_START,
};

use super::{Event, Raw};
use crate::{Error, Result};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Whether the driver is running a callback on this thread, which must then not wait for it.
pub(crate) fn in_callback() -> bool {
    IN_CALLBACK.get()
}

impl Event {
    pub(crate) fn wait(&self) -> Result<()> {
        let waited = check!(clWaitForEvents(1, &self.raw()));
        // The command's own status says more than "an event in the list failed".
        self.outcome()?.unwrap_or(waited)
    }

    /// How the command ended, or `None` while it may still run.
    pub(crate) fn outcome(&self) -> Result<Option<Result<()>>> {
        let status: i32 = query!(clGetEventInfo(
            self.raw(),
            CL_EVENT_COMMAND_EXECUTION_STATUS
        ))?;
        Ok(match status {
            CL_COMPLETE => Some(Ok(())),
            ..0 => Some(Err(Error::driver("a queued command", status))),
            _ => None,
        })
    }

    /// How long a finished command of a profiling queue ran.
    pub(crate) fn duration(&self) -> Result<Duration> {
        let start: u64 = query!(clGetEventProfilingInfo(
            self.raw(),
            CL_PROFILING_COMMAND_START
        ))?;
        let end: u64 = query!(clGetEventProfilingInfo(
            self.raw(),
            CL_PROFILING_COMMAND_END
        ))?;
        Ok(Duration::from_nanos(end.saturating_sub(start)))
    }

    /// Runs `then`, which must not block, on a driver's thread once the command has ended. If this
    /// fails, `then` is leaked: what it owns may still be in the driver's hands.
    pub(crate) fn when_ended<F: FnOnce() + Send + 'static>(&self, then: F) -> Result<()> {
        unsafe extern "C" fn run<F: FnOnce()>(_: Raw, _: i32, then: *mut c_void) {
            // SAFETY: this is the box from below, and a callback is called once.
            let then = unsafe { Box::from_raw(then.cast::<F>()) };
            let outer = IN_CALLBACK.replace(true);
            // A panic must not unwind into the driver; the hook has already reported it.
            let _ = catch_unwind(AssertUnwindSafe(then));
            IN_CALLBACK.set(outer);
        }
        let then = Box::into_raw(Box::new(then)).cast();
        check!(clSetEventCallback(
            self.raw(),
            CL_COMPLETE,
            Some(run::<F>),
            then
        ))
    }
}
