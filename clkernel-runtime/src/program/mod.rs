//! Programs, and their builds for each device.
//!
//! A build goes: `recipe` (what the driver is given), `pipeline` (cache or compiler), `log` (what
//! the compiler said, at the user's positions), and then `kernels` or `failure`.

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

pub(crate) use id::{Keeper, ProgramId};
pub(crate) use kernels::{check_address_bits, disagreement};
pub use options::BuildOptions;
use pipeline::{Built, Purpose};
pub use report::{BuildReport, Origin};

use crate::lock::lock;
use crate::spec::ProgramSpec;
use crate::{Device, ErrorKind, Result, driver};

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
}

/// A program that has not been built yet. Dropping it frees all its builds.
pub const fn program(spec: ProgramSpec) -> Program {
    Program {
        spec,
        id: OnceCell::new(),
    }
}

/// The programs that were built for one context, and those that its compiler refused.
///
/// The lock is held only to find a cell, so that a slow build holds up no other.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<usize, Variants>>);

/// One program's builds.
type Variants = HashMap<BuildOptions, Arc<Outcome>>;

type Outcome = OnceCell<Result<Arc<Built>>>;

impl Keeper for Builds {
    fn forget(&self, program: usize) {
        // The releases, which may block, come after the unlocking.
        let _variants = lock(&self.0).remove(&program);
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

    fn built(
        &self,
        device: &Device,
        options: &BuildOptions,
        purpose: Purpose,
    ) -> Result<Arc<Built>> {
        let cell = self.variant(device, options)?;
        // The compiler's verdict stands. Anything else, such as a lack of memory, may pass.
        let build = || match pipeline::build(&self.spec, device, options, purpose) {
            Err(error) if error.kind() != ErrorKind::Build => Err(error),
            outcome => Ok(outcome.map(Arc::new)),
        };
        cell.get_or_try_init(build)?.clone()
    }

    fn variant(&self, device: &Device, options: &BuildOptions) -> Result<Arc<Outcome>> {
        let builds = &device.context()?.builds;
        self.id().kept_by(builds);
        let mut programs = lock(&builds.0);
        let variants = programs.entry(self.id().number).or_default();
        Ok(variants.entry(options.clone()).or_default().clone())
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
