//! Holds each of the tuner's candidates to the first form: the same bytes, or the same fault.

use clkernel::{Fault, FaultKind};

use crate::call::{Call, Ending, Outcome, Way};
use crate::subject::{Subject, Twin};
use crate::{Bench, Report};

const CLEAN: &str = "clean launches that were repeated under each candidate";
const FAULTY: &str = "faulty launches that were repeated under each candidate";

/// Of each kind, in one job. A launch with other numbers needs every candidate built again.
const MOST_LAUNCHES: usize = 2;

/// A launch that the first form has made.
pub struct Comparison<'a> {
    pub subject: &'a Subject,
    pub call: &'a Call,
    pub first: &'a Outcome,
    /// Whether another outcome is right too, as when several work-items fault.
    pub allows: &'a dyn Fn(&Outcome) -> bool,
}

impl Comparison<'_> {
    /// Does nothing unless the settings ask for it.
    pub fn hold(&self, bench: &mut Bench, report: &mut Report) -> Result<(), String> {
        let kind = match self.first.ending {
            Ending::Clean => CLEAN,
            Ending::Fault(_) => FAULTY,
            _ => return Ok(()),
        };
        let is_tunable = self.first.form.is_some() && !bench.settings.sanitize;
        if !bench.settings.candidates || !is_tunable || report.count_of(kind) >= MOST_LAUNCHES {
            return Ok(());
        }
        for index in 0.. {
            let twin = self.subject.twin(Twin::Candidate(index));
            let outcome = bench.execute(&twin, self.call, Way::Run);
            let outcome = outcome.map_err(|harm| format!("candidate {index}: {harm}"))?;
            let Some((decision, form)) = &outcome.tuning else {
                break;
            };
            if index == 0 {
                report.count(kind);
            }
            if decision == "failed" {
                report.count("candidates that were skipped");
                report.notes.push(form.clone());
            } else if let Some(difference) = self.difference(&outcome) {
                if !self.races(bench)? {
                    return Err(format!("candidate {index} ({form}): {difference}"));
                }
                report.count("launches that race, and are exempt");
                break;
            } else {
                report.count("candidates that agree with the first form");
                if index == 1 {
                    report.count("launches with several such candidates");
                }
            }
        }
        Ok(())
    }

    fn difference(&self, outcome: &Outcome) -> Option<String> {
        let (first, other) = (self.first.ending.to_string(), outcome.ending.to_string());
        let difference = match outcome.ending {
            _ if first != other => format!("{other}\nbut the first form had {first}"),
            Ending::Clean => first_difference(&outcome.memory, &self.first.memory)?,
            _ => return None,
        };
        (!(self.allows)(outcome)).then_some(difference)
    }

    fn races(&self, bench: &mut Bench) -> Result<bool, String> {
        let sanitized = bench.execute(&self.subject.twin(Twin::Sanitized), self.call, Way::Run)?;
        Ok(matches!(sanitized.ending, Ending::Fault(error)
            if error.fault().map(Fault::kind) == Some(FaultKind::Race)))
    }
}

/// The first word in which two launches' results differ, other than as two NaNs do.
pub fn first_difference(found: &[Vec<u8>], expected: &[Vec<u8>]) -> Option<String> {
    let differs = |(_, (a, b)): &(usize, (&[u8], &[u8]))| a != b && !(is_nan(a) && is_nan(b));
    let outputs = found.iter().zip(expected).enumerate();
    outputs
        .filter(|(_, (a, b))| a != b)
        .find_map(|(output, (found, expected))| {
            let (index, (a, b)) = found
                .chunks(4)
                .zip(expected.chunks(4))
                .enumerate()
                .find(differs)?;
            Some(format!(
                "a changed result: word {index} of output {output} is {a:02x?}, not {b:02x?}"
            ))
        })
}

/// Which NaN a processor makes depends on the order of operands.
fn is_nan(word: &[u8]) -> bool {
    matches!(
        word,
        [0, 0, 0xc0, 0x7f | 0xff] | [0xff, 0xff, 0xff, 0x7f | 0xff]
    )
}
