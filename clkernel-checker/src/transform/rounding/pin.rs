//! Makes a compiler fuse the same sums in every form of a kernel.
//!
//! Checks, coarsening and unrolling can part a product from its sum, or share it among several. So a
//! product moves into its sum's expression, where the front end fuses it. A builtin's last product
//! is out of reach, and so each copy of the call gets an operand that no other copy seems to have.

use std::mem;

use clkernel_syntax::typed::{BinaryOp, Extent};

use super::operations::{is_approximate, is_product};
use super::sums::Fusion;
use super::{any_expression, fusions, is_relaxed};
use crate::ir::{Block, ExprId, ExprKind, Module, Pool, StatementKind, Substitution, Type};
use crate::transform::{MOST_STATEMENTS, inline, unused};

/// Stands for a number that [`separate_copies`] makes different in each place.
const COPY_NUMBER: &str = "ck_copy_number";

/// Gives `None` if there is nothing to move.
pub fn pin_products(module: &Module) -> Option<Module> {
    let pool = &module.pool;
    let has_source = any_expression(module, |id| {
        is_product(id, pool) || is_approximate(id, pool)
    });
    (has_source && module.kernel.optimized && !is_relaxed(module)).then_some(())?;

    let mut module = module.clone();
    inline::run(&mut module, MOST_STATEMENTS);
    let mut stored = fusions(&mut module)?;
    stored.retain(|fusion| fusion.source != fusion.operand);
    move_sources(&mut module.functions[0].body, &stored, &mut module.pool);
    unused::run(&mut module);
    (!stored.is_empty()).then_some(module)
}

/// Comes before every pass that copies statements.
pub fn mark_copies(module: &mut Module) {
    let fusions = fusions(module).unwrap_or_default();
    for input in fusions.iter().filter_map(|fusion| fusion.input) {
        let number = (module.pool).add(ExprKind::Literal(COPY_NUMBER.into()), Type::UINT);
        module.pool.conceal(input, Some(number));
    }
}

/// A copy of a block that runs once for each value of `counter`, a `uint`. No marked call can be
/// hoisted out of that loop.
pub fn vary_copies(block: &Block, counter: ExprId, pool: &mut Pool) -> Block {
    struct Counted(ExprId);
    impl Substitution for Counted {
        fn expression(&mut self, original: ExprId, pool: &mut Pool) -> Option<ExprId> {
            matches!(pool.kind(original), ExprKind::Literal(text) if text == COPY_NUMBER)
                .then(|| pool.binary(BinaryOp::Add, original, self.0))
        }
    }
    pool.copy_block(block, &mut Counted(counter))
}

/// Comes after those passes.
pub fn separate_copies(module: &mut Module) {
    let mut numbers = 1..;
    module.pool.respell_each(|_, kind| match kind {
        ExprKind::Literal(text) if text == COPY_NUMBER => numbers.next().map(ExprKind::Integer),
        _ => None,
    });
}

fn move_sources(block: &mut Block, fusions: &[Fusion], pool: &mut Pool) {
    for mut statement in mem::take(block) {
        if let StatementKind::Assign(_, _, value) = statement.kind
            && let Some(fusion) = fusions.iter().find(|fusion| fusion.source == value)
        {
            let moved = with_saved_reads(value, block, statement.extent, pool);
            pool.respell(fusion.operand, pool.kind(moved).clone());
        }
        for inner in statement.blocks_mut() {
            move_sources(inner, fusions, pool);
        }
        block.push(statement);
    }
}

/// A copy of an expression that keeps its value whatever is assigned later.
fn with_saved_reads(id: ExprId, out: &mut Block, extent: Extent, pool: &mut Pool) -> ExprId {
    let mut kind = pool.kind(id).clone();
    if is_stored(id, pool) {
        let saved = pool.variable("factor", pool.ty(id));
        out.push(StatementKind::assign(saved, id).at(extent));
        return pool.read(saved);
    }
    for operand in kind.operands_mut() {
        *operand = with_saved_reads(*operand, out, extent, pool);
    }
    pool.add_for(id, kind)
}

/// Whether it reads a number from a variable, or from a part of one.
fn is_stored(id: ExprId, pool: &Pool) -> bool {
    let mut whole = id;
    while let ExprKind::Part(outer, _) = *pool.kind(whole) {
        whole = outer;
    }
    matches!(
        (pool.kind(whole), pool.ty(id)),
        (ExprKind::Read(_), Type::Number(..))
    )
}
