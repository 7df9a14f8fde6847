//! Warnings of code that devices take.

use clkernel_syntax::read;

use crate::input;

/// The warnings of a function with this body, and whether it has a mistake that stops `run`.
fn lint(body: &str) -> (Vec<String>, bool) {
    let text = format!(
        "void set(int *place);\nint ignore(int a) {{ return 0; }}\nvoid set(int *place) {{}}\n\
         kernel void k(global int *out, int n) {{ {body} }}"
    );
    let program = read(&input(&text, ""));
    assert_eq!(program.mistakes, [], "{body}");
    let stops = program.mistake_reached(program.kernel("k").unwrap());
    let messages = program.warnings.iter().map(|it| it.message.clone());
    (messages.collect(), stops.is_some())
}

#[test]
fn a_use_that_no_path_has_set_stops_run() {
    for body in [
        "int x; *out = x;",
        "int x; if (n) out[x] = 1;",
        "int x; x += n;",
        "int x; if (n) { x = 1; return; } if (x > 2) *out = 1;",
        "int x; if (0) x = 1; *out = x + 1;",
        "global int *x; *x = 1;",
    ] {
        let expected = vec!["`x` is read before it is set".to_owned()];
        assert_eq!(lint(body), (expected, true), "{body}");
    }
}

#[test]
fn what_is_in_doubt_is_only_a_warning() {
    for (body, words) in [
        (
            "int x; for (int k = 0; k < n; k++) x += k; *out = x;",
            "before it is set",
        ),
        ("int x; while (n--) x = x + 1;", "before it is set"),
        ("int x; *out = ignore(x);", "before it is set"),
        ("int x; if (n) x = 1; *out = x;", "only under a condition"),
        (
            "int a[4] = {0}; *out = a[4];",
            "index 4 is outside an array of 4",
        ),
        ("int a[2][2] = {0}; a[-1][0] = 1;", "index -1 is outside"),
        ("if (n = 3) *out = 1;", "is an assignment"),
        ("for (; n = 3;) break;", "is an assignment"),
        ("*out == 3;", "comparison is dropped"),
    ] {
        let (messages, stops) = lint(body);
        assert!(
            messages.len() == 1 && messages[0].contains(words),
            "{body}: {messages:?}"
        );
        assert!(!stops, "{body}");
    }
}

#[test]
fn sound_code_gets_none() {
    for body in [
        "int x; if (n) x = 1; else x = 2; *out = x;",
        "int x; if (n) x = 1; if (n) *out = x;",
        "int x; if (n == 1) x = 1; else if (n == 2) x = 2; *out = x;",
        "int x; switch (n) { case 1: x = 1; break; case 2: x = 2; } *out = x;",
        "int x; set(&x); *out = x;",
        "int x; (void)x;",
        "int x; for (int k = 0; k < n; k++) { if (k) *out = x; x = k; }",
        "int x; for (int k = 0; k < n; k++) x = k; *out = x;",
        "int x; for (int k = 0; k < 4; k++) x = x << 8 | k; *out = x;",
        "int x; if (n && (x = n)) *out = x;",
        "int x; if (sizeof(x) == 2) *out = x;",
        "int2 x; x.x = 1; *out = x.x;",
        "int a[4] = {0}; if (0) *out = a[4]; *out = &a[4] - a;",
        "if ((n = 3)) *out = ({ n == 3; });",
    ] {
        assert_eq!(lint(body), (Vec::new(), false), "{body}");
    }
}

#[test]
fn a_function_that_can_reach_its_end_needs_a_return() {
    let count = |body: &str| {
        let program = read(&input(&format!("int f(int n) {{ {body} }}"), ""));
        program.warnings.len()
    };
    assert_eq!(count("if (n) return 1;"), 1);
    assert_eq!(count("for (;;) if (n--) break;"), 1);
    assert_eq!(count("if (n) return 1; else return 2;"), 0);
    assert_eq!(count("while (1) if (n--) return 1;"), 0);
    assert_eq!(
        count("switch (n & 1) { case 0: return 1; case 1: return 2; }"),
        0
    );
}
