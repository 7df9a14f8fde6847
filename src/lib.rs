//! Write OpenCL C inline and call it like a Rust function.

pub use clkernel_runtime::*;
pub use half::f16;
pub use {bytemuck, half};

#[doc(hidden)]
pub mod __private {
    pub use clkernel_runtime::__private::*;
}
