//! Waiting for commands.

use std::ffi::c_void;
use std::time::Duration;

use opencl_sys::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_INVALID_OPERATION, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_RUNNING,
};

use super::notifier::{self, Job};
use super::{Context, Event, Raw};
use crate::{Error, Result};

/// The course of a finished command, by the device's clock.
#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub queued: Duration,
    pub start: Duration,
    pub end: Duration,
}

/// An event of the host's, which holds commands back until it is dropped.
pub(crate) struct Gate(pub(super) Event);

impl Gate {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        create!(context.rules, clCreateUserEvent(context.raw())).map(Self)
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        if let Err(error) = check!(
            self.0.rules,
            clSetUserEventStatus(self.0.raw(), CL_COMPLETE)
        ) {
            tracing::warn!(target: "clkernel", %error, "a transfer was not let through");
        }
    }
}

impl Event {
    pub(crate) fn wait(&self) -> Result<()> {
        let waited = check!(self.rules, clWaitForEvents(1, &self.raw()));
        // The command's own status says more than "an event in the list failed".
        self.outcome()?.unwrap_or(waited)
    }

    /// How the command ended, or `None` while it may still run.
    pub(crate) fn outcome(&self) -> Result<Option<Result<()>>> {
        let status = self.status()?;
        Ok(match status {
            CL_COMPLETE => Some(Ok(())),
            ..0 => Some(Err(Error::driver("a queued command", status))),
            _ => None,
        })
    }

    /// Whether the command has yet to start.
    pub(super) fn is_waiting(&self) -> bool {
        self.status().is_ok_and(|status| status > CL_RUNNING)
    }

    fn status(&self) -> Result<i32> {
        query!(
            self.rules,
            clGetEventInfo(self.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS)
        )
    }

    /// How long a finished command of a profiling queue ran.
    pub(crate) fn duration(&self) -> Result<Duration> {
        let start = self.time(CL_PROFILING_COMMAND_START)?;
        Ok(self.time(CL_PROFILING_COMMAND_END)?.saturating_sub(start))
    }

    pub(crate) fn times(&self) -> Result<Times> {
        Ok(Times {
            queued: self.time(CL_PROFILING_COMMAND_QUEUED)?,
            start: self.time(CL_PROFILING_COMMAND_START)?,
            end: self.time(CL_PROFILING_COMMAND_END)?,
        })
    }

    fn time(&self, which: u32) -> Result<Duration> {
        let time: u64 = query!(self.rules, clGetEventProfilingInfo(self.raw(), which))?;
        let time = Duration::from_nanos(time);
        Ok(match self.rules.counts_ticks {
            true => time * 125 / 3,
            false => time,
        })
    }

    pub(crate) fn share(&self) -> Result<Self> {
        // SAFETY: the event is live.
        unsafe { Self::retain(self.raw(), self.rules) }
    }

    /// Runs `then` on a thread of ours once the command has ended. If this fails, `then` is leaked:
    /// what it owns may still be in the driver's hands.
    pub(crate) fn when_ended(&self, then: impl FnOnce() + Send + 'static) -> Result<()> {
        unsafe extern "system" fn ended(_: Raw, _: i32, job: *mut c_void) {
            // SAFETY: this is the box from below, and a callback is called once.
            notifier::post(*unsafe { Box::from_raw(job.cast::<Job>()) });
        }

        let job = Box::into_raw(Box::<Job>::new(Box::new(then))).cast();
        super::usable()?;
        notifier::start()
            .map_err(|cause| Error::io("cannot start a thread to wait for events", cause))?;
        let subscribed = check!(
            self.rules,
            clSetEventCallback(self.raw(), CL_COMPLETE, ended, job)
        );
        if subscribed.as_ref().err().and_then(Error::code) != Some(CL_INVALID_OPERATION) {
            return subscribed;
        }

        // Wine has no callbacks, so there a thread of ours waits.
        // SAFETY: the event is live, and the driver has not taken the box.
        let (event, job) = unsafe {
            let event = Self::retain(self.raw(), self.rules)?;
            (event, Box::from_raw(job.cast::<Job>()))
        };
        notifier::post(Box::new(move || {
            let _ = event.wait();
            match event.outcome() {
                Ok(Some(_)) => job(),
                _ => std::mem::forget(job),
            }
        }));
        Ok(())
    }
}
