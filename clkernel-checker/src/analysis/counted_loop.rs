//! Recognises a loop that steps one counter by a constant towards a loop-invariant limit.

use std::collections::HashMap;

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::{Affine, Values};
use crate::ir::{ExprId, ExprKind, Loop, Pool, StatementKind, Type, VariableId};

pub struct CountedLoop {
    pub counter: VariableId,
    pub start: Affine,
    pub step: i128,
    /// The most iterations that it can take. The counter does not wrap within so many.
    pub most_trips: i128,
    /// Whether its test passes exactly so often.
    pub is_exact: bool,
}

impl CountedLoop {
    /// `values` stand at the loop's entry, and `assigned` counts its assignments to each variable.
    pub fn of(
        repeat: &Loop,
        assigned: &HashMap<VariableId, usize>,
        values: &mut Values,
        pool: &Pool,
    ) -> Option<Self> {
        let is_invariant = |expression| {
            let changes =
                |id: &VariableId| assigned.contains_key(id) || pool.variables[*id].addressed;
            !pool.reads(expression).iter().any(changes)
        };
        let ExprKind::Binary(op, tested, limit) = *pool.kind(entry_test(repeat, pool)?) else {
            return None;
        };
        let counter = match *pool.kind(tested) {
            ExprKind::Convert(inner) => variable_of(inner, pool)?,
            _ => variable_of(tested, pool)?,
        };
        let (sign, amount) = increment(repeat, counter, pool)?;
        if assigned.get(&counter) != Some(&1) || !is_invariant(limit) || !is_invariant(amount) {
            return None;
        }

        let amount = values.evaluate(amount, pool)?;
        let step = sign * values.constant(&amount)?;
        let start = values.read(counter, pool)?;
        let distance = values.evaluate(limit, pool)?.minus(&start)?;
        let (least, greatest) = values.range(&distance);
        let furthest = match (op, step) {
            (BinaryOp::Less, 1..) => greatest.checked_sub(1)?,
            (BinaryOp::LessEqual, 1..) => greatest,
            (BinaryOp::Greater, ..0) => least.checked_neg()? - 1,
            (BinaryOp::GreaterEqual, ..0) => least.checked_neg()?,
            _ => return None,
        };
        let most_trips = (furthest.div_euclid(step.abs()).checked_add(1)?).max(0);

        let (first, end) = (values.range(&start), most_trips.checked_mul(step)?);
        let span = (
            first.0.checked_add(end.min(0))?,
            first.1.checked_add(end.max(0))?,
        );
        let holds_span = |ty: Type| {
            ty.integer()
                .map(Type::limits)
                .is_some_and(|it| it.0 <= span.0 && span.1 <= it.1)
        };
        (holds_span(pool.variables[counter].ty) && holds_span(pool.ty(tested))).then_some(Self {
            counter,
            start,
            step,
            most_trips,
            is_exact: least == greatest,
        })
    }
}

/// The condition under which a loop goes on, if its first statement tests one.
pub fn entry_test(repeat: &Loop, pool: &Pool) -> Option<ExprId> {
    let first = repeat.body.first().filter(|first| first.is_plain_jump())?;
    let StatementKind::If(condition, then, _) = &first.kind else {
        return None;
    };
    match (pool.kind(*condition), &then[0].kind) {
        (ExprKind::Unary(UnaryOp::Not, test), StatementKind::Exit(label))
            if *label == repeat.exit =>
        {
            Some(*test)
        }
        _ => None,
    }
}

fn variable_of(expression: ExprId, pool: &Pool) -> Option<VariableId> {
    match *pool.kind(expression) {
        ExprKind::Read(id) if !pool.variables[id].addressed && !pool.variables[id].volatile => {
            Some(id)
        }
        _ => None,
    }
}

/// The sign and the amount by which a loop's step changes a variable.
fn increment(repeat: &Loop, counter: VariableId, pool: &Pool) -> Option<(i128, ExprId)> {
    let value = repeat
        .step
        .iter()
        .find_map(|statement| match statement.kind {
            StatementKind::Assign(variable, _, value) if variable == counter => Some(value),
            _ => None,
        })?;
    match *pool.kind(value) {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), old, amount)
            if variable_of(old, pool) == Some(counter) =>
        {
            Some((if op == BinaryOp::Add { 1 } else { -1 }, amount))
        }
        _ => None,
    }
}
