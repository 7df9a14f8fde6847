//! The long form of the proof's fuzzer.

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use clkernel_proof_fuzzer::{Tally, try_seed};

/// The progress is printed after every so many kernels.
const PROGRESS: u64 = 10_000;

/// Tries random kernels until the proof claims something false.
#[derive(Parser)]
struct Arguments {
    /// How many kernels to try
    kernels: u64,
    /// The seed of the first. Each further kernel takes the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    let Arguments { kernels, seed } = Arguments::parse();
    let (start, mut tally) = (Instant::now(), Tally::default());

    let mut seeds = (0..kernels).map(|number| seed.wrapping_add(number));
    let result: Result<(), String> = seeds.try_for_each(|seed| {
        try_seed(seed, &mut tally)?;
        if tally.kernels.is_multiple_of(PROGRESS) {
            eprintln!("{tally}, in {:.1?}", start.elapsed());
        }
        Ok(())
    });
    if let Err(failure) = &result {
        println!("{failure}");
    }
    println!("{tally}, in {:.1?}", start.elapsed());
    ExitCode::from(u8::from(result.is_err()))
}
