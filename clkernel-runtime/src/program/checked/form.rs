//! A kernel's built forms, and what they have in common.

use std::sync::Arc;

use super::trial::Trial;
use crate::frontend::{Candidate, Hidden, Input, LaunchFacts, Plan, Printout, Sanitize};
use crate::program::kernels;
use crate::program::pipeline::Built;
use crate::spec::ProgramSpec;
use crate::{Device, Result, driver};

/// What all forms of a kernel under one transformation have in common.
#[derive(Clone)]
pub(crate) struct Blueprint {
    pub plan: Arc<Plan>,
    pub required_group: Option<[usize; 3]>,
    /// The arguments that can become constants.
    pub integer_inputs: Vec<Input>,
    /// If there are any, every form that is built has these as constants, while they are few.
    pub barrier_inputs: Vec<Input>,
    /// The first forms for a large range of one dimension, and of more.
    pub openings: Vec<Candidate>,
    pub trial: Arc<Trial>,
}

/// A variant that has been built.
pub(crate) struct Form {
    pub facts: LaunchFacts,
    pub hidden: Vec<Hidden>,
    pub ballot_bytes: u64,
    /// It may hold forms of other kernels too.
    pub(super) program: Arc<(ProgramSpec, Built)>,
    pub(super) position: usize,
}

impl Blueprint {
    pub(super) fn of(printout: &Printout) -> Self {
        let size = |size: u64| size.try_into().unwrap_or(usize::MAX);
        let outline = printout.outline.clone();
        Self {
            required_group: outline.required_group.map(|group| group.map(size)),
            openings: outline.openings,
            integer_inputs: outline.integer_inputs,
            barrier_inputs: outline.barrier_inputs,
            plan: Arc::new(printout.plan.clone()),
            trial: Arc::default(),
        }
    }

    /// Whether a range that names no work-group is padded to one that suits the device.
    pub(crate) fn is_paddable(&self) -> bool {
        let needs_size = |input: &Input| matches!(input, Input::LocalSize(_));
        self.required_group.is_none()
            && self.plan.paddable
            && !self.plan.inputs.iter().any(needs_size)
    }

    /// The facts of a first launch on whole buffers, with no work-group, whose conditions all hold.
    pub(in crate::program) fn usual_facts(&self, checks: Sanitize) -> LaunchFacts {
        let checks = checks & self.plan.sanitizable;
        let racy = match checks.races {
            true => self.plan.usually_racy(),
            false => Default::default(),
        };
        LaunchFacts {
            disjoint: self.plan.uses_disjoint,
            padded: self.is_paddable(),
            sanitize: Sanitize {
                races: !racy.is_empty(),
                ..checks
            },
            racy,
            ..LaunchFacts::default()
        }
    }
}

impl Form {
    /// A fresh kernel object.
    pub(crate) fn kernel(&self, device: &Device) -> Result<driver::Kernel> {
        let (spec, built) = &*self.program;
        kernels::create(built, device, spec, self.position)
    }

    /// Stores the binary, if its build left that out to be quick.
    pub(crate) fn finish_export(&self, device: &Device) {
        self.program.1.finish_export(device);
    }
}

/// A launch whose conditions all hold gets its own facts, which is the fast one.
#[inline]
pub(crate) fn serves(facts: &LaunchFacts, wanted: &LaunchFacts) -> bool {
    let covers = match wanted.doubted {
        0 => facts.doubted == 0,
        doubted => facts.doubted & doubted == doubted,
    };
    let rest = |facts: &LaunchFacts| LaunchFacts {
        doubted: 0,
        ..*facts
    };
    covers && rest(facts) == rest(wanted)
}
