//! The quick forms of the tests of `run` in `clkernel-evidence`. `scripts/test-checking` has the
//! long ones.

mod oclgrind;
mod printf;
mod sabotage;

use std::time::Duration;

use clkernel_evidence::{Bench, Job, Report, Settings, oclgrind_variables};
use clkernel_testkit::{Child, ignore};

/// A process of its own, since a failure here may be a crash or a hang.
fn child() -> Child {
    let child = Child::new().limit(Duration::from_secs(600));
    let variables = oclgrind_variables(&child.scratch().join("oclgrind.log"));
    let child = child.env("CLKERNEL_CACHE", "off");
    (variables.into_iter()).fold(child, |child, (name, value)| child.env(name, value))
}

fn report_of(jobs: impl IntoIterator<Item = Job>, settings: Settings) -> Report {
    let (mut bench, mut total) = (Bench::new(settings).unwrap(), Report::default());
    for job in jobs {
        total.absorb(&job.to_string(), job.run(&mut bench));
    }
    total
}

/// Does the jobs in this process, and requires that each of `seen` was counted.
#[track_caller]
fn hold(jobs: impl IntoIterator<Item = Job>, settings: Settings, seen: &[&str]) -> Report {
    let report = report_of(jobs, settings);
    assert!(
        report.failures.is_empty(),
        "{}",
        report.failures.join("\n\n")
    );
    for what in seen {
        assert!(report.count_of(what) > 0, "no {what} in\n{report}");
    }
    report
}

fn cases(file: &str) {
    if !child().enter() {
        return;
    }
    let jobs = Job::cases(&format!("{file}.cl:"));
    assert!(!jobs.is_empty());
    if hold(jobs, Settings::default(), &[]).count_of("launches") == 0 {
        ignore("it cannot build these kernels");
    }
}

macro_rules! cases {
    ($($file:ident)*) => {$(
        #[test]
        fn $file() {
            cases(stringify!($file));
        }
    )*};
}

cases!(indices ids pointers aggregates builtins barriers undefined stack fast_math images work_groups sub_groups refusals order contraction dead_code globals unset unset_elements races shadows);

#[test]
fn random_programs_do_what_the_interpreter_says() {
    if child().enter() {
        let seen = ["runs that are sound", "runs with an invalid access"];
        hold((1..12).map(Job::Random), Settings::default(), &seen);
    }
}

/// These two programs add a zero divisor's result and an unset element to a counter.
#[test]
fn the_operand_of_an_atomic_is_used() {
    if child().enter() {
        let jobs = [Job::Random(1082), Job::Racy(349)].into_iter();
        hold(
            jobs,
            Settings::default(),
            &["runs that use an undefined value"],
        );
    }
}

#[test]
fn the_sanitizer_finds_the_races_that_the_interpreter_does() {
    if child().enter() {
        let seen = ["runs that are sound", "races that the device finds"];
        hold((1..7).map(Job::Racy), Settings::default(), &seen);
    }
}

/// Without `volatile`, Intel's CPU compiler loads too early in the first, and PoCL 7.1 too late in
/// the second.
#[test]
fn loads_stay_on_their_side_of_a_barrier() {
    if child().enter() {
        let settings = Settings {
            audit: true,
            ..Settings::default()
        };
        hold([37, 823].map(Job::Random), settings, &["programs"]);
    }
}

/// Intel's CPU compiler crashes on these if their loops run in batches. PoCL 7.1 skips part of 210
/// unless the ballot is `volatile`.
#[test]
fn cancellable_loops_beside_checks_build() {
    if child().enter() {
        hold(
            [7, 80, 210, 222].map(Job::Random),
            Settings::default(),
            &["programs"],
        );
    }
}

/// They take their lengths in vectors, and check in other ways.
#[test]
fn the_forms_for_a_gpu_do_so_too() {
    if child().enter() {
        let settings = Settings {
            as_for_gpu: true,
            ..Settings::default()
        };
        hold(
            (1..4).map(Job::Random),
            settings,
            &["runs with an invalid access"],
        );
    }
}

/// Without its added barriers, PoCL writes out of bounds for the first two and aborts on the third.
#[test]
fn barriers_that_a_group_may_skip_defeat_no_check() {
    if child().enter() {
        hold(
            [30, 78, 98].map(Job::Random),
            Settings::default(),
            &["programs"],
        );
    }
}

/// Without the added barriers and their anchors, PoCL 3.1 gets three wrong and PoCL 7.1 the last.
#[test]
fn every_way_through_a_shape_keeps_its_checks() {
    if child().enter() {
        let seen = ["runs that are sound", "runs with an invalid access"];
        hold([6, 11, 19, 448].map(Job::Shape), Settings::default(), &seen);
    }
}

#[test]
fn no_proved_check_fires_in_an_audit() {
    if child().enter() {
        let settings = Settings {
            audit: true,
            ..Settings::default()
        };
        hold(
            (13..20).map(Job::Random),
            settings,
            &["runs in the proved form"],
        );
    }
}

#[test]
fn the_examples_kernels_give_their_originals_bytes() {
    if child().enter() {
        let list = "benches/src/solver/kernels.cl\t-DT=float -DGROUP=16";
        let seen = ["kernels that give their originals' bytes"];
        hold(Job::corpus(list).unwrap(), Settings::default(), &seen);
    }
}

#[test]
fn every_candidate_gives_the_first_forms_bytes_and_faults() {
    if child().enter() {
        let settings = Settings {
            candidates: true,
            ..Settings::default()
        };
        let seen = [
            "candidates that agree with the first form",
            "clean launches that were repeated under each candidate",
            "faulty launches that were repeated under each candidate",
        ];
        let jobs = Job::cases("indices.cl:gather").into_iter();
        hold(jobs.chain([4, 8].map(Job::Random)), settings, &seen);
    }
}

#[test]
fn every_candidate_rounds_floats_as_the_first_form_does() {
    if child().enter() {
        let seen = ["candidates that agree with the first form"];
        hold((0..3).map(Job::Floats), Settings::default(), &seen);
    }
}

#[test]
fn a_large_range_on_a_gpu_opens_with_the_originals_bytes() {
    if child().enter() {
        let settings = Settings {
            as_for_gpu: true,
            ..Settings::default()
        };
        let report = hold(Job::cases("indices.cl:large_range"), settings, &[]);
        assert_eq!(report.count_of("launches in an opening form"), 2);
    }
}
