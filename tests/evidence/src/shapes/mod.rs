//! Small kernels that are all control and barriers, which is what the compilers of CPU drivers get
//! wrong. Each is taken down every way, and each store on it is made to overrun in turn.

mod print;
mod tree;

use clkernel::NdRange;
use clkernel::bytemuck::{cast_slice, pod_collect_to_vec};

use self::tree::{FLAGS, Shape, Store, VALUES};
use crate::call::{Argument, Call, Ending, Way};
use crate::subject::Subject;
use crate::{Bench, Report};

const KERNEL: &str = "shape";
const ITEMS: usize = 8;
/// The work-items below this make a guarded store. The last of them is the one that overruns.
const GUARD: usize = 5;

/// Tries the shape that `seed` gives, up to its first failure.
pub fn try_shape(bench: &mut Bench, seed: u64) -> Report {
    let shape = Shape::new(seed);
    let (source, mut report) = (print::source(&shape), Report::default());
    report.count("shapes");
    let held = bench.subject("shape.cl", &source, "").and_then(|subject| {
        (0..VALUES.pow(FLAGS as u32)).try_for_each(|way| {
            let flags = std::array::from_fn(|flag| way / VALUES.pow(flag as u32) % VALUES);
            hold(bench, &subject, &shape, flags, &mut report)
                .map_err(|failure| format!("with the flags {flags:?}: {failure}\n{source}"))
        })
    });
    if let Err(failure) = held {
        report.fail(failure);
    }
    report
}

fn hold(
    bench: &mut Bench,
    subject: &Subject,
    shape: &Shape,
    flags: [usize; FLAGS],
    report: &mut Report,
) -> Result<(), String> {
    let made = shape.trace(flags);
    let outcome = bench.execute(subject, &call(shape, flags, None), Way::Run)?;
    let found: Vec<i32> = pod_collect_to_vec(&outcome.memory[0]);
    if !matches!(outcome.ending, Ending::Clean) || found != sums(&made) {
        let (ending, expected) = (outcome.ending, sums(&made));
        return Err(format!("{found:?}, not {expected:?}, and {ending}"));
    }
    report.count("runs that are sound");

    for number in (0..shape.stores).filter(|&n| made.iter().any(|store| store.number == n)) {
        let outcome = bench.execute(subject, &call(shape, flags, Some(number)), Way::Run)?;
        if !matches!(outcome.ending, Ending::Fault(_)) {
            return Err(format!(
                "{}, though store {number} overruns",
                outcome.ending
            ));
        }
        report.count("runs with an invalid access");
    }
    Ok(())
}

fn sums(made: &[Store]) -> [i32; ITEMS] {
    std::array::from_fn(|item| {
        let own = made.iter().filter(|store| !store.guarded || item < GUARD);
        own.map(|store| store.number as i32 + 1).sum()
    })
}

fn call(shape: &Shape, flags: [usize; FLAGS], overrun: Option<usize>) -> Call {
    let mut at = Vec::from_iter((0..shape.stores * ITEMS).map(|n| (n % ITEMS) as i32));
    if let Some(number) = overrun {
        at[number * ITEMS + GUARD - 1] = ITEMS as i32;
    }
    let buffer = |numbers: &[i32], writable| Argument::Buffer {
        bytes: cast_slice(numbers).into(),
        writable,
    };
    let flags = flags.map(|flag| flag as i32);
    let mut arguments = vec![
        buffer(&[0; ITEMS], true),
        buffer(&at, false),
        buffer(&flags, false),
    ];
    arguments.extend(flags.map(|flag| Argument::Value(flag.to_ne_bytes().into())));
    Call {
        kernel: KERNEL.into(),
        arguments,
        range: NdRange::new(ITEMS).local(ITEMS),
    }
}
