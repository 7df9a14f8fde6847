//! `#![unsafe(contract(…))]`: launches that need no `unsafe`.

use clkernel::vector::Int2;
use clkernel::{BuildOptions, ErrorKind, Local, NdRange, cl_kernel};

use crate::{queue, refusal};

const LIMIT: usize = 4;

cl_kernel! {
    #![unsafe(contract(fill: global[0] <= out.len()))]
    #![unsafe(contract(stride: step > 0, (global[0] - 1) * step + first < out.len(), first >= 0))]
    #![unsafe(contract(parts: n == 0 || 12 / n == 4, 12 % (n - 1) == 0, n*n*n > 0))]
    #![unsafe(contract(reverse: global[0] == local[0], local[0] <= scratch.len(), local[0] <= data.len()))]
    #![unsafe(contract(fields: grid.size.x * grid.size[1] <= grid.limits[1], grid.r#in.count == grid.limits.len(),
        grid.mode == ON, !(grid.scale > 1.0) && -grid.scale / grid.scale < 0.0))]
    #![unsafe(contract(bits: n & (n - 1) == 0, 1 << n > 0, n >> 1 | 1 ^ 0 != 0))]
    #![unsafe(contract(tiled: global[0] * TILE <= out.len(), global[0] <= crate::contracts::LIMIT))]

    kernel void fill(global int *out) { out[get_global_id(0)] = 1; }

    kernel void stride(long first, ulong step, global int *out) { out[first + get_global_id(0) * step] = 1; }

    kernel void parts(int n) {}

    kernel void reverse(local int *scratch, global int *data) {
        size_t i = get_local_id(0);
        scratch[i] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = scratch[get_local_size(0) - 1 - i];
    }

    typedef enum { OFF, ON } Mode;
    typedef struct { ushort count; } Inner;
    typedef struct { int2 size; uchar limits[6]; Inner in; Mode mode; float scale; } Grid;
    kernel void fields(Grid grid) {}

    kernel void bits(uint n) {}

    #ifndef TILE
    #define TILE 2
    #endif
    kernel void tiled(global int *out) {
        for (int i = 0; i < TILE; i++) out[get_global_id(0) * TILE + i] = TILE;
    }
}

#[track_caller]
fn assert_breaks(result: clkernel::Result<()>, words: &str) {
    let error = result.expect_err("the launch should be refused");
    assert_eq!(error.kind(), ErrorKind::Contract, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_broken_clause_is_quoted_and_nothing_runs() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(3).unwrap();
    assert_breaks(fill(&mut out).launch(&queue, 4), "`global[0] <= out.len()`");
    assert_eq!(queue.download(&out).unwrap(), [0, 0, 0]);
    fill(&mut out).launch(&queue, 2).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [1, 1, 0]);
}

#[test]
fn the_range_is_held_to_what_the_clauses_name() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(3).unwrap();
    assert_breaks(
        fill(&mut out).launch(&queue, NdRange::new(1).offset(1)),
        "offset",
    );
    assert_breaks(fill(&mut out).launch(&queue, [3, 2]), "dimension 1");
    assert_breaks(
        fill(&mut out).launch(&queue, NdRange::new(3).local(2).round_up()),
        "global[0] <= out.len()",
    );
    assert_breaks(parts(3).launch(&queue, 2), "dimension 0");
}

#[test]
fn integers_do_not_wrap() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(4).unwrap();
    assert_breaks(
        stride(0, 1 << 63, &mut out).launch(&queue, 3),
        "(global[0] - 1) * step + first < out.len()",
    );
    assert_breaks(stride(-1, 1, &mut out).launch(&queue, 1), "first >= 0");
    stride(1, 2, &mut out).launch(&queue, 2).unwrap();
    assert_eq!(queue.download(&out).unwrap(), [0, 1, 0, 1]);
}

#[test]
fn overflow_and_division_by_zero_are_errors() {
    cl_kernel! {
        #![unsafe(contract(cube: n * n * n >= 0 || true))]
        #![unsafe(contract(divide: 1 / n >= 0 || true))]
        kernel void cube(ulong n) {}
        kernel void divide(int n) {}
    }
    let queue = queue();
    assert_breaks(cube(u64::MAX).launch(&queue, 1), "overflows");
    assert_breaks(divide(0).launch(&queue, 1), "divides by zero");
    assert_breaks(
        bits(128).launch(&queue, 1),
        "`1 << n > 0` of its contract overflows",
    );
    assert_breaks(bits(6).launch(&queue, 1), "n & (n - 1) == 0");
    bits(8).launch(&queue, 1).unwrap();
}

#[test]
fn or_skips_its_right_side() {
    let queue = queue();
    assert_breaks(
        parts(0).launch(&queue, 1),
        "`n*n*n > 0` of its contract does not hold",
    );
    parts(3).launch(&queue, 1).unwrap();
}

#[test]
fn local_needs_a_known_size() {
    let queue = queue();
    let mut data = queue.upload(&[1, 2, 3, 4]).unwrap();
    let group = NdRange::new(4).local(4);
    assert_breaks(reverse(Local::new(4), &mut data).launch(&queue, 4), "local");
    assert_breaks(
        reverse(Local::new(3), &mut data).launch(&queue, group),
        "local[0] <= scratch.len()",
    );
    reverse(Local::new(4), &mut data)
        .launch(&queue, group)
        .unwrap();
    assert_eq!(queue.download(&data).unwrap(), [4, 3, 2, 1]);
}

#[test]
fn clauses_read_fields_elements_and_floats() {
    let queue = queue();
    let good = Grid::new(
        Int2::from([2, 3]),
        [0, 6, 0, 0, 0, 0],
        Inner::new(6),
        Mode::ON,
        1.0,
    );
    let launch = |grid| fields(grid).launch(&queue, 1);
    launch(good).unwrap();
    assert_breaks(
        launch(Grid {
            limits: [6, 5, 6, 6, 6, 6],
            ..good
        }),
        "grid.size.x * grid.size[1] <= grid.limits[1]",
    );
    assert_breaks(
        launch(Grid {
            r#in: Inner::new(3),
            ..good
        }),
        "count",
    );
    assert_breaks(
        launch(Grid {
            mode: Mode::OFF,
            ..good
        }),
        "grid.mode == ON",
    );
    assert_breaks(launch(Grid { scale: 1.5, ..good }), "does not hold");
    assert_breaks(launch(Grid { scale: 0.0, ..good }), "divides by zero");
}

#[test]
fn clauses_name_constants_of_c_and_of_rust() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(11).unwrap();
    assert_breaks(
        tiled(&mut out).launch(&queue, 6),
        "global[0] * TILE <= out.len()",
    );
    assert_breaks(tiled(&mut out).launch(&queue, 5), "LIMIT");
    tiled(&mut out).launch(&queue, LIMIT).unwrap();
    assert_eq!(queue.download(&out).unwrap()[7..9], [2, 0]);
}

#[test]
fn a_parameter_comes_before_a_c_constant_and_that_before_a_rust_one() {
    const N: u32 = 100;
    const TILE: u32 = 100;
    const MOST: u32 = 3;
    const SCALE: f32 = 2.0;
    cl_kernel! {
        #![unsafe(contract(order: N < TILE, N <= MOST, N <= u32::MAX, a < SCALE))]
        enum { N = 0, TILE = 5 };
        kernel void order(uint N, float a) {}
    }
    let queue = queue();
    assert_breaks(order(N.min(TILE) - 1, 0.0).launch(&queue, 1), "N < TILE");
    assert_breaks(order(4, 0.0).launch(&queue, 1), "N <= MOST");
    assert_breaks(order(3, 2.0).launch(&queue, 1), "a < SCALE");
    order(3, 1.0).launch(&queue, 1).unwrap();
}

#[test]
fn a_constant_that_the_device_sees_differently_is_refused() {
    cl_kernel! {
        #![unsafe(contract(spread: global[0] * WIDTH <= out.len()))]
        #include "tests/kernels/include/two_faced.h"
        #ifdef ON_DEVICE
        #define WIDTH 1000
        #else
        #define WIDTH 1
        #endif
        kernel void spread(global int *out) { out[get_global_id(0) * WIDTH] = 1; }
    }
    let queue = queue();
    let mut out = queue.zeros::<i32>(2).unwrap();
    let error = refusal(spread(&mut out).launch(&queue, 2));
    assert!(error.contains("`WIDTH`"), "{error}");
}

#[test]
fn run_time_options_leave_the_contract_behind() {
    let queue = queue();
    let mut out = queue.zeros::<i32>(3).unwrap();
    let options = BuildOptions::new().define("TILE", 1);
    // SAFETY: with this tile, there is one work-item for each element.
    unsafe { tiled(&mut out).options(&options).launch(&queue, 3).unwrap() };
    assert_eq!(queue.download(&out).unwrap(), [1, 1, 1]);
}
