//! Programs, and their builds for each device.
//!
//! A build goes: `recipe` (what the driver is given), `pipeline` (cache or compiler), `log` (what
//! the compiler said, at the user's positions), and then `kernels` or `failure`.

mod cell;
mod checked;
mod dump;
mod failure;
mod id;
mod kernels;
mod literal;
mod log;
mod options;
mod parameters;
mod pipeline;
mod positions;
mod products;
mod quotes;
mod recipe;
mod reload;
mod report;

use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

pub use checked::TestSwitches;
pub(crate) use checked::{
    Blueprint, Contender, Form, SafeKernel, Trial, Tuning, Version, first_checks, serves,
};
pub(crate) use id::{Keeper, ProgramId};
pub(crate) use kernels::{check_address_bits, disagreement};
pub use options::BuildOptions;
use pipeline::Purpose;
use products::Builds;
pub(crate) use products::Products;
use reload::Reloader;
pub use report::{BuildReport, Origin};

use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::{Device, Result, driver};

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
    switches: TestSwitches,
    /// Whether its kernels are clkernel's own, which `CLKERNEL_CHECK` leaves alone.
    pub(crate) is_ours: bool,
    reloader: OnceCell<Option<Reloader>>,
    /// The kernels for which an awkward range has been logged.
    warned: Mutex<Vec<usize>>,
}

/// A program that has not been built yet. Dropping it frees all its builds.
pub const fn program(spec: ProgramSpec) -> Program {
    Program {
        spec,
        id: OnceCell::new(),
        switches: TestSwitches::NONE,
        is_ours: false,
        reloader: OnceCell::new(),
        warned: Mutex::new(Vec::new()),
    }
}

/// Like [`program`], for a test of `run` itself.
pub fn program_under_test(spec: ProgramSpec, switches: TestSwitches) -> Program {
    Program {
        switches,
        ..program(spec)
    }
}

/// Like [`Program::build`], but only for `launch`. It is for tools that ask about the text itself.
///
/// # Errors
/// As for [`Program::build`].
pub fn build_as_written(program: &Program, device: &Device) -> Result<BuildReport> {
    program.build_ahead(device, &BuildOptions::new(), false)
}

impl Program {
    /// Builds the program for a device now, and stores its binaries in the cache: the text as it is
    /// written, for `launch`, and the usual form of each kernel, for `run`.
    ///
    /// That form serves whole buffers over a range that names no work-group which the kernel could
    /// do without. [`Launch::prepare`](crate::Launch::prepare) builds the form for any other launch.
    ///
    /// A program is built once for each device. Later calls give the first build's report or error.
    /// The report is about the text as it is written.
    ///
    /// # Errors
    /// [`ErrorKind::Build`](crate::ErrorKind::Build), with the compiler's messages at their places,
    /// or a bad value in a `CLKERNEL_` variable.
    pub fn build(&self, device: &Device) -> Result<BuildReport> {
        self.build_with(device, &BuildOptions::new())
    }

    /// Like [`build`](Self::build), for launches that use these options.
    ///
    /// # Errors
    /// As for `build`, or if an option is refused or changes the interface.
    pub fn build_with(&self, device: &Device, options: &BuildOptions) -> Result<BuildReport> {
        self.build_ahead(device, options, true)
    }

    fn build_ahead(
        &self,
        device: &Device,
        options: &BuildOptions,
        for_run: bool,
    ) -> Result<BuildReport> {
        let build = |edited: Option<&BuildOptions>| {
            let products = self.products(device, edited.unwrap_or(options))?;
            let built = products.plain(&self.spec, device, Purpose::AheadOfTime)?;
            built.finish_export(device);
            if for_run {
                products.build_usual_forms(&self.spec, device)?;
            }
            Ok(built.report.clone())
        };
        driver::usable()?;
        match self.reloader()? {
            Some(reloader) => reloader.with_latest(&self.spec, options, build),
            None => build(None),
        }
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
        let products = self.products(device, options)?;
        let built = products.plain(&self.spec, device, Purpose::Launch)?;
        if self.is_ours {
            // It may take hidden arguments, so the driver's count would differ from the spec's.
            built.compared[index].store(true, Ordering::Relaxed);
        }
        kernels::create(&built, device, products.spec(&self.spec)?, index)
    }

    /// What `options` make of the program in the device's context.
    pub(crate) fn products(
        &self,
        device: &Device,
        options: &BuildOptions,
    ) -> Result<Arc<Products>> {
        let builds = device.context()?.extension::<Builds>();
        self.id().kept_by(&builds);
        let kernels = self.spec.kernels.len();
        Ok(builds.products(self.id().number, options, &self.switches, kernels))
    }

    /// `None` unless `CLKERNEL_RELOAD` applies to the program.
    pub(crate) fn reloader(&self) -> Result<Option<&Reloader>> {
        let reloader = self.reloader.get_or_try_init(|| Reloader::of(&self.spec))?;
        Ok(reloader.as_ref())
    }

    pub(crate) fn switches(&self) -> &TestSwitches {
        &self.switches
    }

    /// True once for each kernel.
    pub(crate) fn is_first_awkward_range(&self, kernel: usize) -> bool {
        let mut warned = lock(&self.warned);
        let is_first = !warned.contains(&kernel);
        warned.extend(is_first.then_some(kernel));
        is_first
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
