//! What the text of a loop shows: which variables it changes, how, and on what test it ends.

use std::collections::BTreeMap;

use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use crate::ir::{
    ExprId, ExprKind, Loop, Pool, Statement, StatementKind, VariableId, outward_jumps, visit,
};

/// The statements of a loop that change each variable, by its index.
pub type Changes<'a> = BTreeMap<usize, (VariableId, Vec<&'a Statement>)>;

pub fn changes(repeat: &Loop) -> Changes<'_> {
    let mut changes = Changes::new();
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |statement| {
            for variable in statement.assigned() {
                let entry = changes.entry(variable.index());
                entry.or_insert((variable, Vec::new())).1.push(statement);
            }
        });
    }
    changes
}

/// The other variables that a variable's new value is computed from, if that happens once in every
/// iteration, and the loop changes none of them.
pub fn recurrence(
    pool: &Pool,
    repeat: &Loop,
    changes: &Changes,
    variable: VariableId,
) -> Option<Vec<VariableId>> {
    let [statement] = changes.get(&variable.index())?.1[..] else {
        return None;
    };
    let StatementKind::Assign(_, _, value) = statement.kind else {
        return None;
    };
    let is_it = |other: &Statement| std::ptr::eq(other, statement);
    let is_never_skipped = match repeat.body.iter().position(is_it) {
        Some(place) => {
            let jumps = outward_jumps(&repeat.body[..place]);
            jumps.iter().all(|jump| jump.0 != repeat.next)
        }
        None => repeat.step.iter().any(is_it),
    };
    let is_arithmetic = !pool.any(value, |kind| {
        use ExprKind::{Binary, Convert, Integer, Max, Min, Read, Select, Unary};
        !matches!(
            kind,
            Integer(_)
                | Read(_)
                | Unary(..)
                | Binary(..)
                | Select(_)
                | Convert(_)
                | Min(..)
                | Max(..)
        )
    });

    let mut reads = pool.reads(value);
    reads.retain(|&read| read != variable);
    let is_invariant = !reads.iter().any(|read| changes.contains_key(&read.index()));
    (is_never_skipped && is_arithmetic && is_invariant).then_some(reads)
}

/// `variable op limit`, while which alone a loop goes on.
pub struct Test {
    pub op: BinaryOp,
    pub variable: VariableId,
    pub limit: ExprId,
    /// Something is added to the variable first, as in `i + 4 <= n`.
    pub looks_ahead: bool,
}

pub fn test(pool: &Pool, repeat: &Loop) -> Option<Test> {
    let StatementKind::If(fails, ..) = repeat.body.first()?.kind else {
        return None;
    };
    let ExprKind::Unary(UnaryOp::Not, holds) = *pool.kind(fails) else {
        return None;
    };
    let ExprKind::Binary(op, left, right) = *pool.kind(holds) else {
        return None;
    };
    let is_stepped = |variable| {
        repeat
            .step
            .iter()
            .any(|step| step.result() == Some(variable))
    };
    let (counter, limit, looks_ahead) = match (unconverted(pool, left), unconverted(pool, right)) {
        (_, &ExprKind::Read(variable)) if is_stepped(variable) => (right, left, false),
        (&ExprKind::Binary(BinaryOp::Add, counter, _), _) => (counter, right, true),
        _ => (left, right, false),
    };
    match *unconverted(pool, counter) {
        ExprKind::Read(variable) => Some(Test {
            op,
            variable,
            limit,
            looks_ahead,
        }),
        _ => None,
    }
}

/// Whether the loop has the form `for (…; i < limit; i++)`, or its mirror image, with `i` of at most
/// 32 bits. Then `i` never wraps, whatever it starts from and however the limit changes.
pub fn counts_by_one(pool: &Pool, repeat: &Loop, changes: &Changes) -> bool {
    let Some((low, high)) = strict_test(pool, repeat) else {
        return false;
    };
    let steps = |counter: ExprId, direction: BinaryOp| {
        let ExprKind::Read(variable) = *pool.kind(counter) else {
            return false;
        };
        let [step] = &repeat.step[..] else {
            return false;
        };
        let StatementKind::Assign(_, _, value) = step.kind else {
            return false;
        };
        let declared = &pool.variables[variable];
        step.result() == Some(variable)
            && changes[&variable.index()].1.len() == 1
            && !declared.addressed
            && declared.ty.integer().is_some_and(|ty| ty.size() <= 4)
            && matches!(*pool.kind(value), ExprKind::Binary(op, old, amount) if op == direction
                && *pool.kind(old) == ExprKind::Read(variable)
                && pool.constant(amount) == Some(1))
    };
    steps(low, BinaryOp::Add) || steps(high, BinaryOp::Subtract)
}

/// The operands of `low < high`, if no iteration gets further without that.
fn strict_test(pool: &Pool, repeat: &Loop) -> Option<(ExprId, ExprId)> {
    let mut unskipped = (repeat.body.iter()).skip_while(|statement| statement.access().is_some());
    let StatementKind::If(fails, leaves, _) = &unskipped.next()?.kind else {
        return None;
    };
    if !matches!(leaves.first()?.kind, StatementKind::Exit(label) if label == repeat.exit) {
        return None;
    }
    let ExprKind::Unary(UnaryOp::Not, holds) = *pool.kind(*fails) else {
        return None;
    };
    match *pool.kind(holds) {
        ExprKind::Binary(BinaryOp::Less, low, high)
        | ExprKind::Binary(BinaryOp::Greater, high, low) => Some((low, high)),
        _ => None,
    }
}

fn unconverted(pool: &Pool, mut id: ExprId) -> &ExprKind {
    while let ExprKind::Convert(inner) = *pool.kind(id) {
        id = inner;
    }
    pool.kind(id)
}

/// The operator and the other operand of `variable = variable op amount`.
pub fn change(
    pool: &Pool,
    statement: &Statement,
    variable: VariableId,
) -> Option<(BinaryOp, ExprId)> {
    let StatementKind::Assign(_, _, value) = statement.kind else {
        return None;
    };

    let is_variable =
        |id| matches!(*unconverted(pool, id), ExprKind::Read(read) if read == variable);

    match *unconverted(pool, value) {
        ExprKind::Binary(op, left, right) if is_variable(left) => Some((op, right)),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Multiply), left, right) => {
            is_variable(right).then_some((op, left))
        }
        _ => None,
    }
}
