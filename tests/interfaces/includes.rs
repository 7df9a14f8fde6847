//! Embedded includes mean to the device what the files would have meant.

use clkernel::{BuildOptions, Program};
use clkernel_syntax::Guards;

use crate::{checked, device, elsewhere, input, make_program, run};

/// The program for `text`, once its files are gone.
fn embedded(text: &str, files: &[(&str, &str)]) -> &'static Program {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    let mut input = input(text, "-Werror");
    input.base = folder.path().to_owned();
    make_program(&checked(&input), Guards::With)
}

#[test]
fn a_branch_that_only_the_device_takes_has_its_file() {
    let text = r#"
        #ifdef ELSEWHERE
        #include "theirs.h"
        #elif __has_include("ours.h") && !__has_include("absent.h")
        #include "ours.h"
        #else
        #include "absent.h"
        #endif
        kernel void k(global ulong *out) { *out = VALUE; }"#;
    let program = embedded(
        text,
        &[
            ("theirs.h", "#define VALUE 2"),
            ("ours.h", "#define VALUE 1 \\"),
        ],
    );
    assert_eq!(run(program, &BuildOptions::new(), 1), [1]);
    assert_eq!(run(program, &elsewhere(), 1), [2]);
}

#[test]
fn a_file_that_is_read_once_is_read_once_whichever_include_comes_first() {
    let text = r#"
        #ifndef ELSEWHERE
        #include "once.h"
        #include "guarded.h"
        #endif
        #include "guarded.h"
        #include "once.h"
        kernel void k(global ulong *out) { *out = sizeof(A) + sizeof(B); }
        kernel void takes(A a, B b) {}"#;
    let once = "#pragma once\n#include \"guarded.h\"\ntypedef struct { int a; } A;";
    let guarded =
        "#ifndef G\n#define G\n#include \"once.h\"\ntypedef struct { long b; } B;\n#endif";
    let program = embedded(text, &[("once.h", once), ("guarded.h", guarded)]);
    assert_eq!(run(program, &BuildOptions::new(), 1), [12]);
    assert_eq!(run(program, &elsewhere(), 1), [12]);
}

#[test]
fn a_file_may_include_itself() {
    let count = "#if !defined(ONE)\n#define ONE\n#include \"count.h\"\n#elif !defined(TWO)\n#define TWO\n#include \"count.h\"\n#endif\n+ 1";
    let text = "kernel void k(global ulong *out) { *out = 0\n#include \"count.h\"\n; }";
    assert_eq!(
        run(
            embedded(text, &[("count.h", count)]),
            &BuildOptions::new(),
            1
        ),
        [3]
    );
}

#[test]
fn lines_are_counted_right_whichever_branches_the_device_skips() {
    let text = r#"kernel void k(global ulong *out) {
        #ifdef ELSEWHERE
        #include "lines.h"
        out[1] = __LINE__;
        #else
        out[0] = __LINE__;
        #include "lines.h" /* a comment
                              on two lines */
        #endif
        out[2] = __LINE__;
        #line 100
        #include "lines.h"
        out[4] = __LINE__;
        }"#;
    let program = embedded(
        text,
        &[("lines.h", "\r\n\r\nout[3] = __LINE__; // no line break")],
    );
    assert_eq!(run(program, &BuildOptions::new(), 5), [6, 0, 10, 3, 101]);
    assert_eq!(run(program, &elsewhere(), 5), [0, 4, 10, 3, 101]);
}

#[test]
fn a_device_that_needs_a_file_that_is_not_embedded_says_so() {
    let missing = "#ifdef ELSEWHERE\n#include \"absent.h\"\n#endif\nkernel void k(void) {}";
    let computed = r#"
        #ifdef ELSEWHERE
        #define NAME "b.h"
        #else
        #define NAME "a.h"
        #endif
        #include NAME
        kernel void k(void) {}"#;
    for (text, expected) in [
        (missing, "could not read absent.h"),
        (computed, "the file that `#include NAME` names"),
    ] {
        let program = embedded(text, &[("a.h", ""), ("b.h", "")]);
        program.build(&device()).unwrap();
        let error = program
            .build_with(&device(), &elsewhere())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}
