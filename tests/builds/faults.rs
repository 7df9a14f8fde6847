//! Drivers that misbehave.

use clkernel::{BuildOptions, ErrorKind, Result, cl_kernel};
use clkernel_testkit::{Handle, Layer, capture, role, under_layer};
use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_ARG_INDEX, CL_INVALID_BINARY, CL_INVALID_KERNEL_ARGS,
    CL_OUT_OF_HOST_MEMORY,
};
use opencl3::program::CL_PROGRAM_KERNEL_NAMES;

use crate::probe::*;

cl_kernel! {
    typedef struct { int low; int high; } Bounds;

    kernel void limit(int step, Bounds bounds, global int *x) {
        size_t i = get_global_id(0);
        x[i] = clamp(x[i] + step, bounds.low, bounds.high);
    }

    kernel void limit2(global int *x) { x[get_global_id(0)] = -1; }
}

/// Launches `limit` on a new queue, which needs a new kernel object.
fn run_limit() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[0, 5, 10])?;
    // SAFETY: there is one work-item for each element.
    unsafe { limit(1, Bounds::new(2, 8), &mut x).launch(&queue, 3)? };
    assert_eq!(queue.download(&x)?, [2, 6, 8]);
    Ok(())
}

#[track_caller]
fn assert_names_both_views(text: &str, count: u32) {
    let counts = format!("counts {count} arguments for kernel `limit`, which is declared with 3");
    for part in [
        device().platform(),
        device().driver_version(),
        &counts,
        "Bounds bounds",
    ] {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

#[test]
fn a_wrong_argument_count_costs_one_warning() {
    let Some(layer) = under_layer() else { return };
    layer.claim_argument_count(4);
    let (results, trace) = capture(|| [run_limit(), run_limit()]);
    results.into_iter().for_each(Result::unwrap);
    let [warning] = trace.warnings()[..] else {
        panic!("{:?}", trace.warnings())
    };
    assert_eq!(
        (warning.field("declared"), warning.field("reported")),
        ("3", "4")
    );
    assert_names_both_views(warning.message(), 4);
}

#[test]
fn a_launch_that_a_miscounting_driver_refuses_names_both_views() {
    let Some(layer) = under_layer() else { return };
    layer.claim_argument_count(6);
    layer.fail("clEnqueueNDRangeKernel", CL_INVALID_KERNEL_ARGS, 1);
    let error = run_limit().unwrap_err();
    assert_eq!(error.code(), Some(CL_INVALID_KERNEL_ARGS));
    assert_names_both_views(&error.to_string(), 6);

    layer.claim_argument_count(2);
    layer.fail_after("clSetKernelArg", 2, CL_INVALID_ARG_INDEX, 1);
    assert_names_both_views(&run_limit().unwrap_err().to_string(), 2);
    run_limit().unwrap();
}

#[test]
fn a_renamed_kernel_runs_with_one_warning() {
    let Some(layer) = under_layer() else { return };
    layer.rename_kernels(".1");
    let (results, trace) = capture(|| [run_limit(), run_limit()]);
    results.into_iter().for_each(Result::unwrap);
    let [warning] = trace.warnings()[..] else {
        panic!("{:?}", trace.warnings())
    };
    assert!(
        warning
            .message()
            .ends_with("renamed kernel `limit` to `limit.1`"),
        "{warning:?}"
    );
}

cl_kernel! {
    kernel void step(global int *x) { x[0] += 1; }
    kernel void rotate(int by, global int *x) { x[0] <<= by; }
    kernel void normalize(global int *x) { x[0] = max(x[0], 0) - 1; }
}

#[test]
fn kernels_may_have_the_names_of_built_ins() {
    if role().is_some() {
        tell(Layer::install(), || {
            let queue = queue();
            let mut x = queue.upload(&[2]).unwrap();
            // SAFETY: each kernel touches only the one element.
            unsafe {
                step(&mut x).launch(&queue, 1).unwrap();
                rotate(4, &mut x).launch(&queue, 1).unwrap();
                normalize(&mut x).launch(&queue, 1).unwrap();
            }
            assert_eq!(queue.download(&x).unwrap(), [47]);
        });
        return;
    }
    let child = child();
    assert_eq!([&child, &child].map(origin), ["source", "cache"]);
}

#[test]
fn a_kernel_is_never_guessed() {
    let Some(layer) = under_layer() else { return };
    layer.rename_kernels("_entry");
    let error = run_limit().unwrap_err().to_string();
    for part in [
        device().platform(),
        "limit(int step, Bounds bounds",
        "`limit_entry`",
    ] {
        assert!(error.contains(part), "no {part:?} in: {error}");
    }

    layer.rename_kernels(".1");
    layer.answer_text("clGetProgramInfo", CL_PROGRAM_KERNEL_NAMES, |_| {
        "limit.1;limit.2".into()
    });
    let error = run_limit().unwrap_err().to_string();
    assert!(error.contains("only `limit.1`, `limit.2`"), "{error}");
}

#[test]
fn a_refused_binary_is_replaced_by_a_source_build() {
    if let Some(role) = role() {
        let layer = Layer::install();
        match &*role {
            "create" => layer.fail("clCreateProgramWithBinary", CL_INVALID_BINARY, 1),
            "build" => layer.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, 1),
            _ => {}
        }
        tell(layer, run_small);
        assert_eq!(layer.live(Handle::Program), 1);
        return println!("exported: {}", layer.count("clGetProgramInfo") > 0);
    }
    let child = child();
    child.run();
    for call in ["create", "build"] {
        let output = child.clone().role(call).run();
        let seen = ["origin", "binaries", "sources", "exported"].map(|key| output.value(key));
        assert_eq!(seen, ["source", "1", "1", "true"], "{call}");
        assert!(mentions(&output, "refused a cached binary"));
        assert_eq!(origin(&child), "cache");
    }
}

#[test]
fn a_build_that_ran_out_of_memory_is_tried_again() {
    let Some(layer) = under_layer() else { return };
    layer.fail("clBuildProgram", CL_OUT_OF_HOST_MEMORY, 1);
    let error = scaled(&BuildOptions::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
    run_small();
}
