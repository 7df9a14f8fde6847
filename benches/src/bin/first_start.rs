//! The first start of many small kernels under `run`, beside `launch`. It takes the rounds.
//!
//! Each trial's kernels have a random constant in them, so that no cache has seen them.

use std::time::Instant;

use clkernel::{Device, Module, Queue, Result, args};
use clkernel_bench::median;

const LEN: usize = 64;

/// The seconds until the kernels in `used`, of a program of `count`, have each run once. They are by
/// the clock, since PoCL spends a part of them in the linker, which is another process.
fn start(queue: &Queue, count: usize, used: &[usize], is_checked: bool) -> Result<f64> {
    let salt = fastrand::u32(..1 << 24);
    let kernel = |n| {
        format!("kernel void k{n}(global uint *x) {{ x[get_global_id(0)] += {salt} + {n}; }}\n")
    };
    let module = Module::new(&String::from_iter((0..count).map(kernel)), "")?;
    let mut x = queue.zeros::<u32>(LEN)?;

    let began = Instant::now();
    for n in used {
        let call = module.call(&format!("k{n}"), args![&mut x])?;
        match is_checked {
            true => call.run(queue, LEN)?,
            // SAFETY: there is one work-item for each element.
            false => unsafe { call.launch(queue, LEN) }?,
        }
    }
    let sum: u32 = used.iter().map(|&n| salt + n as u32).sum();
    assert_eq!(queue.download(&x)?, [sum; LEN]);
    Ok(began.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let rounds = std::env::args().nth(1);
    let rounds: usize = rounds.map_or(3, |rounds| rounds.parse().expect("a number of rounds"));
    let queue = Queue::new(&Device::preferred()?)?;
    println!("{}", queue.device());
    start(&queue, 1, &[0], true)?;

    let in_order = Vec::from_iter(0..30);
    let mut shuffled = in_order.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    for (title, count, used) in [
        ("30 of 30, in order", 30, &*in_order),
        ("30 of 30, shuffled", 30, &*shuffled),
        ("1 of 200", 200, &[100]),
        ("2 of 200", 200, &[100, 50]),
    ] {
        let (mut run, mut launch) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            run.push(start(&queue, count, used, true)?);
            launch.push(start(&queue, count, used, false)?);
        }
        let (run, launch) = (median(run), median(launch));
        let ratio = run / launch;
        println!("{title}: run {run:.2} s, launch {launch:.2} s, ratio {ratio:.2}");
    }
    Ok(())
}
