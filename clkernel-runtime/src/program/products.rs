//! The builds of each program in one context, for each set of options.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::cell::{BuildCell, lasting};
use super::checked::{
    Blueprint, Pick, SafeKernel, Shared, Source, TestSwitches, check_function, first_checks,
    is_verdict,
};
use super::id::Keeper;
use super::options::BuildOptions;
use super::pipeline::{self, Built, Purpose};
use super::recipe::Recipe;
use crate::frontend::{self, CheckedFunction};
use crate::lock::lock;
use crate::recent::Recent;
use crate::spec::ProgramSpec;
use crate::variables::Variables;
use crate::{Device, Error, Result};

/// By the program's number. The lock is held only to find a cell, so that a slow build holds up no
/// other.
#[derive(Default)]
pub(crate) struct Builds(Mutex<HashMap<usize, Recent<Arc<Products>>>>);

/// What one set of options makes of one program, or why it makes nothing.
pub(crate) struct Products {
    options: BuildOptions,
    switches: TestSwitches,
    /// The description with the options' files in it.
    replaced: BuildCell<ProgramSpec>,
    plain: BuildCell<Built>,
    /// One for each kernel.
    checked: Box<[BuildCell<SafeKernel>]>,
    shared: Shared,
    /// Exported functions, by name and prefix.
    functions: Mutex<HashMap<[&'static str; 2], Arc<CheckedFunction>>>,
}

impl Builds {
    pub(super) fn products(
        &self,
        program: usize,
        options: &BuildOptions,
        switches: &TestSwitches,
        kernels: usize,
    ) -> Arc<Products> {
        let mut programs = lock(&self.0);
        let recent = programs.entry(program).or_default();
        if let Some(products) = recent.get(options) {
            return products.clone();
        }
        let products = Arc::new(Products {
            options: options.clone(),
            switches: *switches,
            replaced: OnceCell::new(),
            plain: OnceCell::new(),
            checked: (0..kernels).map(|_| OnceCell::new()).collect(),
            shared: Shared::default(),
            functions: Mutex::default(),
        });
        recent.insert(options, products.clone());
        products
    }
}

impl Keeper for Builds {
    fn forget(&self, program: usize) {
        // The releases, which may block, come after the unlocking.
        let _products = lock(&self.0).remove(&program);
    }
}

impl Products {
    pub(crate) fn function(
        &self,
        own: &ProgramSpec,
        device: &Device,
        [name, prefix]: [&'static str; 2],
    ) -> Result<Arc<CheckedFunction>> {
        if let Some(function) = lock(&self.functions).get(&[name, prefix]) {
            return Ok(function.clone());
        }
        let function = Arc::new(check_function(own, name, prefix, device)?);
        lock(&self.functions).insert([name, prefix], function.clone());
        Ok(function)
    }

    /// The program's own description, unless the options replace files in it.
    pub(super) fn spec<'a>(&'a self, own: &'a ProgramSpec) -> Result<&'a ProgramSpec> {
        match self.options.files().is_empty() {
            true => Ok(own),
            false => Ok(self.owned_spec(own)?),
        }
    }

    fn owned_spec(&self, own: &ProgramSpec) -> Result<&Arc<ProgramSpec>> {
        let files = self.options.files();
        lasting(&self.replaced, || match files.is_empty() {
            true => Ok(own.clone()),
            false => frontend::with_files(own, files),
        })
    }

    /// The user's text, built.
    pub(super) fn plain(
        &self,
        own: &ProgramSpec,
        device: &Device,
        purpose: Purpose,
    ) -> Result<Arc<Built>> {
        let in_build = |error: Error| error.context(format_args!("cannot build `{}`", own.name));
        let built = lasting(&self.plain, || {
            let spec = self.spec(own).map_err(in_build)?;
            let variables = Variables::read().map_err(in_build)?;
            let recipe = Recipe::new(spec, device, &self.options, &variables.flags);
            pipeline::build(&recipe.map_err(in_build)?, device, &variables, purpose)
        });
        built.cloned()
    }

    /// The checked forms of the kernel at `index`. `first` picks the one to build at once.
    pub(crate) fn checked(
        &self,
        own: &ProgramSpec,
        device: &Device,
        index: usize,
        first: Pick,
    ) -> Result<Arc<SafeKernel>> {
        self.start(own, device, index, first, false)
    }

    /// Builds and stores the usual form of each kernel. One that `run` refuses is passed over,
    /// since it may be meant for `launch` or for another device.
    pub(super) fn build_usual_forms(&self, own: &ProgramSpec, device: &Device) -> Result<()> {
        let (checks, _) = first_checks(&self.switches)?;
        let usual = |blueprint: &Blueprint| blueprint.usual_facts(checks);
        for index in 0..self.checked.len() {
            let built = (self.start(own, device, index, &usual, true)).and_then(|kernel| {
                // Otherwise its forms depend on a launch's numbers.
                if kernel.blueprint().barrier_inputs.is_empty() {
                    let form = kernel
                        .untransformed
                        .form(device, usual(kernel.blueprint()))?;
                    form.finish_export(device);
                }
                Ok(())
            });
            match built {
                Ok(()) => {}
                Err(error) if is_verdict(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn start(
        &self,
        own: &ProgramSpec,
        device: &Device,
        index: usize,
        first: Pick,
        with_all: bool,
    ) -> Result<Arc<SafeKernel>> {
        let kernel = lasting(&self.checked[index], || {
            let source = Source {
                spec: self.owned_spec(own)?.clone(),
                options: self.options.clone(),
                switches: self.switches,
                index,
            };
            SafeKernel::new(source, device, &self.shared, first, with_all)
        });
        kernel.cloned()
    }
}
