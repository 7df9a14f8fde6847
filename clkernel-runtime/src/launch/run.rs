//! A checked launch: the planner picks a variant of the kernel, and this gives it its arguments.

use std::sync::Arc;

use super::args::{AnyArgs, Bind};
use super::binder::{Binder, KernelObject};
use super::divert;
use super::hidden::HiddenArguments;
use super::planner::Planner;
use super::submit::Submission;
use crate::driver::{self, Event};
use crate::fault::Record;
use crate::frontend::{Hidden, Variant};
use crate::program::{CheckedKernel, Form, Outline, check_address_bits, serves};
use crate::{ArgList, Queue, Result};

/// One queue's state for one checked kernel.
pub(super) struct Runner {
    kernel: Arc<CheckedKernel>,
    planner: Planner,
    objects: Vec<FormObject>,
}

/// The queue's kernel object for one form.
struct FormObject {
    form: Arc<Form>,
    object: KernelObject,
    hidden: HiddenArguments,
}

/// Gives an event if the launch is timed and its range is not empty.
pub(super) fn run(call: &Submission<'_>, args: &dyn AnyArgs) -> Result<Option<Event>> {
    run_with(call, &args)
}

/// Like `run`, with no indirect call for each argument.
pub(super) fn run_list(call: &Submission<'_>, list: &ArgList<'_>) -> Result<Option<Event>> {
    run_with(call, list)
}

/// Like `run`, compiled anew for each type of arguments.
pub(super) fn run_with(call: &Submission<'_>, args: &impl Bind) -> Result<Option<Event>> {
    driver::usable()?;
    let refused = |cause| call.refused(cause);
    // Whatever is missing is built without the lock, so that other kernels can be launched meanwhile.
    loop {
        let mut tables = call.queue.kernels().lock();
        let Some(runner) = tables.checked.find(call.key) else {
            drop(tables);
            if let Some(outcome) = divert::checked(call, args) {
                return outcome;
            }
            add_runner(call, args).map_err(refused)?;
            continue;
        };
        let Some(wanted) = runner.planner.decide(call, args).map_err(refused)? else {
            return Ok(None);
        };
        let mut objects = runner.objects.iter_mut();
        let Some(found) = objects.find(|found| serves(&found.form.variant, &wanted)) else {
            let kernel = runner.kernel.clone();
            drop(tables);
            add_form(call, &kernel, wanted).map_err(refused)?;
            continue;
        };

        let event = found.launch(call, args, &runner.planner)?;
        drop(tables);
        args.for_each(
            #[inline(always)]
            |argument| {
                argument.record(call.queue);
                Ok(())
            },
        )?;
        return Ok(event);
    }
}

#[cold]
fn add_runner(call: &Submission<'_>, args: &dyn AnyArgs) -> Result<()> {
    let (key, device) = (call.key, call.queue.device());
    check_address_bits(device, key.spec())?;
    let first = |outline: &Outline| {
        let decided = Planner::new(call, outline).decide(call, &args);
        decided.ok().flatten().unwrap_or(outline.base)
    };
    let products = key.program.products(device, key.options())?;
    let kernel = products.checked(key.program, device, key.kernel, &first)?;
    let runner = Runner {
        planner: Planner::new(call, &kernel.outline),
        objects: Vec::new(),
        kernel,
    };
    call.queue
        .kernels()
        .lock_for(key)
        .checked
        .insert(key, runner);
    Ok(())
}

#[cold]
fn add_form(call: &Submission<'_>, kernel: &CheckedKernel, wanted: Variant) -> Result<()> {
    let (key, queue, device) = (call.key, call.queue, call.queue.device());
    let form = kernel.form(key.program, device, wanted)?;
    let count = key.spec().params.len() + form.hidden.len();
    let object = KernelObject::new(form.kernel(device)?, count, device)?;
    let record = if form.hidden.contains(&Hidden::Record) {
        let record = fault_record(queue)?;
        let tag = record.tag(&key.spec().name, &kernel.outline.plan);
        Some((record, tag))
    } else {
        None
    };

    let mut tables = queue.kernels().lock();
    if let Some(runner) = tables.checked.find(key) {
        runner.planner.limit_groups(object.group_limit, device);
        runner.objects.push(FormObject {
            hidden: HiddenArguments::new(&form.hidden, record),
            form,
            object,
        });
    }
    Ok(())
}

fn fault_record(queue: &Queue) -> Result<Arc<Record>> {
    let timeline = queue.timeline();
    (timeline.faults.record(queue.context(), &timeline.queue)).cloned()
}

impl FormObject {
    #[inline]
    fn launch(
        &mut self,
        call: &Submission<'_>,
        args: &impl Bind,
        planner: &Planner,
    ) -> Result<Option<Event>> {
        let binder = Binder::new(call.queue, &mut self.object);
        let mut binder = binder.map_err(|cause| call.refused(cause))?;
        let bound = args.for_each(
            #[inline(always)]
            |argument| binder.bind(argument),
        );
        let bound = bound.and_then(|()| self.hidden.bind(&mut binder, planner));
        bound.map_err(|cause| call.bad_argument(&binder, args, cause))?;

        // SAFETY: `args` borrows what was just bound. The body checks each access, but for those
        // that were proved under conditions which the planner has found to hold for this launch.
        let event = unsafe { call.enqueue(&binder, args, planner.work()) }?;
        if let Some(record) = self.hidden.record() {
            record.note_launch();
        }
        if call.is_traced() {
            let is_fallback = self.form.variant.doubted != 0;
            call.trace(
                planner.work(),
                Some(self.hidden.record().is_some()),
                Some(is_fallback),
            );
        }
        Ok(event)
    }
}
