//! Finds, for each object, a condition under which no two work-items race on it.
//!
//! The walk notes each access to shared memory as a `touch`, and where it lies among the barriers
//! (`phases`). Then each `pair` of touches is supposed to race. The `refutation` compares their
//! offsets by `digits`, until those differ or the work-items turn out to be one (`identity`).
//!
//! A group is taken to reach its barriers together, since a launch in which it does not is a fault.

mod degenerate;
mod digits;
mod identity;
mod pair;
mod phases;
mod refutation;
mod touch;

use std::collections::{BTreeMap, HashMap};

use clkernel_syntax::typed::AddressSpace;

use super::condition::Condition;
use super::export::race_conditions;
use super::walk::Walker;
use crate::analysis::{OneValue, Reach, observes_work_group};
use crate::ir::{Effect, Module, ObjectId, SiteId};
use crate::plan::RaceConditions;

pub use degenerate::is_degenerate;
use pair::Prover;
use phases::Timing;
pub use phases::{Phases, Point};
use touch::{Mode, Place};
pub use touch::{Touch, Unfollowed};

const FROM_DATA: &str = "an index depends on data";
const BOTH_WRITE: &str = "two work-items may write the same element";
const ONE_READS: &str = "a work-item may read what another writes";
const DURING_COPY: &str = "it is accessed while an asynchronous copy may be under way";
const UNKNOWN_OBJECT: &str = "it is not known what a pointer points into";
const TOO_LARGE: &str = "the kernel is too large for the proof";

/// What work-items can race on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    Object(ObjectId),
    /// This parameter of the kernel.
    Image(u32),
}

pub struct Races {
    pub conditions: RaceConditions,
    /// What no usual launch is proved to be free of races on.
    pub unproved: Vec<(Shared, Obstacle)>,
}

#[derive(Clone, Copy)]
pub struct Obstacle {
    /// The accesses that could not be told apart. They may be one.
    pub sites: Option<[SiteId; 2]>,
    pub reason: &'static str,
}

type Freedom = Result<Condition, Obstacle>;

pub fn prove(walker: &mut Walker) -> Races {
    let outcomes = if walker.gave_up() {
        abandoned(walker.module)
    } else {
        let walked = walker.solver.work;
        let outcomes = outcomes(walker);
        walker.solver.work = walked;
        outcomes
    };
    let objects = outcomes
        .iter()
        .filter_map(|(shared, outcome)| match shared {
            Shared::Object(object) => Some((*object, outcome.unwrap_or(Condition::FALSE))),
            Shared::Image(_) => None,
        });
    let conditions = race_conditions(&mut walker.solver, objects);
    let unproved = outcomes.into_iter();
    let unproved = unproved.filter_map(|(shared, outcome)| Some((shared, outcome.err()?)));
    Races {
        conditions,
        unproved: unproved.collect(),
    }
}

/// Every object that work-items share, and every image that they write.
fn all_shared(module: &Module) -> Vec<Shared> {
    let objects = module.pool.objects.iter();
    let objects = objects.filter(|(_, object)| touch::is_shared(object.space));
    let mut all: Vec<_> = objects.map(|(id, _)| Shared::Object(id)).collect();

    if module.any(|it| matches!(it.effect(), Some(Effect::Pixel(pixel)) if pixel.writes)) {
        all.extend(touch::images(module).map(Shared::Image));
    }
    all
}

fn is_writable(module: &Module, shared: Shared) -> bool {
    match shared {
        Shared::Object(object) => module.pool.objects[object].writable,
        Shared::Image(_) => true,
    }
}

fn abandoned(module: &Module) -> Vec<(Shared, Freedom)> {
    let too_large = Err(Obstacle {
        sites: None,
        reason: TOO_LARGE,
    });
    let outcome = |shared| match is_writable(module, shared) {
        true => (shared, too_large),
        false => (shared, Ok(Condition::TRUE)),
    };
    all_shared(module).into_iter().map(outcome).collect()
}

fn outcomes(walker: &mut Walker) -> Vec<(Shared, Freedom)> {
    let module = walker.module;
    let mut by_target: HashMap<Shared, Vec<&Touch>> = HashMap::new();
    for touch in &walker.findings.touches {
        by_target.entry(touch.target).or_default().push(touch);
    }
    let mut examiner = Examiner {
        module,
        one_value: OneValue::of(module),
        unfollowed: &walker.findings.unfollowed,
        prover: Prover::new(
            &mut walker.solver,
            &walker.launch,
            &walker.phases,
            observes_work_group(module, &Reach::of(module)),
        ),
    };

    // Those with few accesses come first, so that one with very many cannot use up their steps.
    let all = all_shared(module).into_iter().enumerate();
    let mut all: Vec<_> = all
        .map(|(place, shared)| (place, shared, by_target.remove(&shared).unwrap_or_default()))
        .collect();
    all.sort_by_key(|(_, _, touches)| touches.len());
    let outcomes: BTreeMap<_, _> = (all.into_iter())
        .map(|(place, shared, touches)| (place, (shared, examiner.outcome(shared, &touches))))
        .collect();
    outcomes.into_values().collect()
}

struct Examiner<'a> {
    module: &'a Module,
    one_value: OneValue,
    unfollowed: &'a [Unfollowed],
    prover: Prover<'a>,
}

impl Examiner<'_> {
    fn outcome(&mut self, shared: Shared, touches: &[&Touch]) -> Freedom {
        if !is_writable(self.module, shared) {
            return Ok(Condition::TRUE);
        }
        let (writing, reading): (Vec<&Touch>, Vec<&Touch>) =
            touches.iter().partition(|touch| touch.mode != Mode::Read);
        let mut free = self.all_followed(shared, !writing.is_empty())?;

        let is_local = matches!(shared, Shared::Object(object)
            if self.module.pool.objects[object].space == AddressSpace::Local);
        for (place, first) in writing.iter().enumerate() {
            for second in writing[place..].iter().chain(&reading) {
                let ordered = self.pair([first, second], is_local)?;
                free = self.prover.both(free, ordered);
            }
        }
        Ok(free)
    }

    /// The condition under which `touches` has every access that could race on it.
    fn all_followed(&mut self, shared: Shared, is_written: bool) -> Freedom {
        let mut followed = Condition::TRUE;
        for access in self.unfollowed {
            if access.may_reach(self.module, shared) && (access.writes || is_written) {
                let known = self.prover.usual(access.unless);
                if known == Condition::FALSE {
                    return Err(Obstacle {
                        sites: Some([access.site; 2]),
                        reason: UNKNOWN_OBJECT,
                    });
                }
                followed = self.prover.both(followed, known);
            }
        }
        Ok(followed)
    }

    fn pair(&mut self, touches: [&Touch; 2], is_local: bool) -> Freedom {
        let obstacle = |reason| Obstacle {
            sites: Some(touches.map(|touch| touch.site)),
            reason,
        };
        if !self.prover.take_step() {
            return Err(obstacle(TOO_LARGE));
        }
        if touches.iter().all(|touch| touch.mode == Mode::Atomic) || self.store_alike(touches) {
            return Ok(Condition::TRUE);
        }
        if self.is_during_copy(touches) {
            return Err(obstacle(DURING_COPY));
        }
        match self.prover.cannot_race(touches, is_local) {
            Condition::FALSE if !self.prover.take_step() => Err(obstacle(TOO_LARGE)),
            Condition::FALSE if touches.iter().any(|it| self.prover.depends_on_data(it)) => {
                Err(obstacle(FROM_DATA))
            }
            Condition::FALSE if touches[1].mode == Mode::Read => Err(obstacle(ONE_READS)),
            Condition::FALSE => Err(obstacle(BOTH_WRITE)),
            condition => Ok(condition),
        }
    }

    /// The refutation tells work-items apart, which is not enough where one access belongs to none.
    fn is_during_copy(&mut self, touches: [&Touch; 2]) -> bool {
        let [first, second] = touches.map(|touch| touch.site);
        let sites = &self.module.pool.sites;
        first != second
            && (sites[first].is_async || sites[second].is_async)
            && self.prover.timing(touches) != Timing::Ordered
    }

    /// Whether both store one value, and cannot overlap without covering the very same bytes.
    fn store_alike(&self, touches: [&Touch; 2]) -> bool {
        let [first, second] = touches.map(|touch| {
            let value = self.one_value.value(touch.site);
            match &touch.place {
                Place::Bytes(bytes) if touch.mode == Mode::Write && bytes.is_in_step => {
                    Some((value?, bytes.length, bytes.access.ty, &bytes.access.path))
                }
                _ => None,
            }
        });
        first.is_some() && first == second
    }
}
