//! One build for each device and value of the options, and what the guards refuse.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use clkernel::{BuildOptions, ErrorKind, Origin, Program, cl_kernel};
use clkernel_testkit::{Child, under_layer};

use crate::probe::*;

#[test]
fn racing_threads_build_once() {
    let Some(layer) = under_layer() else { return };
    let (start, running) = (Barrier::new(8), Mutex::new(()));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(SMALL.build(&device()).unwrap().origin(), Origin::Source);
                // Oclgrind can run one kernel at a time.
                let _turn = running.lock().unwrap();
                run_small();
            });
        }
    });
    // One is of the text as it is written, and one of the checked kernel.
    assert_eq!(layer.count("clCreateProgramWithSource"), 2);
    assert_eq!(layer.count("clBuildProgram"), 2);
}

#[test]
fn builds_run_side_by_side() {
    if !Child::new().enter() {
        return;
    }
    let build = |factor| scaled(&BuildOptions::new().define("FACTOR", factor)).unwrap();
    let threads = [2, 3, 4, 5].map(|factor| (factor, thread::spawn(move || build(factor))));
    for (factor, thread) in threads {
        assert_eq!(thread.join().unwrap(), [1, 2, 3].map(|x| x * factor));
    }
}

#[test]
fn a_slow_build_holds_up_no_other() {
    let Some(layer) = under_layer() else { return };
    // Oclgrind's builds take turns. This test lets only one at a time into its compiler anyway.
    layer.answer_text("clGetPlatformInfo", opencl_sys::CL_PLATFORM_NAME, |name| {
        name.replace("Oclgrind", "A simulator")
    });
    let meeting = Arc::new(Barrier::new(2));
    let (inside, first) = (Arc::clone(&meeting), AtomicBool::new(true));
    layer.before("clBuildProgram", move || {
        if first.swap(false, Ordering::Relaxed) {
            inside.wait();
            inside.wait();
        }
    });
    let slow = thread::spawn(run_small);
    meeting.wait();
    run_large();
    assert_eq!(
        scaled(&BuildOptions::new().define("FACTOR", 2)).unwrap(),
        [2, 4, 6]
    );
    meeting.wait();
    slow.join().unwrap();
}

cl_kernel! {
    #![program(GUARDED)]
    #![options = "-DSCALAR=float -DFIELD=int -DLENGTH=2"]
    typedef struct { FIELD count; float weights[LENGTH]; } Sample;

    kernel void weigh(global Sample *samples) { samples[0].weights[0] = samples[0].count; }
    kernel void shift(SCALAR by, global float *x) { x[0] += by; }
}

#[track_caller]
fn assert_refused(program: &Program, options: &BuildOptions, named: &[&str], innocent: &str) {
    let error = program.build_with(&device(), options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build);
    let text = error.to_string();
    let blamed = |line: &&str| line.contains("does not agree with Rust");
    let blame = text.lines().filter(blamed).collect::<Vec<_>>().join("\n");
    assert!(named.iter().all(|name| blame.contains(name)), "{text}");
    assert!(
        !text.contains(innocent) && !text.contains("<clkernel guard>"),
        "{text}"
    );
}

#[test]
fn a_define_that_changes_the_interface_is_refused_by_name() {
    if !Child::new().enter() {
        return;
    }
    let define = |name, value| BuildOptions::new().define(name, value);
    assert_refused(
        &GUARDED,
        &define("SCALAR", "int"),
        &["kernel `shift`"],
        "Sample",
    );
    assert_refused(
        &GUARDED,
        &define("FIELD", "float"),
        &["Sample", "count"],
        "shift",
    );
    assert_refused(&GUARDED, &define("LENGTH", "3"), &["Sample"], "shift");
    assert_refused(
        &GUARDED,
        &define("float", "int"),
        &["kernel `shift`"],
        "`count`",
    );
    GUARDED
        .build_with(&device(), &define("LENGTH", "(1 + 1)"))
        .unwrap();
}

cl_kernel! {
    #ifndef SPARE
    kernel void optional(global int *x) { x[0] = 1; }
    #endif
    kernel void required(global int *x) { x[0] = 2; }
    /// Not to be taken for a renamed `optional`.
    kernel void _cl_optional(global int *x) { x[0] = 3; }
}

#[test]
fn a_dropped_kernel_says_why_and_leaves_the_others_working() {
    if !Child::new().enter() {
        return;
    }
    let (queue, options) = (queue(), BuildOptions::new().define("SPARE", 1));
    let mut x = queue.zeros::<i32>(1).unwrap();
    // SAFETY: both kernels write only the one element.
    let error = unsafe {
        required(&mut x)
            .options(&options)
            .launch(&queue, 1)
            .unwrap();
        optional(&mut x)
            .options(&options)
            .launch(&queue, 1)
            .unwrap_err()
    };
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    for part in ["kernel `optional`", "#ifndef SPARE", device().name()] {
        assert!(error.to_string().contains(part), "no {part:?} in: {error}");
    }
    assert_eq!(queue.download(&x).unwrap(), [2]);
}
