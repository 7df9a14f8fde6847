//! What a queue keeps for one kernel: its forms, and what it takes to choose among them.

use std::sync::Arc;

use opencl_sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE;

use super::form::FormObject;
use super::grouping::Grouping;
use super::pinned::Pinned;
use super::planner::Planner;
use super::races::RaceWatch;
use super::request::Request;
use super::sanitizing::Sanitizing;
use super::shape::{GroupChoice, Shaper};
use super::tune::{Tuner, may_transform};
use super::{embedded, trace};
use crate::frontend::{LaunchFacts, Transformation};
use crate::program::{Blueprint, SafeKernel, Version, check_address_bits};
use crate::{Device, DeviceKind, Result};

/// The largest work-group that is picked for a kernel which can observe it, and so may size its
/// own memory by it.
const MODEST_GROUP: usize = 256;

pub(super) struct Entry {
    pub shaper: Shaper,
    pub forms: Vec<FormObject>,
    /// `None` for the kernel as it is written, which is then the one form.
    proof: Option<(Arc<SafeKernel>, Planner)>,
    /// `None` if no launch is sanitized.
    pub sanitizing: Option<Box<Sanitizing>>,
    /// `None` for the kernel as it is written.
    races: Option<RaceWatch>,
    /// Only for a kernel with barrier inputs.
    pub pinned: Option<Box<Pinned>>,
    /// `None` if the kernel keeps its first form.
    pub tuner: Option<Box<Tuner>>,
}

/// What a launch needs.
pub(super) enum Choice {
    /// Nothing, since its range is empty.
    Nothing,
    /// The entry's form at this index.
    Form(usize),
    /// That form, or another that the tuner puts in its place.
    Tuned(usize),
    /// A form that this queue lacks.
    Missing(Arc<Version>, LaunchFacts),
    /// A pinned version that this queue lacks.
    Unpinned(Arc<SafeKernel>, Box<Transformation>),
}

impl Entry {
    /// Builds the kernel if no queue has done so.
    #[cold]
    pub(super) fn new(request: &Request<'_>) -> Result<Self> {
        let (key, device) = (&request.key, request.queue.device());
        check_address_bits(device, key.spec())
            .and_then(|()| embedded::check_long(request))
            .and_then(|()| embedded::check_parameters(request, &[]))
            .map_err(|cause| request.refused(cause))?;
        if key.is_checked {
            Self::checked(request).map_err(|cause| request.refused(cause))
        } else {
            Self::as_written(request)
        }
    }

    fn as_written(request: &Request<'_>) -> Result<Self> {
        let (key, device) = (&request.key, request.queue.device());
        let kernel = key.program.kernel(device, key.options(), key.kernel)?;
        let required = kernel.work_group_info(device.id(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        let required_group = Some(required).filter(|&required| required != [0; 3]);
        let form = FormObject::as_written(request, kernel)?;
        // A define may change the size of an array.
        let private_bytes = match key.options {
            None => key.spec().private_bytes,
            Some(_) => 0,
        };
        let grouping = Grouping::new(device, form.object.group_limit, private_bytes);
        Ok(Self {
            shaper: Shaper::new(grouping, required_group, GroupChoice::Driver),
            forms: vec![form],
            proof: None,
            sanitizing: None,
            races: None,
            pinned: None,
            tuner: None,
        })
    }

    fn checked(request: &Request<'_>) -> Result<Self> {
        let (key, device) = (&request.key, request.queue.device());
        let first = |blueprint: &Blueprint| first_facts(request, blueprint).unwrap_or_default();
        let products = key.program.products(device, key.options())?;
        let kernel = products.checked(key.program.spec(), device, key.kernel, &first)?;
        let planner = Planner::new(kernel.blueprint());
        Ok(Self {
            shaper: checked_shaper(request, kernel.blueprint()),
            forms: Vec::new(),
            sanitizing: Sanitizing::new(request, kernel.blueprint())?.map(Box::new),
            races: RaceWatch::new(request, &kernel.blueprint().plan),
            pinned: Pinned::new(kernel.blueprint()).map(Box::new),
            tuner: Tuner::new(request, &kernel)?.map(Box::new),
            proof: Some((kernel, planner)),
        })
    }

    /// Shapes the range, holds the launch to its contract, and picks the form for it.
    #[inline(always)]
    pub(super) fn choose(&mut self, request: &Request<'_>) -> Result<Choice> {
        if !self.shaper.has_shaped(request.range) {
            self.reshape(request)?;
        }
        let shape = &self.shaper.shape;
        if let Some(contract) = request.contract {
            contract.check(&shape.asked)?;
        }
        if shape.is_empty {
            return Ok(Choice::Nothing);
        }
        let Some((kernel, planner)) = &mut self.proof else {
            return Ok(Choice::Form(0));
        };

        let mut wanted = planner.facts(request, shape)?;
        if let Some(races) = self.races.as_mut().filter(|_| !request.allows_races) {
            races.check(request, wanted.disjoint)?;
        }
        let mut version = &kernel.untransformed;
        if let Some(pinned) = &mut self.pinned {
            let planner;
            (version, planner) = match pinned.find(request, shape) {
                Ok(found) => found,
                Err(missing) => return Ok(Choice::Unpinned(kernel.clone(), missing)),
            };
            wanted = planner.facts(request, shape)?;
        }
        if let Some(sanitizing) = &mut self.sanitizing {
            sanitizing.add_to(&mut wanted, &version.blueprint, request, shape);
        }
        let Some(index) = (self.forms.iter()).position(|form| form.serves(version, &wanted)) else {
            return Ok(Choice::Missing(version.clone(), wanted));
        };
        let is_tuned = (self.tuner.as_mut())
            .is_some_and(|tuner| !tuner.lets_pass(shape) && may_transform(request, shape, &wanted));
        Ok(match is_tuned {
            true => Choice::Tuned(index),
            false => Choice::Form(index),
        })
    }

    #[inline(never)]
    fn reshape(&mut self, request: &Request<'_>) -> Result<()> {
        self.shaper.reshape(request.range, request.queue.device())?;
        if let Some(races) = &mut self.races {
            races.take_shape(&self.shaper.shape, request.queue.device());
        }
        match &mut self.proof {
            Some((_, planner)) => planner.take_shape(&self.shaper.shape),
            None => trace::warn_if_awkward(request, &self.shaper),
        }
        Ok(())
    }

    pub(super) fn add(&mut self, form: FormObject, device: &Device) {
        self.shaper.limit_groups(form.object.group_limit, device);
        self.forms.push(form);
    }
}

/// Picks the form to build first, so that the build which confirms the device's macros is not wasted.
fn first_facts(request: &Request<'_>, blueprint: &Blueprint) -> Option<LaunchFacts> {
    let (mut shaper, mut planner) = (checked_shaper(request, blueprint), Planner::new(blueprint));
    shaper.reshape(request.range, request.queue.device()).ok()?;
    if shaper.shape.is_empty {
        return None;
    }
    planner.take_shape(&shaper.shape);
    let mut facts = planner.facts(request, &shaper.shape).ok()?;
    if let Some(mut sanitizing) = Sanitizing::new(request, blueprint).ok()? {
        sanitizing.add_to(&mut facts, blueprint, request, &shaper.shape);
    }
    Some(facts)
}

fn checked_shaper(request: &Request<'_>, blueprint: &Blueprint) -> Shaper {
    let (plan, device) = (&blueprint.plan, request.queue.device());
    let (choice, limit) = if blueprint.is_paddable() {
        let padded = GroupChoice::Padded {
            width: plan.usual_width as usize,
            dimensions: plan.dimensions.into(),
            overrides: device.kind() == DeviceKind::Cpu && !plan.has_loops,
        };
        (padded, usize::MAX)
    } else {
        (GroupChoice::Dividing, MODEST_GROUP)
    };
    let private_bytes = match request.key.program.switches().without_stack_limit {
        true => 0,
        false => plan.private_bytes,
    };
    let grouping = Grouping::new(
        device,
        limit.min(device.max_work_group_size()),
        private_bytes,
    );
    Shaper::new(grouping, blueprint.required_group, choice)
}
