//! Evaluates the conditions under which objects are free of races, and so need no shadow.

use std::mem;
use std::sync::Arc;

use super::inputs::value_of;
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

    /// For a launch of at least one work-item. Each version's plan numbers the objects in its own way.
    pub(super) fn objects(
        &mut self,
        plan: &Arc<Plan>,
        request: &Request<'_>,
        shape: &Shape,
        is_disjoint: bool,
    ) -> RacyObjects {
        if !Arc::ptr_eq(&self.plan, plan) {
            *self = Self::new(plan);
        }
        let overlapping = self.plan.uses_disjoint && !is_disjoint;
        let mut last = self.last.filter(|last| last.0 == overlapping);
        for (input, slot) in self.plan.race_inputs().iter().zip(&mut self.scratch) {
            let value = value_of(*input, request.arguments, shape);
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
