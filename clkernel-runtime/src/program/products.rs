//! The builds of each program in one context, for each set of options.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::cell::{BuildCell, lasting};
use super::checked::{Answers, Blueprint, SafeKernel, Source, check_function};
use super::pipeline::{self, Built, Purpose};
use super::recipe::Recipe;
use super::{BuildOptions, Keeper, Program};
use crate::frontend::{self, CheckedFunction, LaunchFacts};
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
    /// The description with the options' files in it.
    replaced: BuildCell<ProgramSpec>,
    plain: BuildCell<Built>,
    /// One for each kernel.
    checked: Box<[BuildCell<SafeKernel>]>,
    macros: Mutex<Answers>,
    /// Exported functions, by name and prefix.
    functions: Mutex<HashMap<[&'static str; 2], Arc<CheckedFunction>>>,
}

impl Builds {
    pub(super) fn products(
        &self,
        program: usize,
        options: &BuildOptions,
        kernels: usize,
    ) -> Arc<Products> {
        let mut programs = lock(&self.0);
        let recent = programs.entry(program).or_default();
        if let Some(products) = recent.get(options) {
            return products.clone();
        }
        let products = Arc::new(Products {
            options: options.clone(),
            replaced: OnceCell::new(),
            plain: OnceCell::new(),
            checked: (0..kernels).map(|_| OnceCell::new()).collect(),
            macros: Mutex::default(),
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
        let files = self.options.files();
        if files.is_empty() {
            return Ok(own);
        }
        Ok(lasting(&self.replaced, || {
            frontend::with_files(own, files)
        })?)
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
        program: &Program,
        device: &Device,
        index: usize,
        first: &dyn Fn(&Blueprint) -> LaunchFacts,
    ) -> Result<Arc<SafeKernel>> {
        let kernel = lasting(&self.checked[index], || {
            self.spec(program.spec())?;
            let source = Source {
                replaced: self.replaced.get().cloned().transpose()?,
                options: self.options.clone(),
                index,
            };
            SafeKernel::new(program, source, device, &self.macros, first)
        });
        kernel.cloned()
    }
}
