//! Programs, and their builds for each device.
//!
//! A build goes: `recipe` (what the driver is given), `pipeline` (cache or compiler), `log` (what
//! the compiler said, at the user's positions), and then `kernels` or `failure`.

mod dump;
mod failure;
mod kernels;
mod log;
mod options;
mod pipeline;
mod positions;
mod quirks;
mod recipe;
mod report;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

pub(crate) use kernels::disagreement;
pub use options::BuildOptions;
use pipeline::{Built, Occasion};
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
    spec: &'static ProgramSpec,
    id: OnceCell<usize>,
}

/// A program that has not been built yet.
pub const fn program(spec: &'static ProgramSpec) -> Program {
    Program {
        spec,
        id: OnceCell::new(),
    }
}

/// The programs that were built for one context, and those that its compiler refused.
///
/// The lock is held only to find a cell, so that a slow build holds up no other.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<(usize, BuildOptions), Arc<Outcome>>>);

type Outcome = OnceCell<Result<Arc<Built>>>;

impl Program {
    /// Builds the program for a device now, and stores its binary in the cache.
    ///
    /// A program is built once for each device. Later calls give the first build's report or error.
    pub fn build(&self, device: &Device) -> Result<BuildReport> {
        self.build_with(device, &BuildOptions::new())
    }

    /// Like [`build`](Self::build), for launches that use these options.
    pub fn build_with(&self, device: &Device, options: &BuildOptions) -> Result<BuildReport> {
        let built = self.built(device, options, Occasion::Request)?;
        built.finish_export(device);
        Ok(built.report.clone())
    }

    /// The text that a device compiles: the defines, the source with its includes, and the guards.
    pub fn source(&self) -> &'static str {
        self.spec.source
    }

    #[inline]
    pub(crate) fn spec(&self) -> &'static ProgramSpec {
        self.spec
    }

    /// A small number of its own, for indexing.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        static IDS: AtomicUsize = AtomicUsize::new(0);
        *self.id.get_or_init(|| IDS.fetch_add(1, Ordering::Relaxed))
    }

    /// A fresh object for the kernel at `index`, after building the program if need be.
    pub(crate) fn kernel(
        &self,
        device: &Device,
        options: &BuildOptions,
        index: usize,
    ) -> Result<driver::Kernel> {
        let built = self.built(device, options, Occasion::Launch)?;
        kernels::create(&built, device, self.spec, index)
    }

    fn built(
        &self,
        device: &Device,
        options: &BuildOptions,
        occasion: Occasion,
    ) -> Result<Arc<Built>> {
        driver::usable()?;
        let key = (self.id(), options.clone());
        let cell = Arc::clone(lock(&device.builds().0).entry(key).or_default());
        // The compiler's verdict stands. Anything else, such as a lack of memory, may pass.
        let outcome =
            cell.get_or_try_init(
                || match pipeline::build(self.spec, device, options, occasion) {
                    Err(error) if error.kind() != ErrorKind::Build => Err(error),
                    outcome => Ok(outcome.map(Arc::new)),
                },
            );
        outcome?.clone()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.spec.kernels.iter().map(|kernel| kernel.name).collect();
        f.debug_struct("Program")
            .field("name", &self.spec.name)
            .field("kernels", &kernels)
            .finish_non_exhaustive()
    }
}
