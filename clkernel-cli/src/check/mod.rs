//! `clkernel check`: every mistake in a file, and what `run` makes of each kernel.

mod json;
mod literals;
mod text;

use clkernel_checker::Review;
use clkernel_syntax::typed::Program;
use clkernel_syntax::{Analysis, Diagnostic, Fault, Kernel, Severity, analyze};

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
    /// For each kernel its checks, or why `run` does not take it.
    kernels: Vec<(&'a str, Result<Review, String>)>,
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
        text::kernels(&findings)
    };
    let failed = !findings.mistakes.is_empty() || !findings.wrong_options.is_empty();
    Ok(Output { text, failed })
}

impl<'a> Findings<'a> {
    fn new(analysis: &'a Analysis, wrong_options: Vec<String>) -> Self {
        let program = &analysis.program;
        let is_warning = |found: &&Diagnostic| found.severity == Severity::Warning;
        let warnings = analysis.diagnostics.iter().filter(is_warning);
        let kernels = analysis.kernels.iter();
        Self {
            program,
            wrong_options,
            mistakes: analysis.mistakes(),
            warnings: (warnings.chain(&program.unread).chain(&program.warnings)).collect(),
            notes: literals::notes(program),
            kernels: kernels
                .map(|it| (&*it.name.text, review(program, it)))
                .collect(),
        }
    }
}

fn review(program: &Program, kernel: &Kernel) -> Result<Review, String> {
    if let Some(Fault::Uncallable(reason)) = &kernel.fault {
        return Err(reason.clone());
    }
    let function = program.kernel(&kernel.name.text);
    let Some(function) = function.filter(|_| kernel.fault.is_none()) else {
        return Err("its signature has a mistake".into());
    };
    if let Some(mistake) = program.mistake_reached(function) {
        let place = program.sources.place(mistake.site);
        return Err(format!("it has a mistake at {}:{}", place.file, place.line));
    }
    clkernel_checker::review(program, function).map_err(|refusal| {
        let place = program.place(refusal.extent);
        format!("it uses {} at {}:{}", refusal.what, place.file, place.line)
    })
}
