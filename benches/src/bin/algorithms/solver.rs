//! The `conjugate_gradient` example, beside the same solver with reductions of its own.

#[path = "../../solver/mod.rs"]
mod by_hand;
#[path = "../../../examples/conjugate_gradient/solver.rs"]
mod example;
#[path = "../../../examples/conjugate_gradient/matrix.rs"]
mod matrix;

use clkernel::{Queue, Result};
use clkernel_bench::{Trial, Unit, compare, timed};

use self::matrix::Matrix;

const TOLERANCE: f32 = 1e-4;

type Solve = fn(&Queue, &Matrix<f32>, &[f32], f32) -> Result<(Vec<f32>, usize)>;

pub fn compare_solvers(queue: &Queue, rounds: usize) {
    for side in [50, 256] {
        let a = &Matrix::poisson(side);
        let b = &Vec::from_iter((0..a.size()).map(|n| (n * n % 1009) as f32 - 504.0));
        let trial = |solve: Solve| -> Trial {
            Box::new(move || {
                let mut x = Vec::new();
                let time = timed(|| x = solve(queue, a, b, TOLERANCE).unwrap().0);
                assert!(a.relative_residual(&x, b) < 3.0 * f64::from(TOLERANCE));
                time
            })
        };
        let contenders = vec![
            ("dot_into", trial(example::solve)),
            ("by hand", trial(by_hand::solve)),
        ];
        compare(
            &format!("solver, {side} x {side} grid"),
            Unit::Each(1),
            rounds,
            contenders,
        );
    }
}
