//! Other people's kernels: each must build in its printed form, and give its original's bytes
//! wherever `run` reports no fault.

mod guess;

use clkernel::ErrorKind;
use clkernel_syntax::Input;

use self::guess::{ATTEMPTS, Guesser};
use crate::call::{Call, Ending, Outcome, Way};
use crate::candidates::{Comparison, first_difference};
use crate::subject::{Subject, interface};
use crate::{Bench, Report};

/// The kernels of a file that a host can call.
pub fn kernels(path: &str, options: &str) -> Result<Vec<String>, String> {
    let input = Input::file(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let kernels = interface(input, options)?.kernels.into_iter();
    let callable = kernels.filter(|kernel| kernel.fault.is_none());
    Ok(callable.map(|kernel| kernel.name.text).collect())
}

/// Runs one kernel on guessed inputs, until it has had a run without a fault.
pub fn try_kernel(bench: &mut Bench, path: &str, options: &str, kernel: &str) -> Report {
    // Whether a product and a sum fuse depends on how they are written.
    let source = format!("#pragma OPENCL FP_CONTRACT OFF\n#include \"{path}\"\n");
    let mut report = Report::default();
    report.count("kernels");
    let subject = bench.subject("corpus.cl", &source, options);
    let finding = subject.and_then(|subject| {
        let finding = compare(bench, &subject, path, kernel)?;
        if bench.settings.candidates && matches!(finding, Finding::Equal { .. }) {
            compare_candidates(bench, &subject, (path, kernel), &mut report)?;
        }
        Ok(finding)
    });
    match finding {
        Ok(finding) => finding.record(&mut report),
        Err(failure) => report.fail(failure),
    }
    report
}

enum Finding {
    Equal {
        wrote: bool,
    },
    /// The results differ, but only where several work-items ran.
    Races,
    AlwaysFaults {
        was_built: bool,
        last: String,
    },
    Uncheckable(String),
    Unsupported,
}

impl Finding {
    fn record(self, report: &mut Report) {
        let (what, note) = match self {
            Self::Equal { wrote: true } => ("give their originals' bytes", None),
            Self::Equal { wrote: false } => ("build, and like their originals write nothing", None),
            Self::Races => (
                "give their originals' bytes only with one work-item",
                Some("several work-items give other bytes; it may race".into()),
            ),
            Self::AlwaysFaults {
                was_built: true,
                last,
            } => ("build, and fault on every guessed input", Some(last)),
            Self::AlwaysFaults { last, .. } => ("are stopped by the host every time", Some(last)),
            Self::Uncheckable(reason) => ("cannot be checked", Some(reason)),
            Self::Unsupported => ("have an original that this device cannot build", None),
        };
        report.count(&format!("kernels that {what}"));
        report.notes.extend(note);
    }
}

fn compare(
    bench: &mut Bench,
    subject: &Subject,
    path: &str,
    name: &str,
) -> Result<Finding, String> {
    if !bench.builds_original(subject) {
        return Ok(Finding::Unsupported);
    }
    let guesser = Guesser::new(subject, subject.kernel(name)?, path);
    let (mut was_built, mut was_clean, mut last) = (false, false, String::new());
    for attempt in 0..ATTEMPTS {
        let call = guesser.call(attempt, false);
        let checked = bench.execute(subject, &call, Way::RunWithRaces)?;
        was_built |= checked.form.is_some();
        match checked.ending {
            Ending::Clean => was_clean = true,
            Ending::Refused(error) if error.kind() == ErrorKind::Uncheckable => {
                return Ok(Finding::Uncheckable(error.to_string()));
            }
            Ending::Refused(error) if error.kind() != ErrorKind::InvalidInput => {
                return Err(error.to_string());
            }
            ending => {
                last = ending.to_string();
                continue;
            }
        }

        if let Some(difference) = difference(bench, subject, &call, &checked.memory)? {
            return without_races(bench, subject, &guesser.call(attempt, true))
                .map_err(|alone| format!("{difference}; alone, {alone}"));
        }
        let writable = call.arguments.iter().filter(|each| each.is_writable());
        if writable
            .zip(&checked.memory)
            .any(|(before, after)| before.bytes() != after)
        {
            return Ok(Finding::Equal { wrote: true });
        }
    }
    Ok(match was_clean {
        true => Finding::Equal { wrote: false },
        false => Finding::AlwaysFaults { was_built, last },
    })
}

/// The first guess that runs clean is compared, at a round size and at an odd one, and so are the
/// faulty guesses before it.
fn compare_candidates(
    bench: &mut Bench,
    subject: &Subject,
    (path, name): (&str, &str),
    report: &mut Report,
) -> Result<(), String> {
    let guesser = Guesser::new(subject, subject.kernel(name)?, path);
    for attempt in 0..ATTEMPTS {
        let mut was_clean = false;
        for call in [guesser.call(attempt, false), guesser.odd_call(attempt)] {
            let first = bench.execute(subject, &call, Way::Run)?;
            was_clean |= matches!(first.ending, Ending::Clean);
            // Which work-item faults first, and the order of atomic functions, are up to the device.
            let allows = |other: &Outcome| match (&first.ending, &other.ending) {
                (Ending::Fault(_), Ending::Fault(_)) => true,
                (Ending::Clean, Ending::Clean) => guesser.has_atomics,
                _ => false,
            };
            let comparison = Comparison {
                subject,
                call: &call,
                first: &first,
                allows: &allows,
            };
            comparison.hold(bench, report)?;
        }
        if was_clean {
            break;
        }
    }
    Ok(())
}

fn without_races(bench: &mut Bench, subject: &Subject, call: &Call) -> Result<Finding, String> {
    let checked = bench.execute(subject, call, Way::Run)?;
    match checked.ending {
        Ending::Clean => {
            difference(bench, subject, call, &checked.memory)?.map_or(Ok(Finding::Races), Err)
        }
        ending => Err(ending.to_string()),
    }
}

/// Launches the original, and gives the first word in which its results differ from `checked`.
fn difference(
    bench: &mut Bench,
    subject: &Subject,
    call: &Call,
    checked: &[Vec<u8>],
) -> Result<Option<String>, String> {
    let original = bench.execute(subject, call, Way::Launch);
    let original = original.map_err(|harm| format!("`run` passed, but the original: {harm}"))?;
    if !matches!(original.ending, Ending::Clean) {
        return Err(format!(
            "`run` passed, but the original: {}",
            original.ending
        ));
    }
    Ok(first_difference(checked, &original.memory))
}
