//! The passes that only make a safe kernel faster.

pub mod hints;
pub mod hoist;
pub mod invariant_loads;
pub mod packed_numbers;
pub mod padding;
pub mod rare_polls;
pub mod restrict;
