//! Refuses a launch whose numbers make a race certain.
//!
//! Examining a launch takes longer than enqueuing it. So the result is kept until one of its
//! numbers changes, a launch that is proved free of races needs none, and `Pace` spaces the
//! examinations of a kernel whose numbers keep changing.

use std::sync::Arc;
use std::{mem, ptr};

use super::argument::Argument;
use super::inputs::{parameter_of, value_in};
use super::pace::Pace;
use super::request::Request;
use super::shape::Shape;
use crate::frontend::{Grid, Input, Placement, Plan, RaceFinder, Report, Safeguard};
use crate::{Device, Result, fault};

/// Conditions of the race proof with up to this many steps are evaluated for every changed launch.
/// Those that they clear then leave `Pace`'s first examinations to the others.
const QUICK_PROOF: usize = 32;

pub(super) struct RaceWatch {
    plan: Arc<Plan>,
    uses_disjoint: bool,
    grid: Grid,
    /// For launches whose buffers are disjoint, and for the others. Each is made by the first such
    /// launch, and is `None` if the kernel needs none.
    examiners: [Option<Option<Box<Examiner>>>; 2],
}

struct Examiner {
    finder: RaceFinder,
    /// The inputs that come from arguments, each with its parameter and its last value.
    inputs: Box<[(usize, Input, i128)]>,
    /// One for each parameter, or none if the buffers are disjoint.
    placements: Box<[Placement]>,
    examination: Examination,
    pace: Pace,
}

/// What is known of the last launch's numbers.
enum Examination {
    Unexamined,
    NoRace,
    Race(Box<Report>),
}

impl RaceWatch {
    /// `None` only where a test has switched it off.
    pub(super) fn new(request: &Request<'_>, plan: &Arc<Plan>) -> Option<Self> {
        let is_off = request.key.program.switches().without == Some(Safeguard::CertainRaces);
        (!is_off).then(|| Self {
            plan: plan.clone(),
            uses_disjoint: plan.uses_disjoint,
            grid: Grid::default(),
            examiners: [None, None],
        })
    }

    /// Comes whenever the shape has changed.
    pub(super) fn take_shape(&mut self, shape: &Shape, device: &Device) {
        let widened = |sizes: [usize; 3]| sizes.map(|size| size as u64);
        let grid = Grid {
            dimensions: shape.asked.dimensions as u8,
            global: widened(shape.asked.global),
            offset: widened(shape.asked.offset.unwrap_or([0; 3])),
            local: widened(shape.launched.local.unwrap_or([1; 3])),
            warp: device.warp_size().map(|size| size as u64),
        };
        if mem::replace(&mut self.grid, grid) != grid {
            for examiner in self.examiners.iter_mut().flatten().flatten() {
                examiner.examination = Examination::Unexamined;
            }
        }
    }

    /// For a launch of at least one work-item.
    #[inline(always)]
    pub(super) fn check(&mut self, request: &Request<'_>, is_disjoint: bool) -> Result<()> {
        let overlapping = self.uses_disjoint && !is_disjoint;
        let examiner = self.examiners[usize::from(overlapping)]
            .get_or_insert_with(|| Examiner::new(&self.plan, request, overlapping));
        let Some(examiner) = examiner else {
            return Ok(());
        };
        examiner.take_arguments(request.arguments);
        match examiner.examination {
            Examination::NoRace => Ok(()),
            _ => examiner.judge(&self.plan, &self.grid, request),
        }
    }
}

impl Examiner {
    #[cold]
    fn new(plan: &Plan, request: &Request<'_>, overlapping: bool) -> Option<Box<Self>> {
        let finder = RaceFinder::new(plan, overlapping)?;
        let inputs = finder.inputs();
        let inputs = inputs.filter_map(|input| Some((parameter_of(&input)? as usize, input, 0)));
        let placed = request.arguments.iter().filter(|_| overlapping);
        Some(Box::new(Self {
            inputs: inputs.collect(),
            placements: placed.map(|_| Placement::default()).collect(),
            examination: Examination::Unexamined,
            pace: Pace::new(),
            finder,
        }))
    }

    #[inline(always)]
    fn take_arguments(&mut self, arguments: &[Argument<'_>]) {
        let mut is_changed = false;
        for (parameter, input, last) in &mut self.inputs {
            let value = value_in(&arguments[*parameter], input);
            is_changed |= mem::replace(last, value) != value;
        }
        for (parameter, last) in self.placements.iter_mut().enumerate() {
            let placed = placement(arguments, parameter);
            is_changed |= mem::replace(last, placed) != placed;
        }
        if is_changed {
            self.examination = Examination::Unexamined;
        }
    }

    fn judge(&mut self, plan: &Plan, grid: &Grid, request: &Request<'_>) -> Result<()> {
        if matches!(self.examination, Examination::Unexamined) {
            let is_quick = plan.race_scratch_len() <= QUICK_PROOF;
            if is_quick
                && self
                    .finder
                    .is_proved(plan, grid, inputs_in(request.arguments))
            {
                self.examination = Examination::NoRace;
            } else if self.pace.is_due() {
                self.examine(plan, grid, request.arguments);
            }
        }
        let Examination::Race(report) = &self.examination else {
            return Ok(());
        };
        let kernel = &request.key.spec().name;
        Err(fault::error(kernel, (**report).clone(), request.caller))
    }

    #[cold]
    fn examine(&mut self, plan: &Plan, grid: &Grid, arguments: &[Argument<'_>]) {
        let (finder, argument) = (&mut self.finder, inputs_in(arguments));
        let find = || match finder.is_proved(plan, grid, argument) {
            true => None,
            false => finder.find(plan, grid, argument, &self.placements),
        };
        self.examination = match self.pace.timed(find) {
            None => Examination::NoRace,
            Some(report) => {
                // These numbers may come again, between others.
                self.pace.never_skip();
                Examination::Race(Box::new(report))
            }
        };
    }
}

#[inline]
fn inputs_in(arguments: &[Argument<'_>]) -> impl Fn(Input) -> i128 + Copy {
    move |input| match parameter_of(&input) {
        Some(parameter) => value_in(&arguments[parameter as usize], &input),
        None => unreachable!("the grid gives {input:?}"),
    }
}

fn placement(arguments: &[Argument<'_>], parameter: usize) -> Placement {
    let allocation = |argument: &Argument<'_>| Some(ptr::from_ref(argument.allocation()?.0));
    let own = allocation(&arguments[parameter]);
    let mut earlier = arguments[..parameter].iter();
    let first = earlier.position(|other| own.is_some() && allocation(other) == own);
    Placement {
        allocation: first.unwrap_or(parameter) as u32,
        offset: match arguments[parameter] {
            Argument::Buffer(region, _) => region.offset as u64,
            _ => 0,
        },
    }
}
