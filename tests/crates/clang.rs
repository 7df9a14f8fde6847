//! `CLKERNEL_CLANG`: errors in kernel bodies at compile time.

use std::path::PathBuf;
use std::{env, iter};

use crate::{Scratch, assert_has, fails, passes};

/// The one in `CLKERNEL_CLANG`, else any on the path.
fn clang() -> PathBuf {
    let numbered = (13..30).map(|version| format!("clang-{version}"));
    let names: Vec<_> = iter::once("clang".to_owned()).chain(numbered).collect();
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).flat_map(|folder| {
        let file = move |name| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
        names.iter().map(file)
    });
    env::var_os("CLKERNEL_CLANG")
        .map(PathBuf::from)
        .or_else(|| candidates.find(|path| path.is_file()))
        .expect("a clang, which `scripts/install clang` provides")
}

#[test]
#[ignore = "needs clang"]
fn setting_the_variable_rebuilds_and_maps_errors_to_their_tokens() {
    let clang = clang();
    let scratch = Scratch::new("bodies", 2024);
    scratch.write(
        "src/lib.rs",
        r#"clkernel::cl_kernel! { kernel void first(global int *out) { /* é */ *out = one; } }
clkernel::cl_kernel! {
    #![generic(T: Number = int | float)]
    #include "helper.h"
    kernel void second(global T *out) {
        *out = *out % 2;
        int typo = get_globl_id(0);
    }
}
clkernel::cl_kernel! { r"
    kernel void third(global const int *out) { *out = 3; }
" }
"#,
    );
    scratch.write("helper.h", "\nint helper(void) { return two; }\n");
    passes(&mut scratch.cargo("build"));

    let log = fails(scratch.cargo("build").env("CLKERNEL_CLANG", &clang));
    assert_has(
        &log,
        &["undeclared identifier 'one'", "--> src/lib.rs:1:76"],
    );
    assert_has(
        &log,
        &[
            "undeclared identifier 'two'",
            "helper.h:2:27",
            "int helper(void) { return two; }",
        ],
    );
    assert_has(
        &log,
        &[
            "where `T` is `float`",
            "--> src/lib.rs:6:21",
            "--> src/lib.rs:7:20",
        ],
    );
    assert_has(&log, &["src/lib.rs:11:53", "due to 5 previous errors"]);
    passes(scratch.cargo("build").env("CLKERNEL_CLANG", ""));
}

#[test]
#[ignore = "needs clang"]
fn sound_kernels_pass_with_their_options() {
    let clang = clang();
    let scratch = Scratch::new("sound", 2024);
    scratch.write(
        "src/lib.rs",
        r#"clkernel::cl_kernel! {
            #![options = "-cl-std=CL2.0 -DN=2 -cl-nv-verbose -cl-mad-enable"]
            kernel void sum(global int *out) { int unused; *out = work_group_reduce_add(N); }
        }"#,
    );
    passes(scratch.cargo("build").env("CLKERNEL_CLANG", &clang));
}

#[test]
fn a_clang_that_does_not_run_is_named() {
    let scratch = Scratch::new("absent", 2024);
    scratch.write(
        "src/lib.rs",
        "clkernel::cl_kernel! { kernel void nothing(void) {} }",
    );
    let log = fails(
        scratch
            .cargo("build")
            .env("CLKERNEL_CLANG", "no-such-clang"),
    );
    assert_has(
        &log,
        &[
            "cannot check the kernels with `no-such-clang`",
            "set CLKERNEL_CLANG",
        ],
    );
}
