//! Programs, and their builds for each device.
//!
//! A build goes: `recipe` (what the driver is given), `pipeline` (cache or compiler), `log` (what
//! the compiler said, at the user's positions), and then `kernels` or `failure`.

mod checked;
mod dump;
mod failure;
mod id;
mod kernels;
mod literal;
mod log;
mod options;
mod pipeline;
mod positions;
mod recipe;
mod report;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use checked::Answers;
pub use checked::Tuning;
pub(crate) use checked::{CheckedKernel, Form, Outline, serves};
pub(crate) use id::{Keeper, ProgramId};
pub(crate) use kernels::{check_address_bits, disagreement};
pub use options::BuildOptions;
use pipeline::{Built, Purpose};
use recipe::Recipe;
pub use report::{BuildReport, Origin};

use crate::frontend::Variant;
use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::variables::Variables;
use crate::{Device, Error, ErrorKind, Result, driver};

const TARGET: &str = "clkernel::build";

/// The kernels of one `cl_kernel!` invocation, which `#![program(NAME)]` names.
///
/// The first launch on a device builds the program, so most code never needs this type. Use it to
/// build ahead of time, or to read the compiler's log.
///
/// ```
/// use clkernel::{Device, cl_kernel};
///
/// cl_kernel! {
///     #![program(NEGATE)]
///     kernel void negate(global int *x) { x[get_global_id(0)] *= -1; }
/// }
///
/// let report = NEGATE.build(&Device::preferred()?)?;
/// println!("from {} in {:?}\n{}", report.origin(), report.elapsed(), report.log());
/// assert!(NEGATE.source().contains("x[get_global_id(0)] *= -1;"));
/// # Ok::<(), clkernel::Error>(())
/// ```
pub struct Program {
    spec: ProgramSpec,
    id: OnceCell<ProgramId>,
    tuning: Tuning,
    /// The kernels for which an awkward range has been logged.
    warned: Mutex<Vec<usize>>,
}

/// A program that has not been built yet. Dropping it frees all its builds.
pub const fn program(spec: ProgramSpec) -> Program {
    Program {
        spec,
        id: OnceCell::new(),
        tuning: Tuning::NONE,
        warned: Mutex::new(Vec::new()),
    }
}

/// Like [`program`], for a test of `run` itself.
pub fn tuned(spec: ProgramSpec, tuning: Tuning) -> Program {
    Program {
        tuning,
        ..program(spec)
    }
}

/// The programs that were built for one context, and those that its compiler refused.
///
/// The lock is held only to find a cell, so that a slow build holds up no other.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<usize, ByOptions>>);

type ByOptions = HashMap<BuildOptions, Arc<Products>>;

/// What has been made of one program under one set of options.
struct Products {
    plain: Outcome<Built>,
    /// One for each kernel.
    checked: Box<[Outcome<CheckedKernel>]>,
    macros: Mutex<Answers>,
}

type Outcome<T> = OnceCell<Result<Arc<T>>>;

/// Makes something once. A verdict on the source stands; anything else, such as a lack of memory,
/// may pass, and is tried again.
fn lasting<T>(cell: &Outcome<T>, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let outcome = cell.get_or_try_init(|| match make() {
        Err(error) if !matches!(error.kind(), ErrorKind::Build | ErrorKind::Uncheckable) => {
            Err(error)
        }
        outcome => Ok(outcome.map(Arc::new)),
    });
    outcome?.clone()
}

impl Keeper for Builds {
    fn forget(&self, program: usize) {
        // The releases, which may block, come after the unlocking.
        let _products = lock(&self.0).remove(&program);
    }
}

impl Program {
    /// Builds the program for a device now, and stores its binary in the cache.
    ///
    /// A program is built once for each device. Later calls give the first build's report or error.
    pub fn build(&self, device: &Device) -> Result<BuildReport> {
        self.build_with(device, &BuildOptions::new())
    }

    /// Like [`build`](Self::build), for launches that use these options.
    pub fn build_with(&self, device: &Device, options: &BuildOptions) -> Result<BuildReport> {
        let built = self.built(device, options, Purpose::AheadOfTime)?;
        built.finish_export(device);
        Ok(built.report.clone())
    }

    /// The text that a device compiles: the defines, the source with its includes, and the guards.
    pub fn source(&self) -> &'static str {
        match self.spec.source {
            Cow::Borrowed(source) => source,
            Cow::Owned(_) => unreachable!("only the macro's programs are handed out"),
        }
    }

    #[inline]
    pub(crate) fn spec(&self) -> &ProgramSpec {
        &self.spec
    }

    #[inline]
    pub(crate) fn id(&self) -> &ProgramId {
        self.id.get_or_init(ProgramId::new)
    }

    /// A fresh object for the kernel at `index`, after building the program if need be.
    pub(crate) fn kernel(
        &self,
        device: &Device,
        options: &BuildOptions,
        index: usize,
    ) -> Result<driver::Kernel> {
        let built = self.built(device, options, Purpose::Launch)?;
        kernels::create(&built, device, &self.spec, index)
    }

    /// The checked forms of the kernel at `index`. `first` picks the one to build at once.
    pub(crate) fn checked_kernel(
        &self,
        device: &Device,
        options: &BuildOptions,
        index: usize,
        first: &dyn Fn(&Outline) -> Variant,
    ) -> Result<Arc<CheckedKernel>> {
        let products = self.products(device, options)?;
        lasting(&products.checked[index], || {
            CheckedKernel::new(self, index, device, options, &products.macros, first)
        })
    }

    pub(crate) fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// True once for each kernel.
    pub(crate) fn is_first_awkward_range(&self, kernel: usize) -> bool {
        let mut warned = lock(&self.warned);
        let is_first = !warned.contains(&kernel);
        warned.extend(is_first.then_some(kernel));
        is_first
    }

    fn built(
        &self,
        device: &Device,
        options: &BuildOptions,
        purpose: Purpose,
    ) -> Result<Arc<Built>> {
        let in_context =
            |error: Error| error.context(format_args!("cannot build `{}`", self.spec.name));
        lasting(&self.products(device, options)?.plain, || {
            let variables = Variables::read().map_err(in_context)?;
            let recipe = Recipe::new(&self.spec, device, options, &variables.flags);
            pipeline::build(&recipe.map_err(in_context)?, device, &variables, purpose)
        })
    }

    fn products(&self, device: &Device, options: &BuildOptions) -> Result<Arc<Products>> {
        let builds = &device.context()?.builds;
        self.id().kept_by(builds);
        let mut programs = lock(&builds.0);
        let by_options = programs.entry(self.id().number).or_default();
        let products = by_options.entry(options.clone()).or_insert_with(|| {
            Arc::new(Products {
                plain: OnceCell::new(),
                checked: self.spec.kernels.iter().map(|_| OnceCell::new()).collect(),
                macros: Mutex::default(),
            })
        });
        Ok(products.clone())
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self
            .spec
            .kernels
            .iter()
            .map(|kernel| &kernel.name)
            .collect();
        f.debug_struct("Program")
            .field("name", &self.spec.name)
            .field("kernels", &kernels)
            .finish_non_exhaustive()
    }
}
