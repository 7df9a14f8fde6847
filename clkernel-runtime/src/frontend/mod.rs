//! The one way to the crates that read OpenCL C.

mod describe;

pub(crate) use clkernel_syntax::{GUARD_FILE, RUN_TIME_DEFINES};
pub use describe::describe;
