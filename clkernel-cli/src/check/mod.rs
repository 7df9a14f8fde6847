//! `clkernel check`: every mistake in a file, and what `run` makes of each kernel.

mod json;
mod literals;
mod text;

use clkernel_syntax::typed::Program;
use clkernel_syntax::{Analysis, Diagnostic, Severity, analyze};

use crate::Output;
use crate::file::File;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: File,
    /// Print JSON, for tools
    #[arg(long)]
    json: bool,
}

/// All that is known of a file.
struct Findings<'a> {
    program: &'a Program,
    /// Mistakes in the options, which have no place in the text.
    wrong_options: Vec<String>,
    mistakes: Vec<&'a Diagnostic>,
    warnings: Vec<&'a Diagnostic>,
    notes: Vec<Diagnostic>,
}

pub fn run(arguments: &Arguments) -> Result<Output, String> {
    let (input, wrong_options) = match arguments.file.read() {
        Ok(read) => read,
        Err(message) if arguments.json => {
            let text = json::unreadable(&arguments.file.path, &message);
            return Ok(Output { text, failed: true });
        }
        Err(message) => return Err(message),
    };
    let analysis = analyze(&input);
    let findings = Findings::new(&analysis, wrong_options);

    let text = if arguments.json {
        json::findings(&arguments.file.path, &findings)
    } else {
        eprint!("{}", text::diagnostics(&findings));
        String::new()
    };
    let failed = !findings.mistakes.is_empty() || !findings.wrong_options.is_empty();
    Ok(Output { text, failed })
}

impl<'a> Findings<'a> {
    fn new(analysis: &'a Analysis, wrong_options: Vec<String>) -> Self {
        let program = &analysis.program;
        let is_warning = |found: &&Diagnostic| found.severity == Severity::Warning;
        let warnings = analysis.diagnostics.iter().filter(is_warning);
        Self {
            program,
            wrong_options,
            mistakes: analysis.mistakes(),
            warnings: warnings.chain(&program.unread).collect(),
            notes: literals::notes(program),
        }
    }
}
