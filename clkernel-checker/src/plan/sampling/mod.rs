//! Finds the races that a launch's numbers make certain, by running a few of its work-items
//! through the kernel's [`Slice`].
//!
//! Only accesses that happen whatever the memory holds are recorded. So two that conflict are a
//! race in every execution, and a poor choice of work-items can only miss one.
//!
//! | Module | Job |
//! | --- | --- |
//! | `items` | Which work-items to run |
//! | `machine` | Running one, and skipping what depends on data |
//! | `trace` | The accesses that they made, and which two of them race |

mod items;
mod machine;
mod trace;

use self::items::{Items, Position};
use self::machine::{Ending, Limits, Machine};
use self::trace::{Pair, Trace};
use super::slice::{Memory, Slice, Start};
use super::{Input, Plan, Race, RacingAccess, Report};

/// No further work-item is started once the others have run this many instructions.
const TOTAL_STEPS: u32 = 60_000;

/// Enough for a tree over the largest work-group, and for an outer loop to come round again.
const USUAL: Limits = Limits {
    iterations: 20,
    steps: 2_500,
};

/// For one work-item whose loop may run on into the elements of the next.
const LONG: Limits = Limits {
    iterations: i64::MAX,
    steps: 30_000,
};

/// The range of a launch of at least one work-item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// From 1 to 3.
    pub dimensions: u8,
    /// Before any padding.
    pub global: [u64; 3],
    /// The first global id.
    pub offset: [u64; 3],
    /// The work-group.
    pub local: [u64; 3],
    /// How many work-items the device runs in lockstep, if it has warps.
    pub warp: Option<u64>,
}

impl Grid {
    /// `None` for an input that comes from an argument.
    #[inline]
    fn value(&self, input: Input) -> Option<u64> {
        match input {
            Input::GlobalSize(d) | Input::AskedSize(d) => Some(self.global[usize::from(d)]),
            Input::GlobalOffset(d) => Some(self.offset[usize::from(d)]),
            Input::LocalSize(d) => Some(self.local[usize::from(d)]),
            _ => None,
        }
    }
}

/// Where a buffer lies, which tells whether it overlaps another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The first parameter whose argument lies in the same allocation.
    pub allocation: u32,
    /// In bytes.
    pub offset: u64,
}

/// Examines launches of one kernel. It allocates only when it is made and to report a race.
pub struct RaceFinder {
    slice: Slice,
    /// What the registers hold at the start, but for a work-item's ids.
    starts: Vec<Option<i64>>,
    registers: Vec<Option<i64>>,
    items: Items,
    trace: Trace,
    /// For the conditions of the race proof. `None` if buffers overlap, when it proves nothing.
    scratch: Option<Vec<i128>>,
}

impl RaceFinder {
    /// For launches whose buffers may overlap, or for those whose buffers do not. `None` if no
    /// such launch can have a race that this would find.
    pub fn new(plan: &Plan, overlapping: bool) -> Option<Self> {
        let slice = match overlapping {
            true => plan.slices.overlapping.as_ref(),
            false => plan.slices.disjoint.as_ref(),
        };
        let slice = slice?.clone();
        Some(Self {
            starts: vec![None; slice.registers.len()],
            registers: vec![None; slice.registers.len()],
            items: Items::new(),
            trace: Trace::new(),
            scratch: (!overlapping).then(|| vec![0; plan.race_scratch_len()]),
            slice,
        })
    }

    /// All that the outcome depends on, beside the grid and the placements.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        (self.slice.registers.iter()).filter_map(|start| match start {
            Start::Input(input) => Some(*input),
            _ => None,
        })
    }

    /// Whether the race proof holds, so that there is nothing to find. `argument` gives the inputs
    /// that come from arguments.
    pub fn is_proved(
        &mut self,
        plan: &Plan,
        grid: &Grid,
        argument: impl Fn(Input) -> i128,
    ) -> bool {
        let Some(scratch) = &mut self.scratch else {
            return false;
        };
        for (slot, &input) in scratch.iter_mut().zip(plan.race_inputs()) {
            *slot = grid
                .value(input)
                .map_or_else(|| argument(input), i128::from);
        }
        plan.racy_objects(scratch, false).is_empty()
    }

    /// `placements` has one for each parameter, or is empty if no buffers overlap.
    pub fn find(
        &mut self,
        plan: &Plan,
        grid: &Grid,
        argument: impl Fn(Input) -> i128,
        placements: &[Placement],
    ) -> Option<Report> {
        for (value, start) in self.starts.iter_mut().zip(&self.slice.registers) {
            *value = start_of_launch(*start, grid, &argument);
        }
        self.trace.clear();
        self.sample(grid, placements)?;
        let pair = self.trace.race(&self.slice, &self.items, grid)?;
        plan.race(&self.describe(pair, plan, grid)?)
    }

    /// `None` if a work-item leaves its bounds, which is a fault with a report of its own.
    fn sample(&mut self, grid: &Grid, placements: &[Placement]) -> Option<()> {
        self.items.choose(grid);
        let named = self.slice.named().filter_map(|it| self.starts[it as usize]);
        self.items.add_named(named, grid);
        let chosen = self.items.len();
        let (mut steps, mut has_long_loop) = (0, false);

        let mut item = 0;
        while item < self.items.len() && steps < TOTAL_STEPS {
            let ending = self.run(item, grid, placements, USUAL)?;
            steps += ending.steps;
            has_long_loop |= item == 0 && ending.cut_a_loop;
            item += 1;
            if item == chosen {
                self.items.aim(&self.trace, grid);
            }
        }
        if has_long_loop {
            self.run(0, grid, placements, LONG)?;
        }
        Some(())
    }

    fn run(
        &mut self,
        item: usize,
        grid: &Grid,
        placements: &[Placement],
        limits: Limits,
    ) -> Option<Ending> {
        let position = self.items[item];
        self.registers.copy_from_slice(&self.starts);
        for (value, start) in self.registers.iter_mut().zip(&self.slice.registers) {
            *value = start_of_item(*start, position, grid).or(*value);
        }
        self.trace.begin(item, self.items.group_leader(item, grid));
        Machine::new(
            &self.slice,
            &mut self.registers,
            &mut self.trace,
            placements,
        )
        .run(limits)
    }

    fn describe(&self, pair: Pair, plan: &Plan, grid: &Grid) -> Option<Race> {
        let byte = pair[0].start.max(pair[1].start);
        let [first, second] = pair.map(|event| match self.slice.memories[event.memory as usize] {
            Memory::Shared(shared) => Some((shared, i128::from(event.offset + byte - event.start))),
            _ => None,
        });
        let ((first, offset), (second, second_offset)) = (first?, second?);

        Some(Race {
            object: first.object,
            offset,
            alias: (second.object != first.object).then_some((second.object, second_offset)),
            accesses: pair.map(|event| RacingAccess {
                site: event.touch.site,
                work_item: Some(self.items[event.item.into()].global_id(grid)),
            }),
            within_group: pair[0].group == pair[1].group && !plan.paddable,
        })
    }
}

fn start_of_launch(start: Start, grid: &Grid, argument: impl Fn(Input) -> i128) -> Option<i64> {
    let value = match start {
        Start::Constant(value) => return Some(value),
        Start::Input(input) => (grid.value(input)).unwrap_or_else(|| argument(input) as u64),
        Start::Dimensions => grid.dimensions.into(),
        Start::Groups(d) => grid.global[usize::from(d)] / grid.local[usize::from(d)],
        _ => return None,
    };
    Some(value.cast_signed())
}

fn start_of_item(start: Start, position: Position, grid: &Grid) -> Option<i64> {
    let (ids, dimension) = match start {
        Start::GlobalId(d) => (position.global_id(grid), d),
        Start::LocalId(d) => (position.local_id(grid), d),
        Start::GroupId(d) => (position.group_id(grid), d),
        _ => return None,
    };
    Some(ids[usize::from(dimension)].cast_signed())
}
