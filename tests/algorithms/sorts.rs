//! Sorts.

use clkernel::Queue;
use clkernel::algorithms::{self, __private::Forced};
use clkernel::bytemuck::{self, Pod};
use fastrand::Rng;

use crate::checks::{Fenced, Host, at_edges, random_bits};
use crate::{FEW_PARTS, PORTABLE, on_both_paths, under};

#[derive(Clone, Copy)]
enum Spread {
    /// Any bits, and so NaNs.
    Uniform,
    /// The least and the greatest keys and two more, many times over.
    Few,
    /// Each has some of its high bytes cleared, so that buckets are uneven at every depth.
    Skewed,
    Rising,
    Falling,
    Equal,
}

const SPREADS: [Spread; 6] = [
    Spread::Uniform,
    Spread::Few,
    Spread::Skewed,
    Spread::Rising,
    Spread::Falling,
    Spread::Equal,
];

fn keys<K: Host>(random: &mut Rng, len: usize, spread: Spread) -> Vec<K> {
    let mut keys = random_bits::<K>(random, len);
    match spread {
        Spread::Uniform => {}
        Spread::Few => {
            // As bits: zero, all ones, the sign alone, and all but the sign.
            let few = [[0, 0], [0xff, 0xff], [0, 0x80], [0xff, 0x7f]];
            for key in &mut keys {
                let ([low, high], bytes) = (few[random.usize(..4)], bytemuck::bytes_of_mut(key));
                bytes.fill(low);
                bytes[size_of::<K>() - 1] = high;
            }
        }
        Spread::Skewed => {
            for key in &mut keys {
                bytemuck::bytes_of_mut(key)[random.usize(..=size_of::<K>())..].fill(0);
            }
        }
        Spread::Rising => keys.sort_by(K::order),
        Spread::Falling => keys.sort_by(|a, b| b.order(a)),
        Spread::Equal => keys.fill(K::from_exact(-3)),
    }
    keys
}

fn check_keys<K: Host>(queue: &Queue, mut host: Vec<K>) {
    let mut keys = Fenced::new(queue, &host);
    algorithms::sort(queue, &mut keys.view_mut()).unwrap();
    host.sort_by(K::order);
    keys.assert_holds(&host);
}

fn check_pairs<K: Host, V: Pod>(queue: &Queue, host_keys: Vec<K>, random: &mut Rng) {
    let host_values = random_bits::<V>(random, host_keys.len());
    let mut keys = Fenced::new(queue, &host_keys);
    let mut values = Fenced::new(queue, &host_values);
    algorithms::sort_by_key(queue, &mut keys.view_mut(), &mut values.view_mut()).unwrap();

    let mut pairs: Vec<_> = host_keys.into_iter().zip(host_values).collect();
    pairs.sort_by(|a, b| a.0.order(&b.0));
    let (sorted_keys, sorted_values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    keys.assert_holds(&sorted_keys);
    values.assert_holds(&sorted_values);
}

/// Neighbouring lengths get different spreads, of which the first three test the most.
fn spread_for(len: usize) -> Spread {
    SPREADS[len % 3]
}

pub fn sorts<K: Host>(queue: &Queue) {
    at_edges(queue, |len, random| {
        check_keys::<K>(queue, keys(random, len, spread_for(len)))
    });
}

pub fn sorts_pairs<K: Host, V: Pod>(queue: &Queue) {
    at_edges(queue, |len, random| {
        check_pairs::<K, V>(queue, keys(random, len, spread_for(len)), random)
    });
}

#[test]
fn sorts_are_stable_and_total() {
    on_both_paths(sorts_pairs::<f32, u32>);
    under(FEW_PARTS, sorts::<i64>);
}

#[test]
fn large_values_follow_their_keys() {
    under(FEW_PARTS, sorts_pairs::<i8, [u32; 5]>);
}

#[test]
fn any_spread_is_sorted_in_any_number_of_parts() {
    let random = &mut Rng::with_seed(9);
    for parts in [None, Some(1), Some(2), Some(5)] {
        for spread in SPREADS {
            under(Forced { parts, ..FEW_PARTS }, |queue| {
                let is_simulated = queue.device().platform() == "Oclgrind";
                let len = random.usize(..if is_simulated { 600 } else { 40_000 });
                check_keys::<i64>(queue, keys(random, len, spread));
                check_pairs::<f32, u32>(queue, keys(random, len, spread), random);
            });
        }
    }
    for spread in SPREADS {
        under(
            Forced {
                parts: None,
                ..PORTABLE
            },
            |queue| {
                check_pairs::<f32, u32>(queue, keys(random, 9000, spread), random);
            },
        );
    }
}
