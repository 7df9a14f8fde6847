//! One program with one set of options on one device: how to read it, and how to build printed text.

use std::borrow::Cow;
use std::sync::Arc;

use super::form::Form;
use super::macros::{self, Answers};
use crate::cache::Slot;
use crate::frontend::{Assumption, LaunchFacts, Printout, Reading, Variant, allows_flag};
use crate::program::BuildOptions;
use crate::program::pipeline::{self, Purpose};
use crate::program::recipe::Recipe;
use crate::spec::{KernelSpec, LineRun, ParamSpec, ProgramSpec};
use crate::variables::Variables;
use crate::{Device, Result};

pub(super) struct Target<'a> {
    pub device: &'a Device,
    pub kernels: &'a [KernelSpec],
    /// What the driver would get for an unchecked launch.
    original: Recipe<'a>,
    variables: Variables,
    /// The variant for a launch that needs nothing special.
    base: Variant,
}

/// One kernel's share of a printed program.
pub(super) struct Part<'a> {
    pub kernel: &'a KernelSpec,
    pub facts: LaunchFacts,
    pub printout: &'a Printout,
}

impl<'a> Target<'a> {
    pub(super) fn new(
        spec: &'a ProgramSpec,
        device: &'a Device,
        options: &BuildOptions,
        base: Variant,
    ) -> Result<Self> {
        let variables = Variables::read()?;
        Ok(Self {
            device,
            kernels: &spec.kernels,
            original: Recipe::new(spec, device, options, &variables.flags)?,
            variables,
            base,
        })
    }

    pub(super) fn variant(&self, launch: LaunchFacts) -> Variant {
        Variant {
            launch,
            ..self.base
        }
    }

    pub(super) fn source_len(&self) -> usize {
        self.original.source.len()
    }

    pub(super) fn flags(&self) -> String {
        printed_flags(&self.original.flags)
    }

    /// The same with a budget of registers, unless that is 0 or the user has set one.
    fn flags_with(&self, registers: u8) -> String {
        const FLAG: &str = "-cl-nv-maxrregcount";

        match self.flags() {
            flags if registers == 0 || flags.contains(FLAG) => flags,
            flags => format!("{flags} {FLAG}={registers}"),
        }
    }

    /// The place in the cache for what is derived from the program, and that `label` describes.
    pub(super) fn slot(&self, label: &str) -> Option<Slot> {
        let key = self.original.key(self.device).narrowed(label);
        Slot::open(&self.variables, key)
    }

    /// Reads the source for one kernel, or for all.
    pub(super) fn read(&self, kernel: Option<&KernelSpec>, answers: &Answers) -> Reading<'a> {
        let (recipe, name) = (&self.original, kernel.map(|kernel| &*kernel.name));
        tracing::debug!(target: "clkernel::check", kernel = name, "reading the source");
        let address_bits = self.device.info().address_bits;
        let macros = macros::expected(self.device, answers);
        let text = (&*recipe.source, &*recipe.flags);
        Reading::new(recipe.spec, kernel, text, address_bits, macros)
    }

    /// Builds the parts as one program, between the lines that [`macros::condition`] gave.
    pub(super) fn build(
        &self,
        parts: &[Part],
        condition: &[String; 2],
        registers: u8,
        purpose: Purpose,
    ) -> Result<Vec<Form>> {
        let spec = join(parts, condition);
        let recipe = Recipe {
            spec: &spec,
            source: Cow::Borrowed(&spec.source),
            added_lines: 0,
            flags: self.flags_with(registers),
            shown_options: self.original.shown_options.clone(),
            spirv: None,
            printed_from: Some(&self.original),
        };
        let built = pipeline::build(&recipe, self.device, &self.variables, purpose)?;
        macros::confirm(&built.program, self.device)?;

        let program = Arc::new((spec, built));
        let form = |(position, part): (usize, &Part)| Form {
            facts: part.facts,
            hidden: part.printout.plan.hidden.clone(),
            ballot_bytes: part.printout.plan.ballot_bytes,
            program: program.clone(),
            position,
        };
        Ok(parts.iter().enumerate().map(form).collect())
    }
}

/// What a reading took for granted without the device's word for it.
pub(super) fn guesses<'a>(
    reading: &'a Reading,
    answers: &'a Answers,
) -> impl Iterator<Item = &'a Assumption> {
    let assumptions = reading.assumptions();
    assumptions.filter(|assumption| !answers.contains_key(&assumption.name))
}

fn join(parts: &[Part], [before, after]: &[String; 2]) -> ProgramSpec {
    let (mut text, mut lines) = (before.clone(), Vec::new());
    let mut earlier = before.lines().count() as u32;
    for Part { printout, .. } in parts {
        lines.extend(printout.lines.iter().map(|(start, file, line)| LineRun {
            start: earlier + start,
            file: file.clone().into(),
            line: *line,
        }));
        text += &printout.text;
        earlier += printout.text.lines().count() as u32;
    }
    let name = match (&parts[0].kernel.name, parts.len() - 1) {
        (first, 0) => format!("checked {first}"),
        (first, others) => format!("checked {first} and {others} more"),
    };
    ProgramSpec {
        name: name.into(),
        source: (text + after).into(),
        lines: lines.into(),
        kernels: parts.iter().map(printed_kernel).collect(),
        ..ProgramSpec::default()
    }
}

fn printed_kernel(part: &Part) -> KernelSpec {
    let plan = &part.printout.plan;
    let hidden = plan.hidden.iter().map(|hidden| ParamSpec {
        name: format!("{hidden:?}").into(),
        is_constant: false,
        needs_64_bits: false,
    });
    KernelSpec {
        name: plan.entry.clone().into(),
        params: part.kernel.params.iter().cloned().chain(hidden).collect(),
        ..part.kernel.clone()
    }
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
