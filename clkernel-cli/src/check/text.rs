//! The findings for people.

use clkernel_checker::{Remaining, Review};
use clkernel_syntax::Diagnostic;
use clkernel_syntax::typed::{Place, Program};

use super::Findings;

pub fn diagnostics(findings: &Findings) -> String {
    let render = |found: &Diagnostic| found.render(&findings.program.sources);
    let options = findings
        .wrong_options
        .iter()
        .map(|message| ("error", message.clone()));
    let mistakes = findings
        .mistakes
        .iter()
        .map(|found| ("error", render(found)));
    let warnings = findings
        .warnings
        .iter()
        .map(|found| ("warning", render(found)));
    let notes = findings.notes.iter().map(|found| ("note", render(found)));

    let all = options.chain(mistakes).chain(warnings).chain(notes);
    all.map(|(level, text)| format!("{level}: {text}\n\n"))
        .collect()
}

pub fn kernels(findings: &Findings) -> String {
    if findings.kernels.is_empty() {
        return "The file defines no kernel.\n".into();
    }
    let kernel = |(name, review): &(&str, Result<Review, String>)| match review {
        Ok(review) => format!("{name}: {}", checks(findings.program, review)),
        Err(reason) => format!("{name}: cannot be run safely: {reason}\n"),
    };
    findings.kernels.iter().map(kernel).collect()
}

fn checks(program: &Program, Review { accesses, checks }: &Review) -> String {
    let noun = if *accesses == 1 { "access" } else { "accesses" };
    let count = match checks.len() {
        0 => "none".into(),
        count => count.to_string(),
    };
    let lines: String = checks
        .iter()
        .map(|check| remaining(program, check))
        .collect();
    format!("{accesses} {noun}, {count} checked on the device\n{lines}")
}

fn remaining(program: &Program, check: &Remaining) -> String {
    let Place {
        file,
        line,
        column,
        text,
        range,
    } = program.place(check.extent);
    format!(
        "    {file}:{line}:{column}: `{}`: {}\n",
        &text[range], check.reason
    )
}
