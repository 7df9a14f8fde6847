//! A launch of the user's own text, unchecked.

use opencl_sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE;

use super::args::Bind;
use super::binder::{Binder, KernelObject};
use super::divert;
use super::grouping::Grouping;
use super::submit::Submission;
use crate::driver::{self, Event, WorkSize};
use crate::{ArgList, Result, program};

/// A range of fewer work-items than this is quick however it is grouped.
const LARGE_RANGE: usize = 10_000;
/// A work-group below this leaves most of a GPU's warp, or of a CPU's vector, idle.
const SMALL_GROUP: usize = 16;

/// A kernel object with all that a launch needs to know about it.
pub(super) struct Plain {
    object: KernelObject,
    required_group: Option<[usize; 3]>,
    grouping: Grouping,
    /// The last large range that was left to the driver to group.
    last_ungrouped: [usize; 3],
}

/// Gives an event if the launch is timed and its range is not empty.
///
/// # Safety
/// As for `Launch::launch`.
#[inline]
pub(super) unsafe fn launch(call: &Submission<'_>, args: &impl Bind) -> Result<Option<Event>> {
    driver::usable()?;
    let (queue, device) = (call.queue, call.queue.device());
    let mut tables = queue.kernels().lock();
    let plain = loop {
        if let Some(plain) = tables.plain.find(call.key) {
            break plain;
        }
        drop(tables);
        // SAFETY: the caller's conditions are passed on.
        if let Some(outcome) = unsafe { divert::plain(call, args) } {
            return outcome;
        }
        prepare(call)?;
        tables = queue.kernels().lock();
    };

    let refused = |cause| call.refused(cause);
    let mut work = call.range.work();
    let resolved = (call.range).resolve(&mut work, &plain.required_group, device.info());
    resolved.map_err(refused)?;
    if call.key.options.is_none() {
        args.check(&work).map_err(refused)?;
    }
    let is_empty = work.global.contains(&0);
    if !is_empty {
        plain.grouping.settle(&mut work, device).map_err(refused)?;
    }
    if work.local.is_none() && work.items() >= LARGE_RANGE && work.global != plain.last_ungrouped {
        plain.warn_if_awkward(call, &work);
    }

    let mut binder = Binder::new(queue, &mut plain.object).map_err(refused)?;
    let bound = args.for_each(
        #[inline(always)]
        |argument| binder.bind(argument),
    );
    bound.map_err(|cause| call.bad_argument(&binder, args, cause))?;
    // Older drivers refuse an empty range.
    if is_empty {
        return Ok(None);
    }
    // SAFETY: `args` borrows what was just bound, and the caller vouches for the body.
    let event = unsafe { call.enqueue(&binder, args, &work) }?;
    drop(binder);
    drop(tables);

    args.for_each(
        #[inline(always)]
        |argument| {
            argument.record(queue);
            Ok(())
        },
    )?;
    if call.is_traced() {
        call.trace(&work, None, None);
    }
    Ok(event)
}

/// Keeps the code for lists out of each generated function.
///
/// # Safety
/// As for `Launch::launch`.
#[inline(never)]
pub(super) unsafe fn launch_list(
    call: &Submission<'_>,
    list: &ArgList<'_>,
) -> Result<Option<Event>> {
    // SAFETY: the caller's conditions are passed on.
    unsafe { launch(call, list) }
}

/// Builds without holding the lock, so that other kernels can be launched meanwhile.
#[cold]
fn prepare(call: &Submission<'_>) -> Result<()> {
    let (key, device) = (call.key, call.queue.device());
    program::check_address_bits(device, key.spec()).map_err(|cause| call.refused(cause))?;
    let kernel = key.program.kernel(device, key.options(), key.kernel)?;
    let required = kernel.work_group_info(device.id(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
    let object = KernelObject::new(kernel, key.spec().params.len(), device)?;
    // A define may change the size of an array.
    let private_bytes = match key.options {
        None => key.spec().private_bytes,
        Some(_) => 0,
    };
    let plain = Plain {
        required_group: Some(required).filter(|&required| required != [0; 3]),
        grouping: Grouping::new(device, object.group_limit, private_bytes),
        last_ungrouped: [0; 3],
        object,
    };
    call.queue.kernels().lock_for(key).plain.insert(key, plain);
    Ok(())
}

impl Plain {
    #[cold]
    fn warn_if_awkward(&mut self, call: &Submission<'_>, work: &WorkSize) {
        self.last_ungrouped = work.global;
        let (key, device) = (call.key, call.queue.device());
        if work.items().is_multiple_of(SMALL_GROUP) || self.object.group_limit < SMALL_GROUP {
            return;
        }
        let best: usize = self
            .grouping
            .largest_dividing(work, device)
            .iter()
            .product();
        if best < SMALL_GROUP && key.program.is_first_awkward_range(key.kernel) {
            tracing::warn!(
                target: "clkernel::launch",
                kernel = &*key.spec().name,
                "kernel `{}` may be a hundred times slower than it could be: the range {:?} \
                 divides only into work-groups of {best}. Use `run`, which pads the range, or \
                 `NdRange::local` with `round_up` and a test in the kernel",
                key.spec().name,
                &work.global[..work.dimensions],
            );
        }
    }
}
