//! From the user's source to a built variant of one kernel.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::macros::{self, Answers};
use super::{Blueprint, Form, store};
use crate::cache::Slot;
use crate::frontend::{Assumption, LaunchFacts, Printout, Reading, Variant, allows_flag};
use crate::program::BuildOptions;
use crate::program::pipeline::{self, Purpose};
use crate::program::recipe::Recipe;
use crate::spec::{KernelSpec, LineRun, ParamSpec, ProgramSpec};
use crate::variables::Variables;
use crate::{Device, Error, ErrorKind, Result};

pub(super) struct Printer<'a> {
    device: &'a Device,
    kernel: &'a KernelSpec,
    /// What the driver would get for an unchecked launch.
    original: Recipe<'a>,
    variables: Variables,
    /// The variant for a launch that needs nothing special.
    base: Variant,
    answers: Answers,
    /// Made only if the cache lacks a printout.
    reading: OnceCell<Reading<'a>>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        spec: &'a ProgramSpec,
        index: usize,
        device: &'a Device,
        options: &BuildOptions,
        base: Variant,
        answers: Answers,
    ) -> Result<Self> {
        let variables = Variables::read()?;
        Ok(Self {
            device,
            kernel: &spec.kernels[index],
            original: Recipe::new(spec, device, options, &variables.flags)?,
            variables,
            base,
            answers,
            reading: OnceCell::new(),
        })
    }

    pub(super) fn into_answers(self) -> Answers {
        self.answers
    }

    /// Any failure may come from a wrong guess at the device's macros. So it is believed only once
    /// the device has been asked for all that the reading relied on.
    pub(super) fn first_form(
        &mut self,
        pick: &dyn Fn(&Blueprint) -> LaunchFacts,
    ) -> Result<(Blueprint, Form)> {
        if let Some((printout, answers)) = self.stored(LaunchFacts::default()) {
            self.answers = answers;
            let blueprint = blueprint(printout);
            let form = self.later_form(pick(&blueprint), &blueprint)?;
            return Ok((blueprint, form));
        }
        loop {
            let attempt = self.attempt(pick);
            let guessed: Vec<_> = self.guesses().map(|guess| guess.name.clone()).collect();
            match attempt {
                Err(error) if is_verdict(&error) && !guessed.is_empty() => {
                    let answers = macros::ask(&guessed, self.device, &self.flags())?;
                    self.answers.extend(answers);
                    self.reading.take();
                }
                settled => return settled,
            }
        }
    }

    fn attempt(&self, pick: &dyn Fn(&Blueprint) -> LaunchFacts) -> Result<(Blueprint, Form)> {
        let printout = self.print(LaunchFacts::default())?;
        let blueprint = blueprint(printout.clone());
        let facts = pick(&blueprint);
        let form = if facts == LaunchFacts::default() {
            self.build(LaunchFacts::default(), printout.clone(), Purpose::Guess)?
        } else {
            self.fresh_form(facts, Purpose::Guess)?
        };
        self.store(LaunchFacts::default(), &printout);
        Ok((blueprint, form))
    }

    /// A further variant, under macros that a build has confirmed.
    pub(super) fn later_form(&self, facts: LaunchFacts, blueprint: &Blueprint) -> Result<Form> {
        let belongs = |(printout, _): &(Printout, Answers)| printout.plan.matches(&blueprint.plan);
        match self.stored(facts).filter(belongs) {
            Some((printout, _)) => self.build(facts, printout, Purpose::Launch),
            None => self.fresh_form(facts, Purpose::Launch),
        }
    }

    fn fresh_form(&self, facts: LaunchFacts, purpose: Purpose) -> Result<Form> {
        let printout = self.print(facts)?;
        let form = self.build(facts, printout.clone(), purpose)?;
        self.store(facts, &printout);
        Ok(form)
    }

    fn reading(&self) -> &Reading<'a> {
        self.reading.get_or_init(|| {
            let Recipe { spec, source, flags, .. } = &self.original;
            tracing::debug!(target: "clkernel::check", kernel = &*self.kernel.name, "reading the source");
            let address_bits = self.device.info().address_bits;
            let macros = macros::expected(self.device, &self.answers);
            Reading::new(spec, Some(self.kernel), (source, flags), address_bits, macros)
        })
    }

    /// What the reading took for granted without the device's word for it.
    fn guesses(&self) -> impl Iterator<Item = &Assumption> {
        let assumptions = self.reading().assumptions();
        assumptions.filter(|assumption| !self.answers.contains_key(&assumption.name))
    }

    fn print(&self, facts: LaunchFacts) -> Result<Printout> {
        let mut printout = self.reading().print(self.kernel, &self.variant(facts))?;
        let [before, after] = macros::condition(self.guesses());
        for (start, _, _) in &mut printout.lines {
            *start += before.lines().count() as u32;
        }
        printout.text = [before, printout.text, after].concat();
        Ok(printout)
    }

    fn build(&self, facts: LaunchFacts, printout: Printout, purpose: Purpose) -> Result<Form> {
        let purpose = match purpose {
            Purpose::Guess if self.guesses().next().is_none() => Purpose::Launch,
            purpose => purpose,
        };
        let (hidden, ballot_bytes) = (printout.plan.hidden.clone(), printout.plan.ballot_bytes);
        let spec = self.describe(printout);
        let recipe = Recipe {
            spec: &spec,
            source: Cow::Borrowed(&spec.source),
            added_lines: 0,
            flags: self.flags(),
            shown_options: self.original.shown_options.clone(),
            spirv: None,
            printed_from: Some(&self.original),
        };
        let built = pipeline::build(&recipe, self.device, &self.variables, purpose)?;
        macros::confirm(&built.program, self.device)?;
        Ok(Form {
            facts,
            hidden,
            ballot_bytes,
            spec,
            built,
        })
    }

    fn describe(
        &self,
        Printout {
            text, lines, plan, ..
        }: Printout,
    ) -> ProgramSpec {
        let hidden = plan.hidden.iter().map(|hidden| ParamSpec {
            name: format!("{hidden:?}").into(),
            is_constant: false,
            needs_64_bits: false,
        });
        let kernel = KernelSpec {
            name: plan.entry.clone().into(),
            params: self.kernel.params.iter().cloned().chain(hidden).collect(),
            ..self.kernel.clone()
        };
        let lines = lines.into_iter().map(|(start, file, line)| LineRun {
            start,
            file: file.into(),
            line,
        });
        ProgramSpec {
            name: format!("checked {}", self.kernel.name).into(),
            source: text.into(),
            lines: lines.collect(),
            kernels: vec![kernel].into(),
            ..ProgramSpec::default()
        }
    }

    fn variant(&self, launch: LaunchFacts) -> Variant {
        Variant {
            launch,
            ..self.base
        }
    }

    fn flags(&self) -> String {
        printed_flags(&self.original.flags)
    }

    fn slot(&self, facts: LaunchFacts) -> Option<Slot> {
        let key = self.original.key(self.device);
        let key = key.narrowed(&format!("{} {:?}", self.kernel.name, self.variant(facts)));
        Slot::open(&self.variables, key)
    }

    fn stored(&self, facts: LaunchFacts) -> Option<(Printout, Answers)> {
        store::load(&self.slot(facts)?)
    }

    fn store(&self, facts: LaunchFacts, printout: &Printout) {
        if let Some(slot) = self.slot(facts) {
            let name = format!("plan of {}", self.kernel.name);
            store::save(&slot, name, self.device, printout, &self.answers);
        }
    }
}

fn blueprint(printout: Printout) -> Blueprint {
    let size = |size: u64| size.try_into().unwrap_or(usize::MAX);
    Blueprint {
        required_group: printout.required_group.map(|group| group.map(size)),
        plan: Arc::new(printout.plan),
        trial: Arc::default(),
    }
}

/// Whether the error says something of the source, and not of the moment.
fn is_verdict(error: &Error) -> bool {
    use ErrorKind::{Build, Uncheckable, Unsupported};
    matches!(error.kind(), Build | Uncheckable | Unsupported)
}

/// The original's flags that printed text may have. A `-D` among them is the driver's own need.
pub(super) fn printed_flags(original: &str) -> String {
    let flags = original.split(' ');
    let is_old_standard = |flag| ["-cl-std=CL1.0", "-cl-std=CL1.1"].contains(&flag);
    let kept: Vec<_> = flags
        .map(|flag| {
            if is_old_standard(flag) {
                "-cl-std=CL1.2"
            } else {
                flag
            }
        })
        .filter(|flag| allows_flag(flag) || flag.starts_with("-D__opencl_c_"))
        .collect();
    kept.join(" ")
}
