//! Kernel objects, from drivers that may rename, drop or miscount a kernel.
//!
//! The parsed signature is the truth, since the guards have held the device's compiler to it.

use std::ffi::CString;
use std::sync::atomic::Ordering;

use opencl_sys::CL_INVALID_KERNEL_NAME;

use super::failure::ABOUT_PRINTED_TEXT;
use super::log::TARGET;
use super::pipeline::Built;
use crate::spec::{KernelSpec, ProgramSpec};
use crate::{Device, Error, ErrorKind, Result, driver};

pub(super) fn create(
    built: &Built,
    device: &Device,
    program: &ProgramSpec,
    index: usize,
) -> Result<driver::Kernel> {
    let spec = &program.kernels[index];
    let named = |name: &str| {
        let kernel = built
            .program
            .kernel(&CString::new(name).map_err(Error::invalid)?);
        kernel.map_err(|error| match built.is_printed {
            true => error.context("cannot create the kernel's checked form"),
            false => error.context(format_args!("cannot create kernel `{name}`")),
        })
    };
    let (kernel, alias) = match named(&spec.name) {
        Ok(kernel) => (kernel, None),
        Err(error) if error.code() == Some(CL_INVALID_KERNEL_NAME) => {
            let names = built.program.kernel_names().unwrap_or_default();
            let names: Vec<_> = names.split(';').filter(|name| !name.is_empty()).collect();
            let Some(alias) = alias(program, &spec.name, &names) else {
                return Err(match built.is_printed || names.contains(&&*spec.name) {
                    true => not_loaded(built, device),
                    false => absent(device, spec, &names),
                });
            };
            (named(alias)?, Some(alias.to_owned()))
        }
        Err(error) => return Err(error),
    };
    if !built.compared[index].swap(true, Ordering::Relaxed) {
        if let Some(alias) = alias.filter(|alias| alias.contains('.')) {
            let (driver, kernel) = (device.with_driver(), &*spec.name);
            tracing::warn!(target: TARGET, kernel, alias, "{driver} renamed kernel `{kernel}` to `{alias}`");
        }
        if let Some(reported) = miscount(spec, &kernel) {
            let (kernel, declared) = (&*spec.name, spec.params.len());
            let views = views(device, spec, reported);
            tracing::warn!(target: TARGET, kernel, declared, reported, "{views}; the declaration is followed");
        }
    }
    Ok(kernel)
}

/// Refuses a kernel whose data a device with narrower addresses lays out otherwise than the host.
pub(crate) fn check_address_bits(device: &Device, spec: &KernelSpec) -> Result<()> {
    let bits = device.info().address_bits;
    match spec.params.iter().find(|param| param.needs_64_bits) {
        Some(param) if bits != 64 => Err(Error::new(
            ErrorKind::Unsupported,
            format_args!(
                "`{}` holds a `size_t` or a pointer, which has 64 bits in Rust but {bits} on \
                 {device}; use `uint` or `ulong` in its place",
                param.name
            ),
        )),
        _ => Ok(()),
    }
}

/// Adds both views of the kernel to the error of a refused argument or launch, if they differ.
#[cold]
pub(crate) fn disagreement(
    device: &Device,
    spec: &KernelSpec,
    kernel: &driver::Kernel,
    cause: Error,
) -> Error {
    match miscount(spec, kernel) {
        Some(reported) => cause.context(views(device, spec, reported)),
        None => cause,
    }
}

/// The one kernel that stands for `name`. LLVM calls a copy `name.NUMBER`, which is a fault. PoCL's
/// headers turn every name of a built-in, such as `step`, into `_cl_step`, which is routine.
fn alias<'n>(program: &ProgramSpec, name: &str, names: &[&'n str]) -> Option<&'n str> {
    let mut aliases = names
        .iter()
        .copied()
        .filter(|&candidate| match candidate.split_once('.') {
            Some((stem, number)) => stem == name && number.parse::<u32>().is_ok(),
            None => {
                candidate.strip_prefix("_cl_") == Some(name)
                    && program
                        .kernels
                        .iter()
                        .all(|kernel| kernel.name != candidate)
            }
        });
    aliases.next().filter(|_| aliases.next().is_none())
}

/// The error for a kernel that is certainly in the program. Oclgrind answers "invalid kernel name"
/// if the code that its compiler made calls a function that it lacks.
fn not_loaded(built: &Built, device: &Device) -> Error {
    let driver = device.with_driver();
    let mut message = format!("{driver} built the kernel, but cannot load the code that it made");
    if built.is_printed {
        message += &format!("\n{ABOUT_PRINTED_TEXT}");
    }
    Error::new(ErrorKind::Driver, message).with_code(CL_INVALID_KERNEL_NAME)
}

fn absent(device: &Device, spec: &KernelSpec, names: &[&str]) -> Error {
    let (driver, name) = (device.with_driver(), &*spec.name);
    let present = match names {
        [] => "no kernels".into(),
        _ => format!("only `{}`", names.join("`, `")),
    };
    let error = match &spec.condition {
        Some(condition) => Error::new(
            ErrorKind::Unsupported,
            format_args!(
                "kernel `{name}` does not exist for {driver}: it is defined under `{condition}`, \
                 which does not hold for this device and these options (the program has {present})"
            ),
        ),
        None => Error::new(
            ErrorKind::Driver,
            format_args!(
                "the source declares `{}`, but {driver} reports {present}",
                spec.signature
            ),
        ),
    };
    error.with_code(CL_INVALID_KERNEL_NAME)
}

/// The driver's count of the arguments, if it is wrong.
fn miscount(spec: &KernelSpec, kernel: &driver::Kernel) -> Option<u32> {
    kernel
        .argument_count()
        .ok()
        .filter(|&count| count as usize != spec.params.len())
}

fn views(device: &Device, spec: &KernelSpec, reported: u32) -> String {
    format!(
        "{} counts {reported} arguments for kernel `{}`, which is declared with {} as `{}`",
        device.with_driver(),
        spec.name,
        spec.params.len(),
        spec.signature,
    )
}
