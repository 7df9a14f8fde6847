//! Each kernel here keeps no check, and its conditions are tight: they hold for buffers that just
//! suffice, and fail when any is a byte shorter.

use clkernel_checker::{Hidden, Variant, Verdict, review};

use crate::{Launch, check, launch, read};

#[track_caller]
fn tight(source: &str, launch: Launch, buffers: &[usize]) {
    let plan = check(source, Variant::default()).plan;
    assert!(!plan.hidden.contains(&Hidden::Record), "it can fault");
    assert_eq!(launch.judge(&plan), Verdict::Holds);

    for &buffer in buffers {
        let mut arguments = launch.arguments.to_vec();
        arguments[buffer] -= 1;
        let short = Launch {
            arguments: &arguments,
            ..launch
        };
        assert_ne!(short.judge(&plan), Verdict::Holds, "argument {buffer}");
    }
}

#[test]
fn an_index_worked_out_before_its_guard() {
    let source = "kernel void k(global int *a, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
        if (x >= w || y >= h) return;
        a[i] = 1;
    }";
    tight(source, launch(&[4 * 35, 7, 5], [16, 16]), &[0]);
}

#[test]
fn a_stencil() {
    let source = "kernel void k(global float *o, global const float *a, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
            o[y * n + x] = a[(y - 1) * n + x] + a[(y + 1) * n + x] + a[y * n + x - 1];
    }";
    tight(source, launch(&[4 * 89, 4 * 99, 10], [16, 16]), &[0, 1]);
}

#[test]
fn a_tiled_product() {
    let source =
        "kernel void k(global float *c, global const float *a, global const float *b, int n) {
        local float p[16][16], q[16][16];
        int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
        float sum = 0;
        for (int m = 0; m < n; m += 16) {
            p[j][i] = a[y * n + m + i];
            q[j][i] = b[(m + j) * n + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int t = 0; t < 16; t++) sum += p[j][t] * q[t][i];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[y * n + x] = sum;
    }";
    let bytes = 4 * 48 * 48;
    tight(
        source,
        launch(&[bytes, bytes, bytes, 48], [48, 48]).in_groups([16, 16]),
        &[0, 1, 2],
    );
}

#[test]
fn a_halving_reduction() {
    let source =
        "kernel void k(global float *sums, global const float *x, local float *part, uint n) {
        uint i = get_global_id(0), l = get_local_id(0);
        part[l] = i < n ? x[i] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
            if (l < s) part[l] += part[l + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) sums[get_group_id(0)] = part[0];
    }";
    tight(
        source,
        launch(&[16, 4 * 250, 4 * 64, 250], [256, 1]).in_groups([64, 1]),
        &[0, 1, 2],
    );
}

#[test]
fn a_reduction_of_any_size() {
    let source = "kernel void k(local float *part) {
        size_t i = get_local_id(0);
        for (size_t left = get_local_size(0); left > 1; left = (left + 1) / 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i < left / 2) part[i] += part[i + (left + 1) / 2];
        }
    }";
    for size in [7, 64] {
        tight(
            source,
            launch(&[4 * size], [size, 1]).in_groups([size, 1]),
            &[0],
        );
    }
}

#[test]
fn an_image_of_half_the_size() {
    let source = "kernel void k(global float *large, global const float *small, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < w && y < h) large[y * w + x] = small[y / 2 * (w / 2) + x / 2];
    }";
    tight(source, launch(&[4 * 60, 4 * 15, 10, 6], [16, 16]), &[0, 1]);
}

#[test]
fn loops_of_every_shape() {
    let bodies = [
        "for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) a[i] = 0;",
        "for (int i = n - 1; i >= 0; i--) a[i] = 0;",
        "for (int i = 0; i != n; ++i) a[i] = 0;",
        "for (int i = 1; i <= n; i++) a[i - 1] = 0;",
        "int i = 0; while (i < n) a[i++] = 0;",
        "for (int i = 0; i < n; i++) for (int j = i; j < n; j++) a[j - i] = 0;",
        "global int *p = a; for (int i = 0; i < n; i++) *p++ = 0;",
        "for (global int *p = a, *end = a + n; p < end; p++) *p = 0;",
        "int j = 0; for (int i = 0; i < n - 1; i++) j++; a[j] = 0;",
        "for (int i = 0; i + 1 < n; i += 2) a[i] = a[i + 1];",
    ];
    for body in bodies {
        println!("{body}");
        let source = format!("kernel void k(global int *a, int n) {{ {body} }}");
        tight(&source, launch(&[4 * 10, 10], [3, 1]), &[0]);
    }
}

#[test]
fn indices_that_are_kept_within_bounds() {
    let indices = [
        "clamp(data, 0, n - 1)",
        "min(max(data, 0), n - 1)",
        "(uint)data % (uint)n",
        "data & 15",
        "data & (n - 1)",
        "(uint)data >> 28",
        "abs(data) % n",
        "data < 0 ? 0 : data >= n ? n - 1 : data",
        "(uchar)data / 16",
        "bounded(data, n)",
        "table[data & 3]",
    ];
    for index in indices {
        println!("{index}");
        let source = format!(
            "constant int table[4] = {{3, 15, 0, 7}};
            int bounded(int i, int n) {{ if (i < 0) i = 0; if (i > n - 1) return n - 1; return i; }}
            kernel void k(global int *a, int n) {{ int data = a[0]; a[{index}] = 1; }}"
        );
        tight(&source, launch(&[4 * 16, 16], [1, 1]), &[0]);
    }
}

#[test]
fn guards_of_every_shape() {
    let bodies = [
        "if (i < n && a[i] > 0) a[i] = 0;",
        "bool inside = i < n; if (inside) a[i] = 0;",
        "if (!(i < n)) return; a[i] = 0;",
        "if (i != 0 && i <= n) a[i - 1] = 0;",
        "if (2 * i + 1 < n) a[2 * i] = a[2 * i + 1];",
        "int j = a[0] + i; if (j >= 0 && j < n) a[j] = 0;",
        "if ((i < n) & (i > 2)) a[i] = 0;",
        "switch (i) { case 0: case 9: a[i] = 0; break; default: a[0] = 0; }",
        "if (i / 3 < n) a[i / 3] = 0;",
        "if (i >= n) goto done; a[i] = 0; done:;",
    ];
    for body in bodies {
        println!("{body}");
        let source =
            format!("kernel void k(global int *a, int n) {{ int i = get_global_id(0); {body} }}");
        tight(&source, launch(&[4 * 10, 10], [64, 1]), &[0]);
    }
}

#[test]
fn vectors_casts_and_images() {
    let source =
        "kernel void k(global float *a, global float *b, write_only image2d_t image, int w) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 row = ((global float4 *)(b + at.y * w))[at.x / 4];
        vstore3(row.xyz, at.x, a);
        write_imagef(image, at, row);
    }";
    tight(source, launch(&[4 * 24, 4 * 64, 8, 8], [8, 8]), &[0, 1, 2]);

    let plan = check(source, Variant::default()).plan;
    let unaligned = launch(&[4096, 4096, 8, 9], [8, 8]);
    assert!(matches!(unaligned.judge(&plan), Verdict::Doubted(_)));
}

#[test]
fn a_buffer_that_the_launch_does_not_reach_may_be_empty() {
    let source =
        "kernel void k(global int *a, int wanted) { if (wanted) a[get_global_id(0)] = 1; }";
    let plan = check(source, Variant::default()).plan;
    assert_eq!(launch(&[0, 0], [8, 1]).judge(&plan), Verdict::Holds);
    assert_ne!(launch(&[0, 1], [8, 1]).judge(&plan), Verdict::Holds);
    assert_ne!(launch(&[0, -1], [8, 1]).judge(&plan), Verdict::Holds);
}

#[test]
fn an_index_that_wraps_is_not_trusted() {
    let source =
        "kernel void k(global char *a, int stride) { a[(int)get_global_id(0) * stride] = 1; }";
    let plan = check(source, Variant::default()).plan;
    assert_eq!(
        launch(&[1 << 40, 1 << 30], [2, 1]).judge(&plan),
        Verdict::Holds
    );
    assert_ne!(
        launch(&[1 << 40, 1 << 30], [3, 1]).judge(&plan),
        Verdict::Holds
    );
    assert_ne!(launch(&[1 << 40, -1], [2, 1]).judge(&plan), Verdict::Holds);
}

#[test]
fn the_review_names_what_stays_and_why() {
    let (program, kernel) = read(
        "kernel void k(global int *to, global const int *at, global const int *from) {
            size_t i = get_global_id(0);
            to[i] += from[at[i]];
            to[i - 1] = 0;
            ((global int *)at)[0] = 0;
        }",
    );
    let review = review(&program, kernel).unwrap();
    let checks = review.checks.iter();
    let checks: Vec<_> = checks
        .map(|c| (program.place(c.extent).line, c.object.as_deref(), c.reason))
        .collect();

    assert_eq!(review.accesses, 5);
    assert_eq!(
        checks,
        [
            (3, Some("from"), "its index depends on data"),
            (
                4,
                Some("to"),
                "its index stays within bounds only if the range has an offset"
            ),
            (5, Some("at"), "it may write to something `const`"),
        ]
    );
}

#[test]
fn a_halo_with_clamped_edges() {
    let source = "kernel void k(global float *c, global const float *a, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1);
        for (int j = v; j < 18; j += 16)
            for (int i = u; i < 18; i += 16)
                *c += a[clamp(y - v + j - 1, 0, h - 1) * w + clamp(x - u + i - 1, 0, w - 1)];
    }";
    let launch = launch(&[4, 4 * 600, 30, 20], [32, 32]).in_groups([16, 16]);
    tight(source, launch, &[1]);
}
