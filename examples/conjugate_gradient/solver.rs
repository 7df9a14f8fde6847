//! The solver, generic over the precision.

use clkernel::algorithms::{Number, dot_into};
use clkernel::{Queue, cl_kernel};

use super::matrix::Matrix;

cl_kernel! {
    #![generic(T: Real = float | double)]

    #include "examples/conjugate_gradient/kernels.cl"
}

/// Reading the residual makes the host wait, so it is read only this often.
pub const CHECK_EVERY: usize = 10;

/// Solves `a x = b` for a symmetric, positive definite `a`. Gives `x` and the iterations taken:
/// until the residual is `tolerance` times `b`, or as many as there are unknowns.
pub fn solve<T: Real + Number>(
    queue: &Queue,
    a: &Matrix<T>,
    b: &[T],
    tolerance: T,
) -> clkernel::Result<(Vec<T>, usize)> {
    assert_eq!(a.size(), b.len());
    let n = b.len();
    let bb = b.iter().fold(T::default(), |sum, &b| sum + b * b);

    let (starts, columns, values) = a.parts();
    let (starts, columns, values) = (
        queue.upload(starts)?,
        queue.upload(columns)?,
        queue.upload(values)?,
    );
    let (mut x, mut r) = (queue.zeros(n)?, queue.upload(b)?);
    let (mut p, mut q) = (queue.zeros(n)?, queue.zeros(n)?);
    let (mut rr, mut old_rr, mut pq) = (queue.upload(&[bb])?, queue.zeros(1)?, queue.zeros(1)?);

    let mut iterations = 0;
    while iterations < n && queue.download(&rr)?[0] > tolerance * tolerance * bb {
        for _ in 0..CHECK_EVERY {
            turn(&starts, &columns, &values, &rr, &old_rr, &r, &mut p, &mut q).run(queue, n)?;
            dot_into(queue, &mut pq, &p, &q)?;
            descend(&rr, &pq, &p, &q, &mut x, &mut r).run(queue, n)?;
            std::mem::swap(&mut rr, &mut old_rr);
            dot_into(queue, &mut rr, &r, &r)?;
        }
        iterations += CHECK_EVERY;
    }
    Ok((queue.download(&x)?, iterations))
}
