//! `BuildOptions`.

use clkernel::{BuildOptions, ErrorKind, cl_kernel};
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

cl_kernel! {
    #![options = "-cl-std=CL1.2"]
    kernel void settings(global int *out) {
        out[0] = __OPENCL_C_VERSION__;
        #ifdef __FAST_RELAXED_MATH__
        out[1] = 1;
        #endif
        #ifdef SMUGGLED
        out[2] = 1;
        #endif
    }
}

pub fn settings_under(options: &BuildOptions) -> Vec<i32> {
    let queue = queue();
    let mut out = queue.zeros::<i32>(3).unwrap();
    // SAFETY: one work-item writes three elements.
    unsafe {
        settings(&mut out)
            .options(options)
            .launch(&queue, 1)
            .unwrap()
    };
    queue.download(&out).unwrap()
}

#[test]
fn flags_reach_the_driver_and_a_value_does_not() {
    if !Child::new().enter() {
        return;
    }
    let flags = BuildOptions::new()
        .flag("-cl-std=CL1.1 -cl-fast-relaxed-math")
        .flag("-cl-nv-verbose");
    assert_eq!(settings_under(&flags), [110, 1, 0]);
    let value = BuildOptions::new().define("A", "1 -DSMUGGLED -cl-fast-relaxed-math");
    assert_eq!(settings_under(&value), [120, 0, 0]);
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
    for name in ["", "1A", "A B", "A=1", "A\n#define B", "F(x)", "é"] {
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
