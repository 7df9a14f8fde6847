//! `cl_kernel!` inside `macro_rules!`.

use clkernel::cl_kernel;

use crate::sources::run;

macro_rules! forward {
    ($($source:tt)*) => { cl_kernel! { $($source)* } };
}

#[test]
fn forwarded_tokens_keep_their_lines_and_spacing() {
    const START: u32 = line!();
    forward! {
        #![options = "-DGIVEN=3"]
        #define F(x) (x + 1)
        #define G (2)
        #define LONG 1 /*
            */ + 2
        /// Documented.
        kernel void forwarded(global float *out) {
            #pragma unroll
            for (int i = 0; i < 1; i++) out[0] = F(G) + LONG + GIVEN + 1.f + .5f;
            out[1] = __LINE__;
        }
    }
    assert_eq!(run!(forwarded, 2), [10.5, (START + 11) as f32]);
}

#[test]
fn a_wrapper_can_add_a_prelude_and_be_wrapped() {
    macro_rules! with_prelude {
        ($($source:tt)*) => {
            forward! {
                #define BASE 100
                $($source)*
            }
        };
    }
    macro_rules! direct_prelude {
        ($($source:tt)*) => {
            cl_kernel! {
                #define BASE 100
                $($source)*
            }
        };
    }
    const START: u32 = line!();
    direct_prelude! {
        #define MORE 20
        kernel void direct(global uint *out) { out[0] = BASE + MORE; out[1] = __LINE__; }
    }
    with_prelude! {
        #define MORE 30
        kernel void nested(global uint *out) { *out = BASE + MORE; }
    }
    assert_eq!(run!(direct, 2), [120, START + 3]);
    assert_eq!(run!(nested, 1), [130]);
}

#[test]
fn fragments_fill_a_template() {
    macro_rules! template {
        ($(#[$doc:meta])* $name:ident, $ty:ty, $value:expr, $op:tt, $step:literal) => {
            cl_kernel! {
                #![unsafe(contract($name: global[0] == 1, out.len() >= 2))]
                #define VALUE $value
                #define APPLY(a, b) a $op b
                $(#[$doc])*
                kernel void $name(global $ty *out) {
                    out[0] = 2 * VALUE;
                    out[1] = APPLY(10, 1.f) -$step;
                    out[1] $op= 100;
                }
            }
        };
    }
    template!(
        /// Adds.
        plus, int, 1 + 2, +, -3
    );
    template!(minus, float, 0.25, -, 1);
    let queue = crate::queue();
    let (mut ints, mut floats) = (queue.zeros(2).unwrap(), queue.zeros(2).unwrap());
    plus(&mut ints).launch(&queue, 1).unwrap();
    minus(&mut floats).launch(&queue, 1).unwrap();
    assert_eq!(queue.download(&ints).unwrap(), [6, 114]);
    assert_eq!(queue.download(&floats).unwrap(), [0.5, -92.0]);
}

#[test]
fn repetitions_make_directives_and_kernels() {
    macro_rules! constants {
        ($($name:ident = $value:literal),*; $($item:expr),*) => {
            cl_kernel! {
                $(
                    #define $name $value
                )*
                #define LIST $($item),*
                kernel void listed(global int *out) { int all[] = { LIST }; *out = all[0] + all[1] + all[2]; }
            }
        };
    }
    macro_rules! kernels {
        ($($name:ident: $value:tt)*) => {
            cl_kernel! { $(kernel void $name(global int *out) { *out = $value + $value; })* }
        };
    }
    constants!(A = 1, B = 20; A, B, 300);
    kernels!(two: 1 four: 2);
    assert_eq!(run!(listed, 1), [321]);
    assert_eq!((run!(two, 1), run!(four, 1)), (vec![2], vec![4]));
}

#[test]
fn a_string_or_a_path_passes_through() {
    macro_rules! quoted {
        ($options:literal, $source:expr) => {
            cl_kernel! { #![options = $options] $source }
        };
    }
    macro_rules! file {
        ($path:literal, $name:ident) => {
            cl_kernel! {
                #include $path
                kernel void $name(global int *out) { *out = SIBLING; }
            }
        };
    }
    quoted!("-DN=5", "kernel void five(global int *out) { *out = N; }");
    file!("tests/kernels/include/with space/sibling.h", one);
    assert_eq!((run!(five, 1), run!(one, 1)), (vec![5], vec![1]));
}

macro_rules! declare {
    () => {
        cl_kernel! { kernel void seven(global int *out) { *out = 7; } }
    };
}

declare!();

mod nested {
    use super::*;

    declare!();

    #[test]
    fn one_wrapper_can_be_called_in_nested_scopes() {
        assert_eq!(run!(seven, 1), [7]);
        {
            declare!();
            assert_eq!(run!(seven, 1), [7]);
        }
    }
}
