//! Programs with a SPIR-V module.

use clkernel::{BuildOptions, cl_kernel};
use clkernel_testkit::{Layer, ignore, role, under_layer};
use opencl3::device::{self, CL_DEVICE_IL_VERSION, CL_DEVICE_TYPE_ALL, CL_DEVICE_VERSION};
use opencl3::error_codes::CL_INVALID_VALUE;

use crate::probe::*;

cl_kernel! {
    #![spirv = "tests/builds/kernels/affine.spv"]
    #include "tests/builds/kernels/affine.cl"
}

fn run_affine(options: &BuildOptions, expected: [i32; 2]) {
    let queue = queue();
    let (x, mut y) = (
        queue.upload(&[1, 2]).unwrap(),
        queue.zeros::<i32>(2).unwrap(),
    );
    // SAFETY: there is one work-item for each element of `x` and `y`.
    unsafe {
        affine(3, &x, 10, &mut y)
            .options(options)
            .launch(&queue, 2)
            .unwrap()
    };
    assert_eq!(queue.download(&y).unwrap(), expected);
}

/// What the device says of itself, asked without clkernel.
fn takes_spirv() -> bool {
    let platforms = opencl3::platform::get_platforms().unwrap();
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let mut ours = ids
        .map(device::Device::new)
        .filter(|found| found.name().unwrap().trim() == device().name());
    ours.next()
        .unwrap()
        .il_version()
        .is_ok_and(|versions| versions.contains("SPIR-V"))
}

#[test]
fn a_device_that_takes_the_module_builds_it_through_the_cache() {
    if role().is_some() {
        let layer = Layer::install();
        tell(layer, || run_affine(&BuildOptions::new(), [13, 16]));
        println!("modules: {}", layer.count("clCreateProgramWithIL"));
        return println!("takes: {}", takes_spirv());
    }
    let child = child();
    let first = child.run();
    let expected = match first.value("takes") {
        "true" => ["spirv", "1", "0"],
        _ => ["source", "0", "1"],
    };
    assert_eq!(
        ["origin", "modules", "sources"].map(|key| first.value(key)),
        expected
    );
    assert_eq!(first.values("WARN").len(), 0);
    assert_eq!(origin(&child), "cache");
}

/// Has any driver say that it takes these versions, and then refuse every module.
fn promise(layer: Layer, versions: &'static str) {
    layer.answer_text("clGetDeviceInfo", CL_DEVICE_VERSION, |_| {
        "OpenCL 3.0 test".into()
    });
    layer.answer_text("clGetDeviceInfo", CL_DEVICE_IL_VERSION, move |_| {
        versions.into()
    });
    layer.fail("clCreateProgramWithIL", CL_INVALID_VALUE, usize::MAX);
}

#[test]
fn run_time_defines_use_the_source() {
    let Some(layer) = under_layer() else { return };
    promise(layer, "SPIR-V_1.0");
    run_affine(&BuildOptions::new().define("BIAS", 100), [113, 116]);
    assert_eq!(layer.count("clCreateProgramWithIL"), 0);
}

#[test]
fn a_refused_module_gives_way_to_the_source() {
    let Some(layer) = under_layer() else { return };
    promise(layer, "SPIR-V_1.2");
    if device::Device::new(device().as_raw())
        .address_bits()
        .unwrap()
        == 32
    {
        return ignore("it is offered no module with 64-bit addresses");
    }
    let trace = tell(layer, || run_affine(&BuildOptions::new(), [13, 16]));
    assert_eq!(trace.spans[0].field("origin"), "source");
    let [warning] = trace.warnings()[..] else {
        panic!("{:?}", trace.warnings())
    };
    assert!(
        warning.message().contains("refused the SPIR-V module"),
        "{warning:?}"
    );
}
