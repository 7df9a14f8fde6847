//! Holds the checker's proof against an interpreter, on random kernels and with no device.
//!
//! | Module | Job |
//! | --- | --- |
//! | `integer`, `kernel` | OpenCL C's integers, and a kernel as a tree |
//! | `generate`, `launch` | Random kernels, and random launches of them |
//! | `source` | A kernel's text, which is all that the checker sees |
//! | `interpret` | The cells that each work-item of a launch reads and writes |
//! | `judge` | Whether the proof's claims agree with those cells |

mod generate;
mod integer;
mod interpret;
mod judge;
mod kernel;
mod launch;
mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use judge::Judge;
pub use judge::Tally;
use kernel::Kernel;
use launch::Launch;
use source::Source;

/// The launches that each kernel is tried with.
const LAUNCHES: usize = 12;

/// One kernel in this many is also printed in every variant, which takes longer than all the rest.
const PRINTED: u64 = 16;

/// Tries the kernel that a seed gives, and adds to `tally`.
///
/// # Errors
/// If the proof claims something false, or the checker fails. The text has the kernel, the launch and the claim.
pub fn try_seed(seed: u64, tally: &mut Tally) -> Result<(), String> {
    let rng = &mut Rng::with_seed(seed);
    let kernel = generate::kernel(rng);
    let source = Source::of(&kernel);
    let prints = seed.is_multiple_of(PRINTED);

    let attempt = AssertUnwindSafe(|| try_kernel(&kernel, &source, prints, rng, tally));
    let result = catch_unwind(attempt).unwrap_or_else(|_| Err("the attempt panicked".into()));
    result.map_err(|failure| format!("seed {seed}: {failure}\n\n{}", source.numbered()))
}

fn try_kernel(
    kernel: &Kernel,
    source: &Source,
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
        let trace = interpret::run(kernel, &launch, rng);
        let result = judge.judge(&launch, &trace, tally);
        result.map_err(|failure| format!("{failure}\n{launch:?}"))?;
    }
    Ok(())
}
