//! What the faults of undefined values say, and those that only the host or a request finds.

use clkernel::{ErrorKind, FaultKind, Image2d, ImageFormat, Result, cl_kernel};
use clkernel_testkit::{Child, ignore};

use crate::{queue, refused};

cl_kernel! {
    kernel void phases(global const int *period, global int *out) {
        size_t i = get_global_id(0);
        int phase = 17 % period[i];
        out[i] = phase;
    }

    kernel void reds(read_only image2d_t picture, global uint *red) {
        *red = read_imageui(picture, (int2)(0)).x;
    }

    kernel void either_red(read_only image2d_t picture, int is_whole, global uint *red) {
        if (is_whole) *red = read_imageui(picture, (int2)(0)).x;
        else *red = rint(255 * read_imagef(picture, (int2)(0)).x);
    }

    kernel void seeks_red(read_only image2d_t picture, int waits, global uint *steps) {
        if (waits) {
            while (read_imageui(picture, (int2)(0)).x == 0) barrier(CLK_LOCAL_MEM_FENCE);
        } else {
            while (read_imageui(picture, (int2)(0)).x == 0) ++*steps;
        }
    }

    uint red_of(read_only image2d_t source) {
        return read_imageui(source, (int2)(0)).x;
    }

    kernel void red_by_function(read_only image2d_t picture, global uint *red) {
        *red = red_of(picture);
    }

    kernel void group_sizes(global uint *sizes) {
        if (get_global_id(0) + get_global_id(1) == 0) {
            sizes[0] = get_local_size(0);
            sizes[1] = get_local_size(1);
        }
    }

    kernel void ratios(global const float *in, global float *out) {
        *out = in[0] / in[1];
    }

    kernel void combine(int operation, int a, int b, global int *out) {
        int all[] = {0, 0};
        int sum = a + b, difference = a - b, product = a * b;
        all[0] = operation == 0 ? sum : operation == 1 ? difference : product;
        *out = all[0];
    }
}

fn kind_of<T>(result: Result<T>) -> Option<FaultKind> {
    Some(result.err()?.fault().unwrap().kind())
}

#[test]
fn a_zero_divisor_names_the_division_and_its_use() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(3)?;
    phases(&queue.upload(&[5, 0, 4])?, &mut out).run(&queue, 3)?;
    let parts = [
        "kernel `phases` divided by zero, and used the result in a store on line 12 (work-item 1)",
        "11 |         int phase = 17 % period[i];",
    ];
    refused(queue.download(&out), ErrorKind::Fault, &parts);
    Ok(())
}

#[test]
fn a_wrong_kind_of_channel_is_a_fault_only_if_it_is_reached() -> Result<()> {
    let queue = queue();
    if !queue.device().supports_images() {
        ignore("it has no images");
        return Ok(());
    }
    let picture: Image2d = queue.upload_image(ImageFormat::RGBA8, [1, 1], &[[10u8, 0, 0, 255]])?;
    let mut red = queue.zeros(1)?;
    let parts = [
        "`read_imageui` on image `picture`",
        "`UnormInt8`",
        "needs `read_imagef`",
    ];
    refused(
        reds(&picture, &mut red).run(&queue, 1),
        ErrorKind::Fault,
        &parts,
    );

    let mut red = queue.zeros(1)?;
    either_red(&picture, 0, &mut red).run(&queue, 1)?;
    assert_eq!(queue.download(&red)?, [10]);
    either_red(&picture, 1, &mut red).run(&queue, 1)?;
    refused(queue.download(&red), ErrorKind::Fault, &parts);

    let mut red = queue.zeros(1)?;
    red_by_function(&picture, &mut red).run(&queue, 1)?;
    refused(queue.download(&red), ErrorKind::Fault, &parts);

    // The read gives zeros, on which the loop would never end.
    for waits in [0, 1] {
        let mut steps = queue.zeros(1)?;
        seeks_red(&picture, waits, &mut steps).run(&queue, 1)?;
        refused(queue.download(&steps), ErrorKind::Fault, &parts);
    }
    Ok(())
}

#[test]
fn a_group_that_is_observed_is_a_power_of_two() -> Result<()> {
    let queue = queue();
    let mut sizes = queue.zeros(2)?;
    for (range, group) in [([1000, 1], [8, 1]), ([12, 6], [4, 2]), ([7, 1], [1, 1])] {
        group_sizes(&mut sizes).run(&queue, range)?;
        assert_eq!(queue.download(&sizes)?, group);
    }
    Ok(())
}

#[test]
fn a_nan_is_a_fault_on_request_unless_it_was_given() {
    if !Child::new().env("CLKERNEL_SANITIZE", "nan").enter() {
        return;
    }
    let queue = queue();
    let divide = |operands: [f32; 2]| {
        let mut out = queue.zeros(1)?;
        ratios(&queue.upload(&operands)?, &mut out).run(&queue, 1)?;
        queue.download(&out)
    };
    assert_eq!(divide([1.0, 0.0]).unwrap(), [f32::INFINITY]);
    assert!(divide([f32::NAN, 1.0]).unwrap()[0].is_nan());
    assert_eq!(kind_of(divide([0.0, 0.0])), Some(FaultKind::Nan));
}

#[test]
fn an_overflow_that_is_used_is_a_fault_on_request() {
    if !Child::new().env("CLKERNEL_SANITIZE", "overflow").enter() {
        return;
    }
    let queue = queue();
    let numbers = [i32::MIN, -46341, -1, 0, 1, 46341, i32::MAX];
    for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
        let exact = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b)];
        for (operation, exact) in (0..).zip(exact) {
            let mut out = queue.zeros(1).unwrap();
            combine(operation, a, b, &mut out).run(&queue, 1).unwrap();
            match exact {
                Some(exact) => assert_eq!(queue.download(&out).unwrap(), [exact]),
                None => assert_eq!(kind_of(queue.download(&out)), Some(FaultKind::Overflow)),
            }
        }
    }
}
