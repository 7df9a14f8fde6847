//! Lists a workload's candidates and builds them. All this runs off the launching thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;

use super::forced;
use super::turn::{Mode, Turn};
use crate::frontend::{Candidate, Hidden, Input, LaunchFacts, Workload};
use crate::launch::inputs::Constants;
use crate::program::{Contender, Form, SafeKernel, Version};
use crate::{Device, Error, ErrorKind, Result};

/// The candidates for one workload.
pub(super) struct Candidates {
    kernel: Arc<SafeKernel>,
    device: Device,
    workload: Workload,
    /// Whether the first form's range is padded.
    is_padded: bool,
    first_has_checks: bool,
    needs: LaunchFacts,
    is_forced: bool,
    list: OnceCell<Vec<Candidate>>,
}

/// A candidate's form, and the ways to launch it.
#[derive(Clone)]
pub(super) struct Built {
    pub version: Arc<Version>,
    pub form: Arc<Form>,
    pub contenders: Vec<Contender>,
    pub elapsed: Duration,
}

impl Candidates {
    /// The turn's range is taken as typical.
    pub(super) fn new(
        kernel: &Arc<SafeKernel>,
        constants: Constants,
        turn: &Turn<'_>,
        mode: Mode,
    ) -> Self {
        let (shape, device) = (turn.shape, turn.request.queue.device());
        let widened = |sizes: [usize; 3]| sizes.map(|size| size as u64);
        Self {
            kernel: kernel.clone(),
            device: device.clone(),
            workload: Workload {
                constants,
                global: widened(shape.asked.global),
                local: widened(shape.launched.local.unwrap_or([1; 3])),
            },
            is_padded: shape.is_padded,
            first_has_checks: turn.first.faults.is_some(),
            needs: turn.needs,
            is_forced: matches!(mode, Mode::Forced(_)),
            list: OnceCell::new(),
        }
    }

    /// Whether it is known that there is no candidate at `index`.
    pub(super) fn end_before(&self, index: usize) -> bool {
        self.list.get().is_some_and(|list| list.len() <= index)
    }

    /// `None` if there are not so many.
    pub(super) fn build(&self, index: usize) -> Result<Option<Built>> {
        let began = Instant::now();
        let Some(candidate) = self.list.get_or_init(|| self.listed()).get(index) else {
            return Ok(None);
        };
        let transformation = &candidate.transformation;
        let built = (self.kernel.version(&self.device, transformation))
            .and_then(|version| {
                let is_padded = version.blueprint.is_paddable() && self.needs_padding(candidate);
                let contender = |group| Contender {
                    transformation: transformation.clone(),
                    group,
                    is_padded,
                };
                let contenders = match candidate.groups.is_empty() {
                    true => vec![contender(None)],
                    false => candidate
                        .groups
                        .iter()
                        .copied()
                        .map(Some)
                        .map(contender)
                        .collect(),
                };
                Built::new(version, &self.device, contenders, self.needs, began)
            })
            .map_err(|error| error.context(format_args!("cannot build it with {transformation}")));
        built.map(Some)
    }

    /// Leaves out those that the driver would take too long to compile.
    fn listed(&self) -> Vec<Candidate> {
        let list_for = |workload: &Workload| {
            let list = self.kernel.untransformed.candidates(&self.device, workload);
            list.unwrap_or_default()
        };
        let mut list = match self.is_forced {
            true => forced::candidates(&self.workload, list_for),
            false => list_for(&self.workload),
        };
        list.retain(|candidate| !(candidate.transformation.pins_fusions && self.first_has_checks));
        let needed = &self.kernel.blueprint().barrier_inputs;
        list.retain(|candidate| needed.iter().all(|&input| has_constant(candidate, input)));
        list
    }

    /// A form under a mapping tests the range itself.
    fn needs_padding(&self, candidate: &Candidate) -> bool {
        let Workload { global, local, .. } = self.workload;
        let divides = |group: [u64; 3]| {
            let is_fixed = |d: usize| has_constant(candidate, Input::GlobalSize(d as u8));
            (0..3).all(|d| group[d] == 1 || is_fixed(d) && global[d].is_multiple_of(group[d]))
        };
        candidate.transformation.mapping.is_none()
            && match &candidate.groups[..] {
                [] => self.is_padded && !divides(local),
                groups => !groups.iter().all(|group| divides(group.map(u64::from))),
            }
    }
}

impl Built {
    /// The form of a contender that needs no timing.
    pub(super) fn of(
        kernel: &SafeKernel,
        device: &Device,
        contender: Contender,
        needs: LaunchFacts,
    ) -> Result<Self> {
        let began = Instant::now();
        let version = kernel.version(device, &contender.transformation)?;
        Self::new(version, device, vec![contender], needs, began)
    }

    fn new(
        version: Arc<Version>,
        device: &Device,
        contenders: Vec<Contender>,
        needs: LaunchFacts,
        began: Instant,
    ) -> Result<Self> {
        let facts = LaunchFacts {
            disjoint: version.blueprint.plan.uses_disjoint,
            padded: contenders[0].is_padded && version.blueprint.is_paddable(),
            ..needs
        };
        let form = version.candidate_form(device, facts)?;
        if version.transformation().pins_fusions && form.hidden.contains(&Hidden::Record) {
            let reason = "it keeps a check, which could change how the driver rounds";
            return Err(Error::new(ErrorKind::Unsupported, reason));
        }
        Ok(Self {
            form,
            version,
            contenders,
            elapsed: began.elapsed(),
        })
    }
}

fn has_constant(candidate: &Candidate, input: Input) -> bool {
    let mut constants = candidate.transformation.constants.iter();
    constants.any(|constant| constant.0 == input)
}
