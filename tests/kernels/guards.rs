//! A device that sees another interface than Rust refuses the program.

use clkernel::{ErrorKind, cl_kernel};

use crate::sources::run;
use crate::{queue, refusal};

#[test]
fn a_parameter_that_differs_on_the_device_names_the_kernel() {
    cl_kernel! {
        #include "tests/kernels/include/two_faced.h"
        kernel void store(number n, global float *out) { *out = n; }
    }
    let queue = queue();
    let mut out = queue.zeros::<f32>(1).unwrap();
    // SAFETY: one work-item writes one element.
    let error = unsafe { store(1.5f32, &mut out).launch(&queue, 1).unwrap_err() };
    assert_eq!(error.kind(), ErrorKind::Build);
    assert!(error.to_string().contains("kernel `store`"), "{error}");
    assert_eq!(queue.download(&out).unwrap(), [0.0]);
}

#[test]
fn a_field_that_differs_on_the_device_is_named() {
    cl_kernel! {
        #include "tests/kernels/include/two_faced.h"
        typedef struct { int id; number weight; } Item;
        kernel void weigh(Item item) {}
    }
    // SAFETY: the kernel does nothing.
    let error = refusal(unsafe { weigh(Item::new(1, 1.5f32)).launch(&queue(), 1) });
    assert!(
        error.contains("`weight`") && error.contains("Item"),
        "{error}"
    );
}

#[test]
fn a_kernel_that_the_device_drops_leaves_the_others() {
    cl_kernel! {
        #include "tests/kernels/include/two_faced.h"
        #ifndef ON_DEVICE
        kernel void dropped(global int *out) { *out = 1; }
        #endif
        kernel void kept(global int *out) { *out = 2; }
    }
    let queue = queue();
    let mut out = queue.zeros::<i32>(1).unwrap();
    // SAFETY: one work-item writes one element.
    let error = refusal(unsafe { dropped(&mut out).launch(&queue, 1) });
    assert!(
        error.contains("dropped") && error.contains("#ifndef ON_DEVICE"),
        "{error}"
    );
    assert_eq!(run!(kept, 1), [2]);
}

#[test]
fn a_kernel_for_double_is_there_where_the_device_has_it() {
    cl_kernel! {
        #ifdef cl_khr_fp64
        typedef struct { double value; } Wide;
        kernel void wide(global Wide *out) { out->value = 1e300; }
        #endif
        kernel void narrow(global float *out) { *out = 1.5f; }
    }
    let queue = queue();
    let mut out = queue.zeros::<Wide>(1).unwrap();
    // SAFETY: one work-item writes one element.
    let result = unsafe { wide(&mut out).launch(&queue, 1) };
    if queue.device().supports_double() {
        result.unwrap();
        assert_eq!(queue.download(&out).unwrap(), [Wide::new(1e300)]);
    } else {
        assert!(refusal(result).contains("#ifdef cl_khr_fp64"));
    }
    assert_eq!(run!(narrow, 1), [1.5]);
}
