//! The form that takes the first form's place on a large range, by a fixed rule.

use std::sync::Arc;

use super::build::Built;
use super::job::Job;
use super::report;
use super::route::Route;
use super::turn::{Turn, Wait};
use crate::frontend::{Candidate, LaunchFacts};
use crate::launch::shape::Shape;
use crate::program::{Contender, SafeKernel};

/// A smaller range leaves a large GPU short of threads.
const LARGE_RANGE: usize = 1 << 20;

/// A range must span this many groups along each of a group's dimensions, so that little is padding.
const FEWEST_GROUPS: usize = 4;

/// A kernel's opening forms on one queue.
pub(super) struct Openings {
    candidates: Vec<Candidate>,
    /// By the candidate's index, and by what its launches need.
    forms: Vec<((usize, LaunchFacts), State)>,
}

enum State {
    Building(Job<Built>),
    Ready(Box<Route>),
    Failed,
}

impl Openings {
    pub(super) fn new(candidates: Vec<Candidate>) -> Self {
        Self {
            candidates,
            forms: Vec::new(),
        }
    }

    /// The index of the candidate for this shape, if there is one.
    #[inline(always)]
    pub(super) fn index_for(&self, shape: &Shape) -> Option<usize> {
        if shape.asked.items() < LARGE_RANGE {
            return None;
        }
        let index = usize::from(shape.asked.dimensions > 1);
        let mut sizes = self.candidates.get(index)?.groups[0]
            .iter()
            .zip(shape.asked.global);
        let spans =
            |(&group, size): (&u32, usize)| group == 1 || size >= FEWEST_GROUPS * group as usize;
        sizes.all(spans).then_some(index)
    }

    /// The turn's opening form, if it has one, or else the wait for its build. A kernel that keeps a
    /// check has none.
    pub(super) fn route(
        &mut self,
        turn: &Turn<'_>,
        kernel: &Arc<SafeKernel>,
    ) -> Result<Option<&mut Route>, Wait> {
        let Some(index) = self
            .index_for(turn.shape)
            .filter(|_| turn.first.faults.is_none())
        else {
            return Ok(None);
        };
        let key = (index, turn.needs);
        let position = (self.forms.iter().position(|form| form.0 == key)).unwrap_or_else(|| {
            let job = build(&self.candidates[index], turn, kernel);
            self.forms.push((key, State::Building(job)));
            self.forms.len() - 1
        });
        let state = &mut self.forms[position].1;
        if let State::Building(job) = state {
            let built = job.result().ok_or_else(|| job.wait())?;
            let route = built.and_then(|built| Route::new(turn, &built, &built.contenders[0]));
            *state = match route {
                Ok(route) => {
                    report::opened(turn, &route.contender);
                    State::Ready(route.into())
                }
                Err(error) => {
                    report::failed(turn, &error);
                    State::Failed
                }
            };
        }
        Ok(match state {
            State::Ready(route) => Some(route),
            _ => None,
        })
    }
}

fn build(candidate: &Candidate, turn: &Turn<'_>, kernel: &Arc<SafeKernel>) -> Job<Built> {
    let contender = Contender {
        transformation: candidate.transformation.clone(),
        group: Some(candidate.groups[0]),
        is_padded: false,
    };
    let (kernel, device, needs) = (
        kernel.clone(),
        turn.request.queue.device().clone(),
        turn.needs,
    );
    Job::start(move || {
        let built = Built::of(&kernel, &device, contender, needs)?;
        built.form.finish_export(&device);
        Ok(built)
    })
}
