//! Lets a profile see the commands of a queue.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::time::Instant;

use super::Event;

/// What a command does, as a profile tells them apart.
#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Kernel(&'a str),
    /// A name, and the bytes that it moves if they are known.
    Transfer(&'static str, Option<usize>),
}

pub(crate) trait Observer: Debug + RefUnwindSafe + Send + Sync {
    /// A command has been enqueued, by a call that began at `began`.
    fn enqueued(&self, work: Work<'_>, began: Instant, event: Event);

    /// The host has waited for the queue.
    fn waited(&self);

    /// A wait that began at `began` has outlasted all earlier commands.
    fn finished(&self, began: Instant);
}
