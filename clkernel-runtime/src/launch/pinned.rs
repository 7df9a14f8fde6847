//! First forms that have a launch's numbers as constants, for a kernel that the driver would
//! otherwise take very long to compile.

use std::sync::Arc;

use super::inputs::{has_constants, value_of};
use super::planner::Planner;
use super::request::Request;
use super::shape::Shape;
use crate::frontend::{Input, Transformation};
use crate::program::{Blueprint, Version};

/// After this many versions, only the group's size stays constant. The driver compiles a kernel for
/// each of those anyway.
const MOST_WITH_ARGUMENTS: usize = 6;

/// After this many, the untransformed kernel serves all other launches.
const MOST_VERSIONS: usize = 32;

/// A kernel's versions for the values that its barrier inputs have had.
pub(super) struct Pinned {
    inputs: Box<[Input]>,
    versions: Vec<(Arc<Version>, Planner)>,
}

impl Pinned {
    /// `None` if the kernel needs no constants.
    pub(super) fn new(blueprint: &Blueprint) -> Option<Self> {
        (!blueprint.barrier_inputs.is_empty()).then(|| Self {
            inputs: blueprint.barrier_inputs.as_slice().into(),
            versions: Vec::new(),
        })
    }

    /// The version for a launch, with a planner that has taken its shape, or else the
    /// transformation of the one that is missing.
    #[inline(never)]
    pub(super) fn find(
        &mut self,
        request: &Request<'_>,
        shape: &Shape,
    ) -> Result<(&Arc<Version>, &mut Planner), Box<Transformation>> {
        let serves = |(version, _): &(Arc<Version>, Planner)| {
            has_constants(
                &version.transformation().constants,
                request.arguments,
                shape,
            )
        };
        let Some(index) = self.versions.iter().position(serves) else {
            return Err(self.transformation(request, shape).into());
        };
        let (version, planner) = &mut self.versions[index];
        planner.take_shape(shape);
        Ok((version, planner))
    }

    pub(super) fn add(&mut self, version: Arc<Version>) {
        let planner = Planner::new(&version.blueprint);
        self.versions.push((version, planner));
    }

    fn transformation(&self, request: &Request<'_>, shape: &Shape) -> Transformation {
        let is_constant = |input: &Input| match self.versions.len() {
            ..MOST_WITH_ARGUMENTS => true,
            MOST_WITH_ARGUMENTS..MOST_VERSIONS => matches!(input, Input::LocalSize(_)),
            _ => false,
        };
        let inputs = self.inputs.iter().copied().filter(is_constant);
        let constants = inputs.map(|input| (input, value_of(input, request.arguments, shape)));
        Transformation {
            constants: constants.collect(),
            ..Transformation::default()
        }
    }
}
