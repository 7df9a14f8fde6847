//! The `conjugate_gradient` example with reductions of its own, which every peer can run.

use clkernel::{NdRange, Queue, cl_kernel};

use super::matrix::Matrix;

cl_kernel! {
    #![options = "-DGROUP=128"]
    #![generic(T: Real = float | double)]
    #![export(GROUP)]

    #include "src/solver/kernels.cl"
}

/// Reading the residual makes the host wait, so it is read only this often.
pub const CHECK_EVERY: usize = 10;

/// Solves `a x = b` for a symmetric, positive definite `a`. Gives `x` and the iterations taken:
/// until the residual is `tolerance` times `b`, or as many as there are unknowns.
pub fn solve<T: Real>(
    queue: &Queue,
    a: &Matrix<T>,
    b: &[T],
    tolerance: T,
) -> clkernel::Result<(Vec<T>, usize)> {
    assert_eq!(a.size(), b.len());
    let (n, group) = (b.len() as u32, GROUP as usize);
    let (rows, groups) = (NdRange::new(b.len()).round_up(), b.len().div_ceil(group));
    let bb = b.iter().fold(T::default(), |sum, &b| sum + b * b);

    let (starts, columns, values) = a.parts();
    let (starts, columns, values) = (
        queue.upload(starts)?,
        queue.upload(columns)?,
        queue.upload(values)?,
    );
    let (mut r, mut p) = (queue.upload(b)?, queue.upload(b)?);
    let (mut x, mut q) = (queue.zeros(b.len())?, queue.zeros(b.len())?);
    let mut shares = queue.zeros(groups)?;
    let (mut rr, mut old_rr, mut pq) = (queue.upload(&[bb])?, queue.zeros(1)?, queue.zeros(1)?);

    let mut iterations = 0;
    while iterations < b.len() && queue.download(&rr)?[0] > tolerance * tolerance * bb {
        for _ in 0..CHECK_EVERY {
            multiply(n, &starts, &columns, &values, &p, &mut q, &mut shares).run(queue, rows)?;
            add_shares(groups as u32, &shares, &mut pq).run(queue, group)?;
            descend(n, &rr, &pq, &p, &q, &mut x, &mut r, &mut shares).run(queue, rows)?;
            std::mem::swap(&mut rr, &mut old_rr);
            add_shares(groups as u32, &shares, &mut rr).run(queue, group)?;
            turn(n, &rr, &old_rr, &r, &mut p).run(queue, rows)?;
        }
        iterations += CHECK_EVERY;
    }
    Ok((queue.download(&x)?, iterations))
}
