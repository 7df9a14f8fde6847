//! The checked forms of a program's kernels, which are printed as programs and built like any other.
//!
//! | Module | Job |
//! | --- | --- |
//! | `source` | Which kernel, of which text |
//! | `version` | A kernel under one transformation, with its forms |
//! | `printer` | From the user's source to a built variant of one kernel |
//! | `batch` | The first forms of several kernels in one program |
//! | `target` | What those two share: reading the source, and building printed text |
//! | `form` | What they give |
//! | `variant` | What the checker is told of a driver and of a test |
//! | `trial` | Which launches are sanitized |
//! | `tunings` | What the tuner has found |
//! | `function` | An exported function's text, for the algorithms |
//! | `macros` | Guessing the device's macros, and asking for them |
//! | `store` | Printed text and plans in the cache, so that a warm start reads no C |

mod batch;
mod form;
mod function;
mod macros;
mod printer;
mod source;
mod store;
mod target;
mod trial;
mod tunings;
mod variant;
mod version;

use std::sync::{Arc, Mutex};

use self::batch::{Batches, Wanted};
pub(crate) use self::form::{Blueprint, Form, serves};
pub(super) use self::function::check_function;
use self::macros::Answers;
pub(crate) use self::printer::Pick;
pub(super) use self::printer::is_verdict;
use self::printer::{Printer, Stages, Start};
pub(super) use self::source::Source;
pub(crate) use self::trial::{Trial, first_checks};
use self::tunings::Tunings;
pub(crate) use self::tunings::{Contender, Tuning};
pub use self::variant::TestSwitches;
pub(crate) use self::version::Version;
use super::cell::{BuildCell, lasting};
use crate::frontend::Transformation;
use crate::lock::lock;
use crate::{Device, Result};

/// For one kernel. The oldest goes first, though it lives on while a queue launches it.
const MAX_VERSIONS: usize = 32;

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
        let mut printer = Printer::new(wanted.target, wanted.index, Stages::new(answers.clone()));
        if let Some(start) = printer.start_warm(wanted.pick)? {
            return Ok(start);
        }
        let in_batch = lock(&self.batches).build(wanted, &answers);
        in_batch.map_or_else(|| printer.start_cold(wanted.pick), Ok)
    }
}

/// One kernel under one set of options on one device.
pub(crate) struct SafeKernel {
    /// Its plan judges every launch first.
    pub untransformed: Arc<Version>,
    pub tunings: Tunings,
    transformed: Mutex<Vec<(Transformation, Arc<BuildCell<Version>>)>>,
}

impl SafeKernel {
    /// Also builds the variant that `pick` chooses, since a build is what confirms the macros.
    /// `with_all` says that the program's other kernels will be wanted too.
    pub(super) fn new(
        source: Source,
        device: &Device,
        shared: &Shared,
        pick: Pick,
        with_all: bool,
    ) -> Result<Self> {
        let start = shared.start(&Wanted {
            target: &source.target(device)?,
            index: source.index,
            checks: first_checks(&source.switches)?.0,
            pick,
            with_all,
        })?;
        lock(&shared.answers).extend(start.stages.answers.clone());

        let source = Arc::new(source);
        Ok(Self {
            tunings: Tunings::new(source.clone()),
            untransformed: Version::new(source, start).into(),
            transformed: Mutex::default(),
        })
    }

    pub(crate) fn blueprint(&self) -> &Blueprint {
        &self.untransformed.blueprint
    }

    /// The kernel under a transformation, proved now if it has not been.
    pub(crate) fn version(
        &self,
        device: &Device,
        transformation: &Transformation,
    ) -> Result<Arc<Version>> {
        if transformation == self.untransformed.transformation() {
            return Ok(self.untransformed.clone());
        }
        let cell = self.cell(transformation);
        lasting(&cell, || self.untransformed.under(device, transformation)).cloned()
    }

    fn cell(&self, transformation: &Transformation) -> Arc<BuildCell<Version>> {
        let mut versions = lock(&self.transformed);
        if let Some((_, cell)) = versions.iter().find(|known| known.0 == *transformation) {
            return cell.clone();
        }
        if versions.len() == MAX_VERSIONS {
            versions.remove(0);
        }
        let cell = Arc::default();
        versions.push((transformation.clone(), Arc::clone(&cell)));
        cell
    }
}
