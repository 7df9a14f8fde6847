//! From the user's source to a built variant of one kernel, in a program of its own.

use std::cell::OnceCell;

use nanoserde::{DeBin, SerBin};

use super::form::{Blueprint, Form};
use super::macros::{self, Answers};
use super::store;
use super::target::{Part, Target, guesses};
use crate::cache::Slot;
use crate::frontend::{LaunchFacts, Printout, Reading};
use crate::program::pipeline::Purpose;
use crate::spec::KernelSpec;
use crate::{Error, ErrorKind, Result};

/// Picks the form to build first.
pub(crate) type Pick<'a> = &'a dyn Fn(&Blueprint) -> LaunchFacts;

/// A kernel's first form, with the device's macros as they were known when it was printed.
pub(super) struct Start {
    pub blueprint: Blueprint,
    pub form: Form,
    pub answers: Answers,
}

/// A variant as the cache keeps it.
#[derive(SerBin, DeBin)]
struct Printed {
    printout: Printout,
    condition: [String; 2],
    answers: Answers,
}

pub(super) struct Printer<'a> {
    target: &'a Target<'a>,
    kernel: &'a KernelSpec,
    answers: Answers,
    /// Made only if the cache lacks a printout.
    reading: OnceCell<Reading<'a>>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(target: &'a Target<'a>, index: usize, answers: Answers) -> Self {
        Self {
            target,
            kernel: &target.kernels[index],
            answers,
            reading: OnceCell::new(),
        }
    }

    /// `None` unless the cache has the kernel's plan.
    pub(super) fn start_warm(&mut self, pick: Pick) -> Result<Option<Start>> {
        let Some(stored) = self.stored(LaunchFacts::default()) else {
            return Ok(None);
        };
        self.answers = stored.answers;
        let blueprint = Blueprint::of(&stored.printout);
        let form = self.later_form(pick(&blueprint), &blueprint)?;
        Ok(Some(self.start(blueprint, form)))
    }

    /// Any failure may come from a wrong guess at the device's macros. So it is believed only once
    /// the device has been asked for all that the reading relied on.
    pub(super) fn start_cold(&mut self, pick: Pick) -> Result<Start> {
        loop {
            let attempt = self.attempt(pick);
            let guessed = guesses(self.reading(), &self.answers);
            let guessed: Vec<_> = guessed.map(|guess| guess.name.clone()).collect();
            match attempt {
                Err(error) if is_verdict(&error) && !guessed.is_empty() => {
                    let answers = macros::ask(&guessed, self.target.device, &self.target.flags())?;
                    self.answers.extend(answers);
                    self.reading.take();
                }
                settled => return settled,
            }
        }
    }

    fn attempt(&self, pick: Pick) -> Result<Start> {
        let printed = self.print(LaunchFacts::default())?;
        let blueprint = Blueprint::of(&printed.printout);
        let purpose = match guesses(self.reading(), &self.answers).next() {
            Some(_) => Purpose::Guess,
            None => Purpose::Launch,
        };
        let form = match pick(&blueprint) {
            facts if facts == LaunchFacts::default() => self.build(facts, &printed, purpose)?,
            facts => self.fresh_form(facts, purpose)?,
        };
        self.store(LaunchFacts::default(), &printed);
        Ok(self.start(blueprint, form))
    }

    fn start(&self, blueprint: Blueprint, form: Form) -> Start {
        Start {
            blueprint,
            form,
            answers: self.answers.clone(),
        }
    }

    /// A further variant, under macros that a build has confirmed.
    pub(super) fn later_form(&self, facts: LaunchFacts, blueprint: &Blueprint) -> Result<Form> {
        let belongs = |stored: &Printed| stored.printout.plan.matches(&blueprint.plan);
        match self.stored(facts).filter(belongs) {
            Some(stored) => self.build(facts, &stored, Purpose::Launch),
            None => self.fresh_form(facts, Purpose::Launch),
        }
    }

    fn fresh_form(&self, facts: LaunchFacts, purpose: Purpose) -> Result<Form> {
        let printed = self.print(facts)?;
        let form = self.build(facts, &printed, purpose)?;
        self.store(facts, &printed);
        Ok(form)
    }

    fn reading(&self) -> &Reading<'a> {
        let read = || self.target.read(Some(self.kernel), &self.answers);
        self.reading.get_or_init(read)
    }

    fn print(&self, facts: LaunchFacts) -> Result<Printed> {
        let reading = self.reading();
        Ok(Printed {
            printout: reading.print(self.kernel, &self.target.variant(facts))?,
            condition: macros::condition(guesses(reading, &self.answers)),
            answers: self.answers.clone(),
        })
    }

    fn build(&self, facts: LaunchFacts, printed: &Printed, purpose: Purpose) -> Result<Form> {
        let part = Part {
            kernel: self.kernel,
            facts,
            printout: &printed.printout,
        };
        let mut forms = self.target.build(&[part], &printed.condition, purpose)?;
        Ok(forms.remove(0))
    }

    fn slot(&self, facts: LaunchFacts) -> Option<Slot> {
        let variant = self.target.variant(facts);
        (self.target).slot(&format!("{} {variant:?}", self.kernel.name))
    }

    fn stored(&self, facts: LaunchFacts) -> Option<Printed> {
        store::load(&self.slot(facts)?)
    }

    fn store(&self, facts: LaunchFacts, printed: &Printed) {
        if let Some(slot) = self.slot(facts) {
            let name = format!("plan of {}", self.kernel.name);
            store::save(&slot, name, self.target.device, printed);
        }
    }
}

/// Whether the error says something of the source, and not of the moment.
pub(in crate::program) fn is_verdict(error: &Error) -> bool {
    use ErrorKind::{Build, Uncheckable, Unsupported};
    matches!(error.kind(), Build | Uncheckable | Unsupported)
}
