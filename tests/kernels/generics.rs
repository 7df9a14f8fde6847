//! `#![generic(…)]`: one source for several types.

use clkernel::{Local, NdRange, Queue, cl_kernel};

use crate::{queue, refusal};

cl_kernel! {
    #![generic(T: Real = float | double)]
    #![program(REALS)]
    #![unsafe(contract(axpy: global[0] <= x.len(), global[0] <= y.len(), a >= 0.0))]

    typedef T real;
    typedef struct { uint skip; } Options;

    kernel void axpy(T a, global const real *x, global T *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }

    kernel void rows(Options options, local T *scratch, global T (*rows)[2]) {
        scratch[0] = rows[options.skip][0];
        rows[0][1] = scratch[0];
    }

    kernel void width(global uint *out) { *out = sizeof(T); }
}

fn square_and_add<T: Real>(queue: &Queue, a: T, y: T) -> clkernel::Result<T> {
    let x = queue.upload(&[a])?;
    let mut out = queue.upload(&[y])?;
    axpy(a, &x, &mut out).launch(queue, 1)?;
    let result = queue.download(&out)?[0];
    let mut expected = a * a - T::default();
    expected += y;
    assert_eq!(result / a, expected / a);
    Ok(result)
}

#[test]
fn generic_rust_calls_each_instance() {
    let queue = queue();
    assert_eq!(square_and_add(&queue, 3f32, 0.5).unwrap(), 9.5);
    let wide = square_and_add(&queue, 2f64.powi(200), 0.0);
    if queue.device().supports_double() {
        assert_eq!(wide.unwrap(), 2f64.powi(400));
    } else {
        assert!(wide.unwrap_err().to_string().contains("double"));
    }
}

#[test]
fn the_parameter_may_stand_in_arrays_and_local_memory() {
    let queue = queue();
    let mut data = queue.upload(&[[0f32, 0.0], [7.0, 0.0]]).unwrap();
    // SAFETY: one work-item uses two rows and one element of local memory.
    unsafe {
        rows(Options::new(1), Local::new(1), &mut data)
            .launch(&queue, NdRange::new(1).local(1))
            .unwrap()
    };
    assert_eq!(queue.download(&data).unwrap()[0], [0.0, 7.0]);
}

#[test]
fn a_kernel_that_does_not_name_the_parameter_uses_the_first_type() {
    assert_eq!(crate::sources::run!(width, 1), [4]);
}

#[test]
fn each_type_has_its_own_program() {
    assert!(std::ptr::eq(REALS::<f32>(), REALS::<f32>()));
    assert_ne!(REALS::<f32>().source(), REALS::<f64>().source());
}

#[test]
fn an_instance_that_the_device_refuses_leaves_the_others() {
    cl_kernel! {
        #![generic(T: Number = int | long)]
        #![unsafe(contract(store: out.len() >= 1))]
        #include "tests/kernels/include/two_faced.h"
        kernel void store(T value, global T *out) {
            #ifdef ON_DEVICE
            char only_narrow[sizeof(T) == 4 ? 1 : -1];
            #endif
            *out = value;
        }
    }
    let queue = queue();
    let (mut narrow, mut wide) = (
        queue.zeros::<i32>(1).unwrap(),
        queue.zeros::<i64>(1).unwrap(),
    );
    assert!(refusal(store(1, &mut wide).launch(&queue, 1)).contains("store<long>"));
    store(2, &mut narrow).launch(&queue, 1).unwrap();
    assert_eq!(queue.download(&narrow).unwrap(), [2]);
}

#[test]
fn a_contract_sees_the_values_and_constants_of_its_instance() {
    cl_kernel! {
        #![generic(T: Index = char | ulong)]
        #![unsafe(contract(mark: at >= 0, at + BYTES <= out.len()))]
        #define BYTES sizeof(T)
        kernel void mark(T at, global uchar *out) { out[at + BYTES - 1] = BYTES; }
    }
    let queue = queue();
    let mut out = queue.zeros::<u8>(9).unwrap();
    assert!(refusal(mark(-1i8, &mut out).launch(&queue, 1)).contains("at >= 0"));
    assert!(refusal(mark(2u64, &mut out).launch(&queue, 1)).contains("at + BYTES <= out.len()"));
    assert!(
        refusal(mark(1u64 << 32, &mut out).launch(&queue, 1)).contains("at + BYTES <= out.len()")
    );
    mark(2i8, &mut out).launch(&queue, 1).unwrap();
    mark(1u64, &mut out).launch(&queue, 1).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [0, 0, 1, 0, 0, 0, 0, 0, 8]);
}

#[test]
fn half_is_a_type_of_its_own() {
    cl_kernel! {
        #![generic(T: Small = half | float)]
        #![unsafe(contract(halve: x.len() >= 1, a <= 1.0))]
        kernel void halve(T a, global T *x) { *x *= a; }
    }
    let queue = queue();
    if queue.device().supports_extension("cl_khr_fp16") {
        let half = clkernel::f16::from_f32;
        let mut x = queue.upload(&[half(3.0)]).unwrap();
        halve(half(0.5), &mut x).launch(&queue, 1).unwrap();
        assert_eq!(queue.download(&x).unwrap(), [half(1.5)]);
    }
    let mut x = queue.upload(&[3f32]).unwrap();
    halve(0.5, &mut x).launch(&queue, 1).unwrap();
    assert_eq!(queue.download(&x).unwrap(), [1.5]);
}
