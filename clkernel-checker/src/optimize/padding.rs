//! Makes the work-items that only pad the range leave at once.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, Extent};

use crate::ir::{Block, ExprId, ExprKind, Label, Module, Pool, Statement, StatementKind};
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    let (extent, exit) = (module.entry().extent, module.entry().exit);
    let dimensions = context.dimensions;
    let mut tests = leave_if_padding(
        &mut module.pool,
        dimensions,
        context.variant.driver.cpu,
        exit,
        extent,
    );
    // A kernel with a branch, a loop or a check of its own runs faster with the plain tests.
    let branches = |statement: &Statement| {
        matches!(
            statement.kind,
            StatementKind::If(..) | StatementKind::Loop(_)
        ) || statement.notes_fault()
    };
    if context.variant.driver.masks_slowly && !module.any(branches) {
        let at_edge = is_edge_group(&mut module.pool, dimensions);
        tests = vec![StatementKind::If(at_edge, tests, Block::new()).at(extent)];
    }
    module.start_with(tests);

    // The kernel must see the size that the user asked for, and not the padded one.
    module.harness.saved_sizes = dimensions.max(module.harness.saved_sizes);
    let saved = |_: &mut Pool, dimension| match dimension < dimensions {
        true => ExprKind::Saved(Query::GlobalSize, dimension),
        false => ExprKind::Query(Query::GlobalSize, dimension),
    };
    module.pool.respell_query(Query::GlobalSize, saved);
}

/// One test of a bare id for each dimension is the form that Intel's CPU compiler turns into the
/// bounds of its loops. A GPU has to work out the range's offset, and so does without it.
fn leave_if_padding(
    pool: &mut Pool,
    dimensions: u8,
    is_cpu: bool,
    exit: Label,
    extent: Extent,
) -> Block {
    let tests = (0..dimensions).map(|dimension| {
        let size = pool.query(Query::GlobalSize, dimension);
        let (id, end) = if is_cpu {
            let offset = pool.query(Query::GlobalOffset, dimension);
            (
                pool.query(Query::GlobalId, dimension),
                pool.binary(BinaryOp::Add, size, offset),
            )
        } else {
            (pool.id_without_offset(dimension), size)
        };
        let beyond = pool.binary(BinaryOp::GreaterEqual, id, end);
        StatementKind::exit_if(beyond, exit, extent).at(extent)
    });
    tests.collect()
}

/// Whether any work-item of this group is padding.
fn is_edge_group(pool: &mut Pool, dimensions: u8) -> ExprId {
    let tests = (0..dimensions).map(|dimension| {
        let [group, items, size] = [Query::GroupId, Query::LocalSize, Query::GlobalSize]
            .map(|query| pool.query(query, dimension));
        let start = pool.binary(BinaryOp::Multiply, group, items);
        let end = pool.binary(BinaryOp::Add, start, items);
        pool.binary(BinaryOp::Greater, end, size)
    });
    let tests = Vec::from_iter(tests);
    (tests[1..].iter()).fold(tests[0], |any, &test| {
        pool.binary(BinaryOp::BitOr, any, test)
    })
}
