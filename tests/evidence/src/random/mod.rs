//! Random programs, each held against an interpreter on many inputs.

mod generate;
mod input;
mod judge;
mod print;
mod tree;

use clkernel::{Fault, FaultKind};
use fastrand::Rng;

use self::input::Input;
use self::judge::{Judgement, Verdict, judge};
use self::tree::{Object, Program};
use crate::call::{Call, Ending, Form, Outcome, Way};
use crate::candidates::Comparison;
use crate::subject::Subject;
use crate::{Bench, Report};

/// How many sets of scalars and contents a program gets. Every other one is extreme.
const DRAWS: usize = 6;

const OVERRUNS: &str = "runs with an invalid access";
const DIVERGES: &str = "runs with a divergent barrier";
const RACES: &str = "runs with a race";
const OVERFLOWS: &str = "runs that overflow or are otherwise undefined as written";

/// The text of the program that `seed` gives.
pub fn source(seed: u64, is_racy: bool) -> String {
    generate::generate(seed, is_racy).to_string()
}

/// Tries the program that `seed` gives, up to its first failure.
pub fn try_program(bench: &mut Bench, seed: u64) -> Report {
    let program = generate::generate(seed, false);
    try_inputs(bench, &program, inputs(&program, seed))
}

/// The same for a program that is careless about races, and careful otherwise.
pub fn try_racy_program(bench: &mut Bench, seed: u64) -> Report {
    let (program, mut rng) = (generate::generate(seed, true), Rng::with_seed(!seed));
    let inputs = (0..DRAWS).map(|_| Input::roomy(&mut rng, &program.shape, false));
    try_inputs(bench, &program, inputs.collect())
}

fn try_inputs(bench: &mut Bench, program: &Program, inputs: Vec<Input>) -> Report {
    let subject = match bench.subject("random.cl", &program.to_string(), "") {
        Ok(subject) => subject,
        Err(error) => return Report::failed(error),
    };
    let mut report = Report::default();
    report.count("programs");

    for input in inputs {
        let mut trial = Trial {
            bench,
            subject: &subject,
            call: input.call(&program.shape),
            judgement: judge(program, &input),
        };
        if let Err(failure) = trial.hold(&mut report) {
            report.fail(format!(
                "{failure}\nwith {}",
                input.describe(&program.shape)
            ));
            break;
        }
    }
    for runs in [OVERRUNS, DIVERGES, RACES, OVERFLOWS] {
        if report.count_of(runs) > 0 {
            report.count(&format!("programs with {runs}"));
        }
    }
    report
}

fn inputs(program: &Program, seed: u64) -> Vec<Input> {
    let mut rng = Rng::with_seed(!seed);
    let mut inputs = Vec::new();
    // Each new set of failed conditions costs a build, unless an earlier set covers it. So most
    // programs start with an input that fails all it can.
    if !seed.is_multiple_of(4) {
        inputs.push(Input::hopeless(&mut rng, &program.shape));
    }
    for draw in 0..DRAWS {
        let roomy = Input::roomy(&mut rng, &program.shape, draw % 2 == 1);
        inputs.extend(lengths_to_try(&mut rng, program, roomy));
    }
    inputs
}

/// The roomy input, the same with each buffer just long enough, and with each in turn one element
/// short or empty. The others then stay roomy, so that only one of the host's conditions is at stake.
fn lengths_to_try(rng: &mut Rng, program: &Program, roomy: Input) -> Vec<Input> {
    let extents = judge(program, &roomy).extents;
    let mut exact = roomy.clone();
    let mut inputs = vec![roomy.clone()];
    for (index, object) in Object::PARAMETERS.into_iter().enumerate() {
        let (stride, least) = (object.stride(), object.least_len());
        let needed = extents[index].div_ceil(stride);
        exact.buffers[index].truncate(needed.max(least) * stride);
        if needed > least {
            let len = if rng.u32(..8) == 0 { least } else { needed - 1 };
            let mut short = roomy.clone();
            short.buffers[index].truncate(len * stride);
            inputs.push(short);
        }
    }
    inputs.push(exact);
    inputs
}

fn label(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Sound(_) => "runs that are sound",
        Verdict::Invalid(_) => OVERRUNS,
        Verdict::Divergent => DIVERGES,
        Verdict::Unusable => "runs that use an undefined value",
        Verdict::Racy(_) => RACES,
        Verdict::Open => "runs with an unspecified index",
    }
}

struct Trial<'a> {
    bench: &'a mut Bench,
    subject: &'a Subject,
    call: Call,
    judgement: Judgement,
}

impl Trial<'_> {
    fn hold(&mut self, report: &mut Report) -> Result<(), String> {
        let (verdict, undefined) = (&self.judgement.verdict, self.judgement.undefined);
        report.count(label(verdict));
        if undefined {
            report.count(OVERFLOWS);
        }
        let outcome = self.bench.execute(self.subject, &self.call, Way::Run)?;
        if outcome.form == Some(Form::Proved) {
            report.count("runs in the proved form");
        }
        let lost_a_vote = matches!(&outcome.ending, Ending::Fault(error) if error.to_string().contains("diverged"));
        if lost_a_vote && self.judgement.disagreed && matches!(verdict, Verdict::Sound(_)) {
            report.count("sound runs that fault on a vote, though no barrier diverges");
            return Ok(());
        }
        if is_race(&outcome.ending) {
            report.count(match outcome.form {
                None => "races that the host refuses",
                Some(_) => "races that the device finds",
            });
            if self.judgement.stores_alike {
                return Ok(());
            }
        }
        if let (Verdict::Racy(words), Ending::Clean) = (verdict, &outcome.ending)
            && self.bench.settings.sanitize
        {
            return Err(format!("no fault, though {words}"));
        }
        if self.judgement.in_doubt
            && matches!(verdict, Verdict::Sound(_))
            && is_undefined(&outcome.ending)
        {
            report.count("runs that fault on a value which is in doubt");
            return Ok(());
        }
        agrees(verdict, &outcome)?;
        if matches!(
            verdict,
            Verdict::Sound(_) | Verdict::Invalid(_) | Verdict::Unusable
        ) {
            let comparison = Comparison {
                subject: self.subject,
                call: &self.call,
                first: &outcome,
                allows: &|other| agrees(verdict, other).is_ok(),
            };
            comparison.hold(self.bench, report)?;
        }

        // Only Oclgrind survives an invalid original.
        let launches_original = match verdict {
            Verdict::Sound(_) => self.bench.settings.originals || self.bench.is_oclgrind(),
            Verdict::Invalid(_) => self.bench.is_oclgrind(),
            _ => false,
        };
        if launches_original && !undefined {
            self.hold_original(report)
                .map_err(|failure| format!("the original, unchecked: {failure}"))?;
        }
        Ok(())
    }

    /// This tests the judge, and under Oclgrind that `run` faults wherever the original goes wrong.
    fn hold_original(&mut self, report: &mut Report) -> Result<(), String> {
        let verdict = &self.judgement.verdict;
        let original = self.bench.execute(self.subject, &self.call, Way::Launch);
        if let Verdict::Sound(_) = verdict {
            report.count("sound originals that give the judge's result");
            return agrees(verdict, &original?);
        }
        // An optimiser may have dropped the access, and Oclgrind lets a write to `const` through.
        if original.is_ok_and(|original| matches!(original.ending, Ending::Invalid(_))) {
            report.count("originals that Oclgrind finds invalid, all of which fault in `run`");
        }
        Ok(())
    }
}

fn is_race(ending: &Ending) -> bool {
    matches!(ending, Ending::Fault(error) if error.fault().map(Fault::kind) == Some(FaultKind::Race))
}

fn is_undefined(ending: &Ending) -> bool {
    let Ending::Fault(error) = ending else {
        return false;
    };
    let kind = error.fault().map(clkernel::Fault::kind);
    matches!(kind, Some(FaultKind::Unset | FaultKind::ZeroDivisor))
        || error.to_string().contains("but the member")
}

fn agrees(verdict: &Verdict, outcome: &Outcome) -> Result<(), String> {
    match (verdict, &outcome.ending) {
        (_, Ending::Refused(error)) => Err(format!("refused: {error}")),
        (Verdict::Sound(expected), Ending::Clean) => same_bytes(expected, &outcome.memory),
        (Verdict::Sound(_), ending) => Err(format!("the run is sound, but had {ending}")),
        (Verdict::Invalid(words), Ending::Clean) => Err(format!("no fault, though {words}")),
        (Verdict::Divergent, Ending::Clean) => Err("no fault, though a barrier diverges".into()),
        (Verdict::Unusable, Ending::Clean) => {
            Err("no fault, though an undefined value is used".into())
        }
        _ => Ok(()),
    }
}

fn same_bytes(expected: &[Vec<Option<u8>>], found: &[Vec<u8>]) -> Result<(), String> {
    for ((expected, found), object) in expected.iter().zip(found).zip(Object::PARAMETERS) {
        let differs = |(want, got): (&Option<u8>, &u8)| want.is_some_and(|want| want != *got);
        if let Some(byte) = expected.iter().zip(found).position(differs) {
            let (index, want, got) = (byte / 4, &expected[byte & !3..], &found[byte & !3..]);
            let (want, got) = (&want[..4], &got[..4]);
            return Err(format!(
                "a changed result: {object}[{index}] has the bytes {got:?}, not {want:?}"
            ));
        }
    }
    Ok(())
}
