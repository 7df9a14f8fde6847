//! A device that sees another interface refuses to build, and says where it differs.

use clkernel::BuildOptions;
use clkernel_syntax::Guards;

use crate::{checked, device, elsewhere, input, make_program, run};

/// `text`, after a macro `X` that is `ours` at compile time and `theirs` elsewhere.
fn with_x(ours: &str, theirs: &str, text: &str) -> String {
    format!("#ifdef ELSEWHERE\n#define X {theirs}\n#else\n#define X {ours}\n#endif\n{text}")
}

#[track_caller]
fn assert_refused(text: &str, options: &BuildOptions, phrase: &str) {
    let program = make_program(&checked(&input(text, "")), Guards::With);
    let error = program
        .build_with(&device(), options)
        .expect_err(text)
        .to_string();
    assert!(
        error.contains(&format!("does not agree with Rust on {phrase}")),
        "{text}\n{error}"
    );
}

#[track_caller]
fn assert_builds_quietly(text: &str, flags: &str, options: &BuildOptions) {
    let program = make_program(&checked(&input(text, flags)), Guards::With);
    let report = program
        .build_with(&device(), options)
        .unwrap_or_else(|error| panic!("{error}"));
    let warnings = report.log().lines().filter(|line| line.contains("warning"));
    assert!(
        warnings
            .into_iter()
            .all(|line| line.contains("will not be visible")),
        "{}",
        report.log()
    );
}

#[test]
fn every_part_of_a_signature_is_guarded() {
    let mut parameters = vec![
        ("float a", "int a"),
        ("uint a", "int a"),
        ("float3 a", "float4 a"),
        ("int a", "int a, int b"),
        ("global const float *a", "global float *a"),
        ("constant float *a", "global float *a"),
        ("local float *a", "global float *a"),
        ("global float (*a)[3]", "global float (*a)[4]"),
        ("global void *a", "ulong a"),
    ];
    if device().supports_images() {
        parameters.push(("read_only image2d_t a", "write_only image2d_t a"));
    }
    for (ours, theirs) in parameters {
        assert_refused(
            &with_x(ours, theirs, "kernel void k(X) {}"),
            &elsewhere(),
            "the signature of kernel `k`",
        );
    }
}

#[test]
fn every_part_of_a_type_is_guarded() {
    let cases = [
        (
            "float",
            "int",
            "struct S { X a; }",
            "the type of field `a` of struct `S`",
        ),
        (
            "",
            "int b;",
            "struct S { int a; X }",
            "the size of struct `S`",
        ),
        (
            "a, b",
            "b, a",
            "struct S { int X; }",
            "the offset of field `a` of struct `S`",
        ),
        (
            "a[2][3]",
            "a[3][2]",
            "struct S { int X; }",
            "the type of field `a` of struct `S`",
        ),
        (
            "int a[2]",
            "global int *a",
            "struct S { X; }",
            "the offset of field `a` of struct `S`",
        ),
        (
            "int",
            "uint",
            "struct S { union { X a; float b; }; }",
            "the type of field `a` of struct `S`",
        ),
        (
            "int",
            "uint",
            "struct S { struct { X a; } inner[2]; }",
            "the type of field `a` of the struct of `inner`",
        ),
        (
            "1",
            "2",
            "enum E { A = X }; struct S { enum E e; }",
            "the value of `A` in enum `E`",
        ),
        (
            "",
            "__attribute__((packed))",
            "struct X S { char c; int a; }",
            "the offset of field `a` of struct `S`",
        ),
    ];
    for (ours, theirs, types, phrase) in cases {
        let text = format!("{types};\nkernel void k(global struct S *s) {{}}");
        assert_refused(&with_x(ours, theirs, &text), &elsewhere(), phrase);
    }
}

#[test]
fn a_type_that_only_a_pointer_typedef_names_is_guarded() {
    let text = with_x(
        "int",
        "float",
        "typedef global struct { X a; } *P; kernel void k(P p) {}",
    );
    assert_refused(
        &text,
        &elsewhere(),
        "the type of field `a` of the struct of `P`",
    );
}

#[test]
fn a_type_that_only_a_variable_names_is_guarded() {
    let text = "constant struct { X a; } v = { 1 }; kernel void k(__typeof__(v) *p) {}";
    assert_refused(
        &with_x("int", "float", text),
        &elsewhere(),
        "the type of field `a` of the struct of `v`",
    );
}

#[test]
fn an_exported_type_is_guarded() {
    // rusticl cannot compile a kernel that takes a flexible array member, so this one is only exported.
    let mut input = input(
        &with_x(
            "int",
            "float",
            "struct S { int n; X rest[]; }; kernel void k() {}",
        ),
        "-Werror",
    );
    input.exports = vec!["S".into()];
    let program = make_program(&checked(&input), Guards::With);
    program.build(&device()).unwrap();
    let error = program
        .build_with(&device(), &elsewhere())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("the type of field `rest` of struct `S`"),
        "{error}"
    );
}

#[test]
fn macros_cannot_rewrite_the_guards() {
    let text = "typedef struct { float a; } S; kernel void k(float a, global const S *s) {}";
    let define = |name, value| BuildOptions::new().define(name, value);
    assert_refused(text, &define("float", "int"), "the signature of kernel `k`");
    assert_refused(
        text,
        &define("float", "int"),
        "the type of field `a` of struct `S`",
    );
    assert_refused(text, &define("const", ""), "the signature of kernel `k`");
    let later =
        "\n#define a b\n#define S int\n#define k other\n#define float int\n#define sizeof 1";
    assert_builds_quietly(&format!("{text}{later}"), "", &BuildOptions::new());
}

#[test]
fn what_a_macro_writes_is_guarded() {
    let make = "#define MAKE(name, T) typedef struct { T v; } name##_t; \\
            kernel void name(T a, global name##_t *s) {}
        MAKE(first, int) MAKE(second, X)";
    assert_refused(
        &with_x("float", "int", make),
        &elsewhere(),
        "the signature of kernel `second`",
    );
    assert_refused(
        &with_x("float", "int", make),
        &elsewhere(),
        "the type of field `v` of struct `second_t`",
    );
}

#[test]
fn a_type_declared_in_a_parameter_list_is_guarded() {
    let field = "kernel void k(struct { X a; } s, global int *out) { *out = s.a; }";
    assert_builds_quietly(&with_x("int", "float", field), "", &BuildOptions::new());
    assert_refused(
        &with_x("int", "float", field),
        &elsewhere(),
        "the type of field `a` of the struct of `s`",
    );
    let beside = "kernel void k(struct { int a; } s, X) {}";
    for theirs in ["float b", "int b, int c"] {
        assert_refused(
            &with_x("int b", theirs, beside),
            &elsewhere(),
            "the signature of kernel `k`",
        );
    }
    let other = "#ifndef ELSEWHERE\nkernel void k(struct { int a; } s) {}\n#else\nkernel void k(float s) {}\n#endif";
    assert_refused(other, &elsewhere(), "the signature of kernel `k`");
}

#[test]
fn a_device_may_have_its_own_version_of_a_kernel_if_the_signature_is_the_same() {
    let versions = |theirs| {
        format!(
            "#ifdef ELSEWHERE
            kernel void k({theirs} *out) {{ *out = 2; }}
            #else
            kernel void k(global ulong *out) {{ *out = 1; }}
            #endif"
        )
    };
    let program = make_program(
        &checked(&input(&versions("global ulong"), "")),
        Guards::With,
    );
    assert_eq!(run(program, &elsewhere(), 1), [2]);
    assert_refused(
        &versions("global long"),
        &elsewhere(),
        "the signature of kernel `k`",
    );

    let with_its_type = "#ifdef ELSEWHERE
        typedef struct { int a; } S; kernel void k(S s) {}
        #else
        typedef struct { float a; } S; kernel void k(S s) {}
        #endif";
    assert_refused(with_its_type, &elsewhere(), "the signature of kernel `k`");
}

#[test]
fn a_dropped_kernel_leaves_the_others_working() {
    let text = "kernel void kept(global ulong *out) { *out = 7; }
        #ifndef ELSEWHERE
        #define HERE(text) text
        typedef struct { int a; } S;
        kernel void in_a_branch(global S *s) {}
        kernel void with_its_own_type(struct { int a; } s) {}
        #else
        #define HERE(text)
        #endif
        HERE(typedef struct { int a; } T; kernel void by_a_macro(T t) {})
        #ifdef cl_khr_fp64
        typedef struct { double a; } D;
        kernel void needs_double(double a, global D *d) {}
        #endif
        #ifdef cl_khr_fp16
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void needs_half(half a, global half4 *b) {}
        #endif";
    let program = make_program(&checked(&input(text, "")), Guards::With);
    assert_eq!(run(program, &BuildOptions::new(), 1), [7]);
    assert_eq!(run(program, &elsewhere(), 1), [7]);
}

#[test]
fn guards_cause_no_warnings() {
    // PoCL renames `step` and `length` by macro, and with them these fields.
    let text = "enum __attribute__((packed)) Small { LOW = -1 }; enum Wide { HIGH = 0xffffffffu };
        typedef const struct { int step, length; } Fixed;
        typedef struct Node {
            bool flag; size_t count; global struct Node *next; signed char sign; uchar3 colour[2][3];
            enum Small small; enum Wide wide; union { int i; float f; }; struct { short s; } inner;
            volatile int last;
        } Node;
        struct Hidden;
        kernel void k(global Node *a, global Fixed *b, global struct Hidden *c, local bool *d,
                      constant size_t *e, global volatile char (*restrict f)[2], global half *g) {}
        kernel void none() {}";
    assert_builds_quietly(text, "-Werror", &BuildOptions::new());
}

#[test]
fn a_constant_that_the_host_relies_on_is_guarded_unless_a_define_replaces_it() {
    let build = |value: &str, options: &BuildOptions| {
        // Every driver's compiler defines `__CHAR_BIT__`, which compile time does not.
        let text = format!(
            "#ifdef __CHAR_BIT__\n#define N {value}\n#else\n#define N 4\n#endif
            enum {{ LOW = -3 }}; constant const float HALF = 0.5f; kernel void k(void) {{}}"
        );
        let mut input = input(&text, "-Werror");
        input.constants = ["N", "LOW", "HALF"].map(String::from).into();
        make_program(&checked(&input), Guards::With).build_with(&device(), options)
    };
    build("(2 + 2)", &BuildOptions::new()).unwrap();
    let error = build("8", &BuildOptions::new()).unwrap_err().to_string();
    assert!(error.contains("the value of `N`"), "{error}");
    build("8", &elsewhere()).unwrap();
}
