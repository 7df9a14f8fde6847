//! The file that a command works on.

use std::path::PathBuf;

use clkernel_syntax::{Analysis, Bodies, Input, Options, Severity, analyze};

#[derive(clap::Args)]
pub struct File {
    /// An OpenCL C file
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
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

impl File {
    /// Its text with the options, and the mistakes in those.
    pub fn read(&self) -> Result<(Input, Vec<String>), String> {
        let mut input = Input::file(&self.path)
            .map_err(|error| format!("cannot read `{}`: {error}", self.path.display()))?;
        let (options, errors) = Options::parse(&self.options);
        input.options = options;
        Ok((
            input,
            errors.into_iter().map(|error| error.message).collect(),
        ))
    }

    /// Analyses its declarations and prints their warnings. The error is all their mistakes.
    pub fn interface(&self) -> Result<Analysis, String> {
        let (mut input, mut errors) = self.read()?;
        input.bodies = Bodies::None;
        let analysis = analyze(&input);
        for diagnostic in &analysis.diagnostics {
            let text = diagnostic.render(&analysis.sources);
            match diagnostic.severity {
                Severity::Error => errors.push(text),
                Severity::Warning => eprintln!("warning: {text}\n"),
            }
        }
        if errors.is_empty() {
            Ok(analysis)
        } else {
            Err(errors.join("\n\nerror: "))
        }
    }
}
