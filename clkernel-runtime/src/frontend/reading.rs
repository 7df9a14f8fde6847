//! One kernel as one device would read it, and its checked text.

use clkernel_checker::{
    Candidate, Checked, Driver, Location, LoweredKernel, Plan, ProvedKernel, Refusal,
    Transformation, Variant,
};
use clkernel_syntax::typed::{Assumption, FunctionId, Program};
use clkernel_syntax::{Bodies, Diagnostic, GUARD_FILE, Input, OVERRIDE_ERROR, Options};
use nanoserde::{DeBin, SerBin};

use super::compare::moved_parameter;
use super::snippet::snippet;
use crate::spec::{KernelSpec, ProgramSpec};
use crate::{Error, ErrorKind, Result};

/// A device's macro: its name, and its value if it is defined.
pub(crate) type Macro = (String, Option<String>);

/// One variant of a kernel, ready for a driver.
#[derive(Clone, SerBin, DeBin)]
pub struct Printout {
    pub text: String,
    /// For each `#line` of `text`: the line of `text` after it, and the file and line that it names.
    pub lines: Vec<(u32, String, u32)>,
    pub plan: Plan,
    pub outline: Outline,
}

/// What is the same for a kernel under every transformation.
#[derive(Clone, SerBin, DeBin)]
pub struct Outline {
    /// What `reqd_work_group_size` asks for.
    pub required_group: Option<[u64; 3]>,
    /// The arguments that can become constants.
    pub integer_inputs: Vec<super::Input>,
    /// The numbers that must be constants for the driver to build the kernel in good time.
    pub barrier_inputs: Vec<super::Input>,
    /// What [`LoweredKernel::openings`] gives.
    pub openings: Vec<Candidate>,
}

/// A kernel that needs its source no more.
pub(crate) struct Lowered {
    pub kernel: LoweredKernel,
    pub outline: Outline,
}

impl Printout {
    pub(crate) fn new(Checked { text, lines, plan }: Checked, outline: &Outline) -> Self {
        let lines = (lines.into_iter()).map(|run| (run.start, run.file.into_owned(), run.line));
        Self {
            text,
            lines: lines.collect(),
            plan,
            outline: outline.clone(),
        }
    }
}

/// A kernel that can be printed into one program with others.
pub(crate) struct Shareable {
    proved: ProvedKernel,
    outline: Outline,
}

impl Shareable {
    /// Every name in the text starts with `prefix`.
    pub(crate) fn print(&self, variant: &Variant, prefix: &str) -> Option<Printout> {
        let checked = self.proved.print_with_prefix(variant, prefix).ok()?;
        Some(Printout::new(checked, &self.outline))
    }
}

pub(crate) struct Reading<'a> {
    pub(super) program: Program,
    spec: &'a ProgramSpec,
}

impl<'a> Reading<'a> {
    /// `source` and `flags` are what the driver would get for an unchecked launch of `kernel`.
    /// Without a kernel, all bodies are read.
    pub(crate) fn new(
        spec: &'a ProgramSpec,
        kernel: Option<&KernelSpec>,
        (source, flags): (&str, &str),
        address_bits: u32,
        macros: Vec<Macro>,
    ) -> Self {
        let mut input = Input::new("<defines>", source, "");
        // A flag that only the driver knows cannot change how the text reads.
        (input.options, _) = Options::parse(flags);
        input.bodies = kernel.map_or(Bodies::All, |kernel| {
            Bodies::Kernel(kernel.name.to_string())
        });
        input.reads_disk = false;
        input.address_bits = address_bits;
        input.device_macros = macros;
        Self {
            program: clkernel_syntax::read(&input),
            spec,
        }
    }

    /// What was taken for granted of the device's macros.
    pub(crate) fn assumptions(&self) -> impl Iterator<Item = &Assumption> {
        let all = self.program.assumptions.iter();
        all.filter(|assumption| !assumption.name.starts_with("__clkernel"))
    }

    pub(crate) fn lower(&self, declared: &KernelSpec, driver: &Driver) -> Result<Lowered> {
        let (id, refused) = (self.sound_kernel(declared)?, |refusal| {
            self.refused(refusal)
        });
        let kernel = LoweredKernel::new(&self.program, id, driver.rounding).map_err(refused)?;
        let attributes = self.program.functions[id].kernel.unwrap_or_default();
        let outline = Outline {
            required_group: attributes.required_size,
            openings: kernel.openings(driver).map_err(refused)?,
            integer_inputs: kernel.integer_inputs(),
            barrier_inputs: kernel.barrier_inputs(driver).map_err(refused)?,
        };
        Ok(Lowered { kernel, outline })
    }

    pub(crate) fn refused(&self, refusal: Refusal) -> Error {
        let place = Location::new(self.program.place(refusal.extent));
        let message = format!(
            "it cannot be checked, because it uses {}\n{}\n\
             help: `unsafe launch` runs it as it is written",
            refusal.what,
            snippet(&place)
        );
        Error::new(ErrorKind::Uncheckable, message)
    }

    /// The kernel, proved, unless it is refused or could hold up the others in its program.
    pub(crate) fn shareable(&self, declared: &KernelSpec, driver: &Driver) -> Option<Shareable> {
        let Lowered { kernel, outline } = self.lower(declared, driver).ok()?;
        if !outline.barrier_inputs.is_empty() {
            return None;
        }
        let proved = kernel.prove(&Transformation::default()).ok()?;
        Some(Shareable { proved, outline })
    }

    /// The kernel, if it reaches no mistake and has the interface that Rust was compiled with.
    fn sound_kernel(&self, declared: &KernelSpec) -> Result<FunctionId> {
        let program = &self.program;
        let kernel = program.kernel(&declared.name);
        self.refuse_mistakes(kernel)?;

        let kernel = kernel.ok_or_else(|| Self::absent(declared))?;
        let parameters = program.functions[kernel].parameters.iter();
        let names: Vec<_> = parameters.map(|&id| &*program.variables[id].name).collect();
        if names.len() != declared.params.len() {
            let signature = format!("the signature of kernel `{}`", declared.name);
            return Err(disagreement(&signature));
        }
        check_parameter_order(declared, &names)?;
        Ok(kernel)
    }

    /// Fails if the program has a mistake that concerns `entry`.
    pub(super) fn refuse_mistakes(&self, entry: Option<FunctionId>) -> Result<()> {
        let program = &self.program;
        let reached = entry.iter().flat_map(|&entry| program.reached(entry));
        let in_bodies = reached.flat_map(|function| &program.functions[function].mistakes);
        let in_guards = (program.mistakes.iter()).filter(|found| self.guard(found).is_some());
        let mut mistakes = program.errors.iter().chain(in_bodies).chain(in_guards);
        if let Some(mistake) = mistakes.next() {
            return Err(self.explain(mistake));
        }
        Ok(())
    }

    /// What the guard protects that `mistake` lies in.
    fn guard(&self, mistake: &Diagnostic) -> Option<&str> {
        let place = self.program.sources.place(mistake.site);
        let phrase = self.spec.guards.get((place.line as usize).wrapping_sub(1));
        (place.file == GUARD_FILE).then(|| phrase.map_or("the interface", |phrase| phrase))
    }

    fn explain(&self, mistake: &Diagnostic) -> Error {
        if let Some(protected) = self.guard(mistake) {
            return disagreement(protected);
        }
        let place = Location::new(self.program.sources.place(mistake.site));
        // We wrote that line in place of the user's, so it is not quoted.
        let mut message = match mistake.message.starts_with(OVERRIDE_ERROR) {
            true => format!("{}:{}: {}", place.file, place.line, mistake.message),
            false => format!("{}\n{}", mistake.message, snippet(&place)),
        };
        if let Some(help) = &mistake.help {
            message += &format!("\nhelp: {help}");
        }
        let log = format!(
            "{}:{}:{}: error: {}\n",
            place.file, place.line, place.column, mistake.message
        );
        Error::new(ErrorKind::Build, message).with_build_log(log)
    }

    fn absent(declared: &KernelSpec) -> Error {
        let why = match &declared.condition {
            Some(condition) => format!("it is defined under `{condition}`, which does not hold"),
            None => "the program does not define it".into(),
        };
        Error::new(
            ErrorKind::Unsupported,
            format_args!("{why} for this device and these options"),
        )
    }
}

/// Fails if the device's version of a kernel has one of the declared parameters in another place.
pub(crate) fn check_parameter_order(declared: &KernelSpec, on_device: &[&str]) -> Result<()> {
    let names = declared.params.iter().map(|param| &*param.name);
    match moved_parameter(names, on_device) {
        Some(name) => Err(disagreement(&format!(
            "the position of parameter `{name}` of kernel `{}`",
            declared.name
        ))),
        None => Ok(()),
    }
}

fn disagreement(protected: &str) -> Error {
    Error::new(
        ErrorKind::Build,
        format_args!(
            "the device does not agree with Rust on {protected}\n\
             help: a run-time define, or a macro that only the device defines, makes it differ \
             from what the crate was compiled with"
        ),
    )
}
