//! Programs, built from source once for each device.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use crate::lock::lock;
use crate::spec::{KernelSpec, ProgramSpec};
use crate::{Device, Error, Result, driver};

/// The kernels of one `cl_kernel!` invocation.
#[derive(Debug)]
pub struct Program {
    spec: &'static ProgramSpec,
    id: OnceCell<usize>,
}

/// Options that are chosen at run time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BuildOptions {}

impl BuildOptions {
    /// No options.
    pub const fn new() -> Self {
        Self {}
    }
}

/// The programs that were built for one context.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<usize, Arc<OnceCell<driver::Program>>>>);

/// A program that has not been built yet.
pub const fn program(spec: &'static ProgramSpec) -> Program {
    Program {
        spec,
        id: OnceCell::new(),
    }
}

impl Program {
    #[inline]
    pub(crate) fn spec(&self) -> &'static ProgramSpec {
        self.spec
    }

    #[inline]
    pub(crate) fn id(&self) -> usize {
        static IDS: AtomicUsize = AtomicUsize::new(0);
        *self.id.get_or_init(|| IDS.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn kernel(
        &self,
        device: &Device,
        _: &BuildOptions,
        index: usize,
    ) -> Result<driver::Kernel> {
        let cell = lock(&device.builds().0)
            .entry(self.id())
            .or_default()
            .clone();
        let built = cell.get_or_try_init(|| {
            let program = driver::Program::from_source(device.context()?, self.spec.source)?;
            let flags = CString::new(self.spec.flags.join(" ")).map_err(Error::invalid)?;
            match program.build(device.id(), &flags) {
                Ok(()) => Ok(program),
                Err(error) => {
                    let log = program.log(device.id())?;
                    Err(error.context(&log).with_build_log(log))
                }
            }
        })?;
        built.kernel(&CString::new(self.spec.kernels[index].name).map_err(Error::invalid)?)
    }
}

pub(crate) fn disagreement(_: &Device, _: &KernelSpec, _: &driver::Kernel, cause: Error) -> Error {
    cause
}
