clkernel::cl_kernel! {
    kernel int answer(global int *out) { return 42; }
}

fn main() {}
