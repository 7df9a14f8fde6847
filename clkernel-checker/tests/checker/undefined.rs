//! Undefined values cost nothing where they are ruled out.

use clkernel_checker::{Hidden, Variant, review};

use crate::{check, read};

/// Why the kernel with this body keeps each check.
fn reasons(body: &str) -> Vec<&'static str> {
    let source = format!(
        "typedef struct {{ int a, b; }} Pair;\n\
         int half_of(int a, int b) {{ if (a) return a / 2; else return b; }}\n\
         kernel void k(global int *out, global int4 *vectors, global Pair *pairs, int n) {{ {body} }}"
    );
    let checked = check(&source, Variant::default());
    let (program, kernel) = read(&source);
    let checks = review(&program, kernel).unwrap().checks;
    let can_fault = checked.plan.hidden.contains(&Hidden::Record);
    assert_eq!(can_fault, !checks.is_empty(), "{}", checked.text);
    assert_eq!(
        can_fault,
        checked.text.contains("undefined"),
        "{}",
        checked.text
    );
    checks.iter().map(|check| check.reason).collect()
}

#[test]
fn what_is_ruled_out_leaves_no_trace() {
    for body in [
        "*out = 7 / n + 7 % (int)get_local_size(0);",
        "int d = *out; if (d > 0) *out = 7 / d;",
        "int q = 7 / *out; q = 1; *out = q;",
        "int x; if (n) x = 1; else x = 2; *out = half_of(x, n);",
        "int x; do x = n; while (n--); *out = x;",
        "int4 v; v.xyz = (int3)(n); *vectors = v + v; *out = v.z;",
        "Pair p; p.a = n; *pairs = p; *out = p.a;",
        "*vectors /= (int4)(1, 2, 3, 4);",
    ] {
        assert_eq!(reasons(body), [""; 0], "{body}");
    }
}

#[test]
fn the_review_lists_what_is_left() {
    assert_eq!(
        reasons("*out = 7 / *out;"),
        ["it uses a division whose divisor may be zero"]
    );
    assert_eq!(
        reasons("int x; if (n) x = 1; *out = half_of(n, x);"),
        ["it uses a value that may be unset"]
    );
}
