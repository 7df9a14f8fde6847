//! Finds the cause when an argument or a launch is refused.
//!
//! Some limits only explain a failure and are not enforced beforehand, since drivers often take
//! more than they say: NVIDIA reports a work-group of 256 for kernels that run with 1024.

use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};

use super::binder::KernelObject;
use super::embedded;
use super::request::Request;
use crate::driver::WorkSize;
use crate::frontend::Hidden;
use crate::{Error, program};

/// The argument at `index` could not be set.
#[cold]
pub(super) fn bad_argument(
    request: &Request<'_>,
    object: &KernelObject,
    index: usize,
    cause: Error,
) -> Error {
    let name = &request.key.spec().params[index].name;
    let cause = cause.context(format_args!("argument `{name}`"));
    with_likely_causes(request, object, cause)
}

#[cold]
pub(super) fn bad_hidden_argument(
    request: &Request<'_>,
    object: &KernelObject,
    cause: Error,
) -> Error {
    with_likely_causes(request, object, cause.context("an argument of its checks"))
}

#[cold]
pub(super) fn not_enqueued(
    request: &Request<'_>,
    object: &KernelObject,
    hidden: &[Hidden],
    work: &WorkSize,
    mut cause: Error,
) -> Error {
    let limit = object.group_limit;
    if let Some(CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES) = cause.code()
        && let Some(items) = work.local.map(|local| local.iter().product::<usize>())
        && items > limit
    {
        cause = cause.context(format_args!(
            "a work-group of {items} is too large for this kernel, which allows {limit}"
        ));
    }
    if let Some(excess) = embedded::excess(request, hidden) {
        cause = cause.context(excess);
    }
    with_likely_causes(request, object, cause)
}

fn with_likely_causes(request: &Request<'_>, object: &KernelObject, mut cause: Error) -> Error {
    let (device, spec) = (request.queue.device(), request.key.spec());
    if cause.code().is_some() {
        cause = oversized_constant(request, cause);
        // A checked kernel may have more arguments than its declaration.
        if object.argument_count() == spec.params.len() {
            cause = program::disagreement(device, spec, &object.kernel, cause);
        }
    }
    request.refused(cause)
}

fn oversized_constant(request: &Request<'_>, cause: Error) -> Error {
    let device = request.queue.device();
    let limit = device.info().constant_memory;
    let sizes = request.arguments.iter().map(|given| given.memory_bytes());
    let mut params = request.key.spec().params.iter().zip(sizes);
    match params.find(|(param, bytes)| param.is_constant && *bytes > limit) {
        Some((param, bytes)) => cause.context(format_args!(
            "`{}` has {bytes} bytes, but a `constant` buffer on {device} holds at most {limit}; \
             declare it `global const`",
            param.name
        )),
        None => cause,
    }
}
