//! The findings for tools.

use std::path::Path;

use clkernel_syntax::Diagnostic;
use clkernel_syntax::typed::Place;
use serde_json::{Value, json};

use super::Findings;

pub fn findings(path: &Path, findings: &Findings) -> String {
    let program = findings.program;
    let diagnostic = |found: &Diagnostic| placed(program.sources.place(found.site), &found.message);

    let options = findings
        .wrong_options
        .iter()
        .map(|message| unplaced(path, message));
    let mistakes = options.chain(findings.mistakes.iter().copied().map(diagnostic));
    let notes = findings.warnings.iter().copied().chain(&findings.notes);
    report(mistakes.collect(), notes.map(diagnostic).collect())
}

pub fn unreadable(path: &Path, message: &str) -> String {
    report(vec![unplaced(path, message)], Vec::new())
}

fn report(mistakes: Vec<Value>, notes: Vec<Value>) -> String {
    let report = json!({ "mistakes": mistakes, "notes": notes });
    format!("{report:#}\n")
}

fn placed(place: Place, message: &str) -> Value {
    json!({ "file": place.file, "line": place.line, "column": place.column, "message": message })
}

fn unplaced(path: &Path, message: &str) -> Value {
    json!({ "file": path.to_string_lossy(), "line": 0, "column": 0, "message": message })
}
