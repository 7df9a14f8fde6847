//! Snapshots of what each transformation does, beside those of the pipeline's passes.

use std::collections::HashSet;
use std::fs;

use clkernel_syntax::typed::BinaryOp;
use expect_test::expect_file;

use super::rounding::Latitude;
use super::{apply, candidates, normalize};
use crate::LoweredKernel;
use crate::ir::{ExprKind, Module, StatementKind};
use crate::pipeline::tests::{diff, program, snapshot_path};
use crate::plan::Input;
use crate::transformation::{Grouping, Mapping, Transformation, Workload};
use crate::variant::{Driver, Rounding};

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
    snapshot("global_ids", |module| normalize(module, Rounding::Unknown));
}

#[test]
fn specialize() {
    snapshot("specialize", applied(specialized(3)));
}

#[test]
fn unroll_and_widen() {
    let transformation = Transformation {
        unrolled_size: 64,
        unrolled_iterations: 16,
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
fn pin_fusions() {
    let mut transformation = mapped([2, 1, 1], Grouping::Dividing, [64, 1, 1]);
    transformation.pins_fusions = true;
    let pinned = |module| normalize(module, Rounding::FusesSingleUses);
    snapshot("pin_fusions", |module| {
        applied(transformation)(pinned(module))
    });
}

fn latitude(rounding: Rounding, body: &str) -> Latitude {
    let mut module = lowered(&format!(
        "float square(float x) {{ return x * x; }}
        kernel void k(global float *out, global const float *in, int n, float c) {{
            local float tile[64];
            int i = get_global_id(0);
            float a = in[i], b = in[i + 1], s = 0;
            {body}
        }}"
    ));
    super::inline::run(&mut module, super::MOST_STATEMENTS);
    let driver = Driver {
        rounding,
        ..Driver::default()
    };
    super::rounding::latitude(&module, &driver)
}

#[test]
fn a_sum_that_no_outer_product_reaches_is_free_to_be_transformed() {
    for body in [
        "out[i] = a * b + b * c;",
        "float p = a * b; out[i] = p + a * c;",
        "for (int k = 0; k < n; k++) s += in[k] * a; out[i] = s + c;",
        "out[i] = (out[i] + a) / b;",
        "out[i] = a + 1.0f / 3.0f;",
        "if (n) s = a; out[i] = sqrt(s);",
        "tile[i] = a * b; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[0] + c;",
        "{\n#pragma OPENCL FP_CONTRACT OFF\n float p = a * b; out[i] = p + c; }",
    ] {
        assert_eq!(latitude(Rounding::Unknown, body), Latitude::Full, "{body}");
    }
}

#[test]
fn a_product_whose_only_use_is_a_sum_beside_it_is_pinned() {
    for body in [
        "float p = a * b, q = p; out[i] = q + c;",
        "a *= b; a -= c; out[i] = a;",
        "out[i] = square(a) + c;",
        "out[i] = 1 / (1 + exp(-a));",
        "for (int k = 0; k < n; k++) s += in[k] / a; out[i] = s;",
        "for (int j = 0; j < n; j++) for (int k = 0; k < 3; k++) s += in[j + k] / a; out[i] = s;",
    ] {
        let found = [Rounding::FusesSingleUses, Rounding::Unknown].map(|it| latitude(it, body));
        assert_eq!(found, [Latitude::Pinned, Latitude::Regrouping], "{body}");
    }
}

#[test]
fn a_sum_that_may_or_may_not_be_fused_keeps_its_code() {
    for body in [
        "float p = a * b, q = b * c; out[i] = p + q;",
        "float p = a * b; out[i] = (p + c) / (p - c);",
        "out[i] = exp(a) / (1 + exp(in[i]));",
        "float2 v = (float2)(a, b) * c; out[i] = v.x + b;",
        "out[i] = (n ? a * b : c) + c;",
        "if (n) s = a * b; out[i] = s + c;",
        "for (int k = 0; k < n; k++) a *= b; out[i] = a + c;",
        "for (int k = 0; k < n; k++) { s += a; a = b * in[k]; } out[i] = s;",
        "for (int k = 0; k < n; k++) s += exp(a); out[i] = s;",
        "for (int j = 0; j < n; j++) for (int k = 0; k < 3; k++) s += in[k] / a; out[i] = s;",
        "for (int k = 0; k < n; k++) a += in[k]; for (int k = 0; k < n; k++) s += exp(a); *out = s;",
        "out[i] = a * b; out[i] += c;",
        "float t[2]; t[n] = a * b; out[i] = t[0] + c;",
        "out[i] = mix(a * b, b, c);",
        "s = a * b; out[i] = s; out[i + 1] = fabs(s) + c;",
        "s = a * b; out[i] = c + -1.0f * s;",
        "if (n) s = a; out[i] = s / 3 + c;",
        "float t[2]; t[0] = 0.3f; t[1] = c; for (; n; n--) t[n & 1] = in[n]; *out += t[i & 1] / 3;",
        "s = exp(a) + c; if (n) out[i] = s;",
        "s = a / b + c; out[i] = s * log(s);",
        "for (int k = 0; k < n; k++) { if (k > i) a = b; s += in[k] / c; } out[i] = s * a;",
    ] {
        let found = [Rounding::FusesSingleUses, Rounding::AsWritten].map(|it| latitude(it, body));
        assert_eq!(found, [Latitude::Regrouping, Latitude::Full], "{body}");
    }
}

#[test]
fn what_a_compiler_may_or_may_not_fold_keeps_its_code() {
    for body in [
        "for (int k = 0; k < 40; k++) s += in[k] * exp(-0.1f * k); out[i] = s;",
        "for (int k = 0; k < 3; k++) s *= 0.3f * k + a; out[i] = s;",
        "s = 0.3f; out[i] = s * 0.7f + a; if (n > 4) s = b; out[i + 1] = s;",
        "float t[2] = {0.3f, c}; out[i] = sin(t[0]) * t[n & 1];",
        "out[i] = (n ? 0.3f : a) / 3;",
        "s = 0.7f; if (n) s = c; out[i] = s * 0.3f + a;",
        "out[i] = exp(n ? 0.7f : c);",
        "if (i == 3) out[i] = mad(i, 0.3f, a);",
    ] {
        assert_eq!(
            latitude(Rounding::AsWritten, body),
            Latitude::Regrouping,
            "{body}"
        );
    }
    for body in [
        "for (int k = 0; k < n; k++) s += in[k] * exp(-0.1f * k); out[i] = s;",
        "for (int k = 0; k < 9; k++) if (k != 4) s += in[k] * k; out[i] = s / 8;",
        "float w = 0.3f; out[i] = w * 0.7f + a * sin(w);",
        "if (n > 4) s = a; out[i] = exp(s) + 0.3f * (i & 3);",
        "s = INFINITY; for (int k = 0; k < n; k++) if (in[k] < s) s = in[k]; out[i] = sqrt(s);",
        "float t[4] = {}; for (int k = 0; k < n; k++) t[k & 3] += in[k]; out[i] = t[1] / 3;",
    ] {
        assert_eq!(
            latitude(Rounding::AsWritten, body),
            Latitude::Full,
            "{body}"
        );
    }
}

#[test]
fn settling_a_choice_puts_no_product_within_a_sum() {
    let module = lowered("kernel void k(int n, float c, global float *a) { *a += n ? c * c : c; }");
    let module = applied(specialized(1))(module);
    let (mut sums, pool) = (0, &module.pool);
    module.visit_expressions(|kind| {
        if let ExprKind::Binary(BinaryOp::Add, _, term) = *kind
            && pool.ty(term).is_float()
        {
            assert!(matches!(pool.kind(term), ExprKind::Reinterpret(_)));
            sums += 1;
        }
    });
    assert_eq!(sums, 1);
}

#[test]
fn relaxed_arithmetic_keeps_its_code_on_every_driver() {
    let relaxed = |body| format!("{{\n#pragma clang fp reassociate(on)\n {body} }}");
    let found = ["out[i] = a + b + c;", "out[i] = a;"];
    assert_eq!(
        found.map(|body| latitude(Rounding::AsWritten, &relaxed(body))),
        [Latitude::Regrouping, Latitude::Full]
    );
}

#[test]
fn what_a_vectoriser_rounds_in_its_own_way_keeps_its_code() {
    let in_loop = |step| format!("for (int k = 0; k < n; k++) {{ {step} }} out[i] = s;");
    let found = [
        "s += in[k];",
        "float t = s * in[k]; s = t;",
        "out[i + 1] += in[k];",
        "s = fmax(s, sqrt(in[k]));",
        "float d = in[k] - a; s += d * d;",
    ];
    let mut expected = [Latitude::Regrouping; 5];
    expected[4] = Latitude::Full;
    assert_eq!(
        found.map(|step| latitude(Rounding::VectorsDiffer, &in_loop(step))),
        expected
    );
}

#[test]
fn a_loop_that_keeps_a_check_is_not_unrolled_for_many_work_items() {
    let program = program(
        "kernel void k(int n, global const int *at, global int *a) {
            int i = get_global_id(0), sum = 0;
            for (int k = 0; k < n; k++) sum += at[at[i + k]];
            a[i] = sum;
        }",
    );
    let kernel = LoweredKernel::new(&program, program.kernel("k").unwrap(), Rounding::Unknown);
    let checks = |lanes| {
        let mut transformation = mapped([lanes, 1, 1], Grouping::Dividing, [64, 1, 1]);
        transformation.constants.extend(specialized(32).constants);
        (
            transformation.unrolled_size,
            transformation.unrolled_iterations,
        ) = (2048, 16);
        kernel
            .as_ref()
            .unwrap()
            .prove(&transformation)
            .unwrap()
            .checks()
    };
    assert!(checks(1) >= 32 && checks(8) < 32);
}

#[test]
fn a_few_threads_keep_many_loads_in_flight_where_the_driver_takes_a_budget() {
    let module = lowered(
        "kernel void k(int n, global const int *a, global int *sums) {
            int i = get_global_id(0), sum = 0;
            for (int row = 0; row < n; row++) sum += a[row * n + i];
            sums[i] = sum;
        }",
    );
    let workload = Workload {
        constants: specialized(4096).constants,
        global: [4096, 1, 1],
        local: [256, 1, 1],
    };
    let registers_and_loads = |takes_register_budget| {
        let driver = Driver {
            takes_register_budget,
            ..Driver::default()
        };
        let first = candidates(&module, &workload, &driver).remove(0);
        let (registers, mut loads) = (first.transformation.registers, 0);
        applied(first.transformation)(module.clone()).visit(|statement| {
            loads += usize::from(matches!(statement.kind, StatementKind::Load(..)));
        });
        (registers, loads)
    };
    assert_eq!(registers_and_loads(false), (0, 16));
    assert_eq!(registers_and_loads(true), (255, 128));
}

#[test]
fn a_helper_that_is_written_out_reads_its_callers_image() {
    let module = lowered(
        "float inner(read_only image2d_t image, sampler_t sampler, int2 at) {
            return read_imagef(image, sampler, at).x;
        }
        float outer(read_only image2d_t image, int x) {
            return inner(image, CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP, (int2)(x, 0));
        }
        kernel void k(int n, read_only image2d_t from, global float *to) {
            for (int i = 0; i < n; i++) to[i] = outer(from, i);
        }",
    );
    let module = applied(specialized(3))(module);
    assert_eq!(module.functions.len(), 1);
    module.validate().unwrap();
}
