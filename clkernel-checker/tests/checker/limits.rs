//! Input that is very long or very deep.

use clkernel_checker::{Hidden, Variant, admit, review};

use crate::{check, read};

fn sum_of(terms: usize) -> String {
    format!(
        "kernel void k(global int *a, int n) {{ a[0] = n{}; }}",
        " + n".repeat(terms)
    )
}

#[test]
fn a_chain_within_the_limit_is_printed_and_a_longer_one_is_refused() {
    assert!(check(&sum_of(9_900), Variant::default()).text.len() > 50_000);

    let (program, kernel) = read(&sum_of(10_100));
    assert!(
        admit(&program, kernel)
            .unwrap_err()
            .what
            .contains("more than 10000 deep")
    );
}

#[test]
fn a_long_chain_of_else_if_is_printed_flat() {
    let arms: String = (0..400)
        .map(|n| format!("if (a[0] == {n}) a[1] = {n}; else "))
        .collect();
    let text = check(
        &format!("kernel void k(global int *a) {{ {arms}; }}"),
        Variant::default(),
    )
    .text;
    assert!(!text.contains(&" ".repeat(12)));
}

/// Each function calls the one before it twice, so the last stands for 2⁸⁰ calls.
#[test]
fn a_kernel_too_large_to_follow_keeps_every_check() {
    let functions: String = (0..80)
        .map(|n| format!("void f{}(global int *a) {{ f{n}(a); f{n}(a); }}", n + 1))
        .collect();
    let source = format!(
        "void f0(global int *a) {{ a[0]++; }} {functions} kernel void k(global int *a) {{ f80(a); }}"
    );

    let (program, kernel) = read(&source);
    let checks = review(&program, kernel).unwrap().checks;
    assert_eq!(checks[0].reason, "the kernel is too large for the proof");
    assert!(
        check(&source, Variant::default())
            .plan
            .hidden
            .contains(&Hidden::Record)
    );
}
