//! The checked forms of a kernel, each printed as a program of its own and built like any other.
//!
//! | Module | Job |
//! | --- | --- |
//! | `printer` | From the user's source to a built variant |
//! | `function` | An exported function's text, for the algorithms |
//! | `macros` | Guessing the device's macros, and asking for them |
//! | `store` | Printed text and plans in the cache, so that a warm start reads no C |

mod function;
mod macros;
mod printer;
mod store;

use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

pub(super) use self::function::check_function;
pub(super) use self::macros::Answers;
use self::printer::Printer;
use super::pipeline::Built;
use super::products::{BuildCell, lasting};
use super::{BuildOptions, Program, kernels};
use crate::frontend::{GlobalIds, Hidden, MovedLoads, Plan, Safeguard, Variant};
use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::{Device, DeviceKind, Result, driver};

/// After this many sets of failed conditions, one variant serves all further ones.
const MAX_FALLBACKS: usize = 3;

/// Departures from how `run` works, for testing it. Some make it unsafe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// Keeps the checks that the proof would remove.
    pub audit: bool,
    /// Leaves out one safeguard.
    pub without: Option<Safeguard>,
    /// Never declares a parameter `restrict`.
    pub without_restrict: bool,
    /// Prints the forms for a GPU, whatever the device is.
    pub as_for_gpu: bool,
    /// Lets private memory overflow the stack.
    pub without_stack_limit: bool,
}

impl Tuning {
    pub(super) const NONE: Self = Self {
        audit: false,
        without: None,
        without_restrict: false,
        as_for_gpu: false,
        without_stack_limit: false,
    };
}

/// What all variants of a kernel have in common.
#[derive(Clone)]
pub(crate) struct Outline {
    pub plan: Arc<Plan>,
    pub required_group: Option<[usize; 3]>,
    /// The variant of a launch that needs nothing special.
    pub base: Variant,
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
        Printer::new(spec, self.index, device, &self.options, answers)
    }
}

/// One kernel under one set of options on one device.
pub(crate) struct CheckedKernel {
    pub outline: Outline,
    source: Source,
    /// The device's macros as they were known when `outline` was made. All variants go by them.
    answers: Answers,
    forms: Mutex<Vec<(Variant, Arc<BuildCell<Form>>)>>,
}

/// A variant that has been built.
pub(crate) struct Form {
    pub variant: Variant,
    pub hidden: Vec<Hidden>,
    pub ballot_bytes: u64,
    spec: ProgramSpec,
    built: Built,
}

impl CheckedKernel {
    /// Also builds the variant that `first` picks, since a build is what confirms the macros.
    pub(super) fn new(
        program: &Program,
        source: Source,
        device: &Device,
        known: &Mutex<Answers>,
        first: &dyn Fn(&Outline) -> Variant,
    ) -> Result<Self> {
        let base = Variant {
            cpu: device.kind() == DeviceKind::Cpu && !program.tuning.as_for_gpu,
            edges_apart: device.profile().masks_slowly,
            hinted: device.profile().gains_by_hints,
            steps_in_bytes: device.profile().loses_strides,
            funnels: device.profile().follows_first_item,
            moved_loads: moved_loads(device),
            without_restrict: program.tuning.without_restrict
                || device.profile().stumbles_on_restrict,
            global_ids: global_ids(device),
            audit: program.tuning.audit,
            without: program.tuning.without,
            ..Variant::default()
        };
        let answers = lock(known).clone();
        let mut printer = source.printer(program, device, answers)?;
        let (outline, form) = printer.first_form(base, first)?;
        let answers = printer.into_answers();
        lock(known).extend(answers.clone());

        let variant = form.variant;
        let cell = OnceCell::with_value(Ok(Arc::new(form)));
        Ok(Self {
            outline,
            source,
            answers,
            forms: Mutex::new(vec![(variant, Arc::new(cell))]),
        })
    }

    /// A form that serves a launch which needs `wanted`, built now if there is none.
    pub(crate) fn form(
        &self,
        program: &Program,
        device: &Device,
        wanted: Variant,
    ) -> Result<Arc<Form>> {
        let (variant, cell) = self.cell(wanted);
        let form = lasting(&cell, || {
            let printer = self.source.printer(program, device, self.answers.clone())?;
            printer.later_form(variant, &self.outline)
        });
        form.cloned()
    }

    fn cell(&self, mut wanted: Variant) -> (Variant, Arc<BuildCell<Form>>) {
        let mut forms = lock(&self.forms);
        if let Some(found) = forms.iter().find(|(variant, _)| serves(variant, &wanted)) {
            return found.clone();
        }
        let fallbacks = forms.iter().filter(|(variant, _)| variant.doubted != 0);
        if wanted.doubted != 0 && fallbacks.count() >= MAX_FALLBACKS {
            wanted.doubted = u64::MAX;
        }
        let cell = Arc::default();
        forms.push((wanted, Arc::clone(&cell)));
        (wanted, cell)
    }
}

/// A launch whose conditions all hold gets its own variant, which is the fast one.
#[inline]
pub(crate) fn serves(variant: &Variant, wanted: &Variant) -> bool {
    let covers = match wanted.doubted {
        0 => variant.doubted == 0,
        doubted => variant.doubted & doubted == doubted,
    };
    covers && variant.padded == wanted.padded && variant.disjoint == wanted.disjoint
}

impl Form {
    /// A fresh kernel object.
    pub(crate) fn kernel(&self, device: &Device) -> Result<driver::Kernel> {
        kernels::create(&self.built, device, &self.spec, 0)
    }
}

fn moved_loads(device: &Device) -> MovedLoads {
    match device.profile() {
        profile if profile.reads_stale_locals => MovedLoads::Earlier,
        profile if profile.loads_again => MovedLoads::Later,
        _ => MovedLoads::Never,
    }
}

fn global_ids(device: &Device) -> GlobalIds {
    let profile = device.profile();
    if profile.hoists_later_ids {
        GlobalIds::AskedOnce
    } else if profile.misnumbers_first_item {
        GlobalIds::Summed
    } else {
        GlobalIds::Asked
    }
}
