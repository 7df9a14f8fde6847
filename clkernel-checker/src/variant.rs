//! The choices that lead to different texts for one proved kernel.

use std::ops::BitAnd;

use nanoserde::{DeBin, SerBin};

use crate::plan::RacyObjects;

/// Which form of a proved kernel is printed. The default is right for a driver without bugs, and
/// any launch whose [`Verdict`](crate::Verdict) is `Holds`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// What is known of the launch.
    pub launch: LaunchFacts,
    /// What is known of the driver.
    pub driver: Driver,
    /// Departures that only tests ask for.
    pub switches: Switches,
}

impl Variant {
    /// Validated variants that between them take every pass through each of its choices: those of
    /// the drivers that need something special, for each kind of launch.
    pub fn samples() -> impl Iterator<Item = Self> {
        let nvidia = Driver {
            workarounds: Workarounds {
                misreads_coordinates: true,
                ..Workarounds::default()
            },
            ..Driver::default()
        };
        let pocl = Driver {
            cpu: true,
            cancels: true,
            masks_slowly: true,
            gains_by_hints: true,
            workarounds: Workarounds {
                follows_first_item: true,
                misnumbers_first_item: true,
                reorders_strided: true,
                repeats_loads: true,
                ..Workarounds::default()
            },
            ..Driver::default()
        };
        let other_cpus = Driver {
            cpu: true,
            avoids_restrict: true,
            vectorizes_loops: true,
            workarounds: Workarounds {
                hoists_later_ids: true,
                reads_stale_locals: true,
                loses_strides: true,
                limits_loops: true,
                lacks_abs_intrinsic: true,
                splits_fused_sums: true,
                ..Workarounds::default()
            },
            ..Driver::default()
        };
        let launches = [(0, true, false), (0, false, true), (u64::MAX, false, false)];
        [nvidia, pocl, other_cpus]
            .into_iter()
            .flat_map(move |driver| {
                launches.map(|(doubted, usual, audit)| Self {
                    launch: LaunchFacts {
                        doubted,
                        disjoint: usual,
                        padded: usual,
                        views: if audit { Views::Unaligned } else { Views::None },
                        sanitize: if usual { Sanitize::NONE } else { Sanitize::ALL },
                        racy: RacyObjects::ALL,
                        spills_shadow: audit,
                    },
                    driver,
                    switches: Switches {
                        audit,
                        without: None,
                        validate: true,
                    },
                })
            })
    }

    pub(crate) fn has(&self, safeguard: Safeguard) -> bool {
        self.switches.without != Some(safeguard)
    }
}

/// What a form may rely on in each launch that it serves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct LaunchFacts {
    /// The conditions that may not be relied on, as [`Verdict::Doubted`](crate::Verdict::Doubted)
    /// gives them. A form serves every launch that doubts no others, so `u64::MAX` serves all.
    pub doubted: u64,
    /// No argument that the kernel may write overlaps another.
    pub disjoint: bool,
    /// The range may be larger than [`Number::GlobalSize`](crate::Number::GlobalSize). It needs
    /// [`Plan::paddable`](crate::Plan::paddable).
    pub padded: bool,
    /// Where its buffers start.
    pub views: Views,
    /// The costly checks that it makes, of those in [`Plan::sanitizable`](crate::Plan::sanitizable).
    pub sanitize: Sanitize,
    /// The objects that get a shadow, if it looks for races.
    pub racy: RacyObjects,
    /// The shadow of local memory lies in global memory, since it has no room beside its objects.
    pub spills_shadow: bool,
}

/// The checks that cost too much for every launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Sanitize {
    /// Races on the objects that are not proved free of them.
    pub races: bool,
    /// Elements of arrays that nothing has set, and indices that leave an array member.
    pub elements: bool,
    /// A stored NaN that the kernel made.
    pub nan: bool,
    /// Signed overflow.
    pub overflow: bool,
}

impl Sanitize {
    /// No check.
    pub const NONE: Self = Self::with(false, false);
    /// The checks that no sound kernel fails.
    pub const USUAL: Self = Self::with(true, false);
    /// Every check.
    pub const ALL: Self = Self::with(true, true);

    const fn with(usual: bool, on_request: bool) -> Self {
        Self {
            races: usual,
            elements: usual,
            nan: on_request,
            overflow: on_request,
        }
    }

    /// Whether there is any check.
    #[inline]
    pub fn any(self) -> bool {
        self != Self::NONE
    }
}

impl BitAnd for Sanitize {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self {
            races: self.races && other.races,
            elements: self.elements && other.elements,
            nan: self.nan && other.nan,
            overflow: self.overflow && other.overflow,
        }
    }
}

/// Whether the buffers of a launch are parts of the driver's memory objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, SerBin, DeBin)]
pub enum Views {
    /// Each is a whole memory object.
    #[default]
    None,
    /// Each comes with a [`Number::Offset`](crate::Number::Offset), which is a multiple of its
    /// [`Alignment::proved`](crate::Alignment::proved).
    Aligned,
    /// The same, but an offset may be any multiple of
    /// [`Alignment::element`](crate::Alignment::element).
    Unaligned,
}

/// Which text a driver runs fastest, and which it gets wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Driver {
    /// The device is a CPU, where other forms of a check are fastest.
    pub cpu: bool,
    /// The host passes a [`Hidden::CancelFlag`](crate::Hidden::CancelFlag) to a kernel that asks.
    pub cancels: bool,
    /// `restrict` slows its kernels down.
    pub avoids_restrict: bool,
    /// A test in every work-item slows its stores, so only the groups at the edge of a padded range
    /// make one.
    pub masks_slowly: bool,
    /// It makes faster loops if `__builtin_expect` says that checks pass.
    pub gains_by_hints: bool,
    /// It runs the loops of neighbouring work-items in the lanes of a vector.
    pub vectorizes_loops: bool,
    /// Its compiler keeps few loads in flight unless it is told how many registers a thread may use.
    pub takes_register_budget: bool,
    /// How many work-items run in step, or 0 if none do.
    pub warp_size: u32,
    /// When its compiler rounds the same text in another way.
    pub rounding: Rounding,
    /// Its bugs.
    pub workarounds: Workarounds,
}

/// How the rounding of floats depends on the code around them, unless the kernel asks for fast math.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// It has not been measured. Any product may or may not be fused with a later sum.
    #[default]
    Unknown,
    /// It does not.
    AsWritten,
    /// A product is fused with a later sum of the same basic block, if that is its only use.
    FusesSingleUses,
    /// Divisions, built-in functions and sums in loops give other bits where the compiler has vectorised them.
    VectorsDiffer,
}

/// The bugs of a driver that the printed text must avoid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Workarounds {
    /// It can send all work-items of a group down the path of the first.
    pub follows_first_item: bool,
    /// It can give a group's first work-item a wrong global id.
    pub misnumbers_first_item: bool,
    /// It can reorder a work-item's accesses if some have a short stride.
    pub reorders_strided: bool,
    /// It may reload a value after a barrier instead of keeping it.
    pub repeats_loads: bool,
    /// It moves code that calls `get_global_id` out of its conditions.
    pub hoists_later_ids: bool,
    /// After a loop with a barrier, a load of local memory can give an earlier value.
    pub reads_stale_locals: bool,
    /// It indexes wrongly from a pointer to a struct that is cast to its first member's type.
    pub loses_strides: bool,
    /// It silently ends loops after so many iterations.
    pub limits_loops: bool,
    /// It cannot run the intrinsic into which its optimiser folds an absolute value.
    pub lacks_abs_intrinsic: bool,
    /// It fuses `sum += a * b` in some loops and not in others.
    pub splits_fused_sums: bool,
    /// It misreads an image at an integer coordinate that is a small constant minus a variable.
    pub misreads_coordinates: bool,
}

/// Departures from the usual form, for testing the checker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Switches {
    /// Keeps what the proof would remove, to test the proof. See
    /// [`Report::was_proved`](crate::Report::was_proved).
    pub audit: bool,
    /// Leaves out one safeguard, to show that a test can fail. The text is then unsafe.
    pub without: Option<Safeguard>,
    /// Validates the module after each pass, and panics if it is malformed.
    pub validate: bool,
}

/// One kind of protection in a printed kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Safeguard {
    /// An access lies within its object.
    Bounds,
    /// Nothing is written through a `const` parameter.
    ReadOnly,
    /// An access is aligned for its type.
    Alignment,
    /// A pixel lies within its image.
    Images,
    /// A group agrees on each decision that a barrier depends on.
    Votes,
    /// Signed arithmetic wraps.
    Wrapping,
    /// Private and local memory start as zeros.
    Zeroing,
    /// Every division, and every conversion to an integer, has a value.
    Arithmetic,
    /// A zero divisor or an unset variable is a fault where its value is used.
    UndefinedValues,
    /// Loops end after a fault.
    LoopExits,
    /// The host refuses a race that the launch's numbers make certain.
    CertainRaces,
}
