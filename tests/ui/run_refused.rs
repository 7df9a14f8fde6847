#![allow(deprecated)]

use clkernel::{Launch, Queue, Runnable};

clkernel::cl_kernel! {
    int pair_sum(const int *p) { return p[0] + p[1]; }
    int fold_pair(global int *x) { return pair_sum(x); }
    int depth(int n) { return n ? 1 + depth(n - 1) : 0; }

    kernel void mistaken(global int *x) { x[0] = fold_pair(x); }
    kernel void recursive(global int *x) { x[0] = depth(x[0]); }
    kernel void sound(global int *x) { x[0] = 1; }
}

clkernel::cl_kernel! {
    #![generic(T: Number = int | float)]
    #![unsafe(contract(odd: x.len() > 0))]

    kernel void odd(global T *x) { x[0] %= 2; }
}

fn once(queue: &Queue, launch: Launch<'_, impl Runnable>) -> clkernel::Result<()> {
    launch.run(queue, 1)
}

fn refused(queue: &Queue, x: &mut clkernel::DeviceSlice<i32>) -> clkernel::Result<()> {
    mistaken(x).run(queue, 1)?;
    recursive(x).run_timed(queue, 1)?;
    odd(&mut queue.zeros::<f32>(1)?).run(queue, 1)?;
    once(queue, recursive(x))
}

fn accepted(queue: &Queue, x: &mut clkernel::DeviceSlice<i32>) -> clkernel::Result<()> {
    unsafe { mistaken(x).launch(queue, 1)? };
    odd(&mut queue.zeros::<f32>(1)?).launch(queue, 1)?;
    odd(x).run(queue, 1)?;
    once(queue, sound(x))
}

fn main() {
    let _ = (refused, accepted);
}
