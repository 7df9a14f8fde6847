//! The choices that lead to different texts for one kernel.

/// Which form of a kernel is printed. The default is right for any launch whose
/// [`Verdict`](crate::Verdict) is `Holds`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The conditions that may not be relied on, as [`Verdict::Doubted`](crate::Verdict::Doubted)
    /// gives them. A variant serves every launch that doubts no others, so `u64::MAX` serves all.
    pub doubted: u64,
    /// No argument that the kernel may write overlaps another.
    pub disjoint: bool,
    /// No parameter is declared `restrict`, even where they are disjoint.
    pub without_restrict: bool,
    /// The range may be larger than [`Number::GlobalSize`](crate::Number::GlobalSize). It needs
    /// [`Plan::paddable`](crate::Plan::paddable).
    pub padded: bool,
    /// Only the groups at the edge of a padded range test their work-items, unless the kernel can fault.
    pub edges_apart: bool,
    /// Checks are marked as likely to pass, in a way that only clang knows.
    pub hinted: bool,
    /// A pointer moves before it is cast, and not after.
    pub steps_in_bytes: bool,
    /// Work-items meet at a barrier wherever ways with different barriers join, and no branch passes
    /// for uniform, as PoCL needs.
    pub funnels: bool,
    /// Which loads must be volatile, for the driver to leave them on their side of a barrier.
    pub moved_loads: MovedLoads,
    /// How a work-item learns its global ids.
    pub global_ids: GlobalIds,
    /// The device is a CPU, where other forms of a check are fastest.
    pub cpu: bool,
    /// Keeps what the proof would remove, to test the proof. See
    /// [`Report::was_proved`](crate::Report::was_proved).
    pub audit: bool,
    /// Leaves out one safeguard, to show that a test can fail. The text is then unsafe.
    pub without: Option<Safeguard>,
}

impl Variant {
    pub(crate) fn has(&self, safeguard: Safeguard) -> bool {
        self.without != Some(safeguard)
    }
}

/// A way to get global ids. Proofs rest on them, and some drivers get the plain way wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum GlobalIds {
    /// It calls `get_global_id` wherever it needs one.
    #[default]
    Asked,
    /// It calls `get_global_id` once for each dimension, at its start.
    AskedOnce,
    /// It adds them up from its group, its local ids and the offset.
    Summed,
}

/// How a driver may wrongly move a load across a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MovedLoads {
    /// It does not.
    #[default]
    Never,
    /// After a loop with a barrier, a fixed place in local memory gives its value from before.
    Earlier,
    /// A value that is kept across a barrier is loaded again after it.
    Later,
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
    /// A group agrees on its way to a barrier.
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

/// Whether a compiler option may be given with printed text. The others could undo a safeguard,
/// turn a warning about the printed text into an error, or ask for an older language than it has.
pub fn allows_flag(flag: &str) -> bool {
    const WHOLE: [&str; 26] = [
        "-cl-denorms-are-zero",
        "-cl-fast-relaxed-math",
        "-cl-finite-math-only",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-intel-256-GRF-per-thread",
        "-cl-intel-greater-than-4GB-buffer-required",
        "-cl-kernel-arg-info",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-no-subgroup-ifp",
        "-cl-nv-verbose",
        "-cl-opt-disable",
        "-cl-std=CL1.2",
        "-cl-std=CL2.0",
        "-cl-std=CL3.0",
        "-cl-uniform-work-group-size",
        "-cl-unsafe-math-optimizations",
        "-ffp-contract=fast",
        "-ffp-contract=off",
        "-ffp-contract=on",
        "-O0",
        "-O1",
        "-O2",
        "-O3",
        "-g",
        "-w",
    ];
    const STARTS: [&str; 2] = ["-cl-nv-maxrregcount=", "-cl-nv-opt-level="];

    WHOLE.contains(&flag) || STARTS.iter().any(|start| flag.starts_with(start))
}
