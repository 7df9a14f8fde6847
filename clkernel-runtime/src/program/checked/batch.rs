//! First forms of several kernels in one program, since a driver takes far longer to start on a
//! program than to compile a small kernel.
//!
//! Nobody has said which kernels will be used. A short program is built whole, as `launch` would
//! build it. In a longer one the first kernel is built alone, and each that is found missing later
//! takes others along. A batch only saves time: a kernel that none can take, or whose batch fails, is
//! built alone.

use std::collections::{BTreeSet, HashMap};

use nanoserde::{DeBin, SerBin};

use super::form::Blueprint;
use super::macros::{self, Answers};
use super::printer::{Pick, Stages, Start};
use super::store;
use super::target::{Part, Target, guesses};
use crate::cache::Slot;
use crate::frontend::{LaunchFacts, Printout, Reading, Sanitize, Views, with_deep_stack};
use crate::program::pipeline::Purpose;

/// A warm start loads the whole of a batch for any of its kernels.
const MAX_KERNELS: usize = 64;

/// The bytes of text beyond which a kernel costs the driver much more than starting a program.
const MAX_TEXT: usize = 64 << 10;

/// The bytes of a source, with its guards, whose kernels together cost a driver about as much as a second start.
const SHORT_SOURCE: usize = 8 << 10;

/// The batches of one program under one set of options on one device.
#[derive(Default)]
pub(super) struct Batches {
    /// The kernels that have been asked for.
    asked: BTreeSet<usize>,
    /// The kernels that a batch has taken or has refused.
    considered: BTreeSet<usize>,
    /// Those that were built for another's sake, and have not been asked for yet.
    ready: HashMap<usize, Start>,
    /// What the cache has, once that has been read.
    stored: Option<Vec<Batch>>,
    /// What was known of the macros when a batch failed. Only with more is another worth trying.
    failed_with: Option<Answers>,
}

/// A kernel whose first form is wanted.
pub(super) struct Wanted<'a> {
    pub target: &'a Target<'a>,
    pub index: usize,
    /// What a kernel's first launch is sanitized with.
    pub checks: Sanitize,
    pub pick: Pick<'a>,
    /// Whether all the program's other kernels will be wanted too.
    pub with_all: bool,
}

#[derive(SerBin, DeBin)]
struct Batch {
    members: Vec<Member>,
    condition: [String; 2],
    answers: Answers,
}

#[derive(SerBin, DeBin)]
struct Member {
    index: usize,
    /// The default variant, for its plan. It has no text.
    default: Printout,
    facts: LaunchFacts,
    printout: Printout,
}

impl Batches {
    /// The kernel's first form, if a batch of this process or of the cache has it.
    pub(super) fn take(&mut self, wanted: &Wanted) -> Option<Start> {
        self.asked.insert(wanted.index);
        if !self.ready.contains_key(&wanted.index) && wanted.target.kernels.len() > 1 {
            let mut stored = self.stored(wanted).iter();
            let batch = stored.rfind(|batch| batch.indices().any(|index| index == wanted.index))?;
            let starts = batch.build(wanted.target)?;
            self.ready.extend(starts);
        }
        self.ready.remove(&wanted.index)
    }

    /// Builds the kernel's first form with those of others, or gives `None` to have it built alone.
    pub(super) fn build(&mut self, wanted: &Wanted, answers: &Answers) -> Option<Start> {
        if !self.ready.contains_key(&wanted.index) && self.failed_with.as_ref() != Some(answers) {
            let companions = self.companions(wanted);
            let batch = Batch::print(wanted, &companions, answers)?;
            let Some(starts) = batch.build(wanted.target) else {
                self.failed_with = Some(answers.clone());
                return None;
            };
            self.considered.extend(companions);
            self.ready.extend(starts);
            self.store(wanted, batch);
        }
        self.ready.remove(&wanted.index)
    }

    /// The kernels that follow the wanted one in the text, and are still to be built.
    fn companions(&mut self, wanted: &Wanted) -> Vec<usize> {
        let is_short = wanted.target.source_len() <= SHORT_SOURCE;
        if self.asked.len() == 1 && !wanted.with_all && !is_short {
            return Vec::new();
        }
        let stored: BTreeSet<_> = self
            .stored(wanted)
            .iter()
            .flat_map(Batch::indices)
            .collect();
        let taken = [&stored, &self.asked, &self.considered];
        let others = (wanted.index..wanted.target.kernels.len()).chain(0..wanted.index);
        let others = others.filter(|index| !taken.iter().any(|set| set.contains(index)));
        others.take(MAX_KERNELS - 1).collect()
    }

    fn stored(&mut self, wanted: &Wanted) -> &mut Vec<Batch> {
        let load = || store::load(&wanted.slot()?);
        (self.stored).get_or_insert_with(|| load().unwrap_or_default())
    }

    fn store(&mut self, wanted: &Wanted, batch: Batch) {
        let batches = self.stored(wanted);
        batches.push(batch);
        if let Some(slot) = wanted.slot() {
            let name = format!("plans of {} and others", wanted.target.kernels[0].name);
            store::save(&slot, name, wanted.target.device, batches);
        }
    }
}

impl Wanted<'_> {
    fn slot(&self) -> Option<Slot> {
        let variant = self.target.variant(LaunchFacts::default());
        (self.target).slot(&format!("all batches {variant:?} {:?}", self.checks))
    }
}

impl Batch {
    /// `None` unless it has the wanted kernel and another.
    fn print(wanted: &Wanted, companions: &[usize], answers: &Answers) -> Option<Self> {
        companions.first()?;
        let (target, reading) = (wanted.target, wanted.target.read(None, answers));
        let first = Member::print(target, &reading, wanted.index, wanted.pick)?;

        // Whoever names a work-group without need, or passes views, is likely to do so again.
        let names_groups = !first.facts.padded && Blueprint::of(&first.default).is_paddable();
        let views = first.facts.views.min(Views::Aligned);
        let checks = wanted.checks;
        let likely = |blueprint: &Blueprint| {
            let mut facts = blueprint.usual_facts(checks);
            facts.padded &= !names_groups;
            facts.views = views;
            facts
        };
        let print = |&index: &usize| Member::print(target, &reading, index, &likely);
        let others = with_deep_stack(|| Vec::from_iter(companions.iter().filter_map(print)));
        let mut members = vec![first];
        members.extend(others.ok()?);
        (members.len() > 1).then(|| Self {
            members,
            condition: macros::condition(guesses(&reading, answers)),
            answers: answers.clone(),
        })
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.index)
    }

    fn build(&self, target: &Target) -> Option<Vec<(usize, Start)>> {
        let parts = self.members.iter().map(|member| Part {
            kernel: &target.kernels[member.index],
            facts: member.facts,
            printout: &member.printout,
        });
        let forms = target.build(&Vec::from_iter(parts), &self.condition, 0, Purpose::Guess);
        let forms = forms.inspect_err(|error| {
            tracing::debug!(target: "clkernel::build", "the kernels are built one by one: {error}");
        });
        let starts = (self.members.iter().zip(forms.ok()?)).map(|(member, form)| Start {
            blueprint: Blueprint::of(&member.default),
            form: Some(form),
            stages: Stages::new(self.answers.clone()),
        });
        Some(self.indices().zip(starts).collect())
    }
}

impl Member {
    fn print(target: &Target, reading: &Reading, index: usize, pick: Pick) -> Option<Self> {
        let base = target.variant(LaunchFacts::default());
        let kernel = reading.shareable(&target.kernels[index], &base.driver)?;
        let default = Printout {
            text: String::new(),
            lines: Vec::new(),
            ..kernel.print(&base, "")?
        };
        let facts = pick(&Blueprint::of(&default));
        let printout = kernel.print(&target.variant(facts), &format!("k{index}_"))?;
        (printout.text.len() <= MAX_TEXT).then_some(Self {
            index,
            default,
            facts,
            printout,
        })
    }
}
