//! What the host decides for a checked launch: its work-group, and which variant is safe for it.

use std::sync::Arc;

use super::args::{Argument, Bind};
use super::grouping::Grouping;
use super::padding;
use super::submit::Submission;
use crate::driver::WorkSize;
use crate::frontend::{Input, Plan, Variant, Verdict};
use crate::program::Outline;
use crate::{Device, NdRange, Result, fault};

/// The largest work-group that is picked for a kernel which sizes its own memory by it.
const MODEST_GROUP: usize = 256;

/// It keeps the last launch's numbers, and works out again only what depends on a changed one.
pub(super) struct Planner {
    plan: Arc<Plan>,
    required_group: Option<[usize; 3]>,
    base: Variant,
    grouping: Grouping,
    /// The range that `shape` was made for.
    range: Option<NdRange>,
    shape: Shape,
    /// For each parameter, the plan's inputs that come from it, with their places in `scratch`.
    inputs: Box<[Vec<(usize, Input)>]>,
    /// For each parameter, the bytes of its buffer or local memory.
    bytes: Box<[u64]>,
    scratch: Box<[i128]>,
    /// The conditions that fail, if the inputs in `scratch` have been judged.
    doubted: Option<u64>,
}

#[derive(Default)]
struct Shape {
    /// What the user asked for, which is what a contract and the kernel see.
    asked: WorkSize,
    /// What the driver is given.
    launched: WorkSize,
    is_padded: bool,
}

impl Planner {
    pub(super) fn new(call: &Submission<'_>, outline: &Outline) -> Self {
        let (plan, device) = (&outline.plan, call.queue.device());
        let (count, tuning) = (call.key.spec().params.len(), call.key.program.tuning());
        let mut inputs = vec![Vec::new(); count];
        for (slot, input) in plan.inputs.iter().enumerate() {
            if let Some(parameter) = parameter_of(input) {
                inputs[parameter as usize].push((slot, *input));
            }
        }

        let mut group_limit = device.max_work_group_size();
        if observes_group(plan) {
            group_limit = group_limit.min(MODEST_GROUP);
        }
        let private_bytes = if tuning.without_stack_limit {
            0
        } else {
            plan.private_bytes
        };
        Self {
            plan: plan.clone(),
            required_group: outline.required_group,
            base: outline.base,
            grouping: Grouping::new(device, group_limit, private_bytes),
            range: None,
            shape: Shape::default(),
            inputs: inputs.into(),
            bytes: vec![0; count].into(),
            scratch: vec![0; plan.scratch_len()].into(),
            doubted: None,
        }
    }

    /// Keeps the work-groups that it picks within what the driver says of a built variant.
    pub(super) fn limit_groups(&mut self, limit: usize, device: &Device) {
        self.grouping = self.grouping.at_most(limit, device);
        self.range = None;
    }

    #[inline]
    pub(super) fn work(&self) -> &WorkSize {
        &self.shape.launched
    }

    #[inline]
    pub(super) fn unpadded_size(&self, dimension: u8) -> u64 {
        self.shape.asked.global[usize::from(dimension)] as u64
    }

    #[inline]
    pub(super) fn bytes(&self, parameter: u32) -> u64 {
        self.bytes[parameter as usize]
    }

    /// The variant that this launch needs, or `None` if its range is empty.
    #[inline]
    pub(super) fn decide(
        &mut self,
        call: &Submission<'_>,
        args: &impl Bind,
    ) -> Result<Option<Variant>> {
        if self.range.as_ref() != Some(call.range) {
            self.take_range(call.range, call.queue.device())?;
        }
        if call.key.options.is_none() {
            args.check(&self.shape.asked)?;
        }
        if self.shape.asked.global.contains(&0) {
            return Ok(None);
        }

        let (mut parameter, mut may_overlap) = (0, false);
        args.for_each(
            #[inline(always)]
            |argument| {
                self.take_argument(parameter, argument);
                may_overlap |= matches!(argument, Argument::Buffer(region, _) if region.is_alias);
                parameter += 1;
                Ok(())
            },
        )?;
        let doubted = match self.doubted {
            Some(doubted) => doubted,
            None => self.judge(&call.key.spec().name)?,
        };
        Ok(Some(Variant {
            doubted,
            disjoint: self.plan.uses_disjoint && !may_overlap,
            padded: self.shape.is_padded,
            ..self.base
        }))
    }

    fn judge(&mut self, kernel: &str) -> Result<u64> {
        let doubted = match self.plan.judge(&mut self.scratch) {
            Verdict::Holds => 0,
            Verdict::Doubted(doubted) => doubted,
            Verdict::Fault(report) => return Err(fault::error(kernel, *report)),
        };
        self.doubted = Some(doubted);
        Ok(doubted)
    }

    #[inline(always)]
    fn take_argument(&mut self, parameter: usize, argument: Argument<'_>) {
        self.bytes[parameter] = argument.memory_bytes() as u64;
        for (slot, input) in &self.inputs[parameter] {
            let value = value_in(argument, input);
            if std::mem::replace(&mut self.scratch[*slot], value) != value {
                self.doubted = None;
            }
        }
    }

    fn take_range(&mut self, range: &NdRange, device: &Device) -> Result<()> {
        self.shape = self.shape_of(range, device)?;
        self.range = Some(*range);

        let Shape {
            asked, launched, ..
        } = &self.shape;
        let (offset, local) = (
            asked.offset.unwrap_or([0; 3]),
            launched.local.unwrap_or([1; 3]),
        );
        for (input, place) in self.plan.inputs.iter().zip(&mut self.scratch) {
            let value = match *input {
                Input::GlobalSize(d) => asked.global[usize::from(d)],
                Input::GlobalOffset(d) => offset[usize::from(d)],
                Input::LocalSize(d) => local[usize::from(d)],
                _ => continue,
            } as i128;
            if std::mem::replace(place, value) != value {
                self.doubted = None;
            }
        }
        Ok(())
    }

    fn shape_of(&self, range: &NdRange, device: &Device) -> Result<Shape> {
        let mut asked = range.work();
        range.resolve(&mut asked, &self.required_group, device.info())?;
        let mut shape = Shape {
            asked,
            launched: asked,
            is_padded: false,
        };
        if asked.global.contains(&0) {
            return Ok(shape);
        }

        if asked.local.is_none() {
            if observes_group(&self.plan) {
                shape.launched.local = Some(self.grouping.largest_dividing(&asked, device));
            } else if self.plan.paddable
                && let Some(padded) = padding::pad(&asked, self.grouping.limit(), device)
            {
                (shape.launched, shape.is_padded) = (padded, true);
            }
        }
        self.grouping.settle(&mut shape.launched, device)?;
        Ok(shape)
    }
}

/// Whether the conditions depend on the work-group, which then cannot be left to the driver.
fn observes_group(plan: &Plan) -> bool {
    let mut inputs = plan.inputs.iter();
    inputs.any(|input| matches!(input, Input::LocalSize(_)))
}

fn parameter_of(input: &Input) -> Option<u32> {
    match *input {
        Input::Integer { parameter, .. }
        | Input::Bytes(parameter)
        | Input::ImageWidth(parameter)
        | Input::ImageHeight(parameter)
        | Input::ImageDepth(parameter)
        | Input::ImageLayers(parameter) => Some(parameter),
        Input::GlobalSize(_) | Input::GlobalOffset(_) | Input::LocalSize(_) => None,
    }
}

#[inline(always)]
fn value_in(argument: Argument<'_>, input: &Input) -> i128 {
    match (argument, *input) {
        (
            Argument::Value(bytes, _),
            Input::Integer {
                offset,
                size,
                signed,
                ..
            },
        ) => integer(&bytes[offset as usize..][..size.into()], signed),
        (Argument::Image(image, _), Input::ImageWidth(_)) => image.size()[0] as i128,
        (Argument::Image(image, _), Input::ImageHeight(_)) => image.size()[1] as i128,
        (Argument::Image(image, _), Input::ImageDepth(_)) => image.size()[2] as i128,
        (Argument::Image(image, _), Input::ImageLayers(_)) => image.layers() as i128,
        _ => argument.memory_bytes() as i128,
    }
}

#[inline]
fn integer(bytes: &[u8], signed: bool) -> i128 {
    use bytemuck::pod_read_unaligned as read;

    match (bytes.len(), signed) {
        (1, true) => read::<i8>(bytes).into(),
        (1, false) => read::<u8>(bytes).into(),
        (2, true) => read::<i16>(bytes).into(),
        (2, false) => read::<u16>(bytes).into(),
        (4, true) => read::<i32>(bytes).into(),
        (4, false) => read::<u32>(bytes).into(),
        (_, true) => read::<i64>(bytes).into(),
        (_, false) => read::<u64>(bytes).into(),
    }
}
