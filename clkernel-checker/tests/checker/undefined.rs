//! Undefined values cost nothing where they are ruled out.

use clkernel_checker::{Driver, Hidden, Input, LoweredKernel, Rounding, Variant, Workload, review};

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

/// How many undefined values each candidate for a kernel with this body tests for, and how many
/// work-items one of its threads does.
fn tests_and_lanes(body: &str) -> Vec<(usize, usize)> {
    let source = format!(
        "int sign_of(int a) {{ if (a < 0) return -1; if (a > 0) return 1; }}\n\
         kernel void k(int n, global const int *in, global float *out) {{\n\
         int i = get_global_id(0); {body} }}"
    );
    let (program, kernel) = read(&source);
    let lowered = LoweredKernel::new(&program, kernel, Rounding::AsWritten).unwrap();
    let global = [4096, 1, 1];
    let sizes = (0..3).map(|d| (Input::GlobalSize(d), global[usize::from(d)].into()));
    let workload = Workload {
        constants: sizes.chain([(lowered.integer_inputs()[0], 5000)]).collect(),
        global,
        local: [64, 1, 1],
    };
    let driver = Driver {
        cpu: true,
        rounding: Rounding::AsWritten,
        ..Driver::default()
    };
    let candidates = lowered.candidates(&workload, &driver).unwrap().into_iter();
    let counts = candidates.map(|candidate| {
        let transformation = candidate.transformation;
        let proved = lowered.prove(&transformation).unwrap();
        let text = proved.print(&Variant::default()).unwrap().text;
        let is_test = |line: &&str| line.contains("ck_fault(ck") && line.contains("undefined");
        let lanes = transformation.mapping.unwrap().lanes() as usize;
        (text.lines().filter(is_test).count(), lanes)
    });
    counts.collect()
}

#[test]
fn a_tuned_form_tests_each_of_its_work_items() {
    for body in [
        "out[i] = 7 / in[i];",
        "float x; if (in[i]) x = 1; out[i] = x;",
        "float x; if (in[i] < n) x = 1; if (in[i] < 9) out[i] = x;",
        "int s = 0; for (int j = 0; j < n; j++) s += sign_of(in[j] - i); out[i] = s;",
    ] {
        let counts = tests_and_lanes(body);
        assert!(counts.iter().any(|&(_, lanes)| lanes > 1), "{body}");
        let tests_all = counts.iter().all(|&(tests, lanes)| tests >= lanes);
        assert!(tests_all, "{body}: {counts:?}");
    }
}
