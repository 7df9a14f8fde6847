//! Sums a buffer in local memory, one pass for each factor of the work-group's size.

#![forbid(unsafe_code)]

use clkernel::{Device, Local, NdRange, Queue, cl_kernel};

cl_kernel! {
    /// Writes the sum of each work-group's terms.
    kernel void sum_groups(global const ulong *terms, ulong count, global ulong *sums, local ulong *tile) {
        size_t i = get_local_id(0);
        tile[i] = get_global_id(0) < count ? terms[get_global_id(0)] : 0;
        for (size_t left = get_local_size(0); left > 1; left = (left + 1) / 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i < left / 2) tile[i] += tile[i + (left + 1) / 2];
        }
        if (i == 0) sums[get_group_id(0)] = tile[0];
    }
}

fn main() -> clkernel::Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    let group = queue.device().max_work_group_size().clamp(2, 256);
    let numbers: Vec<u64> = (0..100_003).map(|n| n * n % 1009).collect();

    let mut terms = queue.upload(&numbers)?;
    while terms.len() > 1 {
        let mut sums = queue.zeros(terms.len().div_ceil(group))?;
        let range = NdRange::new(terms.len()).local(group).round_up();
        sum_groups(&terms, terms.len() as u64, &mut sums, Local::new(group)).run(&queue, range)?;
        terms = sums;
    }

    let sum = queue.download(&terms)?[0];
    assert_eq!(sum, numbers.iter().sum());
    println!("reduction: the sum {sum} is right on {}", queue.device());
    Ok(())
}
