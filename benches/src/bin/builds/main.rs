//! Build times of clkernel beside plain `opencl3` source builds and PyOpenCL.
//!
//! `builds [ROUNDS]` measures the device that `CLKERNEL_DEVICE` selects. Every figure comes from a
//! new process. In each round, every contender gets empty cache folders, its driver's included, and
//! the contenders then take turns for five runs: a cold one, a second one and three warm ones.

mod runs;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use clkernel::Device;
use runs::Result;

const RUNS: usize = 5;
const CONTENDERS: [&str; 4] = ["clkernel", "Module", "opencl3", "PyOpenCL"];

/// A row of the report: its title, the runs that count, and which time it shows.
type Row = (&'static str, &'static [usize], fn(&Sample) -> f64);

const ROWS: [Row; 4] = [
    ("cold, first result", &[1], |sample| sample.first_result),
    ("second run, build", &[2], |sample| sample.build),
    ("warm, build", &[3, 4, 5], |sample| sample.build),
    ("warm, first result", &[3, 4, 5], |sample| {
        sample.first_result
    }),
];

struct Sample {
    contender: &'static str,
    run: usize,
    build: f64,
    first_result: f64,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match dispatch(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("builds: {error}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    match *arguments {
        [] => compare(5),
        [rounds] => compare(
            rounds
                .parse()
                .ok()
                .filter(|&n| n > 0)
                .ok_or("usage: builds [ROUNDS]")?,
        ),
        ["clkernel", kernels, run, _] => runs::clkernel(kernels.parse()?, run.parse()?),
        ["Module", kernels, _, _] => runs::module(kernels.parse()?),
        ["opencl3", kernels, _, device] => runs::opencl3(kernels.parse()?, device),
        _ => Err("usage: builds [ROUNDS]".into()),
    }
}

fn compare(rounds: usize) -> Result<()> {
    let device = Device::preferred()?;
    println!(
        "{device}, {} {}",
        device.platform(),
        device.driver_version()
    );
    if cfg!(debug_assertions) {
        println!("This is a debug build; use --release for figures.");
    }
    let scratch = tempfile::tempdir()?;
    let mut contenders = CONTENDERS.to_vec();
    if let Err(error) = measure("PyOpenCL", 1, 1, &device, &scratch.path().join("trial")) {
        let reason = error.to_string();
        println!(
            "PyOpenCL is left out: {}",
            reason.lines().last().unwrap_or_default()
        );
        contenders.pop();
    }

    println!("Medians of {rounds} rounds in ms, with each peer's time over clkernel's.");
    for kernels in [1, 20] {
        let mut samples = Vec::new();
        for _ in 0..rounds {
            let caches = tempfile::tempdir_in(&scratch)?;
            for run in 1..=RUNS {
                for contender in &contenders {
                    let caches = caches.path().join(contender);
                    samples.push(measure(contender, kernels, run, &device, &caches)?);
                }
            }
            contenders.rotate_left(1);
        }
        print_table(kernels, &samples);
    }
    Ok(())
}

fn measure(
    contender: &'static str,
    kernels: usize,
    run: usize,
    device: &Device,
    caches: &Path,
) -> Result<Sample> {
    let mut command;
    if contender == "PyOpenCL" {
        command = Command::new("python3");
        command.args([
            "-c",
            include_str!("peer.py"),
            device.name(),
            runs::source(kernels),
        ]);
        command.args([runs::OPTIONS, &runs::LENGTH.to_string()]);
    } else {
        command = Command::new(env::current_exe()?);
        command.args([
            contender,
            &kernels.to_string(),
            &run.to_string(),
            device.name(),
        ]);
    }
    fs::create_dir_all(caches)?;
    for name in [
        "CLKERNEL_CACHE_DIR",
        "CUDA_CACHE_PATH",
        "POCL_CACHE_DIR",
        "XDG_CACHE_HOME",
    ] {
        command.env(name, caches.join(name));
    }
    let output = command
        .output()
        .map_err(|error| format!("cannot start {contender}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{contender} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }

    let text = String::from_utf8(output.stdout)?;
    let mut words = text.split_whitespace();
    let mut seconds = || words.next().unwrap_or_default().parse();
    let sample = Sample {
        contender,
        run,
        build: seconds()?,
        first_result: seconds()?,
    };
    if !words
        .map(str::parse)
        .eq(runs::expected().into_iter().map(Ok))
    {
        return Err(format!("{contender} gave a wrong result").into());
    }
    Ok(sample)
}

fn print_table(kernels: usize, samples: &[Sample]) {
    let [ours, peers @ ..] = CONTENDERS;
    let peers = peers.map(|peer| format!("{peer:>20}")).concat();
    println!("\n{:<20}{ours:>10}{peers}", format!("kernels: {kernels}"));
    for (title, runs, time) in ROWS {
        let median = |contender| {
            let counts =
                |sample: &&Sample| sample.contender == contender && runs.contains(&sample.run);
            let times: Vec<_> = samples.iter().filter(counts).map(time).collect();
            (!times.is_empty()).then(|| clkernel_bench::median(times) * 1e3)
        };
        let [Some(ours), peers @ ..] = CONTENDERS.map(median) else {
            continue;
        };
        let cell = |ms: f64| format!("{ms:.1} ({:.2}x)", ms / ours);
        let peers = peers.map(|peer| format!("{:>20}", peer.map_or("-".into(), cell)));
        println!("{title:<20}{ours:>10.1}{}", peers.concat());
    }
}
