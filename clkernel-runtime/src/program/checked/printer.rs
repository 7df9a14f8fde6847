//! From the user's source to a built variant of one kernel.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::macros::{self, Answers};
use super::{Form, Outline, store};
use crate::cache::Slot;
use crate::frontend::{Assumption, Printout, Reading, Variant, allows_flag};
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
        answers: Answers,
    ) -> Result<Self> {
        let variables = Variables::read()?;
        Ok(Self {
            device,
            kernel: &spec.kernels[index],
            original: Recipe::new(spec, device, options, &variables.flags)?,
            variables,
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
        base: Variant,
        pick: &dyn Fn(&Outline) -> Variant,
    ) -> Result<(Outline, Form)> {
        if let Some((printout, answers)) = self.stored(base) {
            self.answers = answers;
            let outline = outline(printout, base);
            let form = self.later_form(pick(&outline), &outline)?;
            return Ok((outline, form));
        }
        loop {
            let attempt = self.attempt(base, pick);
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

    fn attempt(
        &self,
        base: Variant,
        pick: &dyn Fn(&Outline) -> Variant,
    ) -> Result<(Outline, Form)> {
        let printout = self.print(base)?;
        let outline = outline(printout.clone(), base);
        let variant = pick(&outline);
        let form = if variant == base {
            self.build(base, printout.clone(), Purpose::Guess)?
        } else {
            self.fresh_form(variant, Purpose::Guess)?
        };
        self.store(base, &printout);
        Ok((outline, form))
    }

    /// A further variant, under macros that a build has confirmed.
    pub(super) fn later_form(&self, variant: Variant, outline: &Outline) -> Result<Form> {
        let belongs = |(printout, _): &(Printout, Answers)| {
            let mut plan = printout.plan.clone();
            plan.hidden.clone_from(&outline.plan.hidden);
            plan.ballot_bytes = outline.plan.ballot_bytes;
            plan == *outline.plan
        };
        match self.stored(variant).filter(belongs) {
            Some((printout, _)) => self.build(variant, printout, Purpose::Launch),
            None => self.fresh_form(variant, Purpose::Launch),
        }
    }

    fn fresh_form(&self, variant: Variant, purpose: Purpose) -> Result<Form> {
        let printout = self.print(variant)?;
        let form = self.build(variant, printout.clone(), purpose)?;
        self.store(variant, &printout);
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

    fn print(&self, variant: Variant) -> Result<Printout> {
        let mut printout = self.reading().print(self.kernel, &variant)?;
        let [before, after] = macros::condition(self.guesses());
        for (start, _, _) in &mut printout.lines {
            *start += before.lines().count() as u32;
        }
        printout.text = [before, printout.text, after].concat();
        Ok(printout)
    }

    fn build(&self, variant: Variant, printout: Printout, purpose: Purpose) -> Result<Form> {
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
            variant,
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

    fn flags(&self) -> String {
        printed_flags(&self.original.flags)
    }

    fn slot(&self, variant: Variant) -> Option<Slot> {
        let key = self.original.key(self.device);
        let key = key.narrowed(&format!("{} {variant:?}", self.kernel.name));
        Slot::open(&self.variables, key)
    }

    fn stored(&self, variant: Variant) -> Option<(Printout, Answers)> {
        store::load(&self.slot(variant)?)
    }

    fn store(&self, variant: Variant, printout: &Printout) {
        if let Some(slot) = self.slot(variant) {
            let name = format!("plan of {}", self.kernel.name);
            store::save(&slot, name, self.device, printout, &self.answers);
        }
    }
}

fn outline(printout: Printout, base: Variant) -> Outline {
    let size = |size: u64| size.try_into().unwrap_or(usize::MAX);
    Outline {
        required_group: printout.required_group.map(|group| group.map(size)),
        plan: Arc::new(printout.plan),
        base,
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
