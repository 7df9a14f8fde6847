//! Hand-written kernels for each construct and each known trap, from the folder `cases`.
//!
//! The lines before a kernel say how to launch it and what must happen:
//!
//! ```text
//! //: 2 [3] {5,6} over 8x8/4x4 -> fault x 3 3
//! ```
//!
//! | Part | Forms |
//! | --- | --- |
//! | An argument | A number, `MIN` or `MAX`; `[3]` for memory that counts up from 0; `{5,6}` for these contents; `[4x4]` for an image; `sampler` |
//! | The range | Its size, then `/` and a work-group or `+` and an offset |
//! | `same` | No fault, and the same bytes as the original gives |
//! | `gives 1 2` | No fault, and the first writable buffer starts with these numbers |
//! | `fault x 3 3` | A fault, with as much as is given of its object, index and length, which its `FaultKind` may come before. If the kernel marks lines with `// <-`, it is on such a line. |
//! | `safe` | Anything but harm, with races allowed |
//! | `refused WORD` | `ErrorKind::Uncheckable`, with this word |
//!
//! `//! options …` gives a file's compiler options. With `//! optional`, its cases are ignored on a
//! device that cannot build the original, and under Oclgrind, which cannot simulate them. With
//! `//! sanitized`, all its launches are.

mod launch;

use clkernel::{Error, ErrorKind};

use self::launch::{Expected, Launch};
use crate::call::{Ending, Outcome, Way};
use crate::candidates::Comparison;
use crate::subject::Subject;
use crate::{Bench, Report};

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../cases/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files!(
    "indices.cl" "ids.cl" "pointers.cl" "aggregates.cl" "builtins.cl" "barriers.cl" "undefined.cl"
    "stack.cl" "fast_math.cl" "images.cl" "work_groups.cl" "sub_groups.cl" "refusals.cl"
    "order.cl" "contraction.cl" "dead_code.cl" "globals.cl"
    "unset.cl" "unset_elements.cl" "races.cl" "shadows.cl"
);

const MARK: &str = "// <-";

/// A kernel and its launches.
pub struct Case {
    file: &'static str,
    source: &'static str,
    kernel: &'static str,
    launches: Vec<&'static str>,
    marks_lines: bool,
}

/// Every case, file by file.
pub fn all() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for &(file, source) in FILES {
        let (mut launches, mut in_kernel) = (Vec::new(), false);
        for line in source.lines() {
            if let Some(launch) = line.strip_prefix("//: ") {
                launches.push(launch);
            } else if let Some(head) = line.strip_prefix("kernel void ") {
                in_kernel = true;
                cases.push(Case {
                    file,
                    source,
                    kernel: head.split('(').next().unwrap_or(head),
                    launches: std::mem::take(&mut launches),
                    marks_lines: false,
                });
            } else if line == "}" {
                in_kernel = false;
            } else if let Some(case) = cases.last_mut().filter(|_| in_kernel) {
                case.marks_lines |= line.ends_with(MARK);
            }
        }
    }
    cases
}

impl Case {
    /// Its file and kernel, as `indices.cl:saxpy`.
    pub fn name(&self) -> String {
        format!("{}:{}", self.file, self.kernel)
    }

    fn setting(&self, name: &str) -> Option<&str> {
        let mut settings = self
            .source
            .lines()
            .filter_map(|line| line.strip_prefix("//! "));
        settings.find_map(|setting| setting.strip_prefix(name))
    }

    /// Makes each of its launches.
    pub fn run(&self, bench: &mut Bench) -> Report {
        if self.setting("sanitized").is_some() && !bench.settings.sanitize {
            return bench.sanitized(|bench| self.run(bench));
        }
        let options = self.setting("options ").unwrap_or_default();
        let subject = match bench.subject(self.file, self.source, options) {
            Ok(subject) => subject,
            Err(error) => return Report::failed(error),
        };
        let mut report = Report::default();
        if self.setting("optional").is_some()
            && (bench.is_oclgrind() || !bench.builds_original(&subject))
        {
            report.count("kernels ignored, since the device cannot run them");
            return report;
        }

        report.count("kernels");
        for text in &self.launches {
            report.count("launches");
            let launch = Launch::parse(&subject, self.kernel, text);
            let hold = |launch| self.hold(bench, &subject, &launch, &mut report);
            if let Err(failure) = launch.and_then(hold) {
                report.fail(format!("`{text}`: {failure}"));
            }
        }
        report
    }

    fn hold(
        &self,
        bench: &mut Bench,
        subject: &Subject,
        launch: &Launch,
        report: &mut Report,
    ) -> Result<(), String> {
        let way = match launch.expected {
            Expected::Safe => Way::RunWithRaces,
            _ => Way::Run,
        };
        let first = bench.execute(subject, &launch.call, way)?;
        if first
            .tuning
            .as_ref()
            .is_some_and(|tuning| tuning.0 == "opened")
        {
            report.count("launches in an opening form");
        }
        if way == Way::Run {
            let comparison = Comparison {
                subject,
                call: &launch.call,
                first: &first,
                allows: &|other| match (&launch.expected, &other.ending) {
                    (Expected::Fault(details), Ending::Fault(error)) => {
                        self.explains(error, details).is_ok()
                    }
                    _ => false,
                },
            };
            comparison.hold(bench, report)?;
        }
        let Outcome { ending, memory, .. } = first;
        match (&launch.expected, ending) {
            (Expected::Same, Ending::Clean) => {
                let original = bench.execute(subject, &launch.call, Way::Launch)?;
                match original.ending {
                    Ending::Clean => equal(&memory.concat(), &original.memory.concat()),
                    other => Err(format!("the original: {other}")),
                }
            }
            (Expected::Gives(bytes), Ending::Clean) => equal(&memory[0][..bytes.len()], bytes),
            (Expected::Fault(details), Ending::Fault(error)) => self.explains(&error, details),
            (Expected::Refused(word), Ending::Refused(error))
                if error.kind() == ErrorKind::Uncheckable && error.to_string().contains(word) =>
            {
                Ok(())
            }
            (Expected::Safe, Ending::Refused(error)) if error.kind() == ErrorKind::Uncheckable => {
                Err(format!("refused: {error}"))
            }
            (Expected::Safe, _) => Ok(()),
            (_, ending) => Err(ending.to_string()),
        }
    }

    fn explains(&self, error: &Error, details: &[String]) -> Result<(), String> {
        let fault = error.fault().ok_or("a fault without details")?;
        let kind = format!("{:?}", fault.kind());
        let details = match details.split_first() {
            Some((first, rest)) if *first == kind => rest,
            _ => details,
        };
        let found = [
            fault.object().map(String::from),
            fault.index().map(|index| index.to_string()),
            fault.len().map(|len| len.to_string()),
        ];
        let line = self
            .source
            .lines()
            .nth((fault.line() as usize).wrapping_sub(1));
        let is_right = (fault.kernel(), fault.file()) == (self.kernel, self.file)
            && line.is_some_and(|line| line.ends_with(MARK) || !self.marks_lines)
            && (details.iter().zip(found)).all(|(want, got)| Some(want) == got.as_ref());
        match is_right {
            true => Ok(()),
            false => Err(format!("another fault: {error}")),
        }
    }
}

fn equal(found: &[u8], expected: &[u8]) -> Result<(), String> {
    let Some(byte) = found.iter().zip(expected).position(|(a, b)| a != b) else {
        return Ok(());
    };
    let word = byte & !3..found.len().min((byte | 3) + 1);
    Err(format!(
        "a changed result: bytes {word:?} are {:?}, not {:?}",
        &found[word.clone()],
        &expected[word.clone()]
    ))
}
