//! Exactly what a driver is given for one build.

use std::borrow::Cow;

use super::BuildOptions;
use crate::cache::Key;
use crate::frontend::Defines;
use crate::spec::ProgramSpec;
use crate::{Device, Error, Result};

pub(super) struct Recipe<'a> {
    pub spec: &'a ProgramSpec,
    /// The program's source with the run-time defines in it.
    pub source: Cow<'a, str>,
    /// How many lines those defines take.
    pub added_lines: usize,
    /// The options string for the driver.
    pub flags: String,
    /// The run-time defines and the flags, for people to read.
    pub shown_options: String,
    /// The module to try before the source.
    pub spirv: Option<&'static [u8]>,
    /// If the source is the checker's printed text, the user's program that it was printed from.
    pub printed_from: Option<&'a Recipe<'a>>,
}

impl<'a> Recipe<'a> {
    pub(super) fn new(
        spec: &'a ProgramSpec,
        device: &Device,
        options: &BuildOptions,
        from_environment: &[String],
    ) -> Result<Self> {
        let directives = options.directives()?;
        let source = match directives.is_empty() {
            true => Cow::Borrowed(&*spec.source),
            false => Cow::Owned(with_defines(spec, &directives)?),
        };

        let mut flags: Vec<&str> = spec.flags.iter().map(|flag| &**flag).collect();
        flags.extend(
            options
                .flags()?
                .iter()
                .chain(from_environment)
                .map(String::as_str),
        );
        // Other drivers refuse NVIDIA's flags, and one program may serve several devices.
        flags.retain(|flag| !flag.starts_with("-cl-nv-") || device.driver_profile().takes_nv_flags);
        // Drivers differ on which of two standards wins.
        let is_standard = |flag: &&str| flag.starts_with("-cl-std=");
        let standard = flags.iter().copied().rfind(is_standard);
        flags.retain(|flag| !is_standard(flag));
        let companion = standard.and_then(|standard| companion_flag(device, standard));
        flags.splice(0..0, standard.into_iter().chain(companion));

        let shown: Vec<_> = options
            .shown_defines()
            .chain(flags.iter().map(|&flag| flag.into()))
            .collect();
        Ok(Self {
            spec,
            source,
            added_lines: directives.lines().count(),
            flags: flags.join(" "),
            shown_options: shown.join(" "),
            spirv: spec
                .spirv
                .filter(|module| directives.is_empty() && takes(device, module)),
            printed_from: None,
        })
    }

    pub(super) fn key(&self, device: &Device) -> Key {
        Key::new(device.info(), &self.source, self.spirv, &self.flags)
    }
}

/// The program's source with run-time defines in it, none of which can be lost silently.
fn with_defines(spec: &ProgramSpec, directives: &str) -> Result<String> {
    let (head, tail) = spec.source.split_at(spec.defines_end);
    let source = [head, directives, tail].concat();
    let defines = Defines::new(&source, head.len()..head.len() + directives.len());

    let type_parameters = spec.type_arguments.iter().map(|(name, _)| &**name);
    match defines.misspelt(&Vec::from_iter(type_parameters)) {
        Some((name, meant)) => Err(Error::invalid(format_args!(
            "cannot define `{name}`, which the program never reads; did you mean `{meant}`?"
        ))),
        None => Ok(defines.enforce()),
    }
}

/// What the driver needs beside a `-cl-std` flag.
fn companion_flag(device: &Device, standard: &str) -> Option<&'static str> {
    let hides_images = device.driver_profile().hides_images && standard.starts_with("-cl-std=CL1.");
    hides_images.then_some("-D__opencl_c_images=1")
}

/// Whether the device lists this module's version of SPIR-V.
fn takes(device: &Device, module: &[u8]) -> bool {
    let (major, minor) = match module {
        [0x03, 0x02, 0x23, 0x07, _, minor, major, ..]
        | [0x07, 0x23, 0x02, 0x03, _, major, minor, ..] => (major, minor),
        _ => return false,
    };
    // The macro takes only modules with 64-bit addresses.
    if device.info().address_bits != 64 {
        return false;
    }
    // Before 2.1 the query belongs to an extension whose entry point the loader does not forward.
    if device.version() < "OpenCL 2.1" {
        return false;
    }
    let listed = device
        .id()
        .text(opencl_sys::CL_DEVICE_IL_VERSION)
        .unwrap_or_default();
    // A driver that lists one version also takes the older ones.
    let versions = listed
        .split_whitespace()
        .filter_map(|name| name.strip_prefix("SPIR-V_")?.split_once('.'));
    versions
        .filter_map(|(major, minor)| major.parse().ok().zip(minor.parse().ok()))
        .any(|newest: (u8, u8)| newest >= (*major, *minor))
}
