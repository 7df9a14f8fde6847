//! Evaluates a proof's conditions for a launch, and so picks the form that is safe for it.

use std::sync::Arc;

use super::argument::Argument;
use super::inputs::{parameter_of, size_in, value_in};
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
    /// These are the plan's. A warm launch reads no more of it, which the driver has by then
    /// pushed out of the processor's cache.
    accesses_images: bool,
    uses_disjoint: bool,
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
            accesses_images: plan.accesses_images(),
            uses_disjoint: plan.uses_disjoint,
        }
    }

    /// Comes whenever the shape has changed.
    pub(super) fn take_shape(&mut self, shape: &Shape) {
        for (&input, place) in self.plan.inputs.iter().zip(&mut self.scratch) {
            if let Some(value) = size_in(shape, input)
                && std::mem::replace(place, value) != value
            {
                self.doubted = None;
            }
        }
    }

    /// What a form may rely on in a launch of at least one work-item.
    #[inline(always)]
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
        if self.accesses_images {
            doubted |= self.judge_images(request)?;
        }
        let (mut may_overlap, mut views) = (false, Views::None);
        for (parameter, argument) in request.arguments.iter().enumerate() {
            if let Argument::Buffer(region, _) = argument {
                may_overlap |= region.is_alias;
                if !region.is_whole() {
                    views = views.max(placement(region, &self.plan.alignments[parameter]));
                }
            }
        }
        Ok(LaunchFacts {
            doubted,
            disjoint: self.uses_disjoint && !may_overlap,
            padded: shape.is_padded,
            views,
            sanitize: Sanitize::NONE,
            racy: RacyObjects::default(),
            spills_shadow: false,
        })
    }

    #[inline(never)]
    fn judge(&mut self, request: &Request<'_>) -> Result<u64> {
        let doubted = doubts(self.plan.judge(&mut self.scratch), request)?;
        self.doubted = Some(doubted);
        Ok(doubted)
    }

    #[inline(never)]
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
    if region.offset as u64 & (alignment.proved - 1) == 0 {
        Views::Aligned
    } else {
        Views::Unaligned
    }
}
