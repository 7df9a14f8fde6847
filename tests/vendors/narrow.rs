//! Devices with 32 address bits.

use clkernel::{ErrorKind, Local, cl_kernel};
use clkernel_testkit::Persona;

use crate::{assert_says, posing_as, queue};

#[test]
fn no_64_bit_module_is_offered() {
    cl_kernel! {
        #![spirv = "tests/kernels/spirv/saxpy.spv"]
        #include "tests/kernels/spirv/saxpy.cl"
    }

    let Some(layer) = posing_as(Persona::ThirtyTwoBits) else {
        return;
    };
    let queue = queue();
    let (x, mut y) = (queue.upload(&[3f32]).unwrap(), queue.zeros(1).unwrap());
    // SAFETY: there is one work-item for each element.
    unsafe { saxpy(2.0, &x, &mut y).launch(&queue, 1).unwrap() };
    assert_eq!(queue.download(&y).unwrap(), [6.0]);
    assert_eq!(layer.count("clCreateProgramWithIL"), 0);
}

cl_kernel! {
    typedef struct { int tag; size_t len; } Span;
    typedef struct { char tag; Span spans[2]; } Nested;
    typedef struct Link { global struct Link *next; int value; } Link;

    kernel void sizes(global int *out, global const size_t *lens) {}
    kernel void nested(global Nested *all) {}
    kernel void links(global Link *list) {}

    kernel void scratch(global int *out, local Span *spans) {
        spans->len = 7;
        *out = spans->len;
    }
}

/// The layer cannot narrow the compiler's types, so only a real such device also tests the guards.
#[test]
fn only_kernels_whose_data_holds_an_address_are_refused() -> clkernel::Result<()> {
    let Some(_) = posing_as(Persona::ThirtyTwoBits) else {
        return Ok(());
    };
    let queue = queue();
    let mut out = queue.zeros(1)?;
    // SAFETY: one work-item uses one element of each.
    unsafe { scratch(&mut out, Local::new(1)).launch(&queue, 1)? };
    assert_eq!(queue.download(&out)?, [7]);

    // SAFETY: these do nothing.
    let refusals = unsafe {
        [
            (
                "`lens`",
                sizes(&mut out, &queue.zeros(1)?).launch(&queue, 1),
            ),
            ("`all`", nested(&mut queue.zeros(1)?).launch(&queue, 1)),
            ("`list`", links(&mut queue.zeros(1)?).launch(&queue, 1)),
        ]
    };
    for (parameter, result) in refusals {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_says(&error, &[parameter, "`size_t`", "but 32 on"]);
    }
    Ok(())
}
