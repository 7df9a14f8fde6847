//! An exported function as one device reads it.

use super::macros::{self, Answers};
use super::target::printed_flags;
use crate::frontend::{CheckedFunction, Reading};
use crate::program::recipe::Recipe;
use crate::spec::ProgramSpec;
use crate::{BuildOptions, Device, Result};

/// The text goes into a program that is not built here, so no build can confirm a guess at the
/// device's macros. The device is asked for each that the source depends on.
pub(in crate::program) fn check_function(
    spec: &ProgramSpec,
    name: &str,
    prefix: &str,
    device: &Device,
) -> Result<CheckedFunction> {
    let Recipe { source, flags, .. } = Recipe::new(spec, device, &BuildOptions::new(), &[])?;
    let (printed, address_bits) = (printed_flags(&flags), device.info().address_bits);
    let mut answers = Answers::new();
    loop {
        let macros = macros::expected(device, &answers);
        let reading = Reading::new(spec, None, (&source, &flags), address_bits, macros);
        let assumed = reading
            .assumptions()
            .map(|assumption| assumption.name.clone());
        let guessed: Vec<_> = assumed.filter(|name| !answers.contains_key(name)).collect();
        if guessed.is_empty() {
            return reading.function(name, prefix, &printed);
        }
        answers.extend(macros::ask(&guessed, device, &printed)?);
    }
}
