//! Evaluates a proof's conditions for a launch, and so picks the form that is safe for it.

use std::sync::Arc;

use super::argument::Argument;
use super::request::Request;
use super::shape::Shape;
use crate::frontend::{Alignment, Input, LaunchFacts, Plan, RacyObjects, Sanitize, Verdict, Views};
use crate::memory::Region;
use crate::program::Blueprint;
use crate::{Result, fault};

/// It keeps the last launch's numbers, and evaluates the conditions again only if one has changed.
pub(super) struct Planner {
    plan: Arc<Plan>,
    argument_inputs: Box<[ArgumentInput]>,
    /// The plan's inputs, followed by the room that it needs to evaluate the conditions.
    scratch: Box<[i128]>,
    /// The conditions that fail, if the inputs in `scratch` have been judged.
    doubted: Option<u64>,
}

/// One of the plan's inputs that comes from an argument.
struct ArgumentInput {
    slot: usize,
    parameter: usize,
    input: Input,
}

impl Planner {
    pub(super) fn new(blueprint: &Blueprint) -> Self {
        let plan = &blueprint.plan;
        let inputs = plan.inputs.iter().enumerate();
        let argument_inputs = inputs.filter_map(|(slot, &input)| {
            Some(ArgumentInput {
                slot,
                parameter: parameter_of(&input)? as usize,
                input,
            })
        });
        Self {
            plan: plan.clone(),
            argument_inputs: argument_inputs.collect(),
            scratch: vec![0; plan.scratch_len()].into(),
            doubted: None,
        }
    }

    /// Comes whenever the shape has changed.
    pub(super) fn take_shape(&mut self, shape: &Shape) {
        for (input, place) in self.plan.inputs.iter().zip(&mut self.scratch) {
            let Some(value) = value_of_shape(shape, input) else {
                continue;
            };
            if std::mem::replace(place, value) != value {
                self.doubted = None;
            }
        }
    }

    /// What a form may rely on in a launch of at least one work-item.
    #[inline(never)]
    pub(super) fn facts(&mut self, request: &Request<'_>, shape: &Shape) -> Result<LaunchFacts> {
        for from in &self.argument_inputs {
            let value = value_in(&request.arguments[from.parameter], &from.input);
            if std::mem::replace(&mut self.scratch[from.slot], value) != value {
                self.doubted = None;
            }
        }
        let mut doubted = match self.doubted {
            Some(doubted) => doubted,
            None => self.judge(request)?,
        };
        if self.plan.accesses_images() {
            doubted |= self.judge_images(request)?;
        }
        let (mut may_overlap, mut views) = (false, Views::None);
        for (argument, alignment) in request.arguments.iter().zip(&self.plan.alignments) {
            if let Argument::Buffer(region, _) = argument {
                may_overlap |= region.is_alias;
                views = views.max(placement(region, alignment));
            }
        }
        Ok(LaunchFacts {
            doubted,
            disjoint: self.plan.uses_disjoint && !may_overlap,
            padded: shape.is_padded,
            views,
            sanitize: Sanitize::NONE,
            racy: RacyObjects::default(),
            spills_shadow: false,
        })
    }

    fn judge(&mut self, request: &Request<'_>) -> Result<u64> {
        let doubted = doubts(self.plan.judge(&mut self.scratch), request)?;
        self.doubted = Some(doubted);
        Ok(doubted)
    }

    fn judge_images(&self, request: &Request<'_>) -> Result<u64> {
        let channel_type = |parameter: u32| match &request.arguments[parameter as usize] {
            Argument::Image(image, _) => image.channel_type_code(),
            _ => unreachable!("the parameter takes an image"),
        };
        doubts(self.plan.judge_images(channel_type), request)
    }
}

fn doubts(verdict: Verdict, request: &Request<'_>) -> Result<u64> {
    match verdict {
        Verdict::Holds => Ok(0),
        Verdict::Doubted(doubted) => Ok(doubted),
        Verdict::Fault(report) => Err(fault::error(
            &request.key.spec().name,
            *report,
            request.caller,
        )),
    }
}

/// A view at offset zero counts like any other, so that one which slides from there keeps its form.
#[inline(always)]
fn placement(region: &Region, alignment: &Alignment) -> Views {
    if region.is_whole() {
        Views::None
    } else if region.offset as u64 & (alignment.proved - 1) == 0 {
        Views::Aligned
    } else {
        Views::Unaligned
    }
}

pub(super) fn value_of_shape(shape: &Shape, input: &Input) -> Option<i128> {
    let (sizes, dimension) = match *input {
        Input::GlobalSize(d) | Input::AskedSize(d) => (shape.asked.global, d),
        Input::GlobalOffset(d) => (shape.asked.offset.unwrap_or([0; 3]), d),
        Input::LocalSize(d) => (shape.launched.local.unwrap_or([1; 3]), d),
        _ => return None,
    };
    Some(sizes[usize::from(dimension)] as i128)
}

pub(super) fn parameter_of(input: &Input) -> Option<u32> {
    match *input {
        Input::Integer { parameter, .. }
        | Input::Bytes(parameter)
        | Input::ImageWidth(parameter)
        | Input::ImageHeight(parameter)
        | Input::ImageDepth(parameter)
        | Input::ImageLayers(parameter) => Some(parameter),
        Input::GlobalSize(_)
        | Input::AskedSize(_)
        | Input::GlobalOffset(_)
        | Input::LocalSize(_) => None,
    }
}

#[inline(always)]
pub(super) fn value_in(argument: &Argument<'_>, input: &Input) -> i128 {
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
