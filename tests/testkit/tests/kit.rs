//! The kit's own checks: tests that lean on it are only as good as these.

use std::ptr;
use std::time::Duration;

use cl3::{command_queue, context, device, event, memory, platform};
use clkernel_testkit::{Child, Handle, role, under_layer};

#[test]
fn a_child_sees_its_variables_and_reports_back() {
    if let Some(role) = role() {
        return println!("seen: {role} {}", std::env::var("COLOUR").unwrap());
    }
    let output = Child::new().role("painter").env("COLOUR", "red").run();
    assert_eq!(output.value("seen"), "painter red");
}

#[test]
#[should_panic = "the child failed"]
fn a_failure_in_the_child_fails_the_test() {
    assert!(!Child::new().enter(), "on purpose");
}

#[test]
#[should_panic = "past its time limit"]
fn a_child_that_hangs_fails_the_test() {
    if Child::new().limit(Duration::from_millis(100)).enter() {
        std::thread::sleep(Duration::from_secs(60));
    }
}

#[test]
fn the_layer_counts_and_fails_calls() {
    let Some(layer) = under_layer() else { return };
    let devices = |platform| device::get_device_ids(platform, device::CL_DEVICE_TYPE_ALL);
    let platforms = platform::get_platform_ids().unwrap();
    layer.repeat_platforms(2);
    assert_eq!(platform::get_platform_ids(), Ok(platforms.repeat(2)));
    layer.fail("clGetDeviceIDs", -6, 1);
    assert_eq!(devices(platforms[0]), Err(-6));
    let found = platforms.iter().find_map(|&p| devices(p).ok()?.pop());
    let device = found.expect("an OpenCL device");
    let context = context::create_context(&[device], ptr::null(), None, ptr::null_mut()).unwrap();

    // SAFETY: the handles are live, each is released once, and the buffer has no host memory.
    unsafe {
        let create = || memory::create_buffer(context, 0, 4, ptr::null_mut());
        layer.reset();
        layer.fail_after("clCreateBuffer", 1, -4, 1);
        let buffer = create().unwrap();
        assert_eq!(create(), Err(-4));
        assert_eq!(layer.counts(), [("clCreateBuffer", 2)].into());
        assert_eq!(layer.live(Handle::Memory), 1);
        memory::release_mem_object(buffer).unwrap();
        assert_eq!(layer.live(Handle::Memory), 0);

        let queue = command_queue::create_command_queue(context, device, 0).unwrap();
        let marker = command_queue::enqueue_marker_with_wait_list(queue, 0, ptr::null()).unwrap();
        command_queue::finish(queue).unwrap();
        assert_eq!(layer.events_requested(), 1);
        assert_eq!(layer.live(Handle::Event), 1);
        event::release_event(marker).unwrap();
        assert_eq!(layer.live(Handle::Event), 0);
    }
}
