//! The OpenCL runtime of clkernel: devices, memory, programs and launches.
//!
//! Depend on `clkernel`, which re-exports all of this beside the `cl_kernel!` macro.

#![warn(clippy::missing_errors_doc)]

mod cache;
mod context;
mod device;
mod dims;
mod driver;
mod error;
mod event;
mod fault;
mod frontend;
mod image;
mod interop;
mod launch;
#[allow(clippy::missing_errors_doc, reason = "users never see it")]
mod library;
mod lock;
mod memory;
mod module;
mod order;
mod pending;
mod profile;
mod program;
mod queue;
mod recent;
mod spec;
mod staging;
mod variables;
pub mod vector;

pub use device::{Device, DeviceKind, Vendor};
pub use dims::Dims;
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use fault::Fault;
pub use frontend::FaultKind;
pub use image::{
    Addressing, ChannelOrder, ChannelType, Coordinates, Filter, Image, Image1d, Image1dArray,
    Image1dBuffer, Image2d, Image2dArray, Image3d, ImageFormat, Pixel, Sampler,
};
pub use launch::{
    ArgList, Args, CheckedLaunch, IntoArg, KernelLimits, Launch, Local, NdRange, Runnable,
};
pub use memory::{Buffer, DeviceSlice, PinnedBuffer, View, ViewMut};
pub use module::{KernelInfo, Module};
pub use pending::{Download, HostMemory, Transfer};
pub use profile::Profile;
pub use program::{BuildOptions, BuildReport, Origin, Program};
pub use queue::{Corner, Queue};

#[doc(hidden)]
pub mod __private {
    pub use std::borrow::Cow::Borrowed;

    pub use crate::cache::{clear as clear_cache, list as list_cache};
    pub use crate::fault::was_proved;
    pub use crate::frontend::{Safeguard, Sanitize, describe};
    pub use crate::launch::{
        Argument, Checked, Contract, Geometry, Sound, Value, call, checked, launch,
    };
    pub use crate::program::{TestSwitches, build_as_written, program, program_under_test};
    pub use crate::spec::{
        IncludedFile, KernelSpec, LineRun, Original, ParamSpec, ProgramSpec, Text,
    };

    /// For `clkernel-algorithms`.
    pub mod library {
        pub use crate::library::*;
    }
}
