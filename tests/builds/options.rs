//! `BuildOptions`.

use clkernel::{BuildOptions, ErrorKind};
use clkernel_testkit::{Child, capture, under_layer};

use crate::probe::*;

#[test]
fn each_distinct_value_is_built_once() {
    let Some(layer) = under_layer() else { return };
    let new = BuildOptions::new;
    for (options, first, builds) in [
        (new().define("FACTOR", 5).define("UNUSED", ""), 5, 1),
        (new().define("UNUSED", "").define("FACTOR", "5"), 5, 1),
        (
            new()
                .define("FACTOR", 9)
                .define("UNUSED", "")
                .define("FACTOR", 5),
            5,
            1,
        ),
        (
            new().define("FACTOR", "(1 + 1) /* a \"quoted\" é */ // and more"),
            2,
            2,
        ),
        (new(), 3, 3),
        (new().flag("  "), 3, 3),
    ] {
        let (result, trace) = capture(|| scaled(&options));
        assert_eq!(result.unwrap()[0], first, "{options:?}");
        assert_eq!(layer.count("clBuildProgram"), builds, "{options:?}");
        assert!(trace.warnings().is_empty(), "{:?}", trace.warnings());
    }
}

#[test]
fn flags_reach_the_driver_and_a_value_does_not() {
    let Some(layer) = under_layer() else { return };
    let flags = BuildOptions::new()
        .flag("-cl-mad-enable -cl-std=CL1.1")
        .flag("-cl-nv-verbose");
    assert_eq!(scaled(&flags).unwrap(), [3, 6, 9]);
    let value = BuildOptions::new().define("A", "1 -DFACTOR=0 -w");
    assert_eq!(scaled(&value).unwrap(), [3, 6, 9]);

    let verbose = if device().platform() == NVIDIA {
        " -cl-nv-verbose"
    } else {
        ""
    };
    let with_flags = format!("-cl-std=CL1.1 -cl-mad-enable{verbose}");
    assert_eq!(flags_given(layer), [&with_flags, "-cl-std=CL1.2"]);
}

#[test]
fn a_bad_name_value_or_flag_is_named_before_the_driver_sees_it() {
    let Some(layer) = under_layer() else { return };
    let refused = |options: BuildOptions, culprit: &str, reason: &str| {
        let error = scaled(&options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
        let text = error.to_string();
        assert!(
            text.contains(&format!("{culprit:?}")) && text.contains(reason),
            "{text}"
        );
    };
    for name in ["", "1A", "A B", "A=1", "A\n#define B", "F(x", "é"] {
        refused(BuildOptions::new().define(name, 1), name, "ASCII letters");
    }
    for name in ["defined", "__clkernel_run_time_defines"] {
        refused(BuildOptions::new().define(name, 1), name, "reserved");
    }
    for (value, reason) in [
        ("1\n#define B", "one line"),
        ("1\r#define B", "one line"),
        ("1\0", "one line"),
        ("1 \\", "backslash"),
        ("1 \\ \t", "backslash"),
        ("1 ??/", "backslash"),
        ("1 /*", "comment"),
        ("1 /* a */ /*/", "comment"),
    ] {
        refused(BuildOptions::new().define("A", value), value, reason);
    }
    for (flag, reason) in [
        ("-DA=1", "BuildOptions::define"),
        ("-Iheaders", "#![options]"),
        ("-include", "#![options]"),
        ("cl-mad-enable", "starts with `-`"),
        ("-w\0", "quotes"),
        ("-w\"", "quotes"),
    ] {
        refused(BuildOptions::new().flag("-w").flag(flag), flag, reason);
    }
    assert_eq!(layer.count("clCreateProgramWithSource"), 0);
}

#[test]
fn a_flag_that_the_driver_does_not_know_is_in_the_error() {
    if !Child::new().enter() {
        return;
    }
    let error = scaled(&BuildOptions::new().flag("-cl-no-such-flag")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build, "{error}");
    assert!(error.to_string().contains("-cl-no-such-flag`"), "{error}");
    run_small();
}

#[test]
fn a_float_stays_a_float_of_the_same_value() {
    clkernel::cl_kernel! {
        #![options = "-DGAIN=1.0f"]
        kernel void gain(global float *x) {
            x[0] = GAIN;
            x[1] = 1 / GAIN;
            x[2] = sizeof(GAIN);
        }
    }
    let queue = queue();
    for value in &[2.0_f32, -1e20, f32::NEG_INFINITY, f32::NAN] {
        let (mut x, options) = (
            queue.zeros(3).unwrap(),
            BuildOptions::new().define("GAIN", value),
        );
        // SAFETY: one work-item writes three elements.
        unsafe { gain(&mut x).options(&options).launch(&queue, 1) }.unwrap();
        let seen = queue.download(&x).unwrap();
        assert_eq!(
            format!("{seen:.3?}"),
            format!("{:.3?}", [*value, 1.0 / value, 4.0])
        );
    }
}

#[test]
fn a_define_may_have_parameters_lines_and_comments() {
    let options = BuildOptions::new()
        .define("add(a, b)", "0")
        .define(
            "add(x, y)",
            "((x) + // the first\r\n (y)) /* and\n the second */",
        )
        .define("FACTOR", "add(\n    3, \\\n    4)");
    assert_eq!(scaled(&options).unwrap(), [7, 14, 21]);
}
