//! Snapshots of what each transformation does, beside those of the pipeline's passes.

use std::collections::HashSet;
use std::fs;

use expect_test::expect_file;

use super::{apply, normalize};
use crate::ir::Module;
use crate::pipeline::tests::{diff, program, snapshot_path};
use crate::plan::Input;
use crate::transformation::{Grouping, Mapping, Transformation};

fn lowered(source: &str) -> Module {
    let program = program(source);
    crate::lower::kernel(&program, program.kernel("k").unwrap()).unwrap()
}

#[track_caller]
fn snapshot(name: &str, transform: impl FnOnce(Module) -> Module) {
    let before = lowered(&fs::read_to_string(snapshot_path(&format!("{name}.cl"))).unwrap());
    let after = transform(before.clone());
    after.validate().unwrap();
    expect_file![snapshot_path(&format!("{name}.diff"))].assert_eq(&diff(&before, &after));
}

fn applied(transformation: Transformation) -> impl FnOnce(Module) -> Module {
    move |module| {
        apply(module, &transformation, &HashSet::new())
            .unwrap()
            .module
    }
}

/// With the first parameter, an `int`, as a constant.
fn specialized(value: i128) -> Transformation {
    let input = Input::Integer {
        parameter: 0,
        offset: 0,
        size: 4,
        signed: true,
    };
    Transformation {
        constants: vec![(input, value)],
        ..Transformation::default()
    }
}

fn mapped(factors: [u8; 3], grouping: Grouping, global: [i128; 3]) -> Transformation {
    let sizes = (0..)
        .zip(global)
        .map(|(dimension, size)| (Input::GlobalSize(dimension), size));
    Transformation {
        constants: sizes.collect(),
        mapping: Some(Mapping {
            order: [0, 1, 2],
            factors,
            grouping,
            spread: false,
        }),
        ..Transformation::default()
    }
}

#[test]
fn global_ids() {
    snapshot("global_ids", normalize);
}

#[test]
fn specialize() {
    snapshot("specialize", applied(specialized(3)));
}

#[test]
fn unroll_and_widen() {
    let transformation = Transformation {
        unrolled_size: 64,
        vector_bytes: 16,
        aligns_vectors: true,
        ..specialized(4)
    };
    snapshot("unroll_and_widen", applied(transformation));
}

#[test]
fn accumulate() {
    snapshot(
        "accumulate",
        applied(Transformation {
            accumulates: true,
            ..Transformation::default()
        }),
    );
}

#[test]
fn coarsen() {
    snapshot(
        "coarsen",
        applied(mapped([2, 1, 1], Grouping::Padded, [9, 1, 1])),
    );
}

#[test]
fn coarsen_group() {
    let mut transformation = mapped([2, 1, 1], Grouping::Shrunk, [64, 1, 1]);
    transformation.constants.extend(
        (0..)
            .zip([8, 1, 1])
            .map(|(d, size)| (Input::LocalSize(d), size)),
    );
    snapshot("coarsen_group", applied(transformation));
}

#[test]
fn local_counts() {
    let mut transformation = mapped([1, 1, 1], Grouping::Dividing, [64, 1, 1]);
    transformation.constants.push((Input::Bytes(0), 1024));
    transformation.counts_locally = true;
    snapshot("local_counts", applied(transformation));
}

#[test]
fn work_items_whose_order_could_show_do_not_share_a_thread() {
    let cases = [
        ("a[i] = 1;", true),
        ("atomic_inc(a);", true),
        ("a[i] = atomic_inc(a);", false),
        ("atomic_xchg(a, i);", false),
        ("while (!*(volatile global int *)a) {}", false),
        ("printf(\"%d\", i);", false),
        ("a[i] = get_local_id(0);", false),
    ];
    for (body, is_possible) in cases {
        let module = lowered(&format!(
            "kernel void k(global int *a) {{ int i = get_global_id(0); {body} }}"
        ));
        let transformation = mapped([2, 1, 1], Grouping::Padded, [64, 1, 1]);
        assert_eq!(
            apply(module, &transformation, &HashSet::new()).is_some(),
            is_possible,
            "{body}"
        );
    }
}

#[test]
fn a_group_is_narrow_where_the_first_id_strides() {
    let width = |index: &str| {
        super::usual_width(&lowered(&format!(
            "kernel void k(global float *a, int n) {{ int x = get_global_id(0), y = get_global_id(1); a[{index}] = 1; }}"
        )))
    };
    assert_eq!(
        [
            width("y * n + x"),
            width("y * n + min(x, n - 1)"),
            width("x * n + y")
        ],
        [32, 32, 4]
    );

    let guarded = "kernel void k(global float *a, int n, int done) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < n - done - 1) a[x * n + y] = 1;
    }";
    assert_eq!(super::usual_width(&lowered(guarded)), 4);
}

#[test]
fn floats_that_a_driver_may_round_differently_are_not_transformed() {
    let has_candidates = |value: &str, rounds_by_context| {
        let source = format!(
            "kernel void k(global float *a) {{ int i = get_global_id(0); a[i] = {value}; }}"
        );
        let workload = crate::Workload {
            constants: Vec::new(),
            global: [1 << 20, 1, 1],
            local: [256, 1, 1],
            cpu: true,
            rounds_by_context,
        };
        !super::candidates(&lowered(&source), &workload).is_empty()
    };
    for value in ["a[i] * a[i] + 1", "mad(a[i], a[i], 1)"] {
        assert!(has_candidates(value, false) && !has_candidates(value, true));
    }
    assert!(has_candidates("fmax(a[i], 0) + 3 * i", true));
}

#[test]
fn a_gpu_keeps_the_first_form_of_images_and_of_sums_of_stored_products() {
    let is_fragile = |parameters: &str, body: &str| {
        let source = format!("kernel void k(global float4 *a{parameters}) {{ {body} }}");
        super::fragile::on_gpu(&lowered(&source))
    };
    let image = ", read_only image2d_t p, sampler_t s";
    assert!(is_fragile(image, "a[0] = read_imagef(p, s, (int2)(0));"));
    assert!(is_fragile(
        "",
        "float4 t = a[1] * a[2]; a[0].x = t.x + t.y;"
    ));
    assert!(!is_fragile("", "a[0] = a[1] * a[2] + a[3] * a[4];"));
    assert!(!is_fragile("", "float4 t = a[1] * a[2]; a[0] += t * a[3];"));
}
