//! Facts about a module, in side tables. Nothing here changes the module.

mod affine;
pub mod alignment;
mod counted_loop;
mod dataflow;
mod group_use;
mod one_value;
mod origins;
mod outputs;
mod reach;
mod segments;
pub mod stack;
mod uniformity;
mod values;
mod written;

pub use affine::{Affine, Interval, Unknown};
pub use counted_loop::{CountedLoop, entry_test};
pub use dataflow::{Dataflow, Storage, is_private};
pub use group_use::{dimensions, observes_work_group};
pub use one_value::OneValue;
pub use origins::Origins;
pub use outputs::outputs;
pub use reach::Reach;
pub use segments::{Segment, SegmentKind, Segments};
pub use uniformity::divergent_decisions;
pub use values::{State, Values};
pub use written::Written;
