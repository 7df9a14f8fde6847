//! The shadow memory of one sanitized launch.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use super::argument::Argument;
use super::binder::KernelObject;
use super::request::Request;
use super::shape::Shape;
use crate::frontend::{Hidden, Shadow, ShadowNumber, Shadowed, Space};
use crate::memory::{Allocation, Region};
use crate::order::Access;
use crate::{Device, Error, Queue, Result, library};

/// One shadow takes at most this fraction of the device's memory.
const MEMORY_SHARE: u64 = 4;

/// The most that a driver pads a part of local memory to.
const LOCAL_ALIGNMENT: usize = 128;

/// Drivers fill fastest with the longest pattern.
const ZEROS: [u8; 128] = [0; 128];

/// Where the cells of a launch's objects lie within one shadow.
struct Layout {
    space: Space,
    starts: Vec<u64>,
    cells: u64,
    /// How many times the cells are repeated, once for each work-group.
    groups: u64,
    cell_bytes: u64,
    is_cut: bool,
}

/// The shadows of a launch, each with its memory unless that is local.
#[derive(Default)]
pub(super) struct Shadows(Vec<(Layout, Option<Region>)>);

/// Why a form cannot have its shadows.
pub(super) enum Shortage {
    LocalMemory,
    Other(Error),
}

/// An object as a range of bytes, with the allocation that those lie in if another object may too.
struct Stretch<'a> {
    allocation: Option<&'a Allocation>,
    bytes: Range<u64>,
    cell_bytes: u64,
}

impl<'a> Stretch<'a> {
    fn of(object: &Shadowed, arguments: &[Argument<'a>]) -> Self {
        let argument = object.parameter.map(|index| arguments[index as usize]);
        let len = argument.map_or(object.bytes, |given| given.memory_bytes() as u64);
        let (allocation, start) = match argument {
            Some(Argument::Buffer(region, _)) => (region.allocation(), region.offset as u64),
            _ => (None, 0),
        };
        Self {
            allocation,
            bytes: start..start.saturating_add(len),
            cell_bytes: object.cell_bytes,
        }
    }

    /// Cells are shared only if they cover the same bytes, since anything else gives false alarms.
    fn shares_cells_with(&self, earlier: &Self) -> bool {
        (self.allocation.zip(earlier.allocation)).is_some_and(|(a, b)| ptr::eq(a, b))
            && self.cell_bytes == earlier.cell_bytes
            && self.bytes.start < earlier.bytes.end
            && (self.bytes.start - earlier.bytes.start).is_multiple_of(self.cell_bytes)
    }
}

impl Layout {
    fn new(shadow: &Shadow, arguments: &[Argument<'_>], shape: &Shape) -> Self {
        let stretches = shadow
            .objects
            .iter()
            .map(|object| Stretch::of(object, arguments));
        let mut stretches: Vec<_> = stretches.enumerate().collect();
        stretches.sort_by_key(|(_, each)| (each.allocation.map(ptr::from_ref), each.bytes.start));

        let (mut starts, mut cells) = (vec![0; stretches.len()], 0u64);
        for (position, (index, stretch)) in stretches.iter().enumerate() {
            let mut earlier = stretches[..position].iter();
            let start = match earlier.find(|(_, other)| stretch.shares_cells_with(other)) {
                Some((at, other)) => {
                    starts[*at] + (stretch.bytes.start - other.bytes.start) / stretch.cell_bytes
                }
                None => cells,
            };
            starts[*index] = start;
            let len = (stretch.bytes.end - stretch.bytes.start).div_ceil(stretch.cell_bytes);
            cells = cells.max(start.saturating_add(len));
        }

        let work = &shape.launched;
        let group_items: usize = work.local.iter().flatten().product();
        let has_copies = shadow.space == Space::Local && !shadow.is_local;
        Self {
            space: shadow.space,
            starts,
            cells,
            groups: if has_copies {
                (work.items() / group_items) as u64
            } else {
                1
            },
            cell_bytes: shadow.cell_words * size_of::<u32>() as u64,
            is_cut: false,
        }
    }

    fn bytes(&self) -> u64 {
        (self.cells.saturating_mul(self.cell_bytes)).saturating_mul(self.groups)
    }

    /// Drops the last cells or groups, if the device has no room for all.
    fn cut_to_fit(&mut self, device: &Device) {
        let room =
            (device.info().global_memory / MEMORY_SHARE).min(device.max_buffer_size() as u64);
        let room = room - room % ZEROS.len() as u64;
        self.is_cut = self.bytes() > room;
        self.cells = self.cells.min(room / self.cell_bytes);
        self.groups = self
            .groups
            .min(room / (self.cells * self.cell_bytes).max(1));
    }
}

impl Shadows {
    /// Makes the shadows that a form takes, and sets them as its arguments.
    pub(super) fn new(
        request: &Request<'_>,
        object: &mut KernelObject,
        hidden: &[Hidden],
        checks_elements: bool,
        shape: &Shape,
    ) -> Result<Self, Shortage> {
        let (queue, mut shadows) = (request.queue, Self::default());
        // Those checks declare local memory of their own, which the host cannot leave out.
        if checks_elements
            && taken_local_bytes(request, object, 0) > queue.device().local_memory_size()
        {
            let cause = Error::invalid("it leaves no local memory for that");
            return Err(Shortage::Other(cause));
        }
        for (index, hidden) in (request.arguments.len()..).zip(hidden) {
            let Hidden::Shadow(shadow) = hidden else {
                continue;
            };
            let mut layout = Layout::new(shadow, request.arguments, shape);
            let region = if shadow.is_local {
                let taken = taken_local_bytes(request, object, LOCAL_ALIGNMENT);
                let spare = library::traits(queue.device())
                    .local_memory
                    .saturating_sub(taken);
                if layout.bytes() > spare as u64 {
                    return Err(Shortage::LocalMemory);
                }
                None
            } else {
                layout.cut_to_fit(queue.device());
                Some(zeros(queue, layout.bytes() as usize).map_err(Shortage::Other)?)
            };
            let argument = match &region {
                Some(region) => Argument::Buffer(region, Access::Write),
                None => Argument::local(layout.bytes() as usize),
            };
            object.local.reset();
            (object.bind_one(index, &argument, queue)).map_err(Shortage::Other)?;
            shadows.0.push((layout, region));
        }
        Ok(shadows)
    }

    pub(super) fn number(&self, space: Space, number: ShadowNumber) -> u64 {
        let mut layouts = self.0.iter().map(|(layout, _)| layout);
        let layout = layouts.find(|layout| layout.space == space);
        layout.map_or(0, |layout| match number {
            ShadowNumber::Cells => layout.cells,
            ShadowNumber::Groups => layout.groups,
            ShadowNumber::Start(index) => layout.starts[index as usize],
        })
    }

    /// Whether some cells go unchecked, since the device has no room for their shadow.
    pub(super) fn is_partial(&self) -> bool {
        self.0.iter().any(|(layout, _)| layout.is_cut)
    }

    /// The bytes of global memory that were cleared for them.
    pub(super) fn cleared_bytes(&self) -> u64 {
        let global = self.0.iter().filter(|(_, region)| region.is_some());
        global.map(|(layout, _)| layout.bytes()).sum()
    }

    /// Comes after the launch has been enqueued. The pool lends them to no other queue until it ends.
    pub(super) fn release(self, queue: &Queue) {
        let regions = self.0.iter().filter_map(|(_, region)| region.as_ref());
        for allocation in regions.filter_map(Region::allocation) {
            allocation.record(queue, Access::Write);
        }
    }
}

fn zeros(queue: &Queue, bytes: usize) -> Result<Region> {
    let bytes = bytes.max(1).next_multiple_of(ZEROS.len());
    let whole = Region::whole(Arc::new(Allocation::temporary(queue, bytes)?));
    queue.fill_bytes(&whole.part(0, bytes), &ZEROS)?;
    Ok(whole)
}

/// What the kernel and its arguments take of local memory, with this much padding after each.
fn taken_local_bytes(request: &Request<'_>, object: &KernelObject, padding: usize) -> usize {
    let is_local = |argument: &&Argument<'_>| matches!(argument, Argument::Local { .. });
    let given = request.arguments.iter().filter(is_local);
    let parts = (given.map(Argument::memory_bytes)).chain([object.local.fixed_bytes()]);
    parts.fold(0, |sum: usize, bytes| {
        sum.saturating_add(bytes).saturating_add(padding)
    })
}
