//! A queue's kernel object for one form of a kernel.

use std::sync::Arc;

use super::binder::KernelObject;
use super::embedded;
use super::flow::Flow;
use super::hidden::HiddenArguments;
use super::request::Request;
use super::tried::Tried;
use super::views::ViewArguments;
use crate::Result;
use crate::driver::{Kernel, exit};
use crate::fault::{Reporter, Reporters};
use crate::frontend::{Hidden, LaunchFacts, Number, Views};
use crate::program::{Form, Version, serves};

pub(super) struct FormObject {
    pub object: KernelObject,
    pub hidden: HiddenArguments,
    pub flow: Flow,
    /// Only for a form that takes its buffers with offsets.
    pub views: Option<Box<ViewArguments>>,
    /// What explains its faults, if it can have any.
    pub faults: Option<Reporters>,
    /// Only for a driver that fails silently.
    pub tried: Option<Tried>,
    /// Whether its next launch may be the first that the driver generates code for.
    pub is_first_code: bool,
    /// `None` for the kernel as it is written.
    pub checked: Option<Arc<Form>>,
    /// What that form was built from, and what it relies on.
    pub version: Option<(Arc<Version>, LaunchFacts)>,
}

impl FormObject {
    /// It can fault only in the checked functions that an algorithm has put into it.
    pub(super) fn as_written(request: &Request<'_>, kernel: Kernel) -> Result<Self> {
        let reporters = request.functions.iter().filter_map(|function| {
            let (name, plan) = (function.name.clone(), function.plan.clone()?);
            Some(Reporter { name, plan })
        });
        let reporters: Reporters = reporters.collect();
        let hidden = match reporters.is_empty() {
            true => Vec::new(),
            false => vec![Hidden::Numbers(vec![Number::Tag]), Hidden::Record],
        };
        Self::new(request, kernel, &hidden, 0, reporters)
    }

    pub(super) fn checked(
        request: &Request<'_>,
        form: Arc<Form>,
        version: &Arc<Version>,
    ) -> Result<Self> {
        let plan = &version.blueprint.plan;
        let reporter = Reporter {
            name: request.key.spec().name.to_string(),
            plan: plan.clone(),
        };
        let kernel = form.kernel(request.queue.device())?;
        let new = Self::new(
            request,
            kernel,
            &form.hidden,
            form.ballot_bytes,
            [reporter].into(),
        )?;
        let views = || ViewArguments::new(request.key.spec(), plan, request.queue.device()).into();
        Ok(Self {
            flow: Flow::new(&plan.outputs),
            views: (form.facts.views != Views::None).then(views),
            version: Some((version.clone(), form.facts)),
            checked: Some(form),
            ..new
        })
    }

    /// Whether it is a form of `version` for a launch that needs `wanted`.
    #[inline(always)]
    pub(super) fn serves(&self, version: &Arc<Version>, wanted: &LaunchFacts) -> bool {
        (self.version.as_ref())
            .is_some_and(|(own, facts)| Arc::ptr_eq(own, version) && serves(facts, wanted))
    }

    fn new(
        request: &Request<'_>,
        kernel: Kernel,
        hidden: &[Hidden],
        ballot_bytes: u64,
        reporters: Reporters,
    ) -> Result<Self> {
        embedded::check_parameters(request, hidden)?;
        let (queue, count) = (request.queue, request.arguments.len() + hidden.len());
        Ok(Self {
            object: KernelObject::new(kernel, count, ballot_bytes, queue.device())?,
            hidden: HiddenArguments::new(hidden, queue)?,
            flow: Flow::default(),
            views: None,
            faults: hidden.contains(&Hidden::Record).then_some(reporters),
            tried: (queue.device().driver_profile().fails_silently).then(Tried::default),
            is_first_code: queue.device().driver_profile().compiles_for_each_group
                && !exit::has_made_code(),
            checked: None,
            version: None,
        })
    }
}
