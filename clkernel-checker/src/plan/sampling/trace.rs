//! The accesses that the sampled work-items are certain to make, and which two of them race.

use super::Grid;
use super::items::Items;
use crate::plan::slice::{Mode, Slice, Touch};

/// Later accesses are not recorded.
const MOST_EVENTS: usize = 6_000;

const MOST_COMPARISONS: usize = 100_000;

/// Bytes of different spaces never overlap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    /// An allocation.
    Global(u32),
    /// One of the slice's memories, of which each work-group has its own.
    Local(u32),
}

pub struct Location {
    pub space: Space,
    pub start: i64,
    pub memory: u32,
    pub offset: i64,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub touch: Touch,
    pub space: Space,
    /// The first byte within the space.
    pub start: i64,
    pub memory: u32,
    /// The first byte within the memory.
    pub offset: i64,
    pub item: u8,
    /// The same for the items of one work-group.
    pub group: u8,
    phase: u64,
    /// Rises with each access of a work-item.
    order: u16,
}

/// A write, and an access that races with it.
pub type Pair = [Event; 2];

pub struct Trace {
    events: Vec<Event>,
    /// The work-item that is running, its group, and the index of its first event.
    running: (u8, u8, usize),
}

impl Trace {
    pub fn new() -> Self {
        Self {
            events: Vec::with_capacity(MOST_EVENTS),
            running: (0, 0, 0),
        }
    }

    pub fn clear(&mut self) {
        self.events.clear();
    }

    pub fn begin(&mut self, item: usize, group: usize) {
        self.running = (item as u8, group as u8, self.events.len());
    }

    pub fn record(&mut self, touch: Touch, location: Location, phase: u64) {
        let (item, group, first) = self.running;
        if self.events.len() < MOST_EVENTS {
            self.events.push(Event {
                touch,
                space: location.space,
                start: location.start,
                memory: location.memory,
                offset: location.offset,
                item,
                group,
                phase,
                order: (self.events.len() - first) as u16,
            });
        }
    }

    /// The running work-item may be waiting for what another writes, so its `volatile` reads are
    /// meant to meet those writes.
    pub fn forget_polling(&mut self) {
        let item = self.running.0;
        let is_poll = |touch: Touch| touch.volatile && touch.mode == Mode::Read;
        (self.events).retain(|event| event.item != item || !is_poll(event.touch));
    }

    /// Only while the work-items have run in their order.
    pub fn of_item(&self, item: usize) -> &[Event] {
        let end = |item| (self.events).partition_point(|event| usize::from(event.item) < item);
        &self.events[end(item)..end(item + 1)]
    }

    /// The race at the lowest address.
    pub fn race(&mut self, slice: &Slice, items: &Items, grid: &Grid) -> Option<Pair> {
        let identity = |e: &Event| (e.domain(), e.start, e.item, e.phase, e.touch.site);
        (self.events).sort_unstable_by_key(|event| (identity(event), event.order));
        self.events.dedup_by_key(|event| identity(event));

        let events = &self.events[..];
        let widest = events.iter().map(|event| event.touch.bytes).max()?;
        let rules = Rules { slice, items, grid };
        let mut comparisons = 0;
        for (index, write) in events.iter().enumerate() {
            if !write.touch.mode.writes() {
                continue;
            }
            let nearby = nearby(events, index, widest.into());
            comparisons += nearby.len();
            if comparisons > MOST_COMPARISONS {
                break;
            }
            let races = |other: &&Event| rules.is_race(write, other, nearby);
            if let Some(other) = nearby.iter().find(races) {
                return Some([*write, *other]);
            }
        }
        None
    }
}

/// The sorted events around one that may overlap it.
fn nearby(events: &[Event], index: usize, widest: i64) -> &[Event] {
    let event = &events[index];
    let is_near = |other: &&Event| {
        other.domain() == event.domain()
            && other.start > event.start - widest
            && other.start < event.end()
    };
    let before = events[..index].iter().rev().take_while(is_near).count();
    let from_it = events[index..].iter().take_while(is_near).count();
    &events[index - before..index + from_it]
}

impl Event {
    /// Events of different domains cannot race.
    fn domain(&self) -> (Space, u8, u64) {
        match self.space {
            Space::Global(_) => (self.space, 0, 0),
            Space::Local(_) => (self.space, self.group, self.phase),
        }
    }

    fn end(&self) -> i64 {
        self.start + i64::from(self.touch.bytes)
    }

    /// Whether the two could race, if they were at one address.
    pub fn may_conflict_with(&self, other: &Self) -> bool {
        self.domain() == other.domain() && (self.touch.mode.writes() || other.touch.mode.writes())
    }

    /// Whether both store a value that is the same for the whole launch, to the same bytes.
    fn stores_the_same_as(&self, other: &Self) -> bool {
        matches!(self.touch.mode, Mode::Write(Some(_)))
            && self.touch.mode == other.touch.mode
            && (self.start, self.end()) == (other.start, other.end())
    }
}

struct Rules<'a> {
    slice: &'a Slice,
    items: &'a Items,
    grid: &'a Grid,
}

impl Rules<'_> {
    fn is_race(&self, write: &Event, other: &Event, nearby: &[Event]) -> bool {
        (write.item != other.item || is_one_async(write.touch, other.touch))
            && write.start < other.end()
            && self.are_concurrent(write, other)
            && !self.are_volatile_by_design(write, other)
            && !is_harmless(write, other, nearby)
    }

    fn are_concurrent(&self, a: &Event, b: &Event) -> bool {
        match a.group == b.group {
            true => a.phase == b.phase,
            // One work-item may wait for another group, and a barrier then holds its own back.
            false => !self.slice.may_wait || (a.phase, b.phase) == (0, 0),
        }
    }

    fn are_volatile_by_design(&self, a: &Event, b: &Event) -> bool {
        let in_one_warp = || {
            let warps = [a, b].map(|event| self.items[event.item.into()].warp(self.grid));
            a.group == b.group && warps[0].is_some() && warps[0] == warps[1]
        };
        match (a.touch.volatile, b.touch.volatile) {
            (false, false) => false,
            (true, true) if self.slice.hands_over => true,
            _ => in_one_warp(),
        }
    }
}

fn is_one_async(a: Touch, b: Touch) -> bool {
    a.site != b.site && (a.is_async || b.is_async)
}

fn is_harmless(write: &Event, other: &Event, nearby: &[Event]) -> bool {
    let readers_own = || {
        let own = nearby.iter().filter(|own| own.item == other.item);
        own.filter(|own| own.start < other.end() && other.start < own.end())
    };
    match (write.touch.mode, other.touch.mode) {
        (first, second) if first.is_atomic() && second.is_atomic() => true,
        // A loop around an exchange starts with a plain read, and the exchange confirms it.
        (Mode::AtomicExchange, Mode::Read) => true,
        (mode, Mode::Read) if mode.is_atomic() && other.touch.volatile => true,
        // The read only peeks, and the reader's own minimum or maximum is what counts.
        (Mode::AtomicExtreme, Mode::Read) => {
            readers_own().any(|own| own.order > other.order && own.touch.mode == write.touch.mode)
        }
        // The reader has stored that very value itself, so it gets it in either order.
        (Mode::Write(Some(_)), Mode::Read) => {
            readers_own().any(|own| own.order < other.order && own.stores_the_same_as(write))
        }
        _ => write.stores_the_same_as(other),
    }
}
