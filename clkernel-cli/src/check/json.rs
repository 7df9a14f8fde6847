//! The findings for tools.

use std::path::Path;

use clkernel_checker::{PossibleRace, Remaining, Review};
use clkernel_syntax::Diagnostic;
use clkernel_syntax::typed::{Place, Program};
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
    let kernels = findings
        .kernels
        .iter()
        .map(|(name, review)| kernel(program, name, review));
    report(
        mistakes.collect(),
        notes.map(diagnostic).collect(),
        kernels.collect(),
    )
}

pub fn unreadable(path: &Path, message: &str) -> String {
    report(vec![unplaced(path, message)], Vec::new(), Vec::new())
}

fn report(mistakes: Vec<Value>, notes: Vec<Value>, kernels: Vec<Value>) -> String {
    let report = json!({ "mistakes": mistakes, "notes": notes, "kernels": kernels });
    format!("{report:#}\n")
}

fn kernel(program: &Program, name: &str, review: &Result<Review, String>) -> Value {
    let checks = review.as_ref().map_or(&[][..], |review| &review.checks);
    let remaining = |check: &Remaining| {
        let mut entry = placed(program.place(check.extent), check.reason);
        entry["object"] = json!(check.object);
        entry
    };
    let races = review.as_ref().map_or(&[][..], |review| &review.may_race);
    let race = |race: &PossibleRace| {
        let accesses = race.accesses.iter().map(|&extent| {
            let place = program.place(extent);
            json!({ "file": place.file, "line": place.line, "column": place.column })
        });
        json!({ "object": race.object, "message": race.reason, "accesses": Vec::from_iter(accesses) })
    };
    json!({
        "name": name,
        "uncheckable": review.as_ref().err(),
        "accesses": review.as_ref().map_or(0, |review| review.accesses),
        "checks": checks.len(),
        "remaining": checks.iter().map(remaining).collect::<Vec<_>>(),
        "may_race": races.iter().map(|race| &race.object).collect::<Vec<_>>(),
        "races": races.iter().map(race).collect::<Vec<_>>(),
    })
}

fn placed(place: Place, message: &str) -> Value {
    json!({ "file": place.file, "line": place.line, "column": place.column, "message": message })
}

fn unplaced(path: &Path, message: &str) -> Value {
    json!({ "file": path.to_string_lossy(), "line": 0, "column": 0, "message": message })
}
