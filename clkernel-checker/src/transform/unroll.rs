//! Unrolls an innermost loop whose length is known, so that its accesses can be shared and widened.

use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use super::frame::Frame;
use crate::analysis::CountedLoop;
use crate::ir::{
    Block, Loop, Pool, Statement, StatementKind, assigned_within, count, outward_jumps, visit,
};

/// What one walk unrolls, and how many statements a loop may become.
#[derive(Clone, Copy)]
pub enum Unrolling {
    None,
    Fully(usize),
    /// With the most iterations that become one.
    Partly(usize, u8),
}

/// A loop of more iterations than this is not unrolled fully, however short its body.
const MOST_TRIPS: i128 = 64;

/// The statements that replace a loop. They may jump to its exit.
pub fn run(
    repeat: &Loop,
    counted: &CountedLoop,
    unrolling: Unrolling,
    extent: Extent,
    pool: &mut Pool,
) -> Option<Block> {
    if !counted.is_exact || matches!(repeat.unroll, Some(Unroll::By(_))) || !is_innermost(repeat) {
        return None;
    }
    let mut iteration =
        vec![StatementKind::Labelled(repeat.body[1..].to_vec(), repeat.next).at(extent)];
    iteration.extend(repeat.step.iter().cloned());
    let (size, trips) = (count(&iteration) as i128, counted.most_trips);

    match unrolling {
        Unrolling::Fully(budget) if trips <= MOST_TRIPS && trips * size <= budget as i128 => {
            Some(copies(&iteration, trips, pool))
        }
        Unrolling::Partly(budget, most) if outward_jumps(&iteration).is_empty() => {
            // Only the longest chunks, which hide a thread's wait for memory, may take the whole budget.
            let budget = budget.min(budget * usize::from(most) / 64);
            let fits = |&factor: &i128| {
                2 * factor <= trips && (factor == 4 || factor * size <= budget as i128)
            };
            let factor = [128, 64, 32, 16, 8, 4]
                .into_iter()
                .filter(|&factor| factor <= most.into())
                .find(fits)?;
            let mut unrolled = in_chunks(&iteration, counted, factor, extent, pool)?;
            unrolled.extend(copies(&iteration, trips % factor, pool));
            Some(unrolled)
        }
        _ => None,
    }
}

/// PoCL's time to compile grows steeply with barriers, so loops that have one stay as they are.
fn is_innermost(repeat: &Loop) -> bool {
    let mut is_plain = true;
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |statement| {
            let nests = matches!(
                statement.kind,
                StatementKind::Loop(_) | StatementKind::Call(..)
            );
            is_plain &= !nests && statement.group().is_none();
        });
    }
    is_plain
}

/// A temporary is set in only one place, so each copy of an iteration gets its own.
fn copies(iteration: &[Statement], times: i128, pool: &mut Pool) -> Block {
    let assigned = assigned_within(iteration).into_keys();
    let temporaries: Vec<_> = assigned
        .filter(|&id| pool.variables[id].temporary)
        .collect();
    let copy = |_| pool.copy_block(iteration, &mut Frame::only(temporaries.iter().copied()));
    (0..times).flat_map(copy).collect()
}

/// A loop over whole chunks of iterations. The counter is computed from the chunk's number, which
/// makes it evident what it is a multiple of.
fn in_chunks(
    iteration: &[Statement],
    counted: &CountedLoop,
    factor: i128,
    extent: Extent,
    pool: &mut Pool,
) -> Option<Block> {
    let (start, chunks) = (counted.start.as_constant()?, counted.most_trips / factor);
    let ty = pool.variables[counted.counter].ty;
    let stride = Some(factor * counted.step).filter(|&stride| stride > 0 && start >= 0)?;
    let (chunk, exit, next) = (pool.variable("chunk", ty), pool.label(), pool.label());

    let number = pool.read(chunk);
    let goes_on = pool.binary_with(BinaryOp::Less, number, chunks);
    let passed = pool.binary_with(BinaryOp::Multiply, number, stride);
    let mut body = vec![
        StatementKind::exit_if(pool.not(goes_on), exit, extent).at(extent),
        StatementKind::assign(counted.counter, pool.plus(passed, start)).at(extent),
    ];
    body.extend(copies(iteration, factor, pool));
    let step = vec![StatementKind::assign(chunk, pool.plus(number, 1)).at(extent)];

    let repeat = Loop {
        body,
        next,
        step,
        exit,
        unroll: None,
    };
    let statements = [
        StatementKind::assign(chunk, pool.zero(ty)),
        StatementKind::Loop(Box::new(repeat)),
        StatementKind::assign(counted.counter, pool.integer(start + chunks * stride, ty)),
    ];
    Some(statements.map(|kind| kind.at(extent)).into())
}
