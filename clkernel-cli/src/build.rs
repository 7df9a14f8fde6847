//! `clkernel build`: a file through the same pipeline as a program of the macro's.

use std::path::PathBuf;

use clkernel_runtime::__private::{describe, program};
use clkernel_runtime::Device;
use clkernel_syntax::Guards;

use crate::inspect;

#[derive(clap::Args)]
pub struct Arguments {
    /// An OpenCL C file
    file: PathBuf,
    /// Compiler options, such as "-cl-std=CL2.0 -DTILE=16 -Iinclude"
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    options: String,
}

pub fn run(Arguments { file, options }: &Arguments) -> Result<String, String> {
    let analysis = inspect::load(file, options)?;
    let program = program(describe(&file.to_string_lossy(), &analysis, Guards::With));
    let device = Device::preferred().map_err(|error| error.to_string())?;
    let report = program.build(&device).map_err(|error| error.to_string())?;
    Ok(format!(
        "{}built {} for {device} from {} in {:.1?}\n",
        report.log(),
        file.display(),
        report.origin(),
        report.elapsed(),
    ))
}
