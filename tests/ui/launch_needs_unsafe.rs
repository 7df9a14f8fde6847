use clkernel::{BuildOptions, Queue, Result};

clkernel::cl_kernel! {
    #![unsafe(contract(checked: n > 0))]

    kernel void checked(int n) {}
    kernel void plain(int n) {}
}

fn launches(queue: &Queue, options: &BuildOptions) -> Result<()> {
    checked(1).launch(queue, 1)?;
    checked(1).options(options).launch(queue, 1)?;
    plain(1).launch(queue, 1)
}

fn main() {}
