//! Finds the fastest form of a kernel, by timing candidates on the program's own launches.
//!
//! | Module | Job |
//! | --- | --- |
//! | `turn` | One launch, as the modules below see it |
//! | `opening` | Gives a large range a better first form, by a fixed rule |
//! | `watch` | Notices that a kernel keeps the device busy, and which of its numbers stay the same |
//! | `study` | Takes the candidates for one workload in turn, and keeps the best |
//! | `build`, `job` | Lists and builds candidates on another thread |
//! | `route` | Launches a candidate in one work-group |
//! | `timing`, `heat` | Times one candidate against the best form so far, and picks the winner |
//! | `budget` | Keeps all this to a small share of the program's time |
//! | `forced` | Fits the candidates to a test's small range |
//! | `report` | The events of the target `clkernel::tune` |

mod budget;
mod build;
mod forced;
mod heat;
mod job;
mod opening;
mod report;
mod route;
mod study;
mod timing;
mod turn;
mod watch;

use std::sync::Arc;

use self::opening::Openings;
use self::study::Study;
use self::turn::{Mode, Substitute, Wait};
pub(super) use self::turn::{Step, Turn};
use self::watch::{Look, Watch};
use super::argument::Argument;
use super::request::Request;
use super::shape::Shape;
use crate::Result;
use crate::frontend::{Input, LaunchFacts, Views};
use crate::program::{SafeKernel, Tuning};
use crate::variables::{self, TuneMode};

/// Ranges are tuned apart if their sizes differ about fourfold, as the levels of a multigrid do.
const SIZE_CLASSES: usize = 16;

/// The ranges of the classes below this have too few work-items to be worth watching.
const FIRST_WATCHED_CLASS: usize = 3;

/// The most workloads that one class keeps forms for.
const MOST_STUDIES: usize = 4;

/// The tuning of one kernel on one queue.
pub(super) struct Tuner {
    kernel: Arc<SafeKernel>,
    mode: Mode,
    openings: Openings,
    classes: [SizeClass; SIZE_CLASSES],
}

#[derive(Default)]
struct SizeClass {
    watch: Watch,
    /// The oldest comes first.
    studies: Vec<Study>,
}

impl Tuner {
    /// `None` if the kernel keeps its first form.
    pub(super) fn new(request: &Request<'_>, kernel: &Arc<SafeKernel>) -> Result<Option<Self>> {
        let device = request.queue.device();
        let mode = match (request.key.program.switches().candidate, variables::tune()?) {
            (Some(index), _) => Mode::Forced(index),
            (None, Some(TuneMode::Now)) => Mode::Now,
            (None, Some(TuneMode::Off)) => Mode::Off,
            // On such a driver, every launch would wait for a candidate's build.
            (None, None) if device.driver_profile().calls.one_thread_in_compiler => Mode::Off,
            (None, None) => Mode::Background,
        };
        let openings = match mode {
            Mode::Forced(_) => Vec::new(),
            _ => kernel.blueprint().openings.clone(),
        };
        if mode == Mode::Off && openings.is_empty() {
            return Ok(None);
        }
        budget::start_clock();

        let mut classes: [SizeClass; SIZE_CLASSES] = Default::default();
        if mode == Mode::Background {
            let unwatched = classes[..FIRST_WATCHED_CLASS].iter_mut();
            unwatched.for_each(|class| class.watch.give_up());
        }
        if matches!(mode, Mode::Background | Mode::Now) {
            for tuning in kernel.tunings.all(device) {
                if let Some(class) = classes.get_mut(tuning.size_class) {
                    class.add(Study::new(tuning));
                }
            }
        }
        Ok(Some(Self {
            kernel: kernel.clone(),
            mode,
            openings: Openings::new(openings),
            classes,
        }))
    }

    /// Whether the launch simply takes the first form. That is all that most launches of an untuned
    /// kernel pay.
    #[inline(always)]
    pub(super) fn lets_pass(&mut self, shape: &Shape) -> bool {
        let class = &mut self.classes[size_class(shape)];
        class.studies.is_empty() && self.openings.index_for(shape).is_none() && class.watch.skips()
    }

    /// The wait for what `launch` would build before it launches anything, if that is missing.
    pub(super) fn prepare(&mut self, turn: &Turn<'_>) -> Option<Wait> {
        self.openings.route(turn, &self.kernel).err()
    }

    /// Launches the best form so far, or one that is to be timed.
    ///
    /// # Safety
    /// The first form is sound for the request's arguments over the turn's shape.
    #[inline(never)]
    pub(super) unsafe fn launch(&mut self, turn: Turn<'_>) -> Step {
        let size_class = size_class(turn.shape);
        let class = &mut self.classes[size_class];
        let has_winner = |study: &Study| study.tuning().winner.is_some() && study.covers(&turn);
        let opening = match self.openings.index_for(turn.shape) {
            Some(_) if !class.studies.iter().any(has_winner) => {
                self.openings.route(&turn, &self.kernel)
            }
            _ => Ok(None),
        };
        let mut turn = match opening {
            Ok(route) => Turn {
                opening: route.map(|route| route as &mut dyn Substitute),
                ..turn
            },
            Err(wait) => return Step::Blocked(wait),
        };
        loop {
            if let Some(study) = class.studies.iter_mut().find(|study| study.covers(&turn)) {
                // SAFETY: the caller's condition is passed on.
                return unsafe { study.launch(&mut turn, &self.kernel, self.mode) };
            }
            let keep_event = match class.watch.look(&turn, self.kernel.blueprint(), self.mode) {
                Look::Pass => None,
                Look::Time(probe) => Some(probe),
                Look::Busy(constants) => {
                    class.drop_unsettled(&constants);
                    class.add(Study::new(Tuning::new(size_class, turn.needs, constants)));
                    continue;
                }
            };
            // SAFETY: the same.
            return Step::Launched(unsafe { turn.launch(None, keep_event) });
        }
    }
}

impl SizeClass {
    fn add(&mut self, study: Study) {
        if self.studies.len() == MOST_STUDIES {
            self.studies.remove(0);
        }
        self.studies.push(study);
    }

    /// Ends the searches that took more numbers for constant than these, which has proved wrong.
    fn drop_unsettled(&mut self, constants: &[(Input, i128)]) {
        self.studies.retain(|study| {
            let tuning = study.tuning();
            tuning.is_settled || tuning.constants.len() <= constants.len()
        });
    }
}

/// Whether a launch with these facts gives the same results under any transformation. What the
/// first form doubts is no obstacle: each candidate has a proof of its own, which constants often
/// make stronger.
pub(super) fn may_transform(request: &Request<'_>, shape: &Shape, facts: &LaunchFacts) -> bool {
    let ordinary = LaunchFacts {
        doubted: facts.doubted,
        disjoint: facts.disjoint,
        padded: facts.padded,
        views: facts.views.min(Views::Aligned),
        ..LaunchFacts::default()
    };
    let is_alias =
        |argument: &_| matches!(argument, Argument::Buffer(region, _) if region.is_alias);
    *facts == ordinary
        && !request.allows_races
        && shape.asked.offset.is_none_or(|offset| offset == [0; 3])
        && !request.arguments.iter().any(is_alias)
}

#[inline(always)]
fn size_class(shape: &Shape) -> usize {
    ((shape.asked.items() | 1).ilog2() as usize / 2).min(SIZE_CLASSES - 1)
}
