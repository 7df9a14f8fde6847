//! Drivers that are not at hand, as the test layer imitates them.

use clkernel::{ErrorKind, Queue, algorithms};
use clkernel_testkit::{Persona, capture, under_layer};
use opencl_sys as cl;

use crate::checks::{flagged, sums};
use crate::sorts::sorts;
use crate::{FEW_PARTS, queue, under};

/// The work-items of the largest work-group that `work` launches.
fn largest_group(queue: &Queue, work: fn(&Queue)) -> usize {
    let ((), trace) = capture(|| work(queue));
    let launches = trace
        .events
        .iter()
        .filter(|event| event.target == "clkernel::launch");
    let groups = launches.map(|event| {
        event
            .field("local")
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse()
            .unwrap()
    });
    groups.max().unwrap()
}

#[test]
fn work_groups_shrink_to_the_limit_of_each_kernel() {
    let Some(layer) = under_layer() else { return };
    layer.pose_as(Persona::Adreno);
    let (call, query) = ("clGetKernelWorkGroupInfo", cl::CL_KERNEL_WORK_GROUP_SIZE);
    layer.claim(call, query, 96usize.to_ne_bytes());

    under(FEW_PARTS, |queue| {
        assert_eq!(largest_group(queue, sums::<i32>), 64);
        assert_eq!(largest_group(queue, flagged::<u32>), 64);
        assert_eq!(largest_group(queue, sorts::<u8>), 1);

        layer.reset();
        algorithms::sum(queue, &queue.upload(&[1i32, 2]).unwrap()).unwrap();
        assert_eq!(layer.count(call), 0, "the limits are asked for once");
    });
}

#[test]
fn a_device_without_long_is_refused() {
    let Some(layer) = under_layer() else { return };
    layer.claim(
        "clGetDeviceInfo",
        cl::CL_DEVICE_PROFILE,
        *b"EMBEDDED_PROFILE\0",
    );

    let queue = queue();
    let mut x = queue.upload(&[2u32, 1]).unwrap();
    let errors = [
        algorithms::sum(&queue, &x).unwrap_err(),
        algorithms::sort(&queue, &mut x).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("has no `long`"), "{error}");
    }
}
