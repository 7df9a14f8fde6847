//! The device gets the text that the user wrote, in each of its forms.

use clkernel::cl_kernel;

use crate::queue;

/// Runs a kernel that takes one buffer with one work-item, and gives the buffer.
macro_rules! run {
    ($kernel:ident, $len:expr) => {{
        let queue = $crate::queue();
        let mut out = queue.zeros($len).unwrap();
        // SAFETY: each of these kernels writes as many elements as its test asks for.
        unsafe { $kernel(&mut out).launch(&queue, 1).unwrap() };
        queue.download(&out).unwrap()
    }};
}
pub(crate) use run;

#[test]
fn unquoted_text_keeps_what_rust_splits_or_drops() {
    cl_kernel! {
        #![program(EXACT)]
        #define TWICE(x) (2 * (x))
        #define ONE (1)
        #define LONG 1 /* größe
            */ + 2
        #define GLUE(a, b) a %:%: b
        #if LONG == 3
        kernel void exact(global float *out) {
            int a = 5, b = 2;
            out[0] = 1.f + .5f + 0x1p-3f;  // Three numbers.
            out[1] = TWICE(ONE) + LONG;
            /// Not documentation.
            out[2] = a - -b + 'a';
            out[3] = GLUE(1, 2);
        }
        #else
        #error wrong branch
        #endif
    }
    assert_eq!(run!(exact, 4), [1.625, 5.0, 104.0, 12.0]);
    assert!(
        EXACT
            .source()
            .contains("            out[0] = 1.f + .5f + 0x1p-3f;  // Three numbers.\n")
    );
}

#[test]
fn the_device_counts_the_lines_of_the_rust_file() {
    const START: u32 = line!();
    cl_kernel! {
        #![options = "-w"]

        kernel void unquoted(global uint *out) { *out = __LINE__; }
    }
    cl_kernel! { r"
        kernel void quoted(global uint *out) { *out = __LINE__; }
    " }
    assert_eq!(
        (run!(unquoted, 1), run!(quoted, 1)),
        (vec![START + 4], vec![START + 7])
    );
}

#[test]
fn a_string_holds_what_rust_refuses() {
    cl_kernel! { r#"
        #define NAME(a, b) \
            a ## b
        /* /* */
        kernel void NAME(quo, ted)(global float *out) { out[0] = 0x1.8p3f; out[1] = '\033'; }
    "# }
    cl_kernel!(
        "#define N 3\nkernel void escaped(global int *out) { *out = N + sizeof(\"a\\n\"); }"
    );
    assert_eq!(run!(quoted, 2), [12.0, 27.0]);
    assert_eq!(run!(escaped, 1), [6]);
}

#[test]
fn includes_are_found_and_embedded() {
    cl_kernel! {
        #![options = "-DGIVEN=4000 '-Itests/kernels/include/with space' -cl-mad-enable"]
        #![program(FILES)]
        #include "tests/kernels/include/outer.cl"
    }
    assert_eq!(run!(from_file, 1), [4321]);
    assert!(FILES.source().contains("#define SIBLING 1"));
}

#[test]
fn a_device_error_names_the_line_of_the_rust_file() {
    cl_kernel! {
        #![program(FAULTY)]
        kernel void faulty(global int *out) {
            #ifdef LATER
            *out = undeclared;
            #endif
        }
    }
    let line = line!() - 4;
    let options = clkernel::BuildOptions::new().define("LATER", 1);
    let error = FAULTY
        .build_with(queue().device(), &options)
        .unwrap_err()
        .to_string();
    assert!(error.contains(&format!("sources.rs:{line}:20")), "{error}");
}
