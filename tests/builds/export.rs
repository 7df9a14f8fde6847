//! When a binary is exported from a driver for which that is slow.

use std::thread;
use std::time::Duration;

use clkernel_testkit::{Layer, role};
use opencl3::error_codes::CL_OUT_OF_RESOURCES;
use opencl3::program::CL_PROGRAM_BINARY_SIZES;

use crate::probe::*;

/// In a child: launches from a program of more than a few kernels, on what seems to be PoCL.
fn launch_on_pocl(prepare: impl FnOnce(Layer)) {
    let layer = Layer::install();
    pose_as(layer, POCL);
    prepare(layer);
    tell(layer, run_large);
    println!("exported: {}", layer.count("clGetProgramInfo") > 0);
}

#[test]
fn a_launch_exports_many_kernels_only_once_builds_keep_proving_slow() {
    if role().is_some() {
        let slow = || thread::sleep(Duration::from_millis(300));
        return launch_on_pocl(|layer| layer.before("clBuildProgram", slow));
    }
    let child = child();
    for exported in ["false", "false", "true"] {
        let output = child.run();
        assert_eq!(
            (output.value("origin"), output.value("exported")),
            ("source", exported)
        );
    }
    assert_eq!(origin(&child), "cache");
}

#[test]
fn always_exports_at_the_first_launch() {
    if role().is_some() {
        return launch_on_pocl(|_| {});
    }
    let child = child();
    assert_eq!(
        origin(&child.clone().env("CLKERNEL_CACHE", "always")),
        "source"
    );
    assert_eq!(origin(&child), "cache");
}

#[test]
fn build_exports_before_a_launch_or_after_one() {
    match role().as_deref() {
        Some("before") => launch_on_pocl(|_| drop(LARGE.build(&device()).unwrap())),
        Some("after") => {
            launch_on_pocl(|_| {});
            LARGE.build(&device()).unwrap();
            run_large();
        }
        Some(_) => launch_on_pocl(|_| {}),
        None => {
            // The count is told after the launch. A second program has the checked kernels.
            for (role, sources) in [("before", "2"), ("after", "1")] {
                let child = child();
                assert_eq!(child.clone().role(role).run().value("sources"), sources);
                assert_eq!(origin(&child), "cache", "{role}");
            }
        }
    }
}

#[test]
fn other_drivers_export_at_the_first_launch() {
    if role().is_some() {
        let layer = Layer::install();
        pose_as(layer, "Another platform");
        tell(layer, run_large);
        return;
    }
    let child = child();
    assert_eq!(origin(&child), "source");
    assert_eq!(origin(&child), "cache");
}

#[test]
fn a_driver_that_exports_nothing_still_builds() {
    if let Some(role) = role() {
        let layer = Layer::install();
        match &*role {
            "empty" => layer.answer("clGetProgramInfo", CL_PROGRAM_BINARY_SIZES, |sizes| {
                vec![0; sizes.len()]
            }),
            "failing" => layer.fail("clGetProgramInfo", CL_OUT_OF_RESOURCES, usize::MAX),
            _ => {}
        }
        tell(layer, run_small);
        return;
    }
    let child = child();
    for role in ["empty", "failing", "sound"] {
        assert_eq!(origin(&child.clone().role(role)), "source", "{role}");
    }
    assert_eq!(origin(&child), "cache");
}
