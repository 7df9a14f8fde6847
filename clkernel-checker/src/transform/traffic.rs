//! Estimates how a kernel moves through its buffers, to choose the shape of its groups and lanes.

use std::collections::HashSet;

use clkernel_syntax::builtins::Query;

use super::unroll::Unrolling;
use super::{MOST_STATEMENTS, inline, simplify, specialize};
use crate::ir::{Block, ExprKind, Module, StatementKind, count};
use crate::plan::Input;
use crate::transformation::WARP;

/// An access in a loop counts for so many outside it.
const ITERATIONS: f64 = 16.0;

pub struct Traffic {
    accesses: Vec<Stream>,
    /// The kernel's statements, with its calls written out.
    pub statements: usize,
}

/// One access to a buffer, as all work-items make it.
struct Stream {
    /// The bytes between the addresses of neighbouring work-items, along each dimension.
    strides: [f64; 3],
    bytes: u64,
    weight: f64,
    in_loop: bool,
}

/// How many of a warp's work-items had best lie along the first dimension: 32, or fewer if that one
/// strides through memory.
pub fn usual_width(module: &Module) -> u32 {
    /// Stands for any integer argument: about the length of a row, and a multiple of nothing.
    const TYPICAL: i128 = 1021;

    let mut has_rows = false;
    module.visit_expressions(|kind| has_rows |= *kind == ExprKind::Query(Query::GlobalId, 1));
    if !has_rows {
        return WARP as u32;
    }
    let parameters = specialize::scalar_parameters(module);
    let with_step = |step: i128| {
        let numbered = (0..).zip(&parameters);
        let constants: Vec<_> = (numbered.map(|(n, each)| (each.0, TYPICAL + n * step))).collect();
        Traffic::of(module, &constants, [TYPICAL as u64; 3])
    };
    // A guard such as `x < size - done` lets no work-item through if all arguments are equal.
    let mut estimates = [0, -16, 16].into_iter().map(with_step);
    let traffic = estimates.find(|traffic| !traffic.accesses.is_empty());
    traffic.map_or(WARP as u32, |traffic| traffic.best_width([0, 1]))
}

impl Traffic {
    pub fn of(module: &Module, constants: &[(Input, i128)], global: [u64; 3]) -> Self {
        let mut traffic = Self {
            accesses: Vec::new(),
            statements: module.inlined_size().try_into().unwrap_or(usize::MAX),
        };
        if traffic.statements > MOST_STATEMENTS {
            return traffic;
        }
        let mut module = module.clone();
        inline::run(&mut module, MOST_STATEMENTS);
        specialize::run(&mut module, constants, false);
        let limits = (0..)
            .zip(global)
            .map(|(dimension, size)| (Query::GlobalId, dimension, size));
        let mut found = simplify::run(&mut module, &limits.collect(), Unrolling::None);

        let slopes = [0, 1, 2].map(|dimension| {
            let id = found.values.query(Query::GlobalId, dimension);
            found.values.slopes(id)
        });
        let pool = &module.pool;
        let mut blocks: Vec<(&Block, f64)> = vec![(&module.entry().body, 1.0)];
        while let Some((block, weight)) = blocks.pop() {
            for statement in block {
                let repeats = if matches!(statement.kind, StatementKind::Loop(_)) {
                    ITERATIONS
                } else {
                    1.0
                };
                blocks.extend(
                    statement
                        .blocks()
                        .into_iter()
                        .map(|inner| (inner, weight * repeats)),
                );
                if let Some(access) = statement.access()
                    && let Some(offset) = found.offsets.get(&access.site)
                    && pool
                        .object_of(access.region)
                        .is_some_and(|object| pool.is_buffer(object))
                {
                    traffic.accesses.push(Stream {
                        strides: [0, 1, 2].map(|dimension| offset.slope(&slopes[dimension]).abs()),
                        bytes: access.extent,
                        // A scattered store costs more than a scattered load, which the cache may serve.
                        weight: if access.writes { 2.0 * weight } else { weight },
                        in_loop: weight > 1.0,
                    });
                }
            }
        }
        traffic.statements = count(&module.entry().body);
        traffic
    }

    /// The cost of a warp's accesses, if it has so many threads along the first of these dimensions
    /// and the rest along the second: the cache lines that it touches, and their sectors.
    pub fn cost(&self, width: u32, dimensions: [usize; 2]) -> f64 {
        let of_stream = |stream: &Stream| {
            let address = |thread: u32| {
                let [x, y] = [thread % width, thread / width].map(f64::from);
                (x * stream.strides[dimensions[0]] + y * stream.strides[dimensions[1]]) as u64
            };
            let touched = |bytes: u64| {
                (0..WARP as u32)
                    .map(|thread| address(thread) / bytes)
                    .collect::<HashSet<_>>()
                    .len()
            };
            stream.weight * (touched(128) as f64 + touched(32) as f64 / 4.0)
        };
        self.accesses.iter().map(of_stream).sum()
    }

    /// The width of the cheapest warp. Of two that cost the same, the wider wins.
    pub fn best_width(&self, dimensions: [usize; 2]) -> u32 {
        let widths = [32, 16, 8, 4].into_iter();
        let cheapest = widths.min_by(|&a, &b| {
            self.cost(a, dimensions)
                .total_cmp(&self.cost(b, dimensions))
        });
        cheapest.unwrap_or(32)
    }

    /// The bytes of the narrowest access that moves along a dimension.
    pub fn narrowest(&self, dimension: usize) -> u64 {
        let moving = self
            .accesses
            .iter()
            .filter(|stream| stream.strides[dimension] > 0.0);
        moving.map(|stream| stream.bytes).min().unwrap_or(4)
    }

    /// Whether neighbours along a dimension load the same elements in a loop, as in a matrix product.
    pub fn shares_loads(&self, dimension: usize) -> bool {
        self.accesses
            .iter()
            .any(|stream| stream.in_loop && stream.strides[dimension] == 0.0)
    }

    /// Whether a vector of so many bytes along a dimension is aligned in each row.
    pub fn aligns(&self, dimension: usize, bytes: u64) -> bool {
        let is_whole = |stream: &Stream, other: usize| {
            let stride = stream.strides[other] as u64;
            other == dimension || stride <= stream.bytes || stride.is_multiple_of(bytes)
        };
        self.accesses
            .iter()
            .all(|stream| (0..3).all(|other| is_whole(stream, other)))
    }
}
