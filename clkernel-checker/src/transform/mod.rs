//! Rewrites a kernel into one that gives the same results faster, for the launches that a
//! [`Transformation`] describes. The proof comes afterwards, so a slip here cannot cost safety.

mod accumulate;
mod barrier_inputs;
mod candidates;
mod coarsen;
mod float_bits;
mod frame;
mod global_ids;
mod inline;
mod local_counts;
mod openings;
mod registers;
mod rounding;
mod simplify;
mod specialize;
#[cfg(test)]
mod tests;
mod traffic;
mod unroll;
mod unused;
mod widen;

use std::collections::HashSet;

use clkernel_syntax::builtins::Query;

pub use barrier_inputs::barrier_inputs;
pub use candidates::candidates;
pub use openings::openings;
pub use specialize::scalar_parameters;
pub use traffic::usual_width;

use crate::ir::{ExprId, ExprKind, Module, ObjectId, Pool, SiteId, count};
use crate::lower::dead_code;
use crate::plan::Input;
use crate::transformation::{Grouping, Mapping, Transformation};
use crate::variant::Rounding;
use simplify::{Findings, IdLimits};
use unroll::Unrolling;

/// A kernel that would be larger with its calls written out keeps them, and is not coarsened.
const MOST_STATEMENTS: usize = 4000;

/// How many loops within one another may be unrolled.
const UNROLLED_DEPTH: usize = 3;

pub struct Transformed {
    pub module: Module,
    /// The vector accesses that were made, with their objects. Each must be proved, since a check of
    /// one could fail where those of its parts would pass.
    pub vectors: Vec<(SiteId, ObjectId)>,
}

/// What every form of a kernel starts from.
pub fn normalize(module: Module, rounding: Rounding) -> Module {
    let module = global_ids::run(&module).unwrap_or(module);
    match rounding {
        Rounding::FusesSingleUses => rounding::pin_products(&module).unwrap_or(module),
        _ => module,
    }
}

/// Gives `None` if the kernel cannot be transformed so. Accesses to `left_narrow` become no vectors.
pub fn apply(
    mut module: Module,
    transformation: &Transformation,
    left_narrow: &HashSet<ObjectId>,
) -> Option<Transformed> {
    let mut vectors = Vec::new();
    if *transformation == Transformation::default() {
        return Some(Transformed { module, vectors });
    }
    inline::run(&mut module, MOST_STATEMENTS);
    if transformation.pins_fusions {
        rounding::mark_copies(&mut module);
    }
    let is_mapped = transformation.mapping.is_some();
    specialize::run(&mut module, &transformation.constants, is_mapped);
    simplify::run(&mut module, &IdLimits::new(), Unrolling::None);
    unused::run(&mut module);

    if transformation.accumulates {
        accumulate::run(&mut module);
    }
    if let Some(mapping) = &transformation.mapping {
        coarsen::run(&mut module, mapping, transformation)?;
    }
    let limits = id_limits(transformation);
    let findings = unroll_and_simplify(&mut module, &limits, transformation);
    if transformation.vector_bytes > 0 {
        vectors = widen::run(&mut module, &findings.offsets, transformation, left_narrow);
    }
    if transformation.counts_locally && is_mapped {
        let counters = local_counts::counters(&module, &transformation.constants);
        local_counts::run(&mut module, &counters);
    }

    rounding::separate_copies(&mut module);
    dead_code::remove(&mut module);
    unused::run(&mut module);
    let mut saved_sizes = 0;
    module.visit_expressions(|kind| {
        if let ExprKind::Saved(_, dimension) = kind {
            saved_sizes = saved_sizes.max(dimension + 1);
        }
    });
    module.harness.saved_sizes = saved_sizes;
    Some(Transformed { module, vectors })
}

/// A copy with its calls and short loops written out, as a driver's compiler would see it, and the
/// offsets of its accesses. `None` if it would be too long.
pub fn flatten(module: &Module) -> Option<(Module, Findings)> {
    (module.inlined_size() <= MOST_STATEMENTS as u64).then_some(())?;
    let mut module = module.clone();
    inline::run(&mut module, MOST_STATEMENTS);
    let unrolling = Transformation {
        unrolled_size: 512,
        ..Transformation::default()
    };
    let findings = unroll_and_simplify(&mut module, &IdLimits::new(), &unrolling);
    Some((module, findings))
}

/// Unrolls from the innermost loops outwards, as long as the kernel stays within a few such loops' size.
fn unroll_and_simplify(
    module: &mut Module,
    limits: &IdLimits,
    transformation: &Transformation,
) -> Findings {
    let size = usize::from(transformation.unrolled_size);
    let has_room = |module: &Module| count(&module.entry().body) < 2 * size;
    for _ in 0..UNROLLED_DEPTH {
        if !has_room(module) || !simplify::run(module, limits, Unrolling::Fully(size)).has_unrolled
        {
            break;
        }
    }
    let last = if has_room(module) {
        Unrolling::Partly(size, transformation.unrolled_iterations)
    } else {
        Unrolling::None
    };
    simplify::run(module, limits, last)
}

/// What the ids of a mapping's threads stay below.
fn id_limits(transformation: &Transformation) -> IdLimits {
    /// No device has larger groups.
    const MOST_PADDING: u64 = 1 << 16;

    let Some(mapping) = &transformation.mapping else {
        return IdLimits::new();
    };
    let sizes = |input: fn(u8) -> Input, otherwise| {
        [0, 1, 2].map(|d| {
            transformation
                .constant(input(d))
                .map_or(otherwise, |size| size as u64)
        })
    };
    let (global, local) = (
        sizes(Input::GlobalSize, Mapping::LONGEST),
        sizes(Input::LocalSize, 1),
    );
    let [threads, group] =
        [global, local].map(|size| mapping.threads(size).unwrap_or([u64::MAX; 3]));

    let limits = (0..3).flat_map(|dimension: u8| {
        let d = usize::from(dimension);
        match mapping.grouping {
            Grouping::Padded if global[usize::from(mapping.order[d])] == 1 => {
                vec![(Query::GlobalId, dimension, 1)]
            }
            Grouping::Dividing => vec![(Query::GlobalId, dimension, threads[d])],
            Grouping::Padded => vec![(
                Query::GlobalId,
                dimension,
                threads[d].saturating_add(MOST_PADDING),
            )],
            Grouping::Shrunk => vec![
                (Query::LocalId, dimension, group[d]),
                (Query::GroupId, dimension, global[d] / local[d]),
            ],
        }
    });
    limits.collect()
}

/// Whether an atomic function leaves the same value in whatever order its calls are made.
fn commutes(function: &str) -> bool {
    let operation = function.trim_end_matches("_explicit").rsplit('_').next();
    matches!(
        operation,
        Some("add" | "sub" | "inc" | "dec" | "min" | "max" | "and" | "or" | "xor")
    )
}

/// Whether a region is a variable whose contents the driver's compiler knows.
fn is_table(region: ExprId, pool: &Pool) -> bool {
    (pool.variable_of(region)).is_some_and(|variable| pool.variables[variable].is_table(pool))
}
