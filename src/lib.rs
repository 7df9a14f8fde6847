//! Write OpenCL C inline and call it like a Rust function.

mod private;

#[doc = include_str!("cl_kernel.md")]
pub use clkernel_macros::cl_kernel;
pub use clkernel_runtime::*;
pub use half::f16;
pub use {bytemuck, half};

#[doc(hidden)]
pub mod __private {
    pub use crate::private::*;
    pub use clkernel_runtime::__private::*;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/macro.md")]
mod macro_page {}
