//! Launches a candidate's form in one work-group, in place of the first form.

use std::sync::Arc;

use super::build::Built;
use super::turn::{Substitute, Turn};
use crate::driver::{Event, WorkSize};
use crate::frontend::{self, Mapping};
use crate::launch::form::FormObject;
use crate::launch::grouping::Grouping;
use crate::launch::planner::Planner;
use crate::launch::shape::Shape;
use crate::program::{Contender, Form, serves};
use crate::{Device, Result};

pub(super) struct Route {
    pub contender: Contender,
    pub form: Arc<Form>,
    object: FormObject,
    planner: Planner,
    grouping: Grouping,
    /// Those that the form asks about.
    dimensions: u8,
    /// The first form's dimensions, range and group that `shape` was made for.
    shaped_for: Option<(usize, [usize; 3], Option<[usize; 3]>)>,
    /// `None` if the candidate cannot cover that range.
    shape: Option<Shape>,
}

impl Route {
    pub(super) fn new(turn: &Turn<'_>, built: &Built, contender: &Contender) -> Result<Self> {
        let (blueprint, device) = (&built.version.blueprint, turn.request.queue.device());
        let object = FormObject::checked(turn.request, built.form.clone(), &built.version)?;
        let limit = match device.driver_profile().understates_group_limit {
            true => device.max_work_group_size(),
            false => object.object.group_limit,
        };
        Ok(Self {
            contender: contender.clone(),
            form: built.form.clone(),
            object,
            planner: Planner::new(blueprint),
            grouping: Grouping::new(device, limit, blueprint.plan.private_bytes),
            dimensions: blueprint.plan.dimensions,
            shaped_for: None,
            shape: None,
        })
    }

    /// Whether the form can cover the turn's range, and its proof holds for the turn's numbers.
    pub(super) fn serves(&mut self, turn: &Turn<'_>) -> bool {
        let (first, device) = (turn.shape, turn.request.queue.device());
        let key = Some((
            first.asked.dimensions,
            first.asked.global,
            first.launched.local,
        ));
        if std::mem::replace(&mut self.shaped_for, key) != key {
            self.shape = self.threads(first, device).map(|launched| Shape {
                asked: first.asked,
                launched,
                is_padded: self.form.facts.padded,
                is_empty: false,
            });
            self.shape
                .iter()
                .for_each(|shape| self.planner.take_shape(shape));
        }
        self.shape.as_ref().is_some_and(|shape| {
            let wanted = self.planner.facts(turn.request, shape);
            // The form may doubt arithmetic that its own plan has proved.
            wanted.is_ok_and(|mut wanted| {
                wanted.doubted |= self.form.facts.doubted;
                serves(&self.form.facts, &wanted)
            })
        })
    }

    /// What the driver is given in place of the first form's shape.
    fn threads(&self, first: &Shape, device: &Device) -> Option<WorkSize> {
        let (mut global, mut local) = (first.asked.global, first.launched.local?);
        let mut order = [0, 1, 2];
        let mut may_pad = order.map(|d| self.form.facts.padded && d < self.dimensions);
        if let Some(mapping) = &self.contender.transformation.mapping {
            (global, order) = (mapped(mapping, global)?, mapping.order);
            may_pad = [mapping.grouping == frontend::Grouping::Padded; 3];
            if mapping.grouping == frontend::Grouping::Shrunk {
                local = mapped(mapping, local)?;
            }
        }
        if let Some(group) = self.contender.group {
            local = group.map(|size| size as usize);
            if !self.fits(local, device) {
                return None;
            }
        }

        let dimensions = first.asked.dimensions;
        for d in 0..3 {
            let padded = global[d].checked_next_multiple_of(local[d])?;
            // A form may take the id for zero along a dimension that has one work-item.
            let is_single = d >= dimensions || first.asked.global[usize::from(order[d])] == 1;
            if padded != global[d] && !may_pad[d] || is_single && padded != 1 {
                return None;
            }
            global[d] = padded;
        }
        let items = (global.iter()).try_fold(1_usize, |items, &size| items.checked_mul(size))?;
        let mut work = WorkSize {
            dimensions,
            offset: None,
            global,
            local: Some(local),
        };
        let is_allowed =
            items <= device.info().max_size && self.grouping.settle(&mut work, device).is_ok();
        is_allowed.then_some(work)
    }

    fn fits(&self, group: [usize; 3], device: &Device) -> bool {
        (0..3).all(|d| group[d] <= device.max_work_item_sizes()[d])
            && group.iter().product::<usize>() <= self.grouping.limit()
    }
}

impl Substitute for Route {
    /// The turn must have the transformation's constants.
    fn launch(
        &mut self,
        turn: &mut Turn<'_>,
        keep_event: Option<&mut Option<Event>>,
    ) -> Option<Option<Event>> {
        if !self.serves(turn) {
            return None;
        }
        let shape = self.shape.as_ref()?;
        // SAFETY: the form was proved as it is transformed, and its own plan holds for these
        // arguments and threads.
        unsafe { turn.launch(Some((&mut self.object, shape)), keep_event) }.ok()
    }
}

fn mapped(mapping: &Mapping, sizes: [usize; 3]) -> Option<[usize; 3]> {
    let threads = mapping.threads(sizes.map(|size| size as u64))?;
    Some(threads.map(|size| size as usize))
}
