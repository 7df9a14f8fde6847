//! What the host must know to launch a printed kernel, and to read its faults.

mod certain;
mod channels;
mod formula;
mod kind;
mod race;
mod race_freedom;
mod report;
mod sampling;
mod shadow;
pub(crate) mod slice;
mod subscripts;
mod undefined;

use nanoserde::{DeBin, SerBin};

use crate::variant::Sanitize;

pub(crate) use certain::Sweep;
pub(crate) use channels::{CHANNELS_BIT, ChannelKind, ImageAccess};
pub(crate) use formula::{Formula, Operation, Sum};
pub use kind::FaultKind;
pub use race::RaceNotes;
pub(crate) use race::{Race, RacingAccess};
pub(crate) use race_freedom::RaceConditions;
pub use race_freedom::RacyObjects;
pub(crate) use report::{Action, ObjectInfo, SiteInfo, word};
pub use report::{Location, RECORD_WORDS, Report};
pub use sampling::{Grid, Placement, RaceFinder};
pub use shadow::{Shadow, ShadowNumber, Shadowed, Space};
pub(crate) use subscripts::subscript_bits;
pub(crate) use undefined::{Use, origin};

/// How to launch one [`Variant`](crate::Variant) of a kernel.
///
/// Only `hidden` and `ballot_bytes` differ between the variants.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Plan {
    /// The kernel's name in the printed text.
    pub entry: String,
    /// The arguments that follow the user's own.
    pub hidden: Vec<Hidden>,
    /// What [`Plan::judge`] needs to know of a launch.
    pub inputs: Vec<Input>,
    /// Whether the kernel cannot observe its work-group, so that any may be chosen for it.
    pub paddable: bool,
    /// How many of a range's dimensions may then be padded. The kernel asks about no other.
    pub dimensions: u8,
    /// How many of 32 neighbouring work-items had best lie along the first dimension of such a group.
    pub usual_width: u32,
    /// Whether it has a loop, for whose accesses a group may have been shaped with care.
    pub has_loops: bool,
    /// Whether [`LaunchFacts::disjoint`](crate::LaunchFacts::disjoint) changes the text.
    pub uses_disjoint: bool,
    /// The checks that change the text. A variant with any other would be built for nothing.
    pub sanitizable: Sanitize,
    /// An upper estimate of the private memory of one work-item.
    pub private_bytes: u64,
    /// The local memory that votes add to the kernel's own.
    pub ballot_bytes: u64,
    /// For each parameter, what its buffer's address must be a multiple of.
    pub alignments: Vec<Alignment>,
    /// The buffers and images that the kernel writes and never reads, by their parameters.
    pub outputs: Vec<u32>,
    pub(crate) kernel: String,
    /// Whether it is the plan of a function, which has no work-items of its own.
    pub(crate) is_function: bool,
    /// Whether a thread does several work-items, so that a loop's fault cannot name one.
    pub(crate) is_coarsened: bool,
    pub(crate) formula: Formula,
    /// The slots of `formula` that must be true, each with the bit that doubts it.
    pub(crate) conditions: Vec<(u32, u8)>,
    pub(crate) sweeps: Vec<Sweep>,
    /// What the host runs to find the races that are certain.
    pub(crate) slices: slice::Slices,
    pub(crate) races: RaceConditions,
    /// The objects that the sanitizer can shadow, if the buffers are disjoint and if they overlap.
    pub(crate) suspects: [RacyObjects; 2],
    pub(crate) image_accesses: Vec<ImageAccess>,
    pub(crate) locations: Vec<Location>,
    pub(crate) sites: Vec<SiteInfo>,
    pub(crate) objects: Vec<ObjectInfo>,
}

/// What the address of a buffer must be a multiple of. Both are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Alignment {
    /// In every launch.
    pub element: u64,
    /// For the proofs of accesses through casts to hold.
    pub proved: u64,
}

/// The most numbers that share an argument.
pub const MOST_NUMBERS: usize = 8;

/// An argument that the user's kernel does not have.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Hidden {
    /// A `ulong`, or a vector of them whose width is the next power of two.
    Numbers(Vec<Number>),
    /// A `global uint *` to records of [`RECORD_WORDS`] words, each all zero while it has no fault.
    /// A kernel without this argument cannot fault.
    Record,
    /// Memory in which a sanitized kernel looks for races.
    Shadow(Shadow),
    /// A `volatile global const uint *`. Loops that are not known to end stop once its word differs
    /// from bits 8 to 31 of [`Number::Tag`].
    CancelFlag,
    /// A `volatile global uint *` to two words that start as zeros, and that only kernels with the
    /// same [`Hidden::CancelFlag`] use.
    CancelRelay,
}

/// What the host tells a printed kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Number {
    /// The bytes of a buffer or of local memory, divided by `unit` and rounded down.
    Length {
        /// The user's parameter, counted from 0.
        parameter: u32,
        /// Never 0.
        unit: u64,
    },
    /// The bytes from the start of this parameter's memory object to that of its buffer.
    Offset(u32),
    /// The size of the range in this dimension before padding, or 1 if it has none.
    GlobalSize(u8),
    /// Of the [`Hidden::Shadow`] for this space.
    Shadow(Space, ShadowNumber),
    /// The high half is the word at which this launch's record starts. The low half is not 0, and
    /// the first fault leaves it in that word.
    Tag,
}

/// A number that the host knows when it launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Input {
    /// An integer within an argument that is passed by value.
    Integer {
        /// The parameter, counted from 0.
        parameter: u32,
        /// Bytes from the start of the argument.
        offset: u64,
        /// Its bytes: 1, 2, 4 or 8.
        size: u8,
        /// Whether it is signed.
        signed: bool,
    },
    /// The bytes of this parameter's buffer or local memory.
    Bytes(u32),
    /// What `get_image_width` gives for this parameter.
    ImageWidth(u32),
    /// What `get_image_height` gives for this parameter.
    ImageHeight(u32),
    /// What `get_image_depth` gives for this parameter.
    ImageDepth(u32),
    /// What `get_image_array_size` gives for this parameter.
    ImageLayers(u32),
    /// The size of the range in this dimension, before padding. At least 1.
    GlobalSize(u8),
    /// The size of the user's range in this dimension, where a [`Mapping`](crate::Mapping) launches another.
    AskedSize(u8),
    /// The offset of the range in this dimension.
    GlobalOffset(u8),
    /// The size of the work-group in this dimension, which must divide the range. If a plan asks
    /// for it, the work-group cannot be left to the driver.
    LocalSize(u8),
}

/// What the host can tell of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every condition holds.
    Holds,
    /// These do not, so it needs a variant that doubts them.
    Doubted(u64),
    /// It would fault.
    Fault(Box<Report>),
}

impl Plan {
    /// The length of the slice that [`Plan::judge`] works in.
    pub fn scratch_len(&self) -> usize {
        self.inputs.len() + self.formula.len()
    }

    /// Judges a launch of at least one work-item. `scratch` starts with the value of each of
    /// `inputs`, and those stay as they are. It allocates only to report a fault.
    pub fn judge(&self, scratch: &mut [i128]) -> Verdict {
        self.formula.evaluate(scratch, self.inputs.len());

        let doubted = doubts(&self.conditions, scratch);
        if doubted == 0 {
            return Verdict::Holds;
        }
        match self.certain_fault(scratch) {
            Some(report) => Verdict::Fault(Box::new(report)),
            None => Verdict::Doubted(doubted),
        }
    }

    /// Whether the two are plans for variants of one proved kernel.
    pub fn matches(&self, other: &Self) -> bool {
        let aligned = Self {
            hidden: other.hidden.clone(),
            ballot_bytes: other.ballot_bytes,
            ..self.clone()
        };
        aligned == *other
    }

    /// The plan as bytes, for the same version of this crate to read.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    /// The plan that [`Plan::to_bytes`] wrote. The caller vouches that the bytes are unchanged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::deserialize_bin(bytes).ok()
    }
}

/// The bits of the conditions whose slots are not true.
#[inline]
pub(crate) fn doubts(conditions: &[(u32, u8)], slots: &[i128]) -> u64 {
    let failed = conditions
        .iter()
        .filter(|&&(slot, _)| slots[slot as usize] != 1);
    failed.fold(0, |doubted, &(_, bit)| doubted | 1 << bit)
}
