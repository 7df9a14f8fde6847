//! The launches of `kernels.cl`.

use clkernel::NdRange;
use clkernel_syntax::analyze;

use crate::race::Input::{self, Float, Indices, Int, Multiples};
use crate::race::{Launch, Suite};

fn suite(launches: Vec<Launch>) -> Suite {
    let source = include_str!("kernels.cl");
    Suite {
        name: String::new(),
        analysis: analyze(&clkernel_syntax::Input::new("kernels.cl", source, ".")),
        launches,
    }
}

fn launch(kernel: &str, range: impl Into<NdRange>, inputs: &[Input]) -> Launch {
    Launch {
        kernel: kernel.into(),
        inputs: inputs.into(),
        range: range.into(),
    }
}

fn floats(len: usize) -> Input {
    Input::Floats(len, 1.0)
}

fn saxpy(range: impl Into<NdRange>, len: usize) -> Launch {
    launch("saxpy", range, &[Float(2.0), floats(len), floats(len)])
}

fn stencil(range: impl Into<NdRange>, side: usize) -> Launch {
    let grid = floats(side * side);
    launch("stencil", range, &[grid, grid, Int(side), Int(side)])
}

/// All nine, with a work-group, at sizes that take a GPU or a small CPU about a millisecond.
pub fn in_groups(is_gpu: bool) -> Suite {
    const PER_ROW: usize = 16;

    let (side, order, bodies) = match is_gpu {
        true => (4096, 2048, 32_768),
        false => (1024, 256, 2048),
    };
    let (len, rows) = (side * side, side * side / PER_ROW);
    let line = |len: usize| NdRange::new(len).local(256);
    let square = |side: usize| NdRange::new([side, side]).local([16, 16]);
    let (matrix, n) = (floats(order * order), Int(len));
    let sparse = [
        floats(rows),
        Multiples(rows + 1, PER_ROW),
        Indices(len, rows),
        floats(len),
        floats(rows),
        Int(rows),
    ];
    let (gather, particles) = (
        [floats(len), Indices(len, len), floats(len), n],
        floats(4 * bodies),
    );
    suite(vec![
        saxpy(line(len), len),
        stencil(square(side), side),
        launch(
            "product",
            square(order),
            &[matrix, matrix, matrix, Int(order)],
        ),
        launch(
            "tiled_product",
            square(order),
            &[matrix, matrix, matrix, Int(order)],
        ),
        launch("sparse_product", line(rows), &sparse),
        launch("gather", line(len), &gather),
        launch(
            "histogram",
            line(len),
            &[Multiples(4096, 0), Indices(len, 4096), n],
        ),
        launch("reduction", line(len), &[floats(len / 256), floats(len), n]),
        launch("n_body", line(bodies), &[particles, particles, Int(bodies)]),
    ])
}

/// Prime sizes with no work-group, and then round ones.
pub fn at_awkward_sizes() -> Suite {
    suite(vec![
        saxpy(10_000_019, 10_000_019),
        stencil([4001, 4001], 4001),
        saxpy(10_000_000, 10_000_000),
        stencil([4096, 4096], 4096),
    ])
}

/// Two loops that are not known to end, and so look for a cancellation.
pub fn cancellable(is_gpu: bool) -> Suite {
    let len = if is_gpu { 1 << 22 } else { 1 << 16 };
    let looping = |kernel, len| {
        let inputs = [Multiples(len, 7), Multiples(len, 0)];
        launch(kernel, NdRange::new(len).local(256), &inputs)
    };
    suite(vec![
        looping("hailstones", len),
        looping("random_walk", len / 8),
    ])
}
