//! From the user's source to a built variant of one kernel, in a program of its own.

use std::sync::Arc;

use nanoserde::{DeBin, SerBin};
use once_cell::sync::OnceCell;

use super::form::{Blueprint, Form};
use super::macros::{self, Answers};
use super::store;
use super::target::{Part, Target, guesses};
use crate::cache::Slot;
use crate::frontend::{
    Candidate, LaunchFacts, Lowered, Printout, ProvedKernel, Reading, Refusal, Sanitize,
    Transformation, Workload,
};
use crate::program::pipeline::Purpose;
use crate::spec::KernelSpec;
use crate::{Error, ErrorKind, Result};

/// Picks the form to build first.
pub(crate) type Pick<'a> = &'a dyn Fn(&Blueprint) -> LaunchFacts;

/// A kernel whose reading of the device's macros is confirmed.
pub(super) struct Start {
    pub blueprint: Blueprint,
    /// `None` for a kernel with barrier inputs, whose forms depend on a launch's numbers.
    pub form: Option<Form>,
    pub stages: Stages,
}

/// The checker's work on a kernel under one transformation. Each stage is done at most once, and
/// only if the cache lacks a printout. Clones share it.
#[derive(Clone)]
pub(super) struct Stages {
    /// The device's macros as they were known for the kernel's first form. All forms go by them.
    pub answers: Answers,
    pub transformation: Transformation,
    /// With the lines that test the guesses at those macros.
    lowered: Arc<OnceCell<(Lowered, [String; 2])>>,
    proved: Arc<OnceCell<ProvedKernel>>,
}

impl Stages {
    pub(super) fn new(answers: Answers) -> Self {
        Self {
            answers,
            transformation: Transformation::default(),
            lowered: Arc::default(),
            proved: Arc::default(),
        }
    }

    /// Those of the same kernel under another transformation.
    pub(super) fn under(&self, transformation: &Transformation) -> Self {
        Self {
            transformation: transformation.clone(),
            proved: Arc::default(),
            ..self.clone()
        }
    }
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
    stages: Stages,
    /// Made only to lower the kernel, or to say where a refusal lies.
    reading: OnceCell<Reading<'a>>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(target: &'a Target<'a>, index: usize, stages: Stages) -> Self {
        Self {
            target,
            kernel: &target.kernels[index],
            stages,
            reading: OnceCell::new(),
        }
    }

    /// `None` unless the cache has the kernel's plan.
    pub(super) fn start_warm(&mut self, pick: Pick) -> Result<Option<Start>> {
        let Some(stored) = self.stored(LaunchFacts::default()) else {
            return Ok(None);
        };
        self.stages = Stages::new(stored.answers);
        let blueprint = Blueprint::of(&stored.printout);
        let form = (blueprint.barrier_inputs.is_empty())
            .then(|| self.later_form(pick(&blueprint), &blueprint, Purpose::Launch));
        Ok(Some(self.start(blueprint, form.transpose()?)))
    }

    /// Any failure may come from a wrong guess at the device's macros. So it is believed only once
    /// the device has been asked for all that the reading relied on. The device is also asked if
    /// no form is built that would confirm the guesses.
    pub(super) fn start_cold(&mut self, pick: Pick) -> Result<Start> {
        loop {
            let attempt = self.attempt(pick);
            let is_in_doubt = match &attempt {
                Ok((_, start)) => start.form.is_none(),
                Err(error) => is_verdict(error),
            };
            let guessed = guesses(self.reading(), &self.stages.answers);
            let guessed: Vec<_> = guessed.map(|guess| guess.name.clone()).collect();
            if !is_in_doubt || guessed.is_empty() {
                let (printed, start) = attempt?;
                self.store(LaunchFacts::default(), &printed);
                return Ok(start);
            }
            let mut answers = self.stages.answers.clone();
            answers.extend(macros::ask(
                &guessed,
                self.target.device,
                &self.target.flags(),
            )?);
            self.stages = Stages::new(answers);
            self.reading.take();
        }
    }

    fn attempt(&self, pick: Pick) -> Result<(Printed, Start)> {
        let printed = self.print(LaunchFacts::default())?;
        let blueprint = Blueprint::of(&printed.printout);
        if !blueprint.barrier_inputs.is_empty() {
            return Ok((printed, self.start(blueprint, None)));
        }
        let purpose = match guesses(self.reading(), &self.stages.answers).next() {
            Some(_) => Purpose::Guess,
            None => Purpose::Launch,
        };
        let form = match pick(&blueprint) {
            facts if facts == LaunchFacts::default() => self.build(facts, &printed, purpose)?,
            facts => self.fresh_form(facts, purpose)?,
        };
        Ok((printed, self.start(blueprint, Some(form))))
    }

    fn start(&self, blueprint: Blueprint, form: Option<Form>) -> Start {
        Start {
            blueprint,
            form,
            stages: self.stages.clone(),
        }
    }

    /// That of a further transformation, under macros that have been confirmed.
    pub(super) fn blueprint(&self) -> Result<Blueprint> {
        let facts = LaunchFacts::default();
        let printed = match self.stored(facts) {
            Some(stored) => stored,
            None => (self.print(facts)).inspect(|printed| self.store(facts, printed))?,
        };
        Ok(Blueprint::of(&printed.printout))
    }

    /// A further variant, under macros that have been confirmed.
    pub(super) fn later_form(
        &self,
        facts: LaunchFacts,
        blueprint: &Blueprint,
        purpose: Purpose,
    ) -> Result<Form> {
        let belongs = |stored: &Printed| stored.printout.plan.matches(&blueprint.plan);
        match self.stored(facts).filter(belongs) {
            Some(stored) => self.build(facts, &stored, purpose),
            None => self.fresh_form(facts, purpose),
        }
    }

    pub(super) fn candidates(&self, workload: &Workload) -> Result<Vec<Candidate>> {
        let driver = self.target.variant(LaunchFacts::default()).driver;
        let candidates = self.lowered()?.0.kernel.candidates(workload, &driver);
        candidates.map_err(|refusal| self.refused(refusal))
    }

    fn fresh_form(&self, facts: LaunchFacts, purpose: Purpose) -> Result<Form> {
        let printed = self.print(facts)?;
        match self.build(facts, &printed, purpose) {
            Err(error) if error.kind() == ErrorKind::Build && facts.sanitize.any() => {
                self.unsanitized_form(facts, purpose, &error)
            }
            built => built.inspect(|_| self.store(facts, &printed)),
        }
    }

    /// Serves in place of a sanitized form that the driver cannot build, since no sound launch may
    /// fail for those checks.
    fn unsanitized_form(
        &self,
        facts: LaunchFacts,
        purpose: Purpose,
        cause: &Error,
    ) -> Result<Form> {
        let plain = LaunchFacts {
            sanitize: Sanitize::NONE,
            ..facts
        };
        let form = self.build(facts, &self.print(plain)?, purpose)?;
        let name = &self.kernel.name;
        tracing::warn!(target: "clkernel::check", "kernel `{name}` is not sanitized: {cause}");
        Ok(form)
    }

    fn reading(&self) -> &Reading<'a> {
        let read = || self.target.read(Some(self.kernel), &self.stages.answers);
        self.reading.get_or_init(read)
    }

    fn refused(&self, refusal: Refusal) -> Error {
        self.reading().refused(refusal)
    }

    fn lowered(&self) -> Result<&(Lowered, [String; 2])> {
        self.stages.lowered.get_or_try_init(|| {
            let (reading, base) = (self.reading(), self.target.variant(LaunchFacts::default()));
            let condition = macros::condition(guesses(reading, &self.stages.answers));
            Ok((reading.lower(self.kernel, &base.driver)?, condition))
        })
    }

    fn print(&self, facts: LaunchFacts) -> Result<Printed> {
        let (lowered, condition) = self.lowered()?;
        let prove = || lowered.kernel.prove(&self.stages.transformation);
        let checked = (self.stages.proved.get_or_try_init(prove))
            .and_then(|proved| proved.print(&self.target.variant(facts)))
            .map_err(|refusal| self.refused(refusal))?;
        Ok(Printed {
            printout: Printout::new(checked, &lowered.outline),
            condition: condition.clone(),
            answers: self.stages.answers.clone(),
        })
    }

    fn build(&self, facts: LaunchFacts, printed: &Printed, purpose: Purpose) -> Result<Form> {
        let part = Part {
            kernel: self.kernel,
            facts,
            printout: &printed.printout,
        };
        let registers = self.stages.transformation.registers;
        let mut forms = (self.target).build(&[part], &printed.condition, registers, purpose)?;
        Ok(forms.remove(0))
    }

    fn slot(&self, facts: LaunchFacts) -> Option<Slot> {
        let (variant, transformation) = (self.target.variant(facts), &self.stages.transformation);
        (self.target).slot(&format!(
            "{} {variant:?} {transformation:?}",
            self.kernel.name
        ))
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
