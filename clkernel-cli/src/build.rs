//! `clkernel build`: a file through the same pipeline as a program of the macro's.

use clkernel_runtime::__private::{build_as_written, describe, program};
use clkernel_runtime::Device;
use clkernel_syntax::Guards;

use crate::file::File;

pub fn run(file: &File) -> Result<String, String> {
    let analysis = file.interface()?;
    let program = program(describe(
        &file.path.to_string_lossy(),
        &analysis,
        Guards::With,
    ));
    let device = Device::preferred().map_err(|error| error.to_string())?;
    let report = build_as_written(&program, &device).map_err(|error| error.to_string())?;
    Ok(format!(
        "{}built {} for {device} from {} in {:.1?}\n",
        report.log(),
        file.path.display(),
        report.origin(),
        report.elapsed(),
    ))
}
