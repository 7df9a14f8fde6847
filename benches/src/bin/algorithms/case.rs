//! What is timed. Every peer makes the same input, and gives the same sample of its result.

use std::fmt;

use clkernel::algorithms::{Number, Predicate};

clkernel::cl_kernel! {
    #![export(is_even_32, is_even_64)]
    bool is_even_32(uint x) { return x % 2 == 0; }
    bool is_even_64(ulong x) { return x % 2 == 0; }
}

pub const ALGORITHMS: [&str; 5] = ["reduce", "scan", "select", "sort", "pairs"];

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub algorithm: &'a str,
    pub bits: u32,
    pub power: u32,
}

impl Case<'_> {
    pub fn len(self) -> usize {
        1 << self.power
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} u{} 2^{}", self.algorithm, self.bits, self.power)
    }
}

pub trait Key: Number + Ord + Into<u64> {
    const IS_EVEN: Predicate<Self>;

    fn truncated(value: u64) -> Self;
}

impl Key for u32 {
    const IS_EVEN: Predicate<Self> = is_even_32;

    fn truncated(value: u64) -> Self {
        value as u32
    }
}

impl Key for u64 {
    const IS_EVEN: Predicate<Self> = is_even_64;

    fn truncated(value: u64) -> Self {
        value
    }
}

/// Uniform keys, from SplitMix64, which is short in every peer's language.
pub fn keys<K: Key>(len: usize) -> Vec<K> {
    let key = |n: u64| {
        let mut z = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        K::truncated(z ^ z >> 31)
    };
    (1..=len as u64).map(key).collect()
}
