use clkernel::{Buffer, cl_kernel};

cl_kernel! {
    kernel void scale(uint n, global const float *x, global float *y) {}
}

fn call(n: i32, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = scale(n, x, y);
}

fn main() {}
