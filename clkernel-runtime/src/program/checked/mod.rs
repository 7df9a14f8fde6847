//! The checked forms of a program's kernels, which are printed as programs and built like any other.
//!
//! | Module | Job |
//! | --- | --- |
//! | `printer` | From the user's source to a built variant of one kernel |
//! | `batch` | The first forms of several kernels in one program |
//! | `target` | What those two share: reading the source, and building printed text |
//! | `form` | What they give |
//! | `variant` | What the checker is told of a driver and of a test |
//! | `trial` | Which launches are sanitized |
//! | `function` | An exported function's text, for the algorithms |
//! | `macros` | Guessing the device's macros, and asking for them |
//! | `store` | Printed text and plans in the cache, so that a warm start reads no C |

mod batch;
mod form;
mod function;
mod macros;
mod printer;
mod store;
mod target;
mod trial;
mod variant;

use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use self::batch::{Batches, Wanted};
pub(crate) use self::form::{Blueprint, Form, serves};
pub(super) use self::function::check_function;
use self::macros::Answers;
pub(crate) use self::printer::Pick;
pub(super) use self::printer::is_verdict;
use self::printer::{Printer, Start};
use self::target::Target;
pub(crate) use self::trial::{Trial, first_checks};
pub use self::variant::TestSwitches;
use super::cell::{BuildCell, lasting};
use super::options::BuildOptions;
use crate::frontend::LaunchFacts;
use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::{Device, Result};

/// After this many sets of failed conditions, one variant serves all further ones.
const MAX_FALLBACKS: usize = 3;

/// Which kernel, of which text.
pub(super) struct Source {
    /// The program's description, if the options replace files in it.
    pub replaced: Option<Arc<ProgramSpec>>,
    pub options: BuildOptions,
    pub switches: TestSwitches,
    pub index: usize,
}

impl Source {
    fn target<'a>(&'a self, own: &'a ProgramSpec, device: &'a Device) -> Result<Target<'a>> {
        let spec = self.replaced.as_deref().unwrap_or(own);
        let base = variant::for_device(device, &self.switches);
        Target::new(spec, device, &self.options, base)
    }
}

/// What the kernels of one program share, under one set of options on one device.
#[derive(Default)]
pub(super) struct Shared {
    answers: Mutex<Answers>,
    /// It is locked while a batch is built, so that no kernel gets into two.
    batches: Mutex<Batches>,
}

impl Shared {
    fn start(&self, wanted: &Wanted) -> Result<Start> {
        if let Some(start) = lock(&self.batches).take(wanted) {
            return Ok(start);
        }
        let answers = lock(&self.answers).clone();
        let mut printer = Printer::new(wanted.target, wanted.index, answers.clone());
        if let Some(start) = printer.start_warm(wanted.pick)? {
            return Ok(start);
        }
        let in_batch = lock(&self.batches).build(wanted, &answers);
        in_batch.map_or_else(|| printer.start_cold(wanted.pick), Ok)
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

impl SafeKernel {
    /// Also builds the variant that `pick` chooses, since a build is what confirms the macros.
    /// `with_all` says that the program's other kernels will be wanted too.
    pub(super) fn new(
        own: &ProgramSpec,
        source: Source,
        device: &Device,
        shared: &Shared,
        pick: Pick,
        with_all: bool,
    ) -> Result<Self> {
        let start = shared.start(&Wanted {
            target: &source.target(own, device)?,
            index: source.index,
            checks: first_checks(&source.switches)?.0,
            pick,
            with_all,
        })?;
        lock(&shared.answers).extend(start.answers.clone());

        let facts = start.form.facts;
        let cell = OnceCell::with_value(Ok(Arc::new(start.form)));
        Ok(Self {
            blueprint: start.blueprint,
            source,
            answers: start.answers,
            forms: Mutex::new(vec![(facts, Arc::new(cell))]),
        })
    }

    /// A form that serves a launch which needs `wanted`, built now if there is none.
    pub(crate) fn form(
        &self,
        own: &ProgramSpec,
        device: &Device,
        wanted: LaunchFacts,
    ) -> Result<Arc<Form>> {
        let (facts, cell) = self.cell(wanted);
        let form = lasting(&cell, || {
            let target = self.source.target(own, device)?;
            let printer = Printer::new(&target, self.source.index, self.answers.clone());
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
