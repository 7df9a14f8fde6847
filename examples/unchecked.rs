//! Launches the text as it is written, with no checks on the device.
//!
//! `run` suits nearly every kernel. These two ways are for one that it cannot check, or whose
//! remaining checks cost too much. In both, you vouch for the kernel.

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    // A contract is a promise that is made once: under these clauses the kernel is sound,
    // whatever the buffers hold. Each launch tests them, and needs no `unsafe`.
    #![unsafe(contract(reverse: global[0] == from.len(), global[0] <= to.len()))]

    kernel void reverse(global const uint *from, global uint *to) {
        size_t i = get_global_id(0);
        to[i] = from[get_global_size(0) - 1 - i];
    }

    // No clause can speak of what `order` holds, so each launch must be vouched for.
    kernel void gather(global const uint *order, global const float *from, global float *to) {
        size_t i = get_global_id(0);
        to[i] = from[order[i]];
    }
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let values = queue.upload(&[0.5, 1.5, 2.5, 3.5])?;
    let rising = queue.upload(&[0, 1, 2, 3])?;

    let mut order = queue.zeros(4)?;
    reverse(&rising, &mut order).launch(&queue, 4)?;
    let refusal = reverse(&rising, &mut order).launch(&queue, 5).unwrap_err();
    assert!(refusal.to_string().contains("global[0] == from.len()"));

    let mut gathered = queue.zeros(4)?;
    // SAFETY: there is one work-item for each element of `order` and `gathered`, and `order` holds
    // only indices of `values`.
    unsafe { gather(&order, &values, &mut gathered).launch(&queue, 4)? };

    assert_eq!(queue.download(&gathered)?, [3.5, 2.5, 1.5, 0.5]);
    println!("unchecked: the order is right on {}", queue.device());
    Ok(())
}
