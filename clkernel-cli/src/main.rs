//! The clkernel command: inspect and build OpenCL C, list devices, manage the cache.

mod inspect;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Inspect and build OpenCL C, list devices, manage the cache
#[derive(Parser)]
#[command(name = "clkernel", version)]
enum Command {
    /// Show a file's kernels as Rust functions, and the layouts of their types
    Inspect(inspect::Arguments),
}

fn main() -> ExitCode {
    // Each command gives its output, or a message for standard error.
    let result = match Command::parse() {
        Command::Inspect(arguments) => inspect::run(&arguments),
    };
    match result.and_then(|output| print(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn print(output: &str) -> Result<(), String> {
    match io::stdout().write_all(output.as_bytes()) {
        // A reader such as `head` has had enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| format!("cannot write the output: {error}")),
    }
}
