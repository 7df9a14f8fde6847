clkernel::cl_kernel! {
    kernel void clear(float *x) {}
}

fn main() {}
