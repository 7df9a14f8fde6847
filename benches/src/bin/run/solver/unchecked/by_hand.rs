//! The solver with reductions of its own.

use clkernel::{NdRange, Queue, Result, cl_kernel};

use crate::matrix::Matrix;
use crate::solver::by_hand::{self, CHECK_EVERY};

const GROUP: usize = by_hand::GROUP as usize;

cl_kernel! {
    #![options = "-DT=float -DGROUP=128"]
    #include "src/solver/kernels.cl"
}

pub fn solve(
    queue: &Queue,
    a: &Matrix<f32>,
    b: &[f32],
    tolerance: f32,
) -> Result<(Vec<f32>, usize)> {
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

    let mut iterations = 0;
    while queue.download(&rr)?[0] > tolerance * tolerance * bb {
        for _ in 0..CHECK_EVERY {
            // SAFETY: these are the solver's launches, which `run` finds free of faults.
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
        iterations += CHECK_EVERY;
    }
    Ok((queue.download(&x)?, iterations))
}
