//! The `conjugate_gradient` example.

use clkernel::algorithms::dot_into;
use clkernel::{Queue, Result, cl_kernel};

use crate::matrix::Matrix;
use crate::solver::example::CHECK_EVERY;

cl_kernel! {
    #![options = "-DT=float"]
    #include "examples/conjugate_gradient/kernels.cl"
}

pub fn solve(
    queue: &Queue,
    a: &Matrix<f32>,
    b: &[f32],
    tolerance: f32,
) -> Result<(Vec<f32>, usize)> {
    let (n, bb) = (b.len(), b.iter().map(|b| b * b).sum::<f32>());
    let (starts, columns, values) = a.parts();
    let (starts, columns) = (queue.upload(starts)?, queue.upload(columns)?);
    let (values, mut r) = (queue.upload(values)?, queue.upload(b)?);
    let (mut x, mut p, mut q) = (queue.zeros(n)?, queue.zeros(n)?, queue.zeros(n)?);
    let (mut rr, mut old_rr, mut pq) = (queue.upload(&[bb])?, queue.zeros(1)?, queue.zeros(1)?);

    let mut iterations = 0;
    while queue.download(&rr)?[0] > tolerance * tolerance * bb {
        for _ in 0..CHECK_EVERY {
            let turn = turn(&starts, &columns, &values, &rr, &old_rr, &r, &mut p, &mut q);
            // SAFETY: this is the example's launch, which `run` finds free of faults.
            unsafe { turn.launch(queue, n)? };
            dot_into(queue, &mut pq, &p, &q)?;
            // SAFETY: as above.
            unsafe { descend(&rr, &pq, &p, &q, &mut x, &mut r).launch(queue, n)? };
            std::mem::swap(&mut rr, &mut old_rr);
            dot_into(queue, &mut rr, &r, &r)?;
        }
        iterations += CHECK_EVERY;
    }
    Ok((queue.download(&x)?, iterations))
}
