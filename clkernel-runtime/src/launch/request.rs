//! What a caller asks for.

use std::panic::Location;

use super::argument::Argument;
use super::contract::Check;
use super::range::NdRange;
use crate::frontend::CheckedFunction;
use crate::spec::KernelSpec;
use crate::{BuildOptions, Error, Program, Queue};

/// One kernel of one build, checked or as it is written.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub program: &'a Program,
    pub kernel: usize,
    pub options: Option<&'a BuildOptions>,
    pub is_checked: bool,
    /// Whether `CLKERNEL_RELOAD` has already chosen the text. A queue keeps such entries apart, so
    /// that the next launch finds none and looks at the files again.
    pub is_reloaded: bool,
}

impl<'a> Key<'a> {
    #[inline]
    pub(super) fn new(program: &'a Program, kernel: usize) -> Self {
        Self {
            program,
            kernel,
            options: None,
            is_checked: false,
            is_reloaded: false,
        }
    }

    pub(super) fn spec(&self) -> &'a KernelSpec {
        &self.program.spec().kernels[self.kernel]
    }

    pub(super) fn options(&self) -> &'a BuildOptions {
        static NONE: BuildOptions = BuildOptions::new();
        self.options.unwrap_or(&NONE)
    }
}

/// One call of `launch`, `time`, `run` or `run_timed`.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub key: Key<'a>,
    pub queue: &'a Queue,
    pub range: &'a NdRange,
    /// One for each of the kernel's parameters.
    pub arguments: &'a [Argument<'a>],
    pub contract: Option<&'a dyn Check>,
    /// The checked functions within a kernel of the algorithms that can fault.
    pub functions: &'a [&'a CheckedFunction],
    /// Whether the kernel gets an event that tells how long it ran.
    pub is_timed: bool,
    /// Whether the caller has said that the kernel races by design.
    pub allows_races: bool,
    pub caller: &'static Location<'static>,
}

impl Request<'_> {
    /// Says which kernel an error is about, unless it is a fault, which does so itself.
    #[cold]
    pub(super) fn refused(&self, cause: Error) -> Error {
        if cause.fault().is_some() {
            return cause;
        }
        let name = &self.key.spec().name;
        cause.context(format_args!("cannot launch kernel `{name}`"))
    }
}
