//! The units of a campaign.

use std::fmt;

use crate::{Bench, Check, Report, cases, corpus, floats, random, shapes};

/// One kernel to try.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub enum Job {
    /// A hand-written case, by its name.
    Case(String),
    /// A random program, by its seed.
    Random(u64),
    /// A random program that is likely to race, by its seed. It is sanitized.
    Racy(u64),
    /// A shape of control around barriers, by its seed.
    Shape(u64),
    /// A random program on floats, by its seed. It runs under each candidate.
    Floats(u64),
    /// A kernel in a file.
    Corpus {
        /// The file.
        path: String,
        /// Its compiler options.
        options: String,
        /// The kernel's name.
        kernel: String,
    },
}

impl Job {
    /// The hand-written cases whose names hold `filter`.
    pub fn cases(filter: &str) -> Vec<Self> {
        let names = cases::all().into_iter().map(|case| case.name());
        let wanted = names.filter(|name| name.contains(filter));
        wanted.map(Self::Case).collect()
    }

    /// The kernels of the files in `list`, which has a line for each: path, tab, options.
    pub fn corpus(list: &str) -> Result<Vec<Self>, String> {
        let mut jobs = Vec::new();
        for line in list.lines() {
            let (path, options) = line.split_once('\t').unwrap_or((line, ""));
            let job = |kernel| Self::Corpus {
                path: path.into(),
                options: options.into(),
                kernel,
            };
            jobs.extend(corpus::kernels(path, options)?.into_iter().map(job));
        }
        Ok(jobs)
    }

    /// Does it, in this process.
    pub fn run(&self, bench: &mut Bench) -> Report {
        match self {
            Self::Case(name) => match cases::all().iter().find(|case| case.name() == *name) {
                Some(case) => case.run(bench),
                None => Report::failed("there is no such case"),
            },
            Self::Random(seed) => random::try_program(bench, *seed),
            Self::Racy(seed) => try_racy(bench, *seed),
            Self::Shape(seed) => shapes::try_shape(bench, *seed),
            Self::Floats(seed) => floats::try_floats(bench, *seed),
            Self::Corpus {
                path,
                options,
                kernel,
            } => corpus::try_kernel(bench, path, options, kernel),
        }
    }
}

/// In every other program, the sanitizer must also find the races that the host would refuse.
fn try_racy(bench: &mut Bench, seed: u64) -> Report {
    let without = bench.settings.without;
    bench.settings.without = without.or(seed.is_multiple_of(2).then_some(Check::CertainRaces));
    let report = bench.sanitized(|bench| random::try_racy_program(bench, seed));
    bench.settings.without = without;
    report
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Case(name) => f.write_str(name),
            Self::Random(seed) => write!(f, "seed {seed}"),
            Self::Racy(seed) => write!(f, "racy seed {seed}"),
            Self::Shape(seed) => write!(f, "shape {seed}"),
            Self::Floats(seed) => write!(f, "floats {seed}"),
            Self::Corpus { path, kernel, .. } => write!(f, "{path}:{kernel}"),
        }
    }
}
