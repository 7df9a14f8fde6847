//! The self-contained source that a device compiles.

mod defines;
mod embed;
mod guard;
mod marker;
mod script;
mod write;

use std::borrow::Cow;
use std::collections::HashSet;

pub use defines::{Defines, OVERRIDE_ERROR};

use crate::interface::Reached;
use crate::preprocess::Preprocessed;
use crate::typed::Types;
use crate::{Input, Scalar};

/// The file that `#line` names for guards. Its line `n` is [`DeviceSource::guards`]`[n - 1]`.
pub const GUARD_FILE: &str = "<clkernel guard>";

/// The macro to define beside run-time defines. It lifts the guards on
/// [`Input::constants`](crate::Input::constants), since a contract does not cover such a build.
pub const RUN_TIME_DEFINES: &str = "__clkernel_run_time_defines";

/// With a macro's name after it, the macro to define beside the run-time define of that name. It
/// lifts the guards on the exported constants that are made from that macro.
pub const REPLACED: &str = "__clkernel_replaced_";

/// Whether a [`DeviceSource`] asserts the interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guards {
    /// A device that sees another signature or layout refuses to build.
    With,
    /// Only the user's text, its includes and its defines.
    Without,
}

/// The user's own text with its includes embedded and its defines written out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceSource {
    /// The text.
    pub text: String,
    /// The byte offset, at the start of a line, where run-time defines go: after those of `-D`, and
    /// before the first `#line`.
    pub defines_end: usize,
    /// The options for the driver, one word each, without `-D` and `-I`. `-cl-std` is among them.
    pub flags: Vec<String>,
    /// Where the lines of `text` come from, in rising order.
    pub lines: Vec<LineRun>,
    /// What each guard protects, as a phrase: "the signature of kernel `saxpy`".
    pub guards: Vec<String>,
}

/// The lines of a source from `start` up to the next run, as a `#line` directive declares them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRun {
    /// The first line in [`DeviceSource::text`], counted from 1.
    pub start: u32,
    /// The user's file, or [`GUARD_FILE`], whose line `n` is guard `n - 1`. Generated code borrows it.
    pub file: Cow<'static, str>,
    /// The line of `file` that stands at `start`.
    pub line: u32,
}

/// All that it takes to write a [`DeviceSource`], with or without guards.
#[derive(Debug)]
pub(crate) struct Plan {
    flags: Vec<String>,
    /// The extensions that a generic program's type needs.
    pragmas: String,
    defines: String,
    pieces: Vec<embed::Piece>,
    guards: guard::GuardText,
    /// The markers that a guard asks about.
    markers: HashSet<marker::Marker>,
}

impl Plan {
    pub fn new(input: &Input, text: &Preprocessed, types: &Types, reached: &Reached) -> Self {
        let (guards, markers) = guard::write(text, types, reached);
        let has = |scalar| input.generics.iter().any(|(_, ty)| ty.scalar == scalar);
        let mut pragmas = String::new();
        if has(Scalar::Double) {
            pragmas += &guard::enable("cl_khr_fp64");
        }
        if has(Scalar::Half) {
            pragmas += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
        }
        let flags = input.options.driver_flags();
        Self {
            flags,
            pragmas,
            defines: input.defines(),
            pieces: embed::embed(text, reached),
            guards,
            markers,
        }
    }
}
