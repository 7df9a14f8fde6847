//! The findings for people.

use clkernel_syntax::Diagnostic;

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
