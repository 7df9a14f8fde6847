//! Test support for clkernel: child processes, captured logs and a fault-injecting layer.
//!
//! Variables and the OpenCL loader belong to a whole process, so a test that needs its own runs
//! itself again as a child:
//!
//! ```ignore
//! #[test]
//! fn a_launch_asks_for_no_event() {
//!     let Some(layer) = clkernel_testkit::under_layer() else { return };
//!     launch_something();
//!     assert_eq!(layer.events_requested(), 0);
//! }
//! ```

mod child;
mod ignore;
mod layer;
mod trace;

pub use child::{Child, Output, Running, role};
pub use ignore::ignore;
pub use layer::{Handle, Layer, Persona, under_layer};
pub use trace::{Record, Trace, capture};
