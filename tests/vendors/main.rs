//! Devices that are not at hand, as the test layer imitates them over a real driver.

mod amd;
mod apple;
mod embedded;
mod ids;
mod images;
mod narrow;
mod unusable;

use clkernel::{Device, Queue, Vendor};
use clkernel_testkit::{Child, Layer, Persona, role, under_layer};

/// In a child whose devices pose as `persona`, gives the layer. In the parent, runs that child.
fn posing_as(persona: Persona) -> Option<Layer> {
    let layer = under_layer()?;
    layer.pose_as(persona);
    Some(layer)
}

/// Runs `test` in a child for each of `personas`.
fn for_each(personas: &[Persona], test: impl FnOnce(Layer, usize)) {
    if let Some(index) = role() {
        return test(Layer::install(), index.parse().unwrap());
    }
    for index in 0..personas.len() {
        Child::new().layer().role(&index.to_string()).run();
    }
}

fn device() -> Device {
    Device::preferred().unwrap()
}

fn queue() -> Queue {
    Queue::new(&device()).unwrap()
}

#[track_caller]
fn assert_says(error: &clkernel::Error, parts: &[&str]) {
    for part in parts {
        assert!(error.to_string().contains(part), "no {part:?} in: {error}");
    }
}

#[test]
fn futures_need_no_callbacks_as_under_wine() {
    let Some(layer) = under_layer() else { return };
    layer.fail(
        "clSetEventCallback",
        opencl_sys::CL_INVALID_OPERATION,
        usize::MAX,
    );
    let queue = queue();
    // The download may have ended by the time that it is first polled.
    for value in 1..=20 {
        let mut buffer = queue.zeros::<u32>(1 << 20).unwrap();
        queue.fill(&mut buffer, value).unwrap();
        let found = pollster::block_on(queue.download_async(&buffer)).unwrap();
        assert_eq!(found.last(), Some(&value));
    }
    if layer.count("clSetEventCallback") == 0 {
        clkernel_testkit::ignore("its commands end at once");
    }
}

#[test]
fn a_text_ends_at_its_terminator_as_under_wine() {
    let Some(layer) = under_layer() else { return };
    let query = opencl_sys::CL_DEVICE_EXTENSIONS;
    layer.claim("clGetDeviceInfo", query, *b"cl_khr_fp64\0 cl_khr_fp16\0");
    assert!(device().supports_extension("cl_khr_fp64"));
    assert!(!device().supports_extension("cl_khr_fp16"));
}

#[test]
fn each_vendor_is_recognised() {
    use Persona::*;
    let personas = [Amd, IntelGpu, AppleSilicon, Mali, Adreno];
    let vendors = [
        Vendor::Amd,
        Vendor::Intel,
        Vendor::Apple,
        Vendor::Arm,
        Vendor::Qualcomm,
    ];
    for_each(&personas, |layer, index| {
        layer.pose_as(personas[index]);
        assert_eq!(device().vendor(), vendors[index]);
    });
}
