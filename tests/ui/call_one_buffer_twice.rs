use clkernel::{Buffer, cl_kernel};

cl_kernel! {
    kernel void scale(uint n, global const float *x, global float *y) {}
}

fn call(mut x: Buffer<f32>) {
    let _ = scale(1, &x, &mut x);
}

fn main() {}
