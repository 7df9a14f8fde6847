//! The smallest whole program: `y = a * x + y`.

#![forbid(unsafe_code)]

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    /// Adds `a * x` to `y`.
    kernel void saxpy(float a, global const float *x, global float *y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let numbers: Vec<f32> = (0..100_000).map(|n| n as f32).collect();
    let x = queue.upload(&numbers)?;
    let mut y = queue.upload(&vec![1.0; x.len()])?;

    saxpy(2.0, &x, &mut y).run(&queue, x.len())?;

    let expected: Vec<f32> = numbers.iter().map(|x| 2.0 * x + 1.0).collect();
    assert!(queue.download(&y)? == expected);
    println!(
        "saxpy: {} elements are right on {}",
        y.len(),
        queue.device()
    );
    Ok(())
}
