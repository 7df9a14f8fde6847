//! A program under test, made from text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use clkernel::__private::{Sanitize, TestSwitches, describe, program_under_test};
use clkernel::Program;
use clkernel_syntax::{Analysis, Guards, Input, Kernel, Options, Severity, analyze};

pub struct Subject {
    pub analysis: Rc<Analysis>,
    pub program: Program,
    name: String,
    switches: TestSwitches,
    twins: RefCell<HashMap<Twin, Rc<Subject>>>,
}

/// How another subject of the same text is run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Twin {
    /// As the tuner's candidate at this index.
    Candidate(usize),
    Sanitized,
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
        Ok(Self::of(name, analysis.into(), switches))
    }

    fn of(name: &str, analysis: Rc<Analysis>, switches: TestSwitches) -> Self {
        Self {
            program: program_under_test(describe(name, &analysis, Guards::With), switches),
            analysis,
            name: name.into(),
            switches,
            twins: RefCell::default(),
        }
    }

    pub fn twin(&self, twin: Twin) -> Rc<Self> {
        let mut switches = self.switches;
        match twin {
            Twin::Candidate(index) => switches.candidate = Some(index),
            Twin::Sanitized => switches.sanitize = Some(Sanitize::USUAL),
        }
        let new = || Self::of(&self.name, self.analysis.clone(), switches).into();
        self.twins
            .borrow_mut()
            .entry(twin)
            .or_insert_with(new)
            .clone()
    }

    pub fn kernel(&self, name: &str) -> Result<&Kernel, String> {
        let mut kernels = self.analysis.kernels.iter();
        let found = kernels.find(|kernel| kernel.name.text == name);
        found.ok_or_else(|| format!("there is no kernel `{name}`"))
    }
}
