//! The long forms of the tests of `run`, on the preferred device.

mod supervisor;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use clkernel::{Device, DeviceKind};
use clkernel_evidence::{Check, Job, Settings, random_source};

use self::supervisor::{Limits, supervise};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Subcommand)]
enum Command {
    /// The hand-written cases whose names hold FILTER
    Cases { filter: Option<String> },
    /// Random programs, against an interpreter
    Random(Seeds),
    /// Random programs that are likely to race, sanitized, against the same interpreter
    Races(Seeds),
    /// Random shapes of control around barriers, down each of their ways
    Shapes(Seeds),
    /// Random programs on floats, under each of the tuner's candidates
    Floats(Seeds),
    /// The kernels of the files in LIST, against their originals. A line is: path, tab, options.
    Corpus {
        list: PathBuf,
        /// Only those whose path and name hold this
        filter: Option<String>,
    },
    /// Switches off each kind of check in turn, and requires that a case then fails
    Sabotage,
    /// Prints the random program that a seed gives
    Show {
        seed: u64,
        /// The one that `races` tries
        #[arg(long)]
        racy: bool,
    },
    #[command(hide = true)]
    Work,
}

#[derive(clap::Args)]
struct Seeds {
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
}

impl Seeds {
    fn jobs(self, job: fn(u64) -> Job) -> Vec<Job> {
        (self.from..self.from + self.count).map(job).collect()
    }
}

type Passed = Result<bool, Box<dyn Error>>;

fn main() -> ExitCode {
    match dispatch(Arguments::parse()) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn dispatch(arguments: Arguments) -> Passed {
    let jobs = match arguments.command {
        Command::Cases { filter } => Job::cases(&filter.unwrap_or_default()),
        Command::Random(seeds) => seeds.jobs(Job::Random),
        Command::Races(seeds) => seeds.jobs(Job::Racy),
        Command::Shapes(seeds) => seeds.jobs(Job::Shape),
        Command::Floats(seeds) => seeds.jobs(Job::Floats),
        Command::Corpus { list, filter } => {
            let (mut jobs, filter) = (
                Job::corpus(&fs::read_to_string(list)?)?,
                filter.unwrap_or_default(),
            );
            jobs.retain(|job| job.to_string().contains(&filter));
            jobs
        }
        Command::Sabotage => return sabotage(arguments.limits),
        Command::Show { seed, racy } => {
            print!("{}", random_source(seed, racy));
            return Ok(true);
        }
        Command::Work => return Ok(supervisor::work().is_ok()),
    };
    if jobs.is_empty() {
        return Err("there is nothing to do".into());
    }

    announce()?;
    let start = Instant::now();
    let report = supervise(&jobs, arguments.settings, arguments.limits)?;
    println!("{report}, in {:.0?}", start.elapsed());
    Ok(report.failures.is_empty())
}

fn announce() -> clkernel::Result<()> {
    let device = Device::preferred()?;
    println!(
        "{device}, {} {}",
        device.platform(),
        device.driver_version()
    );
    Ok(())
}

fn sabotage(mut limits: Limits) -> Passed {
    announce()?;
    if Device::preferred()?.kind() != DeviceKind::Cpu {
        println!("Left out: on a GPU, a stray write or an endless loop may harm other programs.");
        return Ok(true);
    }
    (limits.fail_fast, limits.patience) = (true, limits.patience.min(30));
    let mut unnoticed = Vec::new();
    for &check in Check::value_variants() {
        println!("\nWithout {check:?}:");
        let settings = Settings {
            without: Some(check),
            ..Settings::default()
        };
        let jobs = Job::cases(check.witnesses());
        if supervise(&jobs, settings, limits)?.failures.is_empty() {
            unnoticed.push(check);
        }
    }
    println!("\nChecks whose absence no case noticed: {unnoticed:?}");
    Ok(unnoticed.is_empty())
}
