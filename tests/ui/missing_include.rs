clkernel::cl_kernel! {
    #include "kernels/missing.cl"
}

fn main() {}
