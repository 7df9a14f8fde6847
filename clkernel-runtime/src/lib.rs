//! The OpenCL runtime of clkernel.

mod spec;

#[doc(hidden)]
pub mod __private {
    pub use crate::spec::{GUARD_FILE, KernelSpec, LineRun, ProgramSpec};
}
