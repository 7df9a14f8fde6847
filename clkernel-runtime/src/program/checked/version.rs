//! A kernel under one transformation: its plan, and the forms that have been built from it.

use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::form::{Blueprint, Form, serves};
use super::printer::{Printer, Stages, Start};
use super::source::Source;
use crate::frontend::{Candidate, LaunchFacts, Transformation, Workload};
use crate::lock::lock;
use crate::program::cell::{BuildCell, lasting};
use crate::program::pipeline::Purpose;
use crate::{Device, Result};

/// After this many sets of failed conditions, one variant serves all further ones.
const MAX_FALLBACKS: usize = 3;

pub(crate) struct Version {
    pub blueprint: Blueprint,
    source: Arc<Source>,
    stages: Stages,
    forms: Mutex<Vec<(LaunchFacts, Arc<BuildCell<Form>>)>>,
}

impl Version {
    pub(super) fn new(source: Arc<Source>, start: Start) -> Self {
        let built = |form: Form| (form.facts, OnceCell::with_value(Ok(form.into())).into());
        Self {
            blueprint: start.blueprint,
            source,
            stages: start.stages,
            forms: Mutex::new(start.form.map(built).into_iter().collect()),
        }
    }

    pub(crate) fn transformation(&self) -> &Transformation {
        &self.stages.transformation
    }

    /// The same kernel under another transformation. This proves it, and builds nothing.
    pub(super) fn under(&self, device: &Device, transformation: &Transformation) -> Result<Self> {
        let (target, stages) = (
            self.source.target(device)?,
            self.stages.under(transformation),
        );
        let start = Start {
            blueprint: Printer::new(&target, self.source.index, stages.clone()).blueprint()?,
            form: None,
            stages,
        };
        Ok(Self::new(self.source.clone(), start))
    }

    /// The transformations that are worth timing, the most promising first.
    pub(crate) fn candidates(
        &self,
        device: &Device,
        workload: &Workload,
    ) -> Result<Vec<Candidate>> {
        let target = self.source.target(device)?;
        Printer::new(&target, self.source.index, self.stages.clone()).candidates(workload)
    }

    /// A form that serves a launch which needs `wanted`, built now if there is none.
    pub(crate) fn form(&self, device: &Device, wanted: LaunchFacts) -> Result<Arc<Form>> {
        self.form_for(device, wanted, Purpose::Launch)
    }

    /// Like `form`, for one that may never be used again.
    pub(crate) fn candidate_form(&self, device: &Device, wanted: LaunchFacts) -> Result<Arc<Form>> {
        self.form_for(device, wanted, Purpose::Candidate)
    }

    fn form_for(
        &self,
        device: &Device,
        wanted: LaunchFacts,
        purpose: Purpose,
    ) -> Result<Arc<Form>> {
        let (facts, cell) = self.cell(wanted);
        let form = lasting(&cell, || {
            let target = self.source.target(device)?;
            let printer = Printer::new(&target, self.source.index, self.stages.clone());
            printer.later_form(facts, &self.blueprint, purpose)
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
