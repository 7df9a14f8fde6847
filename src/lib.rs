//! Write OpenCL C inline and call it like a Rust function.
//!
//! [`cl_kernel!`] reads kernels at compile time and generates a typed function for each. A kernel is
//! built at its first launch, once for each device, and cached on disk. [`Launch::run`] is safe for
//! any kernel: an access out of bounds is an [`Error`] with a [`Fault`].
//!
//! ```
//! use clkernel::{Device, Queue, cl_kernel};
//!
//! cl_kernel! {
//!     kernel void square(global const int *x, global int *y) {
//!         size_t i = get_global_id(0);
//!         y[i] = x[i] * x[i];
//!     }
//! }
//!
//! # fn main() -> clkernel::Result<()> {
//! let queue = Queue::new(&Device::preferred()?)?;
//! let x = queue.upload(&[1, 2, 3])?;
//! let mut y = queue.zeros(x.len())?;
//! square(&x, &mut y).run(&queue, x.len())?;
//! assert_eq!(queue.download(&y)?, [1, 4, 9]);
//! # Ok(())
//! # }
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | Declare kernels | [`cl_kernel!`] |
//! | Choose a device | [`Device`] |
//! | Allocate, transfer and wait | [`Queue`], [`Event`] |
//! | Hold data | [`Buffer`], [`DeviceSlice`], [`PinnedBuffer`], [`Image2d`], [`vector`] |
//! | Launch | [`Launch`], [`CheckedLaunch`], [`NdRange`], [`Local`] |
//! | Build ahead of time, or specialise | [`Program`], [`BuildOptions`] |
//! | Reduce, scan, select or sort | [`algorithms`] |
//! | See where the time goes | [`Queue::profiled`], [`Profile`] |
//! | Run source that is made at run time | [`Module`], [`args!`] |
//!
//! The feature `glam` adds conversions between [`vector`] and glam 0.34. The manual is in this
//! package's `docs` folder.

mod private;

#[doc = include_str!("algorithms.md")]
pub mod algorithms {
    pub use clkernel_algorithms::*;
}

#[doc = include_str!("cl_kernel.md")]
#[doc = include_str!("../docs/macro.md")]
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
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../docs/stopping.md")]
    mod stopping {}
    #[doc = include_str!("../docs/transfers.md")]
    mod transfers {}
    #[doc = include_str!("../docs/migrating.md")]
    mod migrating {}
    #[doc = include_str!("../docs/safety.md")]
    mod safety {}
    #[doc = include_str!("../docs/run-time-source.md")]
    mod run_time_source {}
    #[doc = include_str!("../docs/algorithms.md")]
    mod algorithms {}
}
