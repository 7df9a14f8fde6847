//! Checks kernel bodies with the clang that `CLKERNEL_CLANG` names.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use clkernel_syntax::{Analysis, DeviceSource, Diagnostic, Guards, Site};
use proc_macro2::Span;

use crate::program::Program;
use crate::report::Report;
use crate::source::in_ide;

pub const VARIABLE: &str = "CLKERNEL_CLANG";

/// The options that change what is valid. Others may be a vendor's own, which clang would refuse.
const FORWARDED: [&str; 4] = [
    "-cl-std=",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
];

pub fn check(program: &Program, report: &mut Report) {
    // An IDE expands at each keystroke, and shows these errors through `cargo check` anyway.
    let Some(clang) = std::env::var_os(VARIABLE).filter(|clang| !clang.is_empty() && !in_ide())
    else {
        return;
    };
    let mut diagnostics = Vec::new();
    for instance in &program.instances {
        match errors(&clang, instance) {
            Ok(errors) => diagnostics.push(errors),
            Err(cause) => {
                let message = format!(
                    "cannot check the kernels with `{}`: {cause}\nhelp: set {VARIABLE} to a clang, or unset it",
                    clang.display()
                );
                return report.error(Span::call_site(), message);
            }
        }
    }
    program.report_instances(diagnostics, report);
}

fn errors(clang: &OsStr, instance: &Analysis) -> io::Result<Vec<Diagnostic>> {
    let output = run(clang, &instance.device_source(Guards::Without))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let mut errors: Vec<Diagnostic> = Vec::new();
    let locate = |place: &str| -> Option<Site> {
        let (rest, column) = place.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        instance
            .sources
            .locate(file, line.parse().ok()?, column.parse().ok()?)
    };
    for line in log.lines() {
        let split = |label| {
            line.split_once(label)
                .and_then(|(place, text)| Some((locate(place)?, text)))
        };
        if let Some((site, text)) = split(": error: ").or_else(|| split(": fatal error: ")) {
            errors.push(Diagnostic::error(site, text));
        } else if let (Some(note), Some(error)) = (split(": note: "), errors.last_mut())
            && note.0.span != error.site.span
        {
            error.notes.push((note.0, note.1.to_owned()));
        }
    }
    if errors.is_empty() && !output.status.success() {
        return Err(io::Error::other(
            format!("{}\n{}", output.status, log.trim_end()).trim_end(),
        ));
    }
    Ok(errors)
}

fn run(clang: &OsStr, source: &DeviceSource) -> io::Result<Output> {
    let flags = source
        .flags
        .iter()
        .filter(|flag| FORWARDED.iter().any(|known| flag.starts_with(known)));
    let mut child = Command::new(clang)
        .args(["-x", "cl", "--target=spir64", "-fsyntax-only", "-w"])
        .args([
            "-ferror-limit=0",
            "-fno-caret-diagnostics",
            "-fno-color-diagnostics",
        ])
        .args(flags)
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        // If clang stops reading, its exit status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(source.text.as_bytes())));
        child.wait_with_output()
    })
}
