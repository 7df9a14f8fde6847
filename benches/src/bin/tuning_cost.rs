//! What the tuner costs a program that it cannot speed up. It takes the rounds.
//!
//! Each trial is a new process with no cache, which launches one kernel a fixed number of times.

use std::env;
use std::error::Error;
use std::process::Command;
use std::time::Instant;

use clkernel::{Device, Module, Queue, args};
use clkernel_bench::median;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The launches of a trial, which is what tells a child that it is one.
const LAUNCHES: &str = "LAUNCHES";

/// Each work-item's steps depend on each other, and their number on the work-item.
const SOURCE: &str = "kernel void wander(global uint *x) {
    uint value = x[get_global_id(0)];
    for (uint step = value % 64; step < 96; step++) value = (value ^ value >> 7) * SALT;
    x[get_global_id(0)] = value;
}";

const LEN: usize = 1 << 19;

/// The seconds that the launches take, after the first.
fn trial(launches: usize) -> Result<f64> {
    let queue = Queue::new(&Device::preferred()?)?;
    // The constant keeps the driver's own cache from having the candidates.
    let module = Module::new(SOURCE, &format!("-DSALT={}u", fastrand::u32(..) | 1))?;
    let mut x = queue.upload(&Vec::from_iter(1..=LEN as u32))?;
    let mut launch = || {
        module.call("wander", args![&mut x])?.run(&queue, LEN)?;
        queue.finish()
    };
    launch()?;
    let began = Instant::now();
    (0..launches).try_for_each(|_| launch())?;
    Ok(began.elapsed().as_secs_f64())
}

fn trial_in_child(launches: usize, tune: &str) -> Result<f64> {
    let output = Command::new(env::current_exe()?)
        .env(LAUNCHES, launches.to_string())
        .env("CLKERNEL_CACHE", "off")
        .env("CLKERNEL_TUNE", tune)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn main() -> Result<()> {
    if let Ok(launches) = env::var(LAUNCHES) {
        println!("{}", trial(launches.parse()?)?);
        return Ok(());
    }
    let rounds: usize = env::args().nth(1).map_or(Ok(3), |text| text.parse())?;
    println!("{}", Device::preferred()?);

    let each = trial_in_child(30, "off")? / 30.0;
    for seconds in [1.0, 5.0, 20.0] {
        let (mut tuned, mut untuned) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            tuned.push(trial_in_child((seconds / each) as usize, "")?);
            untuned.push(trial_in_child((seconds / each) as usize, "off")?);
        }
        let (tuned, untuned) = (median(tuned), median(untuned));
        let ratio = tuned / untuned;
        println!("tuning {tuned:.2} s, without {untuned:.2} s, ratio {ratio:.3}");
    }
    Ok(())
}
