use clkernel::{Buffer, cl_kernel};

cl_kernel! {
    kernel void scale(uint n, global const float *x, global float *y) {}
}

fn call(x: &Buffer<f32>, y: Buffer<f32>) {
    let _ = scale(1, x, &y);
}

fn main() {}
