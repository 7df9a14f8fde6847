//! Evaluates the conditions under which objects are free of races, and so need no shadow.

use std::mem;
use std::sync::Arc;

use super::planner::{parameter_of, value_in, value_of_shape};
use super::request::Request;
use super::shape::Shape;
use crate::frontend::{Plan, RacyObjects};

/// It keeps the last launch's numbers, and evaluates the conditions again only if one has changed.
pub(super) struct RacyFinder {
    plan: Arc<Plan>,
    scratch: Box<[i128]>,
    /// Whether the last launch's buffers could overlap, and the outcome for it.
    last: Option<(bool, RacyObjects)>,
}

impl RacyFinder {
    pub(super) fn new(plan: &Arc<Plan>) -> Self {
        Self {
            plan: plan.clone(),
            scratch: vec![0; plan.race_scratch_len()].into(),
            last: None,
        }
    }

    /// For a launch of at least one work-item.
    pub(super) fn objects(
        &mut self,
        request: &Request<'_>,
        shape: &Shape,
        is_disjoint: bool,
    ) -> RacyObjects {
        let overlapping = self.plan.uses_disjoint && !is_disjoint;
        let mut last = self.last.filter(|last| last.0 == overlapping);
        for (input, slot) in self.plan.race_inputs().iter().zip(&mut self.scratch) {
            let value = match parameter_of(input) {
                Some(parameter) => value_in(&request.arguments[parameter as usize], input),
                None => value_of_shape(shape, input).unwrap_or(0),
            };
            if mem::replace(slot, value) != value {
                last = None;
            }
        }
        let judge = || match request.key.program.switches().without_race_proof {
            true => RacyObjects::ALL,
            false => self.plan.racy_objects(&mut self.scratch, overlapping),
        };
        let racy = last.map_or_else(judge, |last| last.1);
        self.last = Some((overlapping, racy));
        self.plan.worth_shadowing(racy, overlapping)
    }
}
