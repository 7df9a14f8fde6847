//! The clkernel command: check, inspect and build OpenCL C, list devices, manage the cache.

mod build;
mod cache;
mod check;
mod devices;
mod file;
mod inspect;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

/// Check, inspect and build OpenCL C, list devices, manage the cache
#[derive(Parser)]
#[command(name = "clkernel", version)]
enum Command {
    /// Report a file's mistakes, and the checks that each kernel keeps in a safe launch
    Check(check::Arguments),
    /// Show a file's kernels as Rust functions, and the layouts of their types
    Inspect(inspect::Arguments),
    /// Build a file for the preferred device, and show what its compiler says
    Build(file::File),
    /// List the OpenCL devices and their limits
    Devices,
    /// Manage the cache of binaries
    #[command(subcommand)]
    Cache(cache::Action),
}

/// What a command has for standard output.
struct Output {
    text: String,
    failed: bool,
}

fn main() -> ExitCode {
    show_warnings();
    // Each command gives its output, or a message for standard error.
    let done = |text| Output {
        text,
        failed: false,
    };
    let result = match Command::parse() {
        Command::Check(arguments) => check::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments).map(done),
        Command::Build(file) => build::run(&file).map(done),
        Command::Devices => devices::run().map(done),
        Command::Cache(action) => cache::run(action).map(done),
    };
    match result.and_then(|output| print(&output.text).map(|()| output.failed)) {
        Ok(failed) => ExitCode::from(u8::from(failed)),
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

/// The runtime logs an unusable cache or a broken platform. A compiler's log is printed whole.
fn show_warnings() {
    let targets = Targets::new()
        .with_default(LevelFilter::WARN)
        .with_target("clkernel::build", LevelFilter::OFF);
    let lines = fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .without_time();
    tracing_subscriber::registry()
        .with(lines)
        .with(targets)
        .init();
}

fn print(output: &str) -> Result<(), String> {
    match io::stdout().write_all(output.as_bytes()) {
        // A reader such as `head` has had enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| format!("cannot write the output: {error}")),
    }
}
