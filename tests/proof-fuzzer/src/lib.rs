//! Holds the checker's proof against an interpreter, on random kernels and with no device.
//!
//! | Module | Job |
//! | --- | --- |
//! | `integer`, `kernel` | OpenCL C's integers, and a kernel as a tree |
//! | `generate`, `launch` | Random kernels, and random launches of them |
//! | `source` | A kernel's text, which is all that the checker sees |
//! | `interpret` | The cells that each work-item of a launch reads and writes |
//! | `races` | Which of those race |
//! | `judge` | Whether the proof's claims agree with those cells |

mod generate;
mod integer;
mod interpret;
mod judge;
mod kernel;
mod launch;
mod races;
mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use generate::Family;
use judge::Judge;
pub use judge::Tally;
use kernel::Kernel;
use launch::Launch;
use source::Source;

/// The launches that each kernel is tried with.
const LAUNCHES: usize = 12;

/// One kernel in this many is also printed in every variant, which takes longer than all the rest.
const PRINTED: u64 = 17;

/// Tries the kernel that a seed gives, and adds to `tally`. Half of all seeds give a plain one.
///
/// # Errors
/// If the proof claims something false, or the checker fails. The text has the kernel, the launch and the claim.
pub fn try_seed(seed: u64, tally: &mut Tally) -> Result<(), String> {
    let family = [
        Family::Plain,
        Family::Sharing,
        Family::Plain,
        Family::Indirect,
    ][seed as usize % 4];
    let rng = &mut Rng::with_seed(seed / 2);
    let kernel = generate::kernel(family, rng);
    let source = Source::of(&kernel);
    let prints = seed.is_multiple_of(PRINTED);

    let attempt = AssertUnwindSafe(|| try_kernel(&kernel, &source, family, prints, rng, tally));
    let result = catch_unwind(attempt).unwrap_or_else(|_| Err("the attempt panicked".into()));
    result.map_err(|failure| format!("seed {seed}: {failure}\n\n{}", source.numbered()))
}

fn try_kernel(
    kernel: &Kernel,
    source: &Source,
    family: Family,
    prints: bool,
    rng: &mut Rng,
    tally: &mut Tally,
) -> Result<(), String> {
    let judge = Judge::new(kernel, source)?;
    if prints {
        judge.print_each_variant()?;
    }
    tally.kernels += 1;
    for _ in 0..LAUNCHES {
        let launch = Launch::random(kernel, rng);
        let trace = interpret::run(kernel, &launch, launch.extreme_work_items(rng));
        let result = judge.judge(&launch, &trace, tally);
        result.map_err(|failure| format!("{failure}\n{launch:?}"))?;
    }
    let launches = if family == Family::Sharing {
        2 * LAUNCHES
    } else {
        1
    };
    (0..launches).try_for_each(|_| try_races(kernel, &judge, rng, tally))
}

fn try_races(
    kernel: &Kernel,
    judge: &Judge,
    rng: &mut Rng,
    tally: &mut Tally,
) -> Result<(), String> {
    let launch = Launch::mostly_flat(kernel, rng);
    let claimed = judge.race_free(&launch);
    if claimed.is_empty() {
        return Ok(());
    }
    let trace = interpret::run(kernel, &launch, launch.close_work_items(rng));
    for buffer in claimed {
        let result = judge.require_no_race(&launch, &trace, buffer, tally);
        result.map_err(|failure| format!("{failure}\n{launch:?}"))?;
    }
    Ok(())
}
