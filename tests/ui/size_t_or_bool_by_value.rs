clkernel::cl_kernel! {
    kernel void count(size_t n) {}
    kernel void flag(bool on) {}
}

fn main() {}
