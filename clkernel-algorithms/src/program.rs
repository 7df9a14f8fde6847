//! The programs so far.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use clkernel_runtime::__private::library;
use clkernel_runtime::Program;

use crate::job::{Criterion, Fold, Job};
use crate::shape::Shape;
use crate::source::{Source, kernel_name, source};
use crate::step::STEPS;

/// Programs are never dropped. There is one for each job and shape, so the types that a process
/// uses bound their number.
pub(crate) fn program(job: &Job, shape: Shape) -> Arc<Program> {
    type Programs = HashMap<(Job, Shape), Arc<Program>>;
    static PROGRAMS: LazyLock<Mutex<Programs>> = LazyLock::new(Mutex::default);

    let mut programs = PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = programs.entry((job.clone(), shape));
    let make = || Arc::new(new_program(job, shape));
    entry.or_insert_with(make).clone()
}

fn new_program(job: &Job, shape: Shape) -> Program {
    let Source { text, flags } = source(job, shape);
    let kernels = STEPS
        .iter()
        .map(|&(step, parameters)| (kernel_name(job, step), parameters));
    let name = format!("algorithms::{}", job.name());
    library::program(name, text, flags, kernels, private_bytes(job, shape))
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
