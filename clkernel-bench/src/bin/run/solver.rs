//! A conjugate-gradient solver on `run`, beside the same steps with `unsafe launch`.

#[path = "../../solver/mod.rs"]
mod example;

use clkernel::{NdRange, Queue, cl_kernel};
use clkernel_bench::{Trial, Unit, compare, timed};

use crate::matrix::{self, Matrix};

const TOLERANCE: f32 = 1e-4;
const GROUP: usize = example::GROUP as usize;

cl_kernel! {
    #![options = "-DT=float -DGROUP=128"]
    #include "src/solver/kernels.cl"
}

fn solve_unchecked(queue: &Queue, a: &Matrix<f32>, b: &[f32]) -> clkernel::Result<Vec<f32>> {
    let (n, rows) = (b.len() as u32, NdRange::new(b.len()).round_up());
    let (groups, bb) = (
        b.len().div_ceil(GROUP),
        b.iter().map(|b| b * b).sum::<f32>(),
    );
    let (starts, columns, values) = a.parts();
    let (starts, columns) = (queue.upload(starts)?, queue.upload(columns)?);
    let (values, mut r, mut p) = (queue.upload(values)?, queue.upload(b)?, queue.upload(b)?);
    let (mut x, mut q) = (queue.zeros(b.len())?, queue.zeros(b.len())?);
    let mut shares = queue.zeros(groups)?;
    let (mut rr, mut old_rr, mut pq) = (queue.upload(&[bb])?, queue.zeros(1)?, queue.zeros(1)?);

    while queue.download(&rr)?[0] > TOLERANCE * TOLERANCE * bb {
        for _ in 0..example::CHECK_EVERY {
            // SAFETY: these are the example's launches, which `run` finds free of faults.
            unsafe {
                multiply(n, &starts, &columns, &values, &p, &mut q, &mut shares)
                    .launch(queue, rows)?;
                add_shares(groups as u32, &shares, &mut pq).launch(queue, GROUP)?;
                descend(n, &rr, &pq, &p, &q, &mut x, &mut r, &mut shares).launch(queue, rows)?;
                std::mem::swap(&mut rr, &mut old_rr);
                add_shares(groups as u32, &shares, &mut rr).launch(queue, GROUP)?;
                turn(n, &rr, &old_rr, &r, &mut p).launch(queue, rows)?;
            }
        }
    }
    queue.download(&x)
}

pub fn race(queue: &Queue) {
    for (side, rounds) in [(50, 41), (256, 11)] {
        let a = Matrix::poisson(side);
        let b = Vec::from_iter((0..a.size()).map(|n| (n * n % 1009) as f32 - 504.0));
        let (a, b) = (&a, &b);
        let contender = |checked: bool| -> Trial<'_> {
            Box::new(move || {
                let mut x = Vec::new();
                let time = timed(|| {
                    x = match checked {
                        true => example::solve(queue, a, b, TOLERANCE).unwrap().0,
                        false => solve_unchecked(queue, a, b).unwrap(),
                    }
                });
                assert!(a.relative_residual(&x, b) < 3.0 * f64::from(TOLERANCE));
                time
            })
        };
        let contenders = vec![("launch", contender(false)), ("run", contender(true))];
        compare(
            &format!("{side} x {side} grid"),
            Unit::Each(1),
            rounds,
            contenders,
        );
    }
}
