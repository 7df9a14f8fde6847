//! Each solver's steps, with `unsafe launch`.

pub mod by_hand;
pub mod example;
