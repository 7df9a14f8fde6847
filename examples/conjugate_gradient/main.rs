//! Solves a Poisson problem by conjugate gradients, in `float` and, where there is one, `double`.

#![forbid(unsafe_code)]

mod matrix;
mod solver;

use clkernel::algorithms::Number;
use clkernel::{Device, Queue};

use matrix::Matrix;
use solver::{Real, solve};

fn solve_and_check<T: Real + Number + From<f32> + Into<f64>>(
    queue: &Queue,
    tolerance: f32,
) -> clkernel::Result<()> {
    let a = Matrix::<T>::poisson(50);
    let b: Vec<T> = (0..a.size())
        .map(|n| T::from((n * n % 1009) as f32 - 504.0))
        .collect();
    let (x, iterations) = solve(queue, &a, &b, T::from(tolerance))?;

    let residual = a.relative_residual(&x, &b);
    assert!(
        residual < 2.0 * f64::from(tolerance),
        "the residual is {residual:e}"
    );
    println!(
        "conjugate_gradient: {} is right on {}, with residual {residual:.1e} after {iterations} iterations",
        std::any::type_name::<T>(),
        queue.device(),
    );
    Ok(())
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    solve_and_check::<f32>(&queue, 1e-4)?;
    if queue.device().supports_double() {
        solve_and_check::<f64>(&queue, 1e-11)?;
    }
    Ok(())
}
