//! Splits one job over every device, local or remote: counting the steps of Collatz sequences.

#![forbid(unsafe_code)]

use std::ops::Range;
use std::thread;

use clkernel::{Device, Queue, cl_kernel};

cl_kernel! {
    #![program(COLLATZ)]

    kernel void count_steps(ulong first, global uint *steps) {
        uint count = 0;
        for (ulong n = first + get_global_id(0); n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
        steps[get_global_id(0)] = count;
    }
}

fn count_on_host(start: usize) -> u32 {
    let next = |&n: &u64| (n > 1).then(|| if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    std::iter::successors(Some(start as u64), next).count() as u32 - 1
}

fn count_on(device: &Device, starts: Range<usize>) -> clkernel::Result<Vec<u32>> {
    // A launch would build the program too. This way there is a report.
    let build = COLLATZ.build(device)?;
    let queue = Queue::new(device)?;
    let mut steps = queue.zeros(starts.len())?;
    count_steps(starts.start as u64, &mut steps).run(&queue, starts.len())?;
    let steps = queue.download(&steps)?;
    println!("  {starts:?} on {device}, built in {:.1?}", build.elapsed());
    Ok(steps)
}

fn main() -> clkernel::Result<()> {
    const STARTS: usize = 100_000;
    let devices = Device::all()?;
    let boundary = |share: usize| 1 + STARTS * share / devices.len();

    let shares: clkernel::Result<Vec<_>> = thread::scope(|scope| {
        let workers: Vec<_> = (devices.iter().enumerate())
            .map(|(n, device)| scope.spawn(move || count_on(device, boundary(n)..boundary(n + 1))))
            .collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("a worker panicked"))
            .collect()
    });

    assert!(
        shares?
            .concat()
            .into_iter()
            .eq((1..=STARTS).map(count_on_host))
    );
    println!(
        "all_devices: {STARTS} sequences are right on {} device(s)",
        devices.len()
    );
    Ok(())
}
