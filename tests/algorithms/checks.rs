//! The properties, for any type. Inputs lie in views at odd offsets, with canaries around them.

use std::cmp::Ordering;
use std::fmt::Debug;

use clkernel::algorithms::{self, Number, Operator};
use clkernel::bytemuck::{self, Pod};
use clkernel::{Buffer, Queue, View, ViewMut, f16};
use clkernel_testkit::capture;
use fastrand::Rng;

pub trait Host: Number + Debug {
    fn order(&self, other: &Self) -> Ordering;
    fn is_nan(self) -> bool;
    /// Wrapping, or rounded once.
    fn from_exact(value: i128) -> Self;
    /// Terms whose sums are exact in any order.
    fn term(random: &mut Rng) -> i128;
}

macro_rules! hosts {
    ($($integer:ty)*; $($float:ty: $convert:expr),*) => {
        $(impl Host for $integer {
            fn order(&self, other: &Self) -> Ordering { self.cmp(other) }
            fn is_nan(self) -> bool { false }
            fn from_exact(value: i128) -> Self { value as Self }
            fn term(random: &mut Rng) -> i128 { random.i64(..).into() }
        })*
        $(impl Host for $float {
            fn order(&self, other: &Self) -> Ordering { self.total_cmp(other) }
            fn is_nan(self) -> bool { self.is_nan() }
            fn from_exact(value: i128) -> Self { $convert(value as f64) }
            fn term(random: &mut Rng) -> i128 { random.i128(-3..=3) }
        })*
    };
}

hosts!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize; f16: f16::from_f64, f32: |x| x as f32, f64: |x| x);

pub fn random_bits<T: Pod>(random: &mut Rng, len: usize) -> Vec<T> {
    let mut data = vec![T::zeroed(); len];
    if size_of::<T>() > 0 {
        random.fill(bytemuck::cast_slice_mut(&mut data));
    }
    data
}

#[track_caller]
pub fn assert_same<T: Pod>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    let differs = |(a, b)| bytemuck::bytes_of::<T>(a) != bytemuck::bytes_of::<T>(b);
    let first = found.iter().zip(expected).position(differs);
    assert_eq!(first, None, "the first wrong one of {}", found.len());
}

/// Data within a longer buffer.
pub struct Fenced<'a, T> {
    queue: &'a Queue,
    buffer: Buffer<T>,
    canaries: Vec<T>,
    len: usize,
}

impl<'a, T: Pod> Fenced<'a, T> {
    pub fn new(queue: &'a Queue, data: &[T]) -> Self {
        let canaries = random_bits(&mut Rng::with_seed(1), 1 + data.len() % 4);
        Self {
            queue,
            buffer: queue
                .upload(&[&canaries, data, &canaries].concat())
                .unwrap(),
            canaries,
            len: data.len(),
        }
    }

    pub fn view(&self) -> View<'_, T> {
        let start = self.canaries.len();
        self.buffer.slice(start..start + self.len).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        let start = self.canaries.len();
        self.buffer.slice_mut(start..start + self.len).unwrap()
    }

    #[track_caller]
    pub fn assert_holds(&self, expected: &[T]) {
        let found = self.queue.download(&self.buffer).unwrap();
        assert_same(&found, &[&self.canaries, expected, &self.canaries].concat());
    }
}

/// Calls `check` with lengths around the edges of the tile that it turns out to use.
pub fn at_edges(queue: &Queue, check: impl Fn(usize, &mut Rng)) {
    /// Serial runs have no tiles, but blocks.
    const BLOCK: usize = 4096;

    let random = &mut Rng::with_seed(14);
    let ((), trace) = capture(|| check(2, random));
    let mut events = trace.events.iter();
    let start = events.find(|event| event.target == "clkernel::algorithms");
    let tile = match start.unwrap().field("tile").parse().unwrap() {
        1 => BLOCK,
        tile => tile,
    };
    let mut lens = vec![0, 1, 33, tile - 1, tile, tile + 1, 3 * tile + 2, 4 * tile];
    // A single pass looks back at batches of 32 tiles, and at 32 batches at once.
    if queue.device().platform() == "NVIDIA CUDA" {
        lens.extend([32 * tile, 32 * tile + 1, 65 * tile + 7]);
    }
    for len in lens {
        check(len, random);
    }
}

pub fn sums<T: Host>(queue: &Queue) {
    at_edges(queue, |len, random| {
        let terms: Vec<_> = (0..len).map(|_| T::term(random)).collect();
        let host: Vec<_> = terms.iter().map(|&term| T::from_exact(term)).collect();
        let totals = terms.iter().scan(0, |total, term| {
            *total += term;
            Some(T::from_exact(*total))
        });
        let totals: Vec<_> = [T::zeroed()].into_iter().chain(totals).collect();

        let (mut from, mut to) = (Fenced::new(queue, &host), Fenced::new(queue, &host));
        algorithms::inclusive_sum(queue, &mut to.view_mut(), &from.view()).unwrap();
        to.assert_holds(&totals[1..]);
        assert_same(
            &[algorithms::sum(queue, &from.view()).unwrap()],
            &totals[len..],
        );
        algorithms::exclusive_sum_in_place(queue, &mut from.view_mut()).unwrap();
        from.assert_holds(&totals[..len]);
    });
}

pub fn dots<T: Host>(queue: &Queue) {
    at_edges(queue, |len, random| {
        let pairs: Vec<_> = (0..len)
            .map(|_| [T::term(random), T::term(random)])
            .collect();
        let side = |n: usize| Vec::from_iter(pairs.iter().map(|pair| T::from_exact(pair[n])));
        let (x, y) = (Fenced::new(queue, &side(0)), Fenced::new(queue, &side(1)));
        let total = pairs.iter().map(|[x, y]| x * y).fold(0, i128::wrapping_add);

        let mut to = Fenced::new(queue, &[T::from_exact(7)]);
        algorithms::dot_into(queue, &mut to.view_mut(), &x.view(), &y.view()).unwrap();
        to.assert_holds(&[T::from_exact(total)]);
    });
}

pub fn extremes<T: Host>(queue: &Queue) {
    at_edges(queue, |len, random| {
        let mut host = random_bits::<T>(random, len);
        host.iter_mut()
            .take(1)
            .for_each(|first| *first = T::from_exact(5));
        let numbers = host.iter().copied().filter(|number| !number.is_nan());
        let x = Fenced::new(queue, &host);
        let least = algorithms::min(queue, &x.view()).unwrap();
        assert_same(
            least.as_slice(),
            numbers.clone().min_by(T::order).as_slice(),
        );
        let greatest = algorithms::max(queue, &x.view()).unwrap();
        assert_same(greatest.as_slice(), numbers.max_by(T::order).as_slice());
    });
}

pub fn folds<T: Pod>(
    queue: &Queue,
    identity: T,
    operator: Operator<T>,
    on_host: fn(T, T) -> T,
    element: fn(&mut Rng) -> T,
) {
    at_edges(queue, |len, random| {
        let host: Vec<_> = (0..len).map(|_| element(random)).collect();
        let mut totals = vec![identity];
        for (n, &element) in host.iter().enumerate() {
            totals.push(on_host(totals[n], element));
        }

        let (mut from, mut to) = (Fenced::new(queue, &host), Fenced::new(queue, &host));
        algorithms::exclusive_scan(queue, &mut to.view_mut(), &from.view(), identity, operator)
            .unwrap();
        to.assert_holds(&totals[..len]);
        let total = algorithms::reduce(queue, &from.view(), identity, operator).unwrap();
        assert_same(&[total], &totals[len..]);
        algorithms::inclusive_scan_in_place(queue, &mut from.view_mut(), identity, operator)
            .unwrap();
        from.assert_holds(&totals[1..]);
    });
}

pub fn flagged<T: Pod>(queue: &Queue) {
    at_edges(queue, |len, random| {
        let (host, before) = (random_bits::<T>(random, len), random_bits::<T>(random, len));
        // None, a few, half or all.
        let share = [0, 5, 128, 256][random.usize(..4)];
        let flags: Vec<_> = (0..len)
            .map(|_| {
                if random.u32(..256) < share {
                    random.u8(1..)
                } else {
                    0
                }
            })
            .collect();
        let kept = host.iter().zip(&flags).filter(|(_, flag)| **flag != 0);
        let kept: Vec<_> = kept.map(|(element, _)| *element).collect();
        let (from, flags) = (Fenced::new(queue, &host), Fenced::new(queue, &flags));

        let mut to = Fenced::new(queue, &before);
        let count =
            algorithms::select_flagged(queue, &mut to.view_mut(), &from.view(), &flags.view());
        assert_eq!(count.unwrap(), kept.len());
        to.assert_holds(&[&kept, &before[kept.len()..]].concat());

        let room = kept.len() / 2;
        let (mut short, mut count) = (
            Fenced::new(queue, &before[..room]),
            Fenced::new(queue, &[9]),
        );
        algorithms::select_flagged_into(
            queue,
            &mut short.view_mut(),
            &mut count.view_mut(),
            &from.view(),
            &flags.view(),
        )
        .unwrap();
        short.assert_holds(&kept[..room]);
        count.assert_holds(&[kept.len() as u64]);
    });
}
