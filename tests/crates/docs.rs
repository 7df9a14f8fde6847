//! Editions, doctests and rustdoc.

use crate::{Scratch, assert_has, passes};

const LIBRARY: &str = r#"
//! ```
//! macro_rules! forward { ($($source:tt)*) => { clkernel::cl_kernel! { $($source)* } } }
//! clkernel::cl_kernel! {
//!     #![export(N)]
//!     #![program(DIRECT)]
//!     #define N (1 + 2)
//!     kernel void direct(global float *gen) { *gen = 1.f; }
//! }
//! forward! {
//!     #![program(WRAPPED)]
//!     #include "comments.cl"
//!     kernel void wrapped(global float *out) { *out = .5f; }
//! }
//! assert_eq!(N, 3);
//! assert!(DIRECT.source().contains("{ *gen = 1.f; }"));
//! assert!(WRAPPED.source().contains("{ *out = .5f; }"));
//! ```
#![deny(warnings, missing_docs, unreachable_pub, unused_qualifications, unused_results, rust_2018_idioms)]
#![forbid(unsafe_code)]

clkernel::cl_kernel! {
    #![program(ALL)]
    #![export(SIZE)]
    #![generic(T: Real = float | double)]
    #![unsafe(contract(scale: global[0] <= x.len()))]
    #include "comments.cl"
    /// Scales `x`.
    kernel void scale(T a, global T *x) { x[get_global_id(0)] *= a; }
}

clkernel::cl_kernel! {
    #![program(COMPLEX)]
    #![generic(real_t: Part = float | double)]
    typedef struct { real_t re, im; } complex_t;
    kernel void negate(global complex_t *z) { z->re = -z->re; }
}

/// Has a launch outlive the values that were copied into it.
pub fn double<T: Real>(one: T, x: &mut clkernel::DeviceSlice<T>) -> clkernel::CheckedLaunch<'_, impl clkernel::Args + '_> {
    scale(one + one, x)
}
"#;

const COMMENTS: &str = r"
/// Indexes x[i] of a vector<float>, see https://example.com/a and [nothing].
///
///     this is not Rust (
///
/// ```
/// nor is this (
/// ```
/// - item
///
///       nor this (
/// ~~~
/// <script>alert(1)</script>
#define SIZE 4

/** ```rust
 * never closed ( */
typedef enum { /** [a] */ A } Mode;

/**
 * @param[in] mode one of <b>
 *
 *     not Rust (
 */
typedef struct { /** *[field] */ Mode mode; union { /** <u> */ int u; }; } Item;

/**
 * # Heading [link]
 *
 * 1.     not Rust (
 * >     not Rust (
 */
kernel void commented(/** [param] ``` */ Item item) {}
";

fn check(edition: u32) {
    let scratch = Scratch::new(&format!("docs{edition}"), edition);
    scratch.write("src/lib.rs", LIBRARY);
    scratch.write("comments.cl", COMMENTS);
    assert_has(
        &passes(&mut scratch.cargo("test --doc")),
        &["running 1 test\n", "1 passed"],
    );

    let log = passes(&mut scratch.cargo("doc --no-deps"));
    assert!(!log.contains("warning"), "{log}");
    let folder = format!("{}/scratch/doc/docs{edition}", env!("CARGO_TARGET_TMPDIR"));
    let page = |name| std::fs::read_to_string(format!("{folder}/{name}.html")).unwrap();
    assert_has(
        &page("fn.scale"),
        &[
            "Scales <code>x</code>.",
            "kernel void scale(",
            "global[0] &lt;= x.len()",
        ],
    );
    assert_has(
        &page("constant.SIZE"),
        &["x[i] of a vector&lt;float&gt;", "&lt;script&gt;alert(1)"],
    );
    assert_has(&page("struct.Item"), &["@param[in] mode one of &lt;b&gt;"]);
}

#[test]
fn edition_2021_has_clean_docs_and_doctests() {
    check(2021);
}

#[test]
fn edition_2024_has_clean_docs_and_doctests() {
    check(2024);
}
