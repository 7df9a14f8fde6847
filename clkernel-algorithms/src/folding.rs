//! What reductions, scans and selections share: parts whose totals are combined.

use clkernel_runtime::__private::library::{self, Memory};
use clkernel_runtime::Result;

use crate::job::Job;
use crate::launch::{Given, Launcher, ulong};
use crate::loop_limit;
use crate::shape::Parts;
use crate::source::{COUNTER_BYTES, LARGE_VALUE};
use crate::step::Step;

/// The inputs of a reduction, a scan or a selection, divided into parts.
pub(crate) struct Folding<'a> {
    pub launcher: Launcher<'a>,
    pub parts: Parts,
    /// The memory through which parts pass on their totals: plain values, or in a single pass slots.
    pub shared: Memory<'static>,
    stamp: u32,
    inputs: [&'a Memory<'a>; 2],
    identity: &'a [u8],
    large_identity: Option<Memory<'static>>,
}

impl<'a> Folding<'a> {
    /// Both `inputs` have the launcher's length, and `identity` is one of its job's values.
    pub(crate) fn new(
        launcher: Launcher<'a>,
        inputs: [&'a Memory<'a>; 2],
        identity: &'a [u8],
    ) -> Result<Self> {
        let queue = launcher.queue;
        let parts = match launcher.job {
            Job::Scan(_) | Job::Select { .. } if launcher.is_single_pass() => launcher.each_tile(),
            _ => launcher.few_parts(),
        };
        loop_limit::admit(queue.device(), launcher.shape.path, parts)?;
        let (shared, stamp) = if launcher.is_single_pass() {
            slots(&launcher, parts.count, identity.len())?
        } else {
            (Memory::temporary(queue, parts.count * identity.len())?, 0)
        };
        let mut large_identity = None;
        if identity.len() > LARGE_VALUE {
            let memory = large_identity.insert(Memory::temporary(queue, identity.len())?);
            memory.fill(queue, identity)?;
        }
        Ok(Self {
            launcher,
            parts,
            shared,
            stamp,
            inputs,
            identity,
            large_identity,
        })
    }

    pub(crate) fn identity(&self) -> Given<'_> {
        (self.large_identity.as_ref()).map_or(Given::Bytes(self.identity), Given::Buffer)
    }

    /// Launches a kernel with `FOLD_PARAMETERS` over the first `count` parts.
    ///
    /// # Safety
    /// As for [`Launcher::launch`], of the `further` arguments.
    pub(crate) unsafe fn launch(&self, step: Step, count: usize, further: &[Given]) -> Result<()> {
        let first = [
            Given::View(self.inputs[0]),
            Given::View(self.inputs[1]),
            ulong(self.parts.len),
            ulong(self.parts.span),
            self.identity(),
            Given::Buffer(&self.shared),
            Given::Uint(self.stamp),
        ];
        // SAFETY: the inputs are `len` long, and `shared` was made for these parts.
        unsafe { (self.launcher).launch_with(step, count, &first, further) }
    }

    /// Leaves the totals of the first `count` parts for the next launch, unless that needs none.
    pub(crate) fn total_parts(&self, count: usize) -> Result<()> {
        if count == 0 || self.launcher.is_single_pass() {
            return Ok(());
        }
        let unused = Given::View(&self.shared);
        // SAFETY: told not to finish, the kernel does not touch the view.
        unsafe { self.launch(Step::Fold, count, &[unused, Given::Uint(0)]) }
    }
}

/// A counter of tickets and empty slots for this many parts and their batches, as in
/// kernels/nvidia, with the slots' stamp. Each launch leaves the counter at zero.
fn slots(launcher: &Launcher, parts: usize, value_size: usize) -> Result<(Memory<'static>, u32)> {
    const BATCH: usize = 32;
    let slot = value_size.div_ceil(size_of::<u32>()) * size_of::<u64>();
    match COUNTER_BYTES + (parts + parts / BATCH) * slot {
        ..=library::SLATE_BYTES => Memory::slate(launcher.queue),
        bytes => Ok((launcher.cleared(bytes)?, 1)),
    }
}
