//! The programs so far.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use clkernel_runtime::__private::{KernelSpec, ParamSpec, ProgramSpec, library};
use clkernel_runtime::Program;

use crate::job::{Criterion, Fold, Job};
use crate::source::{kernel_name, source};
use crate::step::STEPS;
use crate::tuning::Shape;

/// There is one for each job and shape that the process uses, which its types bound.
pub(crate) fn program(job: &Job, shape: Shape) -> Arc<Program> {
    type Programs = HashMap<(Job, Shape), Arc<Program>>;
    static PROGRAMS: LazyLock<Mutex<Programs>> = LazyLock::new(Mutex::default);

    let mut programs = PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = programs.entry((job.clone(), shape));
    let make = || Arc::new(library::program(describe(job, shape)));
    entry.or_insert_with(make).clone()
}

fn describe(job: &Job, shape: Shape) -> ProgramSpec {
    let source = source(job, shape);
    let private_bytes = private_bytes(job, shape);
    let param = |n| ParamSpec {
        name: format!("number {n}").into(),
        is_constant: false,
        needs_64_bits: false,
    };
    let kernel = |&(step, count): &(&'static str, usize)| KernelSpec {
        name: kernel_name(job, step).into(),
        signature: kernel_name(job, step).into(),
        params: (0..count).map(param).collect(),
        condition: None,
        private_bytes,
    };
    ProgramSpec {
        name: format!("algorithms::{}", job.name()).into(),
        source: source.text.into(),
        flags: source.flags.into_iter().map(Into::into).collect(),
        kernels: STEPS.iter().map(kernel).collect(),
        ..ProgramSpec::default()
    }
}

/// An upper estimate of what users' types and functions add to a work-item's private memory, so
/// that the runtime refuses what would overflow the stack of a CPU device.
fn private_bytes(job: &Job, shape: Shape) -> u64 {
    // Each call is inlined, and may get copies of its own.
    let calls = 8 + 3 * shape.tile.items as u64;
    let for_each_call = match job {
        Job::Reduce(Fold::Custom {
            value,
            operator,
            map,
        })
        | Job::Scan(Fold::Custom {
            value,
            operator,
            map,
        }) => {
            let mapping = map.as_ref().map_or(0, |map| map.function.private_bytes);
            2 * value.size() as u64 + operator.private_bytes + mapping
        }
        Job::Select { element, by } => match by {
            Criterion::Predicate(predicate) => element.size() as u64 + predicate.private_bytes,
            Criterion::Flags(_) => element.size() as u64,
        },
        _ => 0,
    };
    for_each_call.saturating_mul(calls)
}
