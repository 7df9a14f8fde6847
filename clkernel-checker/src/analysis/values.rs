//! What is known of each integer at one point of a walk through a function.
//!
//! Equal operations on equal operands give the same unknown, so two values that differ by a constant
//! are seen to. Unlike the proof, this knows nothing of a launch but the constants in the module, and
//! only speed depends on how much it finds.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::{Affine, Interval, Unknown};
use crate::ir::{ExprId, ExprKind, Offset, Pool, Type, VariableId};

#[derive(Default)]
pub struct Values {
    /// The range of each unknown wherever it is mentioned.
    limits: Vec<Interval>,
    definitions: HashMap<Definition, Unknown>,
    pub state: State,
}

/// What holds on one path.
#[derive(Clone, Default)]
pub struct State {
    variables: HashMap<VariableId, Affine>,
    /// Narrower ranges than the unknowns' own.
    ranges: HashMap<Unknown, Interval>,
}

#[derive(PartialEq, Eq, Hash)]
enum Definition {
    Query(Query, u8),
    Floor(Affine, i128),
    Product(Affine, Affine),
    Min(Affine, Affine),
    Max(Affine, Affine),
    /// The value of this type that has the same low bits.
    Wrapped(Affine, Type),
    Operation(BinaryOp, Affine, Affine, Type),
}

/// What a factor that is not a constant is taken to be: the length of a row.
const UNKNOWN_FACTOR: f64 = 1024.0;

const ANY: Interval = (i128::MIN, i128::MAX);

/// The range of a scalar integer type.
fn limits_of(ty: Type) -> Option<Interval> {
    ty.integer().filter(|_| ty.lanes() == 1).map(Type::limits)
}

fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Values {
    pub fn fresh(&mut self, limits: Interval) -> Unknown {
        self.limits.push(limits);
        Unknown(self.limits.len() as u32 - 1)
    }

    /// `range` may rest on the present path, so it is kept with that.
    fn defined(&mut self, definition: Definition, range: Interval) -> Affine {
        let unknown = self.unknown(definition);
        self.narrow(unknown, range);
        unknown.into()
    }

    fn unknown(&mut self, definition: Definition) -> Unknown {
        let next = Unknown(self.limits.len() as u32);
        let unknown = *self.definitions.entry(definition).or_insert(next);
        if unknown == next {
            self.limits.push(ANY);
        }
        unknown
    }

    /// The unknown that a work-item function gives.
    pub fn query(&mut self, query: Query, dimension: u8) -> Unknown {
        self.unknown(Definition::Query(query, dimension))
    }

    pub fn narrow(&mut self, unknown: Unknown, (least, greatest): Interval) {
        let known = self.range_in(&self.state, unknown);
        let narrowed = (known.0.max(least), known.1.min(greatest));
        if narrowed != known && narrowed.0 <= narrowed.1 {
            self.state.ranges.insert(unknown, narrowed);
        }
    }

    fn range_in(&self, state: &State, unknown: Unknown) -> Interval {
        let narrowed = state.ranges.get(&unknown).copied();
        narrowed.unwrap_or(self.limits[unknown.0 as usize])
    }

    pub fn range(&self, value: &Affine) -> Interval {
        self.range_on(&self.state, value).unwrap_or(ANY)
    }

    fn range_on(&self, state: &State, value: &Affine) -> Option<Interval> {
        let start = (value.constant, value.constant);
        value
            .terms
            .iter()
            .try_fold(start, |sum, &(unknown, times)| {
                let (low, high) = self.range_in(state, unknown);
                let (a, b) = (low.checked_mul(times)?, high.checked_mul(times)?);
                Some((sum.0.checked_add(a.min(b))?, sum.1.checked_add(a.max(b))?))
            })
    }

    /// The value, if there is only one that it can have here.
    pub fn constant(&self, value: &Affine) -> Option<i128> {
        let (least, greatest) = self.range(value);
        (least == greatest).then_some(least)
    }

    pub fn set(&mut self, variable: VariableId, value: Option<Affine>, pool: &Pool) {
        let declared = &pool.variables[variable];
        match value.filter(|_| !declared.addressed && !declared.volatile) {
            Some(value) => self.state.variables.insert(variable, value),
            None => self.state.variables.remove(&variable),
        };
    }

    /// The variable with the lowest number whose value differs from this one by a constant, and that
    /// constant.
    pub fn holder(&self, value: &Affine, ty: Type, pool: &Pool) -> Option<(VariableId, i128)> {
        let held = self.state.variables.iter();
        let alike =
            held.filter(|(id, held)| held.terms == value.terms && pool.variables[**id].ty == ty);
        let (&variable, held) = alike.min_by_key(|(id, _)| id.index())?;
        Some((variable, value.constant - held.constant))
    }

    /// What holds where these paths meet.
    pub fn join(&mut self, mut paths: Vec<State>) -> Option<State> {
        let mut joined = paths.pop()?;
        for other in paths {
            let mut variables: Vec<_> = joined.variables.keys().copied().collect();
            variables.sort_unstable_by_key(|variable| variable.index());
            for variable in variables {
                self.join_variable(variable, &mut joined, &other);
            }
            joined.ranges.retain(|unknown, range| {
                let theirs = other.ranges.get(unknown);
                theirs
                    .inspect(|theirs| *range = hull(*range, **theirs))
                    .is_some()
            });
        }
        Some(joined)
    }

    fn join_variable(&mut self, variable: VariableId, joined: &mut State, other: &State) {
        let (ours, theirs) = (&joined.variables[&variable], other.variables.get(&variable));
        if theirs == Some(ours) {
            return;
        }
        let ranges = (self.range_on(joined, ours))
            .zip(theirs.and_then(|theirs| self.range_on(other, theirs)));
        match ranges {
            Some((a, b)) => joined
                .variables
                .insert(variable, self.fresh(hull(a, b)).into()),
            None => joined.variables.remove(&variable),
        };
    }

    /// Roughly how much each unknown changes if `by` grows by 1, by the unknown's number.
    pub fn slopes(&self, by: Unknown) -> Vec<f64> {
        let mut definitions: Vec<_> = self.definitions.iter().collect();
        definitions.sort_unstable_by_key(|definition| *definition.1);
        let mut slopes = vec![0.0; self.limits.len()];
        for (definition, unknown) in definitions {
            let slope = |value: &Affine| value.slope(&slopes);
            slopes[unknown.0 as usize] = match definition {
                Definition::Query(..) => f64::from(*unknown == by),
                Definition::Floor(value, divisor) => slope(value) / *divisor as f64,
                Definition::Wrapped(value, _) => slope(value),
                Definition::Product(a, b) => UNKNOWN_FACTOR * (slope(a) + slope(b)),
                Definition::Min(a, b)
                | Definition::Max(a, b)
                | Definition::Operation(_, a, b, _) => slope(a) + slope(b),
            };
        }
        slopes
    }

    /// The value of a scalar integer, or `None` for anything else.
    pub fn evaluate(&mut self, id: ExprId, pool: &Pool) -> Option<Affine> {
        let operands = pool.kind(id).operands().into_iter();
        let operands: Vec<_> = operands
            .map(|operand| self.evaluate(operand, pool))
            .collect();
        self.operation(pool.kind(id), pool.ty(id), &operands, pool)
    }

    /// The bytes of an offset.
    pub fn offset(&mut self, offset: &Offset, pool: &Pool) -> Option<Affine> {
        offset
            .terms
            .iter()
            .try_fold(Affine::from(i128::from(offset.constant)), |sum, term| {
                sum.plus_times(&self.evaluate(term.index, pool)?, term.stride.into())
            })
    }

    /// The value of one node of an expression, given those of its operands.
    pub fn operation(
        &mut self,
        kind: &ExprKind,
        ty: Type,
        operands: &[Option<Affine>],
        pool: &Pool,
    ) -> Option<Affine> {
        let limits = limits_of(ty)?;
        let exact = match (kind, operands) {
            (ExprKind::Integer(value), _) => Some((*value).into()),
            (ExprKind::Read(variable), _) => return self.read(*variable, pool),
            (ExprKind::Query(query, dimension), _) => {
                Some(self.defined(Definition::Query(*query, *dimension), limits))
            }
            (
                ExprKind::Convert(_) | ExprKind::Reinterpret(_) | ExprKind::Unary(UnaryOp::Plus, _),
                [value],
            ) => value.clone(),
            (ExprKind::Unary(UnaryOp::Negate, _), [Some(value)]) => value.times(-1),
            (ExprKind::Unary(UnaryOp::Not, _), [value]) => {
                Some(self.test(self.truth(value).map(|holds| !holds)))
            }
            (ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..), [a, b]) => {
                Some(self.logical(*op, a, b))
            }
            (ExprKind::Binary(op, ..), [a, b]) if op.is_comparison() => {
                let outcome = a
                    .as_ref()
                    .zip(b.as_ref())
                    .and_then(|(a, b)| self.compare(*op, a, b));
                Some(self.test(outcome))
            }
            (ExprKind::Binary(op, ..), [Some(a), Some(b)]) => self.arithmetic(*op, a, b, ty),
            (ExprKind::Min(..), [Some(a), Some(b)]) => {
                Some(self.extreme(BinaryOp::LessEqual, a, b))
            }
            (ExprKind::Max(..), [Some(a), Some(b)]) => {
                Some(self.extreme(BinaryOp::GreaterEqual, a, b))
            }
            (ExprKind::Select(_), [condition, Some(a), Some(b)]) => {
                Some(match self.truth(condition) {
                    Some(true) => a.clone(),
                    Some(false) => b.clone(),
                    None => self.fresh(hull(self.range(a), self.range(b))).into(),
                })
            }
            _ => None,
        };
        Some(match exact {
            Some(exact) => self.wrapped(exact, ty, limits),
            None => self.fresh(limits).into(),
        })
    }

    pub fn read(&mut self, variable: VariableId, pool: &Pool) -> Option<Affine> {
        if let Some(value) = self.state.variables.get(&variable) {
            return Some(value.clone());
        }
        let value = Affine::from(self.fresh(limits_of(pool.variables[variable].ty)?));
        self.set(variable, Some(value.clone()), pool);
        Some(value)
    }

    fn wrapped(&mut self, exact: Affine, ty: Type, limits: Interval) -> Affine {
        let (least, greatest) = self.range(&exact);
        match (exact.as_constant(), ty.integer()) {
            (Some(constant), Some(scalar)) => Type::wrap(scalar, constant).into(),
            _ if limits.0 <= least && greatest <= limits.1 => exact,
            _ => self.defined(Definition::Wrapped(exact, ty), limits),
        }
    }

    fn test(&mut self, outcome: Option<bool>) -> Affine {
        match outcome {
            Some(holds) => i128::from(holds).into(),
            None => self.fresh((0, 1)).into(),
        }
    }

    /// Whether a value is not zero, if that is known.
    pub fn truth(&self, value: &Option<Affine>) -> Option<bool> {
        self.compare(BinaryOp::NotEqual, value.as_ref()?, &0.into())
    }

    fn logical(&mut self, op: BinaryOp, a: &Option<Affine>, b: &Option<Affine>) -> Affine {
        let decisive = Some(op == BinaryOp::Or);
        let outcome = match (self.truth(a), self.truth(b)) {
            (a, b) if a == decisive || b == decisive => decisive,
            (a, b) => a.and(b),
        };
        self.test(outcome)
    }

    /// The outcome of a comparison, if that is known.
    pub fn compare(&self, op: BinaryOp, a: &Affine, b: &Affine) -> Option<bool> {
        let (least, greatest) = self.range(&a.minus(b)?);
        let (always, never) = match op {
            BinaryOp::Less => (greatest < 0, least >= 0),
            BinaryOp::LessEqual => (greatest <= 0, least > 0),
            BinaryOp::Greater => (least > 0, greatest <= 0),
            BinaryOp::GreaterEqual => (least >= 0, greatest < 0),
            BinaryOp::Equal => ((least, greatest) == (0, 0), least > 0 || greatest < 0),
            _ => (least > 0 || greatest < 0, (least, greatest) == (0, 0)),
        };
        (always || never).then_some(always)
    }

    /// `a` if it compares so with `b`, and else `b`.
    fn extreme(&mut self, op: BinaryOp, a: &Affine, b: &Affine) -> Affine {
        let (x, y) = (self.range(a), self.range(b));
        match (self.compare(op, a, b), self.compare(op, b, a)) {
            (Some(true), _) => a.clone(),
            (_, Some(true)) => b.clone(),
            _ if op == BinaryOp::LessEqual => self.defined(
                Definition::Min(a.clone(), b.clone()),
                (x.0.min(y.0), x.1.min(y.1)),
            ),
            _ => self.defined(
                Definition::Max(a.clone(), b.clone()),
                (x.0.max(y.0), x.1.max(y.1)),
            ),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, a: &Affine, b: &Affine, ty: Type) -> Option<Affine> {
        let bits = 8 * i128::from(ty.integer()?.size());
        let is_natural = self.range(a).0 >= 0;
        match (op, self.constant(a), self.constant(b)) {
            (BinaryOp::Add, ..) => a.plus_times(b, 1),
            (BinaryOp::Subtract, ..) => a.minus(b),
            (BinaryOp::Multiply, _, Some(factor)) => a.times(factor),
            (BinaryOp::Multiply, Some(factor), _) => b.times(factor),
            (BinaryOp::Multiply, ..) => self.product(a, b),
            (BinaryOp::ShiftLeft, _, Some(by)) if (0..bits).contains(&by) => a.times(1 << by),
            (BinaryOp::ShiftRight, _, Some(by)) if (0..bits).contains(&by) => {
                self.floor(a, 1 << by)
            }
            (BinaryOp::Divide, _, Some(by @ 1..)) if is_natural => self.floor(a, by),
            (BinaryOp::Remainder, _, Some(by @ 1..)) if is_natural => self.modulo(a, by),
            (BinaryOp::BitAnd, Some(a), Some(b)) => Some((a & b).into()),
            (BinaryOp::BitOr, Some(a), Some(b)) => Some((a | b).into()),
            (BinaryOp::BitXor, Some(a), Some(b)) => Some((a ^ b).into()),
            (BinaryOp::BitAnd, _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                self.modulo(a, mask + 1)
            }
            _ => Some(self.defined(
                Definition::Operation(op, a.clone(), b.clone(), ty),
                limits_of(ty)?,
            )),
        }
    }

    fn product(&mut self, a: &Affine, b: &Affine) -> Option<Affine> {
        let (x, y) = (self.range(a), self.range(b));
        let corners = [
            x.0.checked_mul(y.0)?,
            x.0.checked_mul(y.1)?,
            x.1.checked_mul(y.0)?,
            x.1.checked_mul(y.1)?,
        ];
        let range = (*corners.iter().min()?, *corners.iter().max()?);
        Some(self.defined(Definition::Product(a.clone(), b.clone()), range))
    }

    /// Common factors are cancelled, so that `4 * t` and `4 * t + 1` have one quotient by 8.
    pub fn floor(&mut self, value: &Affine, divisor: i128) -> Option<Affine> {
        let [whole, rest] = value.split(divisor);
        let common = rest.common_factor(divisor);
        let ([rest, _], divisor) = (rest.split(common), divisor / common);

        let (least, greatest) = self.range(&rest);
        let range = (least.div_euclid(divisor), greatest.div_euclid(divisor));
        let quotient = match range {
            (least, greatest) if least == greatest => least.into(),
            _ => self.defined(Definition::Floor(rest, divisor), range),
        };
        whole.plus_times(&quotient, 1)
    }

    /// A difference of two unknowns would lose the remainder's range, so that gets one of its own.
    fn modulo(&mut self, value: &Affine, divisor: i128) -> Option<Affine> {
        let quotient = self.floor(value, divisor)?;
        let exact = value.plus_times(&quotient, -divisor)?;
        if matches!(self.range(&exact), (0.., greatest) if greatest < divisor) {
            return Some(exact);
        }
        let [_, rest] = value.split(divisor);
        let common = rest.common_factor(divisor);
        let ([steps, within], count) = (rest.split(common), divisor / common);
        let definition =
            Definition::Operation(BinaryOp::Remainder, steps, count.into(), Type::Void);
        within.plus_times(&self.defined(definition, (0, count - 1)), common)
    }

    /// Narrows the ranges by what a condition says on the path where it has this outcome.
    pub fn assume(&mut self, condition: ExprId, outcome: bool, pool: &Pool) {
        match *pool.kind(condition) {
            ExprKind::Unary(UnaryOp::Not, inner) => self.assume(inner, !outcome, pool),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                if outcome == (op == BinaryOp::And) =>
            {
                self.assume(a, outcome, pool);
                self.assume(b, outcome, pool);
            }
            ExprKind::Binary(op, a, b) if op.is_comparison() => {
                let operands = self.evaluate(a, pool).zip(self.evaluate(b, pool));
                if let Some(difference) = operands.and_then(|(a, b)| a.minus(&b)) {
                    self.assume_within(&difference, signs(op, outcome));
                }
            }
            _ => {}
        }
    }

    fn assume_within(&mut self, value: &Affine, (least, greatest): (Option<i128>, Option<i128>)) {
        let [(unknown, times)] = value.terms[..] else {
            return;
        };
        let [low, high] = match times {
            1.. => [least, greatest].map(|bound| bound.map(|bound| bound - value.constant)),
            _ => [greatest, least].map(|bound| bound.map(|bound| value.constant - bound)),
        };
        let least = low.map_or(ANY.0, |low| -(-low).div_euclid(times.abs()));
        self.narrow(
            unknown,
            (
                least,
                high.map_or(ANY.1, |high| high.div_euclid(times.abs())),
            ),
        );
    }
}

/// The bounds on `a - b` where `a op b` has this outcome.
fn signs(op: BinaryOp, outcome: bool) -> (Option<i128>, Option<i128>) {
    match (op, outcome) {
        (BinaryOp::Less, true) | (BinaryOp::GreaterEqual, false) => (None, Some(-1)),
        (BinaryOp::LessEqual, true) | (BinaryOp::Greater, false) => (None, Some(0)),
        (BinaryOp::Greater, true) | (BinaryOp::LessEqual, false) => (Some(1), None),
        (BinaryOp::GreaterEqual, true) | (BinaryOp::Less, false) => (Some(0), None),
        (BinaryOp::Equal, true) | (BinaryOp::NotEqual, false) => (Some(0), Some(0)),
        _ => (None, None),
    }
}
