//! Generated code works whatever the C names are, and whatever Rust names are in scope.

#![deny(clippy::pedantic, clippy::nursery)]

use crate::queue;

pub mod hostile {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]

    mod core {}
    mod std {}
    mod clkernel {}
    mod bytemuck {}
    mod diagnostic {}
    struct u8;
    struct u32;
    struct usize;
    struct i128;
    struct bool;
    struct str;
    struct Option;
    struct Box;
    struct Program;
    struct Launch;
    struct Some;
    struct value;
    const N: () = ();
    const out: () = ();
    static other: () = ();
    macro_rules! include_bytes {
        () => {};
    }

    ::clkernel::cl_kernel! {
        #![program(A)]
        #![generic(T: Number = int | uint)]
        #![unsafe(contract(sum: global[0] == 1, out.len() >= 1, N + value.N + A > 0))]

        typedef struct { uint N; int other; union { int value; char None; }; } Pair;
        kernel void sum(uint N, Pair value, int A, int Some, T None, global T *out) {
            *out = N + value.N + A + Some + None;
        }
    }

    ::clkernel::cl_kernel! {
        #![bind(Pair = Pair)]
        typedef struct { uint N; int other; union { int value; char None; }; } Pair;
        kernel void bound(uint N, Pair pair) {}
    }
}

#[test]
fn the_users_items_capture_nothing() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(1).unwrap();
    hostile::sum(1, hostile::Pair::new(20, 0), 300, 4000, 50_000, &mut out)
        .launch(&queue, 1)
        .unwrap();
    assert_eq!(queue.download(&out).unwrap(), [54_321]);
}

::clkernel::cl_kernel! {
    #![program(A)]
    #![export(PI, foo)]

    #define PI 3.14159265358979323846f
    enum { foo = 1000000 };
    typedef struct { int type, self, Self, _, _pad4, new, clone; char a; long a$b; } box;
    typedef enum { lower, gen, crate } URL;
    typedef union { int ref; float len; int next, to_int, is_empty; } Result;

    kernel void match(global const int *in, int self, int super, int crate, int _, int foo, int A, int _1,
                      box gen, URL dyn, Result Ok, global int *mut) {
        *mut = *in + self + super + crate + _ + foo + A + _1 + gen.type + gen.self + gen._pad4 + dyn + Ok.ref;
    }
}

#[test]
fn keywords_become_raw_or_gain_an_underscore() {
    let queue = queue();
    let from = queue.upload(&[1]).unwrap();
    let mut to = queue.zeros::<i32>(1).unwrap();
    let fields = r#box {
        r#type: 1,
        self_: 1,
        Self_: 0,
        __: 0,
        _pad4: 1,
        a_b: 0,
        ..r#box::default()
    };
    // SAFETY: one work-item uses one element of each buffer.
    unsafe {
        r#match(
            &from,
            1,
            1,
            1,
            1,
            1,
            1,
            1,
            fields,
            URL::crate_,
            Result::from_ref(foo),
            &mut to,
        )
        .launch(&queue, 1)
        .unwrap();
    }
    assert_eq!(queue.download(&to).unwrap(), [1_000_013]);
    assert_eq!(PI.to_bits(), std::f32::consts::PI.to_bits());
}

mod shadowing {
    #[allow(unused_imports, clippy::wildcard_imports)]
    use super::*;

    clkernel::cl_kernel! { kernel void match(global int *out) { *out = 1; } }

    #[test]
    fn a_kernel_shadows_one_from_a_glob_or_an_outer_scope() {
        let queue = queue();
        let mut out = queue.zeros::<i32>(1).unwrap();
        // SAFETY: one work-item writes one element.
        unsafe { r#match(&mut out).launch(&queue, 1).unwrap() };
        {
            clkernel::cl_kernel! { kernel void match(global int *out) { *out += 10; } }
            // SAFETY: as above.
            unsafe { r#match(&mut out).launch(&queue, 1).unwrap() };
        }
        assert_eq!(queue.download(&out).unwrap(), [11]);
    }
}
