//! `clkernel build`: a file through the same pipeline as a program of the macro's.

use std::path::{Path, PathBuf};

use clkernel_runtime::__private::{LineRun, ProgramSpec, program};
use clkernel_runtime::Device;
use clkernel_syntax::{Analysis, Guards};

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
    let program = program(spec(file, &inspect::load(file, options)?));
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

/// The runtime takes what the macro puts in statics, so this one program's description is leaked.
fn spec(path: &Path, analysis: &Analysis) -> &'static ProgramSpec {
    let source = analysis.device_source(Guards::With);
    let lines = source.lines.iter().map(|run| LineRun {
        start: run.start,
        file: text(&run.file),
        line: run.line,
    });
    Box::leak(Box::new(ProgramSpec {
        name: text(&path.to_string_lossy()),
        source: text(&source.text),
        defines_end: source.defines_end,
        flags: list(source.flags.iter().map(|flag| text(flag))),
        lines: list(lines),
        guards: list(source.guards.iter().map(|guard| text(guard))),
        // Only launches need them.
        kernels: &[],
        spirv: None,
    }))
}

fn text(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn list<T>(items: impl Iterator<Item = T>) -> &'static [T] {
    items.collect::<Vec<_>>().leak()
}
