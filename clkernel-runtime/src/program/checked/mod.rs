//! The checked forms of a kernel, each printed as a program of its own and built like any other.
//!
//! | Module | Job |
//! | --- | --- |
//! | `printer` | From the user's source to a built variant |
//! | `variant` | What the checker is told of a driver and of a test |
//! | `function` | An exported function's text, for the algorithms |
//! | `macros` | Guessing the device's macros, and asking for them |
//! | `store` | Printed text and plans in the cache, so that a warm start reads no C |

mod function;
mod macros;
mod printer;
mod store;
mod variant;

use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

pub(super) use self::function::check_function;
pub(super) use self::macros::Answers;
use self::printer::Printer;
pub use self::variant::TestSwitches;
use super::cell::{BuildCell, lasting};
use super::pipeline::Built;
use super::{BuildOptions, Program, kernels};
use crate::frontend::{Hidden, LaunchFacts, Plan};
use crate::launch::Trial;
use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::{Device, Result, driver};

/// After this many sets of failed conditions, one variant serves all further ones.
const MAX_FALLBACKS: usize = 3;

/// What all forms of a kernel have in common.
#[derive(Clone)]
pub(crate) struct Blueprint {
    pub plan: Arc<Plan>,
    pub required_group: Option<[usize; 3]>,
    pub trial: Arc<Trial>,
}

/// Which kernel, of which text.
pub(super) struct Source {
    /// The program's description, if the options replace files in it.
    pub replaced: Option<Arc<ProgramSpec>>,
    pub options: BuildOptions,
    pub index: usize,
}

impl Source {
    fn printer<'a>(
        &'a self,
        program: &'a Program,
        device: &'a Device,
        answers: Answers,
    ) -> Result<Printer<'a>> {
        let spec = self.replaced.as_deref().unwrap_or(program.spec());
        let base = variant::for_device(device, program.switches());
        Printer::new(spec, self.index, device, &self.options, base, answers)
    }
}

/// One kernel under one set of options on one device.
pub(crate) struct SafeKernel {
    pub blueprint: Blueprint,
    source: Source,
    /// The device's macros as they were known when `blueprint` was made. All variants go by them.
    answers: Answers,
    forms: Mutex<Vec<(LaunchFacts, Arc<BuildCell<Form>>)>>,
}

/// A variant that has been built.
pub(crate) struct Form {
    pub facts: LaunchFacts,
    pub hidden: Vec<Hidden>,
    pub ballot_bytes: u64,
    spec: ProgramSpec,
    built: Built,
}

impl SafeKernel {
    /// Also builds the variant that `first` picks, since a build is what confirms the macros.
    pub(super) fn new(
        program: &Program,
        source: Source,
        device: &Device,
        known: &Mutex<Answers>,
        first: &dyn Fn(&Blueprint) -> LaunchFacts,
    ) -> Result<Self> {
        let answers = lock(known).clone();
        let mut printer = source.printer(program, device, answers)?;
        let (blueprint, form) = printer.first_form(first)?;
        let answers = printer.into_answers();
        lock(known).extend(answers.clone());

        let facts = form.facts;
        let cell = OnceCell::with_value(Ok(Arc::new(form)));
        Ok(Self {
            blueprint,
            source,
            answers,
            forms: Mutex::new(vec![(facts, Arc::new(cell))]),
        })
    }

    /// A form that serves a launch which needs `wanted`, built now if there is none.
    pub(crate) fn form(
        &self,
        program: &Program,
        device: &Device,
        wanted: LaunchFacts,
    ) -> Result<Arc<Form>> {
        let (facts, cell) = self.cell(wanted);
        let form = lasting(&cell, || {
            let printer = self.source.printer(program, device, self.answers.clone())?;
            printer.later_form(facts, &self.blueprint)
        });
        form.cloned()
    }

    fn cell(&self, mut wanted: LaunchFacts) -> (LaunchFacts, Arc<BuildCell<Form>>) {
        let mut forms = lock(&self.forms);
        if let Some(found) = forms.iter().find(|(facts, _)| serves(facts, &wanted)) {
            return found.clone();
        }
        let fallbacks = forms.iter().filter(|(facts, _)| facts.doubted != 0);
        if wanted.doubted != 0 && fallbacks.count() >= MAX_FALLBACKS {
            wanted.doubted = u64::MAX;
        }
        let cell = Arc::default();
        forms.push((wanted, Arc::clone(&cell)));
        (wanted, cell)
    }
}

/// A launch whose conditions all hold gets its own facts, which is the fast one.
#[inline]
pub(crate) fn serves(facts: &LaunchFacts, wanted: &LaunchFacts) -> bool {
    let covers = match wanted.doubted {
        0 => facts.doubted == 0,
        doubted => facts.doubted & doubted == doubted,
    };
    let rest = |facts: &LaunchFacts| LaunchFacts {
        doubted: 0,
        ..*facts
    };
    covers && rest(facts) == rest(wanted)
}

impl Form {
    /// A fresh kernel object.
    pub(crate) fn kernel(&self, device: &Device) -> Result<driver::Kernel> {
        kernels::create(&self.built, device, &self.spec, 0)
    }
}
