//! A program under test, made from text.

use clkernel::__private::{TestSwitches, describe, program_under_test};
use clkernel::Program;
use clkernel_syntax::{Analysis, Guards, Input, Kernel, Options, Severity, analyze};

pub struct Subject {
    pub analysis: Analysis,
    pub program: Program,
}

/// The interface of the program in `input`, or its first error.
pub fn interface(mut input: Input, options: &str) -> Result<Analysis, String> {
    let (options, errors) = Options::parse(options);
    if let Some(error) = errors.into_iter().next() {
        return Err(error.message);
    }
    input.options = options;
    let analysis = analyze(&input);
    let mut diagnostics = analysis.diagnostics.iter();
    match diagnostics.find(|each| each.severity == Severity::Error) {
        Some(error) => Err(error.render(&analysis.sources)),
        None => Ok(analysis),
    }
}

impl Subject {
    pub fn new(
        name: &str,
        source: &str,
        options: &str,
        switches: TestSwitches,
    ) -> Result<Self, String> {
        let analysis = interface(Input::new(name, source, "."), options)?;
        Ok(Self {
            program: program_under_test(describe(name, &analysis, Guards::With), switches),
            analysis,
        })
    }

    pub fn kernel(&self, name: &str) -> Result<&Kernel, String> {
        let mut kernels = self.analysis.kernels.iter();
        let found = kernels.find(|kernel| kernel.name.text == name);
        found.ok_or_else(|| format!("there is no kernel `{name}`"))
    }
}
