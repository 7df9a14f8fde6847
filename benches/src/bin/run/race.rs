//! Times kernels on the device, in each way of launching them.

use std::env;
use std::time::Duration;

use clkernel::__private::{self as hidden, Argument, TestSwitches};
use clkernel::{Buffer, NdRange, Program, Queue};
use clkernel_syntax::{Analysis, Guards};

use crate::Result;

const ROUNDS: usize = 15;

/// A program and the launches to time.
pub struct Suite {
    pub name: String,
    pub analysis: Analysis,
    pub launches: Vec<Launch>,
}

pub struct Launch {
    pub kernel: String,
    pub inputs: Vec<Input>,
    pub range: NdRange,
}

/// An argument. Buffers are described, and made only for their own launch.
#[derive(Clone, Copy)]
pub enum Input {
    Int(usize),
    Float(f32),
    /// So many `float`s between this and twice as much.
    Floats(usize, f32),
    /// So many `int`s below this.
    Indices(usize, usize),
    /// So many multiples of this.
    Multiples(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Launch,
    Run,
    RunWithoutRestrict,
}

const WAYS: [Way; 3] = [Way::Launch, Way::Run, Way::RunWithoutRestrict];

/// Prints a row for each launch, and the geometric means.
pub fn table(queue: &Queue, suites: &[Suite]) -> Result<()> {
    let filter = env::var("KERNELS").unwrap_or_default();
    println!("| Kernel | `launch` | `run` | Without `restrict` | Results |");
    let mut rows = Vec::new();
    for suite in suites {
        let programs = WAYS.map(|way| program(suite, way));
        for launch in &suite.launches {
            let name = format!("{}{}", suite.name, launch.kernel);
            if !name.contains(&filter) {
                continue;
            }
            let mut race = Race::new(queue, &programs, launch)?;
            let results = race.compare().map_err(|error| format!("{name}: {error}"))?;
            let [unchecked, others @ ..] = race.best_times()?;
            let ratios = others.map(|time| time.div_duration_f64(unchecked));
            let [with, without] = ratios;
            println!("| {name} | {unchecked:.1?} | {with:.3} | {without:.3} | {results} |");
            rows.push(ratios);
        }
    }

    let column = |index: usize| rows.iter().map(move |row| row[index]);
    let mean = |index| (column(index).map(f64::ln).sum::<f64>() / rows.len() as f64).exp();
    let worst = |index| column(index).fold(0.0, f64::max);
    println!("| Geometric mean | | {:.3} | {:.3} | |", mean(0), mean(1));
    println!("| Worst | | {:.3} | {:.3} | |", worst(0), worst(1));
    Ok(())
}

fn program(suite: &Suite, way: Way) -> Program {
    let switches = TestSwitches {
        without_restrict: way == Way::RunWithoutRestrict,
        ..TestSwitches::default()
    };
    let spec = hidden::describe(&suite.name, &suite.analysis, Guards::With);
    hidden::program_under_test(spec, switches)
}

enum Placed {
    Value([u8; 4]),
    /// The first contents, and the buffer that kernels get.
    Buffers(Buffer<u32>, Buffer<u32>),
}

struct Race<'a> {
    queue: &'a Queue,
    programs: &'a [Program; 3],
    launch: &'a Launch,
    arguments: Vec<Placed>,
}

impl Input {
    fn place(self, queue: &Queue, rng: &mut fastrand::Rng) -> clkernel::Result<Placed> {
        let words = match self {
            Self::Int(value) => return Ok(Placed::Value((value as i32).to_ne_bytes())),
            Self::Float(value) => return Ok(Placed::Value(value.to_ne_bytes())),
            Self::Floats(len, low) => {
                Vec::from_iter((0..len).map(|_| (low * (1.0 + rng.f32())).to_bits()))
            }
            Self::Indices(len, limit) => Vec::from_iter((0..len).map(|_| rng.u32(..limit as u32))),
            Self::Multiples(len, step) => Vec::from_iter((0..len).map(|n| (n * step) as u32)),
        };
        Ok(Placed::Buffers(
            queue.upload(&words)?,
            queue.zeros(words.len())?,
        ))
    }
}

impl<'a> Race<'a> {
    fn new(queue: &'a Queue, programs: &'a [Program; 3], launch: &'a Launch) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(1);
        let arguments = launch
            .inputs
            .iter()
            .map(|input| input.place(queue, &mut rng));
        Ok(Self {
            queue,
            programs,
            launch,
            arguments: arguments.collect::<clkernel::Result<_>>()?,
        })
    }

    /// One launch, from the first contents.
    fn time(&mut self, way: Way) -> clkernel::Result<Duration> {
        let mut arguments = Vec::new();
        for placed in &mut self.arguments {
            arguments.push(match placed {
                Placed::Value(bytes) => Argument::value(bytes),
                Placed::Buffers(first, buffer) => {
                    self.queue.copy(buffer, first)?;
                    Argument::buffer_mut(buffer)
                }
            });
        }
        let launch = hidden::call(
            &self.programs[way as usize],
            &self.launch.kernel,
            &arguments,
        )?;
        match way {
            // SAFETY: `compare` first has `run` find this launch free of faults.
            Way::Launch => unsafe { launch.time(self.queue, self.launch.range) },
            _ => launch.run_timed(self.queue, self.launch.range),
        }
    }

    fn results(&mut self, way: Way) -> clkernel::Result<Vec<Vec<u32>>> {
        self.time(way)?;
        let buffers = self.arguments.iter().filter_map(|placed| match placed {
            Placed::Buffers(_, buffer) => Some(self.queue.download(buffer)),
            Placed::Value(_) => None,
        });
        buffers.collect()
    }

    /// Requires equal results, but for the rounding of sums that a compiler fused in one way only.
    fn compare(&mut self) -> Result<&'static str> {
        let checked = [
            self.results(Way::Run)?,
            self.results(Way::RunWithoutRestrict)?,
        ];
        let unchecked = self.results(Way::Launch)?;
        if checked.iter().all(|results| *results == unchecked) {
            return Ok("identical");
        }
        let mut pairs = checked
            .iter()
            .flat_map(|results| results.iter().zip(&unchecked));
        match pairs.all(|(ours, theirs)| are_close(ours, theirs)) {
            true => Ok("equal to rounding"),
            false => Err("`run` and `launch` give different results".into()),
        }
    }

    /// The shortest time of each way, which other work on the machine disturbs least.
    fn best_times(&mut self) -> clkernel::Result<[Duration; 3]> {
        let (mut best, mut order) = ([Duration::MAX; 3], WAYS);
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..ROUNDS {
            rng.shuffle(&mut order);
            for way in order {
                best[way as usize] = self.time(way)?.min(best[way as usize]);
            }
        }
        Ok(best)
    }
}

fn are_close(ours: &[u32], theirs: &[u32]) -> bool {
    let float = |bits: &u32| f32::from_bits(*bits);
    let largest = theirs
        .iter()
        .map(|bits| float(bits).abs())
        .fold(0.0, f32::max);
    let is_close = |(a, b)| a == b || (float(a) - float(b)).abs() <= 1e-4 * largest;
    ours.iter().zip(theirs).all(is_close)
}
