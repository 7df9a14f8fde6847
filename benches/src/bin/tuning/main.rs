//! Settled `run` and its first form, beside the same text through `unsafe launch` and `ocl`.
//!
//! `cargo run --release -p clkernel-bench --bin tuning [-- FLAG...]`. `KERNELS` is a list with
//! commas, and keeps only the kernels whose names hold one of its words.
//!
//! | Flag | Meaning |
//! | --- | --- |
//! | `--round`, `--odd` | Only those sizes |
//! | `--background` | Tunes within the budget, as a program does, instead of with `CLKERNEL_TUNE=now` |
//! | `--off` | Times `run` under `CLKERNEL_TUNE=off`. Unlike the column "first", that has the opening forms. |
//! | `--decisions` | Prints each of the tuner's decisions |

mod cases;
mod decisions;
mod ours;
mod peer;

use std::env;
use std::error::Error;
use std::time::{Duration, Instant};

use clkernel::{Device, DeviceKind, Module, Queue};
use clkernel_bench::median;

use self::cases::{Group, KERNELS, OUTSIDE_THE_MEAN, Scale};
use self::decisions::Decisions;
use self::ours::{Ours, Way};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCE: &str = include_str!("kernels.cl");
const FLAGS: [&str; 5] = ["--round", "--odd", "--background", "--off", "--decisions"];

/// Each contender is timed this often, for about this long.
const ROUNDS: usize = 15;
const BATCH: Duration = Duration::from_millis(10);

/// A kernel that has not settled by then is timed as it is.
const LONGEST_TUNING: Duration = Duration::from_secs(60);

/// One way to launch a case.
trait Contender {
    /// Launches it so many times, and waits.
    fn launch(&mut self, count: usize) -> Result<()>;

    /// The outputs' bytes after one launch on the first contents.
    fn results(&mut self) -> Result<Vec<u8>>;
}

struct Bench {
    queue: Queue,
    peer: peer::Host,
    decisions: Decisions,
    is_tuning: bool,
}

/// Speeds over the fastest launch of the text as it is written.
struct Speeds {
    kernel: &'static str,
    settled: f64,
    first: f64,
    has_same_bits: bool,
}

fn main() -> Result<()> {
    let flags: Vec<String> = env::args().skip(1).collect();
    if let Some(unknown) = flags.iter().find(|flag| !FLAGS.contains(&flag.as_str())) {
        let known = FLAGS.join(", ");
        return Err(format!("there is no flag `{unknown}`; choose from {known}").into());
    }
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let tune = match (has("--off"), has("--background")) {
        (true, _) => "off",
        (_, true) => "",
        _ => "now",
    };
    // SAFETY: there is no other thread yet.
    unsafe {
        env::set_var("CLKERNEL_CACHE", "off");
        env::set_var("CLKERNEL_SANITIZE", "off");
        env::set_var("CLKERNEL_TUNE", tune);
    }
    let words = env::var("KERNELS").unwrap_or_default();
    let is_wanted = |kernel: &&str| words.split(',').any(|word| kernel.contains(word));

    let device = Device::preferred()?;
    let bench = Bench {
        queue: Queue::new(&device)?,
        peer: peer::Host::new(&device, SOURCE)?,
        decisions: Decisions::follow(has("--decisions")),
        is_tuning: tune != "off",
    };
    println!("{device}, driver {}", device.driver_version());
    println!("Speeds are over the faster of `launch` and `ocl`, each in its better work-group.");

    let mut differ = Vec::new();
    for (title, is_odd, other) in [("Round", false, "--odd"), ("Odd", true, "--round")] {
        if has(other) {
            continue;
        }
        let is_gpu = device.kind() == DeviceKind::Gpu;
        println!(
            "\n{:<17}{:>10}{:>10}{:>10}{:>7}{:>8}{:>9}  winner",
            format!("{title} sizes"),
            "launch",
            "ocl",
            "run",
            "first",
            "settled",
            "after"
        );
        let kernels = KERNELS.into_iter().filter(is_wanted);
        let speeds = kernels.map(|kernel| bench.measure(kernel, Scale { is_gpu, is_odd }));
        let speeds: Vec<_> = speeds.collect::<Result<_>>()?;
        summarize(&speeds);
        differ.extend(
            speeds
                .iter()
                .filter(|each| !each.has_same_bits)
                .map(|each| each.kernel),
        );
    }
    match differ.is_empty() {
        true => Ok(()),
        false => Err(format!("tuning changed the results of {differ:?}").into()),
    }
}

impl Bench {
    fn measure(&self, kernel: &'static str, scale: Scale) -> Result<Speeds> {
        let (case, module) = (cases::case(kernel, scale), Module::new(SOURCE, "")?);
        let ours = |way, named| Ours::new((&self.queue, &module), (kernel, &case), way, named);
        let is_named = case.group != Group::Unnamed;
        let groups: &[bool] = match case.group {
            Group::Needed => &[true],
            _ => &[true, false],
        };

        let mut tuned = ours(Way::Tuned, is_named)?;
        let (winner, tuning) = self.settle(&mut tuned)?;
        let mut contenders: Vec<Box<dyn Contender>> = vec![Box::new(tuned)];
        contenders.push(Box::new(ours(Way::FirstForm, is_named)?));
        for &named in groups {
            contenders.push(Box::new(ours(Way::AsWritten, named)?));
            contenders.push(Box::new(self.peer.prepare(kernel, &case, named)?));
        }

        let times = times(&mut contenders)?;
        let best_from =
            |start: usize| (times[start..].iter().step_by(2)).fold(f64::MAX, |a, &b| a.min(b));
        let (launch, ocl) = (best_from(2), best_from(3));
        let results = contenders[..4].iter_mut().map(|each| each.results());
        let results: Vec<_> = results.collect::<Result<_>>()?;
        let speeds = Speeds {
            kernel,
            settled: launch.min(ocl) / times[0],
            first: launch.min(ocl) / times[1],
            has_same_bits: results[0] == results[1],
        };
        let remark = match speeds.has_same_bits {
            false => " [OTHER BITS THAN THE FIRST FORM]",
            true if results[2..].iter().any(|each| *each != results[0]) => {
                " [other bits than as written]"
            }
            true => "",
        };
        let [launch, ocl, run] = [launch, ocl, times[0]].map(Duration::from_secs_f64);
        println!(
            "{kernel:<17}{launch:>10.1?}{ocl:>10.1?}{run:>10.1?}{:>7.2}{:>8.2}{tuning:>9.1?}  {winner}{remark}",
            speeds.first, speeds.settled
        );
        Ok(speeds)
    }

    /// Launches until the tuner has settled, and gives its winner and the time that took.
    fn settle(&self, tuned: &mut Ours<'_>) -> Result<(String, Duration)> {
        let began = Instant::now();
        while self.is_tuning && began.elapsed() < LONGEST_TUNING {
            tuned.launch(8)?;
            if let Some(winner) = self.decisions.take_settled() {
                return Ok((winner, began.elapsed()));
            }
        }
        Ok(("[not settled]".into(), began.elapsed()))
    }
}

/// Each contender's median seconds for one launch, over batches that take turns.
fn times(contenders: &mut [Box<dyn Contender + '_>]) -> Result<Vec<f64>> {
    let time = |contender: &mut dyn Contender, count: usize| -> Result<f64> {
        let began = Instant::now();
        contender.launch(count)?;
        Ok(began.elapsed().as_secs_f64() / count as f64)
    };
    let mut counts = Vec::new();
    for contender in contenders.iter_mut() {
        contender.launch(1)?;
        counts.push((BATCH.as_secs_f64() / time(&mut **contender, 1)?).ceil() as usize);
    }
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for (index, contender) in contenders.iter_mut().enumerate() {
            samples[index].push(time(&mut **contender, counts[index])?);
        }
    }
    Ok(samples.into_iter().map(median).collect())
}

fn summarize(speeds: &[Speeds]) {
    let counted = || (speeds.iter()).filter(|each| !OUTSIDE_THE_MEAN.contains(&each.kernel));
    let count = counted().count();
    if count > 0 {
        let mean = |speed: fn(&Speeds) -> f64| {
            (counted().map(|each| speed(each).ln()).sum::<f64>() / count as f64).exp()
        };
        let (first, settled) = (mean(|each| each.first), mean(|each| each.settled));
        let title = format!("Geometric mean of {count}");
        println!("{title:<47}{first:>7.2}{settled:>8.2}  without {OUTSIDE_THE_MEAN:?}");
    }
    if let Some(worst) = speeds.iter().min_by(|a, b| a.settled.total_cmp(&b.settled)) {
        let title = format!("The worst, {}", worst.kernel);
        println!("{title:<47}{:>7.2}{:>8.2}", worst.first, worst.settled);
    }
}
