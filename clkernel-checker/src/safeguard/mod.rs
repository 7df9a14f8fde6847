//! The passes that make a kernel safe where the proof does not.

pub mod arithmetic;
pub mod cancellation;
pub mod checks;
mod clearance;
mod context;
pub mod copy_marks;
pub mod fences;
pub mod loop_exits;
pub mod report;
pub mod shadow;
pub mod single_loads;
mod subscripts;
pub mod views;
pub mod votes;
pub mod zeroing;

pub use clearance::Branch;
pub use context::Context;
