//! What a device of the embedded profile may lack.

use super::argument::Argument;
use super::request::Request;
use crate::frontend::Hidden;
use crate::{Error, ErrorKind, Result};

/// Checks count in 64 bits.
pub(super) fn check_long(request: &Request<'_>) -> Result<()> {
    let device = request.queue.device();
    if device.info().long || !request.key.is_checked {
        return Ok(());
    }
    let message = format!(
        "the checks of `run` need `long`, which {device} lacks\n\
         help: `unsafe launch` runs the kernel as it is written"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// Other devices often take more than they say, so they are left to refuse a launch themselves.
pub(super) fn check_parameters(request: &Request<'_>, hidden: &[Hidden]) -> Result<()> {
    let is_embedded = request.queue.device().info().is_embedded;
    match is_embedded.then(|| excess(request, hidden)).flatten() {
        Some(excess) => Err(Error::new(ErrorKind::Unsupported, excess)),
        None => Ok(()),
    }
}

/// Says how large the arguments are, if that is more than the device claims to take.
pub(super) fn excess(request: &Request<'_>, hidden: &[Hidden]) -> Option<String> {
    let device = request.queue.device();
    let pointer = device.info().address_bits as usize / 8;
    let given = request.arguments.iter().map(|argument| match argument {
        Argument::Value(bytes, _) => bytes.len(),
        _ => pointer,
    });
    let added = hidden.iter().map(|hidden| match hidden {
        Hidden::Numbers(numbers) => size_of::<u64>() * numbers.len().next_power_of_two(),
        _ => pointer,
    });
    let (given, added) = (given.sum::<usize>(), added.sum::<usize>());

    let limit = device.info().parameter_bytes;
    let checks = match added {
        0 => String::new(),
        _ => format!(" and those that `run` adds take {added}"),
    };
    (given + added > limit).then(|| {
        format!(
            "its arguments take {given} bytes{checks}, but {device} allows {limit} in all; pass \
             large values in a buffer"
        )
    })
}
