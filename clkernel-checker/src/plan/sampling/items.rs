//! Which work-items are run: neighbours and edges first, and then those that seem to reach what
//! one of them has touched.

use std::array;
use std::cmp::Reverse;
use std::ops::Index;

use super::Grid;
use super::trace::{Event, Trace};

const MOST_ITEMS: usize = 56;

/// How many of them come from the kernel's numbers, and how many from aiming.
const MOST_NAMED: usize = 8;
const MOST_AIMED: usize = 12;

/// Aiming looks at this many of a work-item's accesses.
const FIRST_EVENTS: usize = 24;

/// A work-item's global id, less the range's offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position([u64; 3]);

pub struct Items(Vec<Position>);

impl Position {
    const ORIGIN: Self = Self([0; 3]);

    /// Stencils leave out the range's borders, but not this work-item.
    fn centre(grid: &Grid) -> Self {
        Self(array::from_fn(|d| {
            let (global, local) = (grid.global[d], grid.local[d]);
            let middle_group = (global - 1) / 2 / local * local;
            (middle_group + (local - 1) / 2).min(global.saturating_sub(2))
        }))
    }

    pub fn global_id(self, grid: &Grid) -> [u64; 3] {
        array::from_fn(|d| self.0[d].wrapping_add(grid.offset[d]))
    }

    pub fn local_id(self, grid: &Grid) -> [u64; 3] {
        array::from_fn(|d| self.0[d] % grid.local[d])
    }

    pub fn group_id(self, grid: &Grid) -> [u64; 3] {
        array::from_fn(|d| self.0[d] / grid.local[d])
    }

    /// Which warp of its group it belongs to, on a device that has warps.
    pub fn warp(self, grid: &Grid) -> Option<u64> {
        let [x, y, z] = self.local_id(grid);
        (x + grid.local[0] * (y + grid.local[1] * z)).checked_div(grid.warp?)
    }

    /// A position before the range's start wraps to one beyond its end.
    fn moved(mut self, dimension: usize, distance: i64) -> Self {
        self.0[dimension] = self.0[dimension].wrapping_add_signed(distance);
        self
    }
}

impl Items {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MOST_ITEMS))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The first of the items in this one's work-group, which stands for that group.
    pub fn group_leader(&self, item: usize, grid: &Grid) -> usize {
        let group = self[item].group_id(grid);
        let mut earlier = self.0[..item].iter();
        (earlier.position(|other| other.group_id(grid) == group)).unwrap_or(item)
    }

    pub fn choose(&mut self, grid: &Grid) {
        self.0.clear();
        let inner = Position(grid.global.map(|size| (size - 1).min(1)));
        for base in [Position::ORIGIN, Position::centre(grid), inner] {
            self.add(base, grid);
            (0..3).for_each(|dimension| self.add(base.moved(dimension, 1), grid));
        }
        for dimension in 0..3 {
            let (global, local) = (grid.global[dimension], grid.local[dimension]);
            for along in [local, local - 1, global - 1, 2, local / 2] {
                self.add(Position::ORIGIN.moved(dimension, along.cast_signed()), grid);
            }
        }
        for sizes in [grid.local, grid.global] {
            self.add(Position(sizes.map(|size| size - 1)), grid);
        }
    }

    /// Adds the work-items that a test such as `id == 5` or `id == n - 1` may single out.
    pub fn add_named(&mut self, numbers: impl Iterator<Item = i64>, grid: &Grid) {
        let limit = self.len() + MOST_NAMED;
        for along in numbers.flat_map(|number| [number, number.wrapping_sub(1)]) {
            if self.len() < limit {
                self.add(Position::ORIGIN.moved(0, along), grid);
            }
        }
    }

    fn add(&mut self, position: Position, grid: &Grid) {
        let is_in_range = (0..3).all(|d| position.0[d] < grid.global[d]);
        if is_in_range && self.len() < MOST_ITEMS && !self.0.contains(&position) {
            self.0.push(position);
        }
    }

    /// Guesses that each address is linear in the ids, and adds the work-items that would then
    /// conflict with a base or its neighbours. That finds a wrong pitch, whatever it is.
    pub fn aim(&mut self, trace: &Trace, grid: &Grid) {
        let limit = self.len() + MOST_AIMED;
        for base in [Position::ORIGIN, Position::centre(grid)] {
            let own = self.events(base, trace);
            let neighbours = [0, 1, 2].map(|d| self.events(base.moved(d, 1), trace));

            for source in own {
                let strides = neighbours.map(|events| stride(source, own, events));
                let targets = own.iter().chain(neighbours.into_iter().flatten());
                for target in targets.filter(|target| source.may_conflict_with(target)) {
                    for position in reaching(base, strides, target.start - source.start) {
                        if self.len() < limit {
                            self.add(position, grid);
                        }
                    }
                }
            }
        }
    }

    fn events<'a>(&self, position: Position, trace: &'a Trace) -> &'a [Event] {
        let item = self.0.iter().position(|&other| other == position);
        let events = item.map_or(&[][..], |item| trace.of_item(item));
        &events[..events.len().min(FIRST_EVENTS)]
    }
}

impl Index<usize> for Items {
    type Output = Position;

    fn index(&self, item: usize) -> &Position {
        &self.0[item]
    }
}

/// How far the first access of this one's site moves from a work-item to its neighbour, or 0.
fn stride(event: &Event, own: &[Event], neighbours: &[Event]) -> i64 {
    let is_alike = |other: &&Event| other.touch.site == event.touch.site;
    match [own, neighbours].map(|events| events.iter().find(is_alike)) {
        [Some(own), Some(next)] if own.space == next.space => next.start - own.start,
        _ => 0,
    }
}

/// Positions whose address lies about `distance` from that of `base`: one along each dimension
/// alone, and one along all of them.
fn reaching(base: Position, strides: [i64; 3], distance: i64) -> [Position; 4] {
    let steps = |distance: i64, d: usize| distance.checked_div(strides[d]).unwrap_or(0);
    let [x, y, z] = [0, 1, 2].map(|d| base.moved(d, steps(distance, d)));

    let mut dimensions = [0, 1, 2];
    dimensions.sort_unstable_by_key(|&d| Reverse(strides[d].abs()));
    let (mut diagonal, mut rest) = (base, distance);
    for d in dimensions {
        diagonal = diagonal.moved(d, steps(rest, d));
        rest -= steps(rest, d) * strides[d];
    }
    [x, y, z, diagonal]
}
