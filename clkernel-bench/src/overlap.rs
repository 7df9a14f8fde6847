//! Copying and computing at once: one double-buffered pipeline, on two queues and on one.

use clkernel::{Device, DeviceKind, Queue, Result, cl_kernel};
use clkernel_bench::{Trial, Unit, compare, timed};

cl_kernel! {
    #![unsafe(contract(churn: global[0] <= batch.len(), global[0] <= totals.len()))]

    kernel void churn(uint rounds, global const uint *batch, global uint *totals) {
        uint value = batch[get_global_id(0)];
        for (uint n = 0; n < rounds; n++) value = (value ^ value >> 15) * 747796405u;
        totals[get_global_id(0)] += value;
    }
}

const BATCHES: usize = 16;

fn pipeline<'a>(copy: &'a Queue, compute: &'a Queue, host: &'a [u32], rounds: u32) -> Trial<'a> {
    let mut batches = [(); 2].map(|()| copy.upload(host).unwrap());
    let churned = (0..rounds).fold(host[0], |value, _| {
        (value ^ value >> 15).wrapping_mul(747_796_405)
    });
    Box::new(move || {
        let mut totals = compute.zeros(host.len()).unwrap();
        compute.finish().unwrap();
        let mut run = || {
            for n in 0..BATCHES {
                copy.write(&mut batches[n % 2], host)?;
                churn(rounds, &batches[n % 2], &mut totals).launch(compute, host.len())?;
                compute.flush()?;
            }
            compute.finish()
        };
        let time = timed(|| run().unwrap());
        let expected = churned.wrapping_mul(BATCHES as u32);
        assert!(
            compute
                .download(&totals)
                .unwrap()
                .iter()
                .all(|&total| total == expected)
        );
        time
    })
}

pub fn run(device: &Device) -> Result<()> {
    let (copy, compute) = (Queue::new(device)?, Queue::new(device)?);
    // On a GPU, these make a kernel about as long as a copy.
    let (len, rounds) = if device.kind() == DeviceKind::Gpu {
        (16 << 20, 600)
    } else {
        (1 << 20, 1)
    };
    let mut host = copy.pinned(len)?;
    host.fill(7);
    let contenders = vec![
        ("two queues", pipeline(&copy, &compute, &host, rounds)),
        ("one queue", pipeline(&compute, &compute, &host, rounds)),
    ];
    compare(
        "copy and compute a batch",
        Unit::Each(BATCHES),
        7,
        contenders,
    );
    Ok(())
}
