//! The choices that lead to different texts for one proved kernel.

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
        let pocl = Driver {
            cpu: true,
            masks_slowly: true,
            gains_by_hints: true,
            workarounds: Workarounds {
                follows_first_item: true,
                misnumbers_first_item: true,
                repeats_loads: true,
                ..Workarounds::default()
            },
            ..Driver::default()
        };
        let other_cpus = Driver {
            cpu: true,
            avoids_restrict: true,
            workarounds: Workarounds {
                hoists_later_ids: true,
                reads_stale_locals: true,
                loses_strides: true,
                ..Workarounds::default()
            },
            ..Driver::default()
        };
        let launches = [(0, true, false), (0, false, true), (u64::MAX, false, false)];
        [Driver::default(), pocl, other_cpus]
            .into_iter()
            .flat_map(move |driver| {
                launches.map(|(doubted, usual, audit)| Self {
                    launch: LaunchFacts {
                        doubted,
                        disjoint: usual,
                        padded: usual,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchFacts {
    /// The conditions that may not be relied on, as [`Verdict::Doubted`](crate::Verdict::Doubted)
    /// gives them. A form serves every launch that doubts no others, so `u64::MAX` serves all.
    pub doubted: u64,
    /// No argument that the kernel may write overlaps another.
    pub disjoint: bool,
    /// The range may be larger than [`Number::GlobalSize`](crate::Number::GlobalSize). It needs
    /// [`Plan::paddable`](crate::Plan::paddable).
    pub padded: bool,
}

/// Which text a driver runs fastest, and which it gets wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Driver {
    /// The device is a CPU, where other forms of a check are fastest.
    pub cpu: bool,
    /// `restrict` slows its kernels down.
    pub avoids_restrict: bool,
    /// A test in every work-item slows its stores, so only the groups at the edge of a padded range
    /// make one.
    pub masks_slowly: bool,
    /// It makes faster loops if `__builtin_expect` says that checks pass.
    pub gains_by_hints: bool,
    /// Its bugs.
    pub workarounds: Workarounds,
}

/// The bugs of a driver that the printed text must avoid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Workarounds {
    /// It can send all work-items of a group down the path of the first.
    pub follows_first_item: bool,
    /// It can give a group's first work-item a wrong global id.
    pub misnumbers_first_item: bool,
    /// It may reload a value after a barrier instead of keeping it.
    pub repeats_loads: bool,
    /// It moves code that calls `get_global_id` out of its conditions.
    pub hoists_later_ids: bool,
    /// After a loop with a barrier, a load of local memory can give an earlier value.
    pub reads_stale_locals: bool,
    /// It indexes wrongly from a pointer to a struct that is cast to its first member's type.
    pub loses_strides: bool,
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
    /// Loops end after a fault.
    LoopExits,
}
