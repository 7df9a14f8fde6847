//! Operators on symbolic integers of a fixed width.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{BinaryOp, UnaryOp};

use super::atom::{Case, Fact, Known, Meaning, Range};
use super::condition::Condition;
use super::path::Computation;
use super::polynomial::Polynomial;
use super::value::{Integer, Value};
use super::walk::Walker;
use crate::ir::{ExprId, Type};

/// A longer sum is unlikely to be an index, and is not followed.
const TERMS: usize = 12;

impl Walker<'_> {
    /// An integer value, right in its low bits.
    pub fn modular(&mut self, value: &Value, scalar: Scalar) -> Integer {
        match value {
            Value::Integer(integer) => Integer::clone(integer),
            _ => Integer::exactly(
                self.solver
                    .atoms
                    .unknown(Type::limits(scalar), Meaning::Data),
            ),
        }
    }

    pub fn exact(&mut self, value: &Value, scalar: Scalar) -> Integer {
        let modular = self.modular(value, scalar);
        self.make_exact(modular, scalar)
    }

    /// Makes an integer exact: by the condition that it has not wrapped, or else as a new atom.
    pub fn make_exact(&mut self, value: Integer, scalar: Scalar) -> Integer {
        if value.exact {
            return value;
        }
        if let Some(constant) = value.polynomial.as_constant() {
            return Integer::provided(Type::wrap(scalar, constant), value.provided);
        }
        self.memoized(Computation::Wrap(value.clone(), scalar), |walker| {
            let fits = walker.fits(&value, scalar);
            let usual = walker.solver.conditions.is_usual(fits);
            let unwrapped = Integer::provided(value.polynomial.clone(), fits);

            // A narrow type is often meant to wrap, and its own range is worth keeping.
            let meaning = match usual {
                true if fits == Condition::TRUE || scalar.size() >= 4 => return unwrapped,
                true => Meaning::Equals(unwrapped),
                false if walker.solver.atoms.depends_on_data(&value.polynomial) => Meaning::Data,
                false => Meaning::Bounded,
            };
            Integer::exactly(walker.solver.atoms.unknown(Type::limits(scalar), meaning))
        })
    }

    /// The result of the same computation earlier on this path. Operands with equal polynomials
    /// may still differ where their conditions fail, so it is valid only where those hold.
    pub fn earlier_result(&mut self, computation: &Computation) -> Option<Integer> {
        let is_same = |entry: &&(Computation, Integer)| entry.0 == *computation;
        let mut result = self.path.computed.recent().find(is_same)?.1.clone();
        for operand in computation.operands().unwrap_or_default() {
            result.provided = self.both(result.provided, operand.provided);
        }
        Some(result)
    }

    /// The condition that an integer's polynomial is its value.
    pub fn fits(&mut self, value: &Integer, scalar: Scalar) -> Condition {
        let (least, greatest) = Type::limits(scalar);
        let below = self.at_most_zero(Some(value.polynomial.shifted(-greatest)));
        if below == Condition::FALSE {
            return below;
        }
        let above = self.at_least(value, least);
        self.both(below, above)
    }

    /// What an exact integer lies within, whether or not its condition holds.
    pub fn range(&self, value: &Integer, scalar: Scalar) -> Range {
        let (least, greatest) = Type::limits(scalar);
        if value.provided != Condition::TRUE {
            return (least, greatest);
        }
        let range = self.solver.atoms.range(&value.polynomial);
        (
            range.0.clamp(least, greatest),
            range.1.clamp(least, greatest),
        )
    }

    pub fn memoized(
        &mut self,
        computation: Computation,
        compute: impl FnOnce(&mut Self) -> Integer,
    ) -> Integer {
        if let Some(value) = self.earlier_result(&computation) {
            return value;
        }
        let since = self.solver.atoms.next();
        let value = compute(self);
        if let Some(operands) = computation.operands() {
            let operands = operands.into_iter().cloned().collect();
            self.solver.atoms.derive(&value.polynomial, since, operands);
        }
        self.path.computed.push((computation, value.clone()));
        value
    }

    pub fn convert(&mut self, value: Integer, from: Scalar, to: Scalar) -> Integer {
        let mut value = if to.size() > from.size() {
            self.make_exact(value, from)
        } else {
            value
        };

        let (least, greatest) = Type::limits(to);
        let within = |(low, high): Range| least <= low && high <= greatest;
        value.exact = value.exact && within(Type::limits(from))
            || within(self.solver.atoms.range(&value.polynomial));
        if to.is_unsigned() {
            value
        } else {
            self.unwrapped(value, to).0
        }
    }

    /// The same integer, made exact if it usually does not wrap, and the condition for that.
    fn unwrapped(&mut self, value: Integer, scalar: Scalar) -> (Integer, Condition) {
        if value.exact || scalar.size() < 4 {
            let provided = if value.exact {
                value.provided
            } else {
                Condition::FALSE
            };
            return (value, provided);
        }
        let fits = self.fits(&value, scalar);
        if self.solver.conditions.is_usual(fits) {
            (Integer::provided(value.polynomial, fits), fits)
        } else {
            (value, Condition::FALSE)
        }
    }

    pub fn unary(
        &mut self,
        op: UnaryOp,
        value: Integer,
        scalar: Scalar,
        id: Option<ExprId>,
    ) -> Option<Integer> {
        let with = |constant| Integer::exactly(Type::wrap(scalar, constant));
        match op {
            UnaryOp::Plus => Some(value),
            UnaryOp::Negate => self.binary(BinaryOp::Subtract, with(0), value, scalar, id),
            UnaryOp::Complement => self.binary(BinaryOp::Subtract, with(-1), value, scalar, None),
            UnaryOp::Not => self.binary(BinaryOp::Equal, value, with(0), scalar, None),
        }
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: Integer,
        right: Integer,
        scalar: Scalar,
        id: Option<ExprId>,
    ) -> Option<Integer> {
        if matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply) {
            return self.ring(op, left, right, scalar, id);
        }
        let (left, right) = (
            self.make_exact(left, scalar),
            self.make_exact(right, scalar),
        );
        match op {
            BinaryOp::Divide | BinaryOp::Remainder => {
                let defined = self.at_least(&right, 1);
                self.note_arithmetic(id, defined);
                Some(self.divide(op, left, right, scalar))
            }
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                Some(self.bitwise(op, left, right, scalar))
            }
            _ => op.is_comparison().then(|| self.compare(op, left, right)),
        }
    }

    /// Adds, subtracts or multiplies. The low bits of the result need only those of the operands.
    pub fn ring(
        &mut self,
        op: BinaryOp,
        left: Integer,
        right: Integer,
        scalar: Scalar,
        id: Option<ExprId>,
    ) -> Option<Integer> {
        let polynomial = match op {
            BinaryOp::Add => left.polynomial.plus(&right.polynomial),
            BinaryOp::Subtract => left.polynomial.minus(&right.polynomial),
            _ => left.polynomial.times(&right.polynomial),
        };
        let Some(polynomial) = polynomial.filter(|p| p.terms().len() <= TERMS) else {
            self.note_arithmetic(id, Condition::FALSE);
            return None;
        };

        let (least, greatest) = Type::limits(scalar);
        let (low, high) = self.solver.atoms.range(&polynomial);
        let result = Integer {
            polynomial,
            provided: self.both(left.provided, right.provided),
            exact: least <= low && high <= greatest,
        };
        if scalar.is_unsigned() {
            return Some(result);
        }
        let (result, fits) = self.unwrapped(result, scalar);
        self.note_arithmetic(
            id,
            if left.exact && right.exact {
                fits
            } else {
                Condition::FALSE
            },
        );
        Some(result)
    }

    fn note_arithmetic(&mut self, id: Option<ExprId>, defined: Condition) {
        if let Some(id) = id {
            let earlier = self.findings.arithmetic.get(&id).copied();
            let defined = self.both(earlier.unwrap_or(Condition::TRUE), defined);
            self.findings.arithmetic.insert(id, defined);
        }
    }

    fn compare(&mut self, op: BinaryOp, left: Integer, right: Integer) -> Integer {
        let Some((a, b)) = left.as_constant().zip(right.as_constant()) else {
            let meaning = Meaning::Test(op, left, right);
            return Integer::exactly(self.solver.atoms.unknown((0, 1), meaning));
        };
        Integer::exactly(i128::from(match op {
            BinaryOp::Less => a < b,
            BinaryOp::LessEqual => a <= b,
            BinaryOp::Greater => a > b,
            BinaryOp::GreaterEqual => a >= b,
            BinaryOp::Equal => a == b,
            _ => a != b,
        }))
    }

    /// The greater or the lesser of two integers.
    pub fn extreme(&mut self, greater: bool, a: Integer, b: Integer, scalar: Scalar) -> Integer {
        let (a, b) = (self.make_exact(a, scalar), self.make_exact(b, scalar));
        let op = if greater {
            BinaryOp::Greater
        } else {
            BinaryOp::Less
        };

        self.memoized(
            Computation::Binary(op, a.clone(), b.clone(), scalar),
            |walker| {
                let pick = if greater { i128::max } else { i128::min };
                let pick = |[a, b]: [Range; 2]| (pick(a.0, b.0), pick(a.1, b.1));
                let provided = walker.both(a.provided, b.provided);

                if a.polynomial.is_known() && b.polynomial.is_known() {
                    let known = if greater {
                        Known::Greatest
                    } else {
                        Known::Least
                    };
                    let range = pick([&a, &b].map(|x| walker.solver.atoms.range(&x.polynomial)));
                    let extreme = walker
                        .solver
                        .atoms
                        .known(known(a.polynomial, b.polynomial), range);
                    return Integer::provided(extreme, provided);
                }

                // `short(x, y) <= 0` if `x` is the one to be picked.
                let short =
                    |x: &Polynomial, y: &Polynomial| if greater { y.minus(x) } else { x.minus(y) };
                let cases = [(&a, &b), (&b, &a)].map(|(picked, other)| {
                    let fact = |polynomial| Fact {
                        polynomial,
                        provided,
                    };
                    let facts =
                        Vec::from_iter(short(&picked.polynomial, &other.polynomial).map(fact));
                    Case {
                        value: picked.clone(),
                        facts,
                    }
                });
                let range = pick([&a, &b].map(|operand| walker.range(operand, scalar)));
                let atom = walker
                    .solver
                    .atoms
                    .unknown(range, Meaning::Cases(cases.into()))
                    .into();
                for operand in [&a, &b] {
                    walker
                        .solver
                        .atoms
                        .bound(short(&atom, &operand.polynomial), operand.provided);
                }
                Integer::exactly(atom)
            },
        )
    }

    /// `abs` of a signed integer, which is unsigned.
    pub fn magnitude(&mut self, value: Integer, scalar: Scalar) -> Integer {
        let value = self.make_exact(value, scalar);
        let (least, greatest) = self.range(&value, scalar);

        let cases = [value.polynomial.negated(), value.polynomial].map(|magnitude| Case {
            facts: vec![Fact {
                polynomial: magnitude.negated(),
                provided: value.provided,
            }],
            value: Integer::provided(magnitude, value.provided),
        });
        let range = (0, greatest.max(-least));
        Integer::exactly(
            self.solver
                .atoms
                .unknown(range, Meaning::Cases(cases.into())),
        )
    }
}
