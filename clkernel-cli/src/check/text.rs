//! The findings for people.

use clkernel_checker::{Remaining, Review};
use clkernel_syntax::Diagnostic;
use clkernel_syntax::typed::{Extent, Place, Program};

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
        Ok(review) => {
            let program = findings.program;
            format!(
                "{name}: {}{}",
                checks(program, review),
                races(program, review)
            )
        }
        Err(reason) => format!("{name}: cannot be run safely: {reason}\n"),
    };
    findings.kernels.iter().map(kernel).collect()
}

fn checks(
    program: &Program,
    Review {
        accesses, checks, ..
    }: &Review,
) -> String {
    let noun = if *accesses == 1 { "access" } else { "accesses" };
    let count = match checks.len() {
        0 => "none".into(),
        count => count.to_string(),
    };
    let line =
        |check: &Remaining| format!("    {}: {}\n", access(program, check.extent), check.reason);
    let lines: String = checks.iter().map(line).collect();
    format!("{accesses} {noun}, {count} checked on the device\n{lines}")
}

fn races(program: &Program, review: &Review) -> String {
    let mut text = String::new();
    for race in &review.may_race {
        text += &format!(
            "    `{}` is not proved free of races: {}\n",
            race.object, race.reason
        );
        for &extent in &race.accesses {
            text += &format!("        {}\n", access(program, extent));
        }
    }
    text
}

fn access(program: &Program, extent: Extent) -> String {
    let Place {
        file,
        line,
        column,
        text,
        range,
    } = program.place(extent);
    format!("{file}:{line}:{column}: `{}`", &text[range])
}
