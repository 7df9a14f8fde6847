//! How a kernel is rewritten before it is proved, and what that asks of a launch.

use std::fmt::{self, Display, Formatter};

use nanoserde::{DeBin, SerBin};

use crate::plan::Input;

/// Each transformation of a kernel has a plan of its own. The default changes nothing.
///
/// One that only has `constants` serves any launch with those numbers. Any other also needs a range
/// without an offset, buffers that do not overlap, no data race, and the verdict `Holds`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Transformation {
    /// The numbers that become constants, as the user's launch has them.
    pub constants: Vec<(Input, i128)>,
    /// Without one, each thread is one work-item and the range is launched as it is.
    pub mapping: Option<Mapping>,
    /// How many statements a loop of known length may become by unrolling.
    pub unrolled_size: u16,
    /// How many iterations of a longer loop may become one.
    pub unrolled_iterations: u8,
    /// How many registers the driver's compiler is told that a thread may use, or 0 if it is not told.
    pub registers: u8,
    /// The bytes of the widest vector that neighbouring accesses may become, or 0.
    pub vector_bytes: u8,
    /// Such a vector must be aligned to its size.
    pub aligns_vectors: bool,
    /// An element that a loop keeps updating stays in a register.
    pub accumulates: bool,
    /// Atomic counters in a short buffer are kept in local memory, and added up at the group's end.
    pub counts_locally: bool,
    /// No two work-items or iterations share a builtin's result that the driver fuses with a sum.
    /// A check could part the two, so neither this form nor the first may have one.
    pub pins_fusions: bool,
}

/// Which of the user's work-items each thread of the device does.
///
/// The plan's `GlobalSize` and `LocalSize` are then those of the threads that are launched, and its
/// `AskedSize` is the user's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Mapping {
    /// For each dimension of the threads, the user's dimension that it runs along.
    pub order: [u8; 3],
    /// How many work-items a thread does along each of the user's dimensions.
    pub factors: [u8; 3],
    /// How the threads are grouped.
    pub grouping: Grouping,
    /// A thread's work-items along its first dimension are not adjacent, but a warp or a group apart.
    pub spread: bool,
}

/// The work-groups of a mapping's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Grouping {
    /// Any group that divides [`Mapping::threads`]. The user's global sizes are constants.
    Dividing,
    /// Any group, with the threads rounded up to a multiple of it. Along a dimension whose size is
    /// the constant 1, the group's size is 1 too.
    Padded,
    /// The user's own group, whose size is constant, divided by the factors.
    Shrunk,
}

/// A transformation that is worth timing.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Candidate {
    /// What to build.
    pub transformation: Transformation,
    /// The groups of threads to try it in, the most promising first. They need no further build,
    /// unless the driver compiles for each. If there is none, the launch keeps its group.
    pub groups: Vec<[u32; 3]>,
}

/// The launches that candidates are wanted for.
#[derive(Clone, Debug)]
pub struct Workload {
    /// The integer arguments, buffers' bytes and sizes that have stayed the same, with their values.
    pub constants: Vec<(Input, i128)>,
    /// A typical range.
    pub global: [u64; 3],
    /// Its work-group.
    pub local: [u64; 3],
}

/// Threads that are this far apart do neighbouring work-items, under [`Mapping::spread`].
pub(crate) const WARP: u64 = 32;

impl Mapping {
    /// The most work-items along one dimension, so that ids fit an `int` with room to spare.
    pub const LONGEST: u64 = 1 << 30;

    /// How many threads cover a range, before any padding to a group. `None` if it is too long.
    pub fn threads(&self, global: [u64; 3]) -> Option<[u64; 3]> {
        let mut threads = self.order.map(|dimension| {
            let dimension = usize::from(dimension);
            global[dimension].div_ceil(self.factors[dimension].into())
        });
        if self.spread && self.grouping != Grouping::Shrunk {
            threads[0] = threads[0].next_multiple_of(WARP);
        }
        global
            .iter()
            .all(|&size| size <= Self::LONGEST)
            .then_some(threads)
    }

    /// How many work-items each thread does.
    pub fn lanes(&self) -> u32 {
        self.factors
            .iter()
            .map(|&factor| u32::from(factor))
            .product()
    }
}

impl Transformation {
    pub(crate) fn constant(&self, input: Input) -> Option<i128> {
        let constant = self.constants.iter().find(|constant| constant.0 == input);
        constant.map(|constant| constant.1)
    }

    /// The value that an input of a mapped kernel's plan has in every launch, if that is settled. A
    /// padded range counts as padded to whole warps.
    pub(crate) fn foreseen(&self, input: Input) -> Option<i128> {
        let mapping = self.mapping?;
        let threads = |size: fn(u8) -> Input, dimension: u8| {
            let [x, y, z] = [0, 1, 2].map(|d| u64::try_from(self.constant(size(d))?).ok());
            Some(mapping.threads([x?, y?, z?])?[usize::from(dimension)])
        };
        match input {
            Input::GlobalOffset(_) => Some(0),
            Input::AskedSize(dimension) => self.constant(Input::GlobalSize(dimension)),
            Input::LocalSize(dimension) => threads(Input::LocalSize, dimension).map(i128::from),
            Input::GlobalSize(dimension) => match threads(Input::GlobalSize, dimension)? {
                threads @ 2.. if mapping.grouping == Grouping::Padded => {
                    Some(threads.next_multiple_of(WARP).into())
                }
                threads => Some(threads.into()),
            },
            other => self.constant(other),
        }
    }
}

/// What it does, in plain words.
impl Display for Transformation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_argument = |constant: &&(Input, i128)| matches!(constant.0, Input::Integer { .. });
        let mut steps = Vec::new();
        match self.constants.iter().filter(is_argument).count() {
            0 if self.constants.is_empty() => {}
            0 => steps.push("constant sizes".into()),
            1 => steps.push("1 argument as a constant".into()),
            many => steps.push(format!("{many} arguments as constants")),
        }
        if let Some(mapping) = self.mapping {
            let [x, y, z] = mapping.factors;
            steps.extend((mapping.order != [0, 1, 2]).then(|| "swapped dimensions".into()));
            steps.extend(
                (mapping.lanes() > 1).then(|| format!("{x} x {y} x {z} work-items in each thread")),
            );
        }
        let others = [
            (self.unrolled_size > 0, "unrolling"),
            (self.vector_bytes > 0, "vector accesses"),
            (self.accumulates, "accumulators in registers"),
            (self.counts_locally, "counting in local memory"),
        ];
        steps.extend(
            others
                .into_iter()
                .filter(|step| step.0)
                .map(|step| step.1.into()),
        );
        steps.extend((self.registers > 0).then(|| format!("up to {} registers", self.registers)));
        match steps.is_empty() {
            true => out.write_str("the kernel as it is written"),
            false => out.write_str(&steps.join(", ")),
        }
    }
}
