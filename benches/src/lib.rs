//! Times contenders against each other in one run.

pub mod allocations;

use std::time::{Duration, Instant};

/// Does the work once, checks its result, and gives the time of the part that counts.
pub type Trial<'a> = Box<dyn FnMut() -> Duration + 'a>;

/// What a trial's time is reported as.
#[derive(Clone, Copy)]
pub enum Unit {
    /// The time of one of this many operations.
    Each(usize),
    /// The rate at which this many bytes moved.
    Bytes(usize),
}

/// How long `work` takes.
pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Warms each contender up, runs them in turn `rounds` times, and prints one line.
///
/// Each has its median. Each after the first also has the median over the rounds of its time
/// divided by the first's, so a ratio above 1 means that the first is faster.
pub fn compare(title: &str, unit: Unit, rounds: usize, mut contenders: Vec<(&str, Trial<'_>)>) {
    let mut seconds = vec![Vec::new(); contenders.len()];
    let mut order: Vec<usize> = (0..contenders.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for (_, trial) in &mut contenders {
        trial();
    }
    for _ in 0..rounds {
        // What ran just before affects a trial, so nobody keeps a neighbour.
        random.shuffle(&mut order);
        for &n in &order {
            seconds[n].push(contenders[n].1().as_secs_f64());
        }
    }
    print!("{title:<28}");
    for (n, (name, _)) in contenders.iter().enumerate() {
        let typical = median(seconds[n].clone());
        match unit {
            Unit::Each(count) => print!(
                " | {name} {:.2?}",
                Duration::from_secs_f64(typical / count as f64)
            ),
            Unit::Bytes(bytes) => print!(" | {name} {:.1} GB/s", bytes as f64 / typical / 1e9),
        }
        if n > 0 {
            let ratios = seconds[n]
                .iter()
                .zip(&seconds[0])
                .map(|(theirs, first)| theirs / first);
            print!(" ({:.3}x)", median(ratios.collect()));
        }
    }
    println!();
}

/// The middle one of `values`, which must not be empty.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Our device, as the `ocl` crate knows it.
pub fn ocl_device(ours: &clkernel::Device) -> (ocl::Platform, ocl::Device) {
    let devices = |platform| {
        let all = ocl::Device::list_all(platform).unwrap_or_default();
        all.into_iter().map(move |device| (platform, device))
    };
    (ocl::Platform::list().into_iter().flat_map(devices))
        .find(|(_, device)| device.as_core().as_raw() == ours.as_raw())
        .unwrap()
}

/// The processor time of all the process's threads, which other work disturbs less than the clock.
pub fn cpu_time() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: it only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
