//! What is wrong with a construct, or unknown about it.

pub type FlawId = usize;
