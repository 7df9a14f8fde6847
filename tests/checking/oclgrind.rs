//! Oclgrind, both ways: it finds no harm in a printed kernel, and `run` faults wherever it finds
//! some in the original.

use std::fs;
use std::path::Path;

use clkernel_evidence::{Job, Settings};

use crate::{child, hold};

/// True in a child whose only device is Oclgrind. Its packages register no ICD.
fn enter() -> bool {
    let folders = [
        "lib",
        "lib/oclgrind",
        "lib64",
        "lib64/oclgrind",
        "local/lib",
    ];
    let libraries = folders.map(|folder| format!("/usr/{folder}/liboclgrind-rt-icd.so"));
    let library = libraries.iter().find(|path| Path::new(path).exists());
    let library = library.expect("Oclgrind, which `scripts/install oclgrind` provides");

    let child = child().env_remove("CLKERNEL_DEVICE");
    let vendors = child.scratch().to_owned();
    fs::write(vendors.join("oclgrind.icd"), library).unwrap();
    child.env("OCL_ICD_VENDORS", vendors).enter()
}

#[test]
#[ignore = "needs Oclgrind"]
fn the_cases_are_clean() {
    if enter() {
        hold(Job::cases(""), Settings::default(), &["launches"]);
    }
}

#[test]
#[ignore = "needs Oclgrind"]
fn random_programs_are_clean_and_fault_where_their_originals_are_not() {
    if enter() {
        let seen = [
            "originals that Oclgrind finds invalid, all of which fault in `run`",
            "runs with a divergent barrier",
        ];
        hold((100..140).map(Job::Random), Settings::default(), &seen);
    }
}
