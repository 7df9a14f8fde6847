//! Conjugate-gradient solvers on `run`, beside the same steps with `unsafe launch`: the example, and
//! one whose kernels add up their dot products between barriers.

#[path = "../../../solver/mod.rs"]
mod by_hand;
#[path = "../../../../examples/conjugate_gradient/solver.rs"]
mod example;
mod unchecked;

use clkernel::{Queue, Result};
use clkernel_bench::{Trial, Unit, compare, timed};

use crate::matrix::{self, Matrix};

const TOLERANCE: f32 = 1e-4;

type Solve = fn(&Queue, &Matrix<f32>, &[f32], f32) -> Result<(Vec<f32>, usize)>;

pub fn race(queue: &Queue) {
    race_pair(queue, "example", unchecked::example::solve, example::solve);
    race_pair(queue, "by hand", unchecked::by_hand::solve, by_hand::solve);
}

fn race_pair(queue: &Queue, name: &str, launch: Solve, run: Solve) {
    for (side, rounds) in [(50, 41), (256, 11)] {
        let a = &Matrix::poisson(side);
        let b = &Vec::from_iter((0..a.size()).map(|n| (n * n % 1009) as f32 - 504.0));
        let (_, iterations) = run(queue, a, b, TOLERANCE).unwrap();
        let trial = |solve: Solve| -> Trial<'_> {
            Box::new(move || {
                let mut result = Default::default();
                let time = timed(|| result = solve(queue, a, b, TOLERANCE).unwrap());
                assert!(a.relative_residual(&result.0, b) < 3.0 * f64::from(TOLERANCE));
                assert_eq!(result.1, iterations);
                time
            })
        };
        compare(
            &format!("{name}, {side} x {side} grid"),
            Unit::Each(1),
            rounds,
            vec![("launch", trial(launch)), ("run", trial(run))],
        );
    }
}
