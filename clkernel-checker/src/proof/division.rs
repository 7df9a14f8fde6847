//! Division, shifts and masks, whose results are atoms with bounds.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::BinaryOp;

use super::atom::{Known, Meaning, Range};
use super::condition::Condition;
use super::path::Computation;
use super::polynomial::Polynomial;
use super::value::Integer;
use super::walk::Walker;
use crate::ir::Type;

/// How a quotient of a negative number is rounded.
#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    TowardZero,
    Down,
}

impl Walker<'_> {
    /// `/` or `%` on exact integers.
    pub fn divide(&mut self, op: BinaryOp, a: Integer, b: Integer, scalar: Scalar) -> Integer {
        match op {
            BinaryOp::Divide => self.quotient(a, b, Rounding::TowardZero, scalar),
            _ => self.remainder(a, b, Rounding::TowardZero, scalar),
        }
    }

    pub fn shift(
        &mut self,
        op: BinaryOp,
        value: Integer,
        count: Integer,
        scalar: Scalar,
    ) -> Option<Integer> {
        let factor = self.power_of_two(&count, 8 * i128::from(scalar.size()));
        if op == BinaryOp::ShiftLeft {
            return self.ring(BinaryOp::Multiply, value, factor?, scalar, None);
        }

        let value = self.make_exact(value, scalar);
        if let Some(factor) = factor {
            return Some(self.quotient(value, factor, Rounding::Down, scalar));
        }
        let (least, greatest) = self.range(&value, scalar);
        let shifted = self.new_atom((least.min(0), greatest.max(0)));
        self.keep_within(&shifted, &value);
        Some(Integer::exactly(shifted))
    }

    /// What a shift multiplies by, if the host knows it.
    fn power_of_two(&mut self, count: &Integer, bits: i128) -> Option<Integer> {
        if let Some(constant) = count.polynomial.as_constant() {
            return Some(Integer::provided(
                1i128 << constant.rem_euclid(bits),
                count.provided,
            ));
        }
        if !count.polynomial.is_known() {
            return None;
        }
        let unmasked = [
            self.at_least(count, 0),
            self.at_most_zero(Some(count.polynomial.shifted(1 - bits))),
        ];
        let provided = self.solver.conditions.all(unmasked);
        let power = Known::PowerOfTwo(count.polynomial.clone());
        let power = self.solver.atoms.known(power, (1, 1 << 63));
        (provided != Condition::FALSE).then(|| Integer::provided(power, provided))
    }

    /// The conditions that the divisor is positive, and that the quotient is also rounded down.
    fn regular(&mut self, a: &Integer, b: &Integer, rounding: Rounding) -> [Condition; 2] {
        let positive = self.at_least(b, 1);
        let positive = self.both(positive, a.provided);
        let down = match rounding {
            Rounding::Down => Condition::TRUE,
            Rounding::TowardZero => self.at_least(a, 0),
        };
        [positive, self.both(positive, down)]
    }

    fn quotient(&mut self, a: Integer, b: Integer, rounding: Rounding, scalar: Scalar) -> Integer {
        let op = if rounding == Rounding::Down {
            BinaryOp::ShiftRight
        } else {
            BinaryOp::Divide
        };

        self.memoized(
            Computation::Binary(op, a.clone(), b.clone(), scalar),
            |walker| {
                let [positive, down] = walker.regular(&a, &b, rounding);
                if a.polynomial.is_known() && b.polynomial.is_known() && down != Condition::FALSE {
                    let quotient = walker.solver.atoms.floor(&a.polynomial, &b.polynomial);
                    return Integer::provided(quotient, down);
                }

                let (least, greatest) = walker.range(&a, scalar);
                let range = match b.as_constant() {
                    Some(by @ 1..) => (
                        least.div_euclid(by),
                        (greatest / by).max(greatest.div_euclid(by)),
                    ),
                    _ if scalar.is_unsigned() => (0, greatest),
                    _ => Type::limits(scalar),
                };
                let quotient = walker.new_atom(range);

                // `b * quotient - a`, which lies between `1 - b` and 0 if it is rounded down.
                let excess = quotient
                    .times(&b.polynomial)
                    .and_then(|p| p.minus(&a.polynomial));
                let room = b.polynomial.shifted(-1);
                let atoms = &mut walker.solver.atoms;
                atoms.bound(
                    excess.as_ref().and_then(|e| e.negated().minus(&room)),
                    positive,
                );
                if down == Condition::FALSE {
                    atoms.bound(excess.and_then(|excess| excess.minus(&room)), positive);
                } else {
                    atoms.bound(excess, down);
                }
                if b.as_constant().is_none() {
                    let natural = walker.at_least(&a, 0);
                    let natural = walker.both(natural, positive);
                    walker.solver.atoms.bound(Some(quotient.negated()), natural);
                    if !b.polynomial.is_known() {
                        walker
                            .solver
                            .atoms
                            .bound(quotient.minus(&a.polynomial), natural);
                    }
                }
                Integer::exactly(quotient)
            },
        )
    }

    fn remainder(&mut self, a: Integer, b: Integer, rounding: Rounding, scalar: Scalar) -> Integer {
        let op = if rounding == Rounding::Down {
            BinaryOp::BitAnd
        } else {
            BinaryOp::Remainder
        };

        self.memoized(
            Computation::Binary(op, a.clone(), b.clone(), scalar),
            |walker| {
                let positive = walker.at_least(&b, 1);
                let quotient = walker.quotient(a.clone(), b.clone(), rounding, scalar);
                let taken = quotient.polynomial.times(&b.polynomial);
                let left = taken.and_then(|taken| a.polynomial.minus(&taken));
                let equal = walker
                    .solver
                    .conditions
                    .all([positive, a.provided, quotient.provided]);
                if let Some(left) = left.as_ref().filter(|left| left.as_constant().is_some()) {
                    return Integer::provided(left.clone(), equal);
                }

                let natural = match walker.range(&a, scalar) {
                    _ if rounding == Rounding::Down => Condition::TRUE,
                    (0.., _) => Condition::TRUE,
                    _ => walker.at_least(&a, 0),
                };
                let (least, greatest) = match b.as_constant() {
                    Some(by @ 1..) => (1 - by, by - 1),
                    _ => Type::limits(scalar),
                };
                let least = if natural == Condition::TRUE { 0 } else { least };
                let meaning = left.clone().map_or(Meaning::Bounded, |left| {
                    Meaning::Remainder(Integer::provided(left, equal))
                });
                let remainder = walker.solver.atoms.unknown((least, greatest), meaning);
                let remainder = Polynomial::from(remainder);

                let room = b.polynomial.shifted(-1);
                let excess = left.and_then(|left| remainder.minus(&left));
                let atoms = &mut walker.solver.atoms;
                atoms.bound(remainder.minus(&room), positive);
                atoms.bound(Some(remainder.negated()), natural);
                if natural == Condition::FALSE {
                    atoms.bound(remainder.negated().minus(&room), positive);
                }
                atoms.bound(excess.as_ref().map(Polynomial::negated), equal);
                atoms.bound(excess, equal);
                Integer::exactly(remainder)
            },
        )
    }

    /// `&`, `|` or `^` on exact integers.
    pub fn bitwise(&mut self, op: BinaryOp, a: Integer, b: Integer, scalar: Scalar) -> Integer {
        match (op, a.as_constant(), b.as_constant()) {
            (BinaryOp::BitAnd, Some(a), Some(b)) => return Integer::exactly(a & b),
            (BinaryOp::BitOr, Some(a), Some(b)) => return Integer::exactly(a | b),
            (_, Some(a), Some(b)) => return Integer::exactly(a ^ b),
            (_, Some(_), None) => return self.bitwise(op, b, a, scalar),
            (BinaryOp::BitAnd, _, Some(mask)) => {
                if let Some(masked) = self.masked(&a, mask, scalar) {
                    return masked;
                }
            }
            _ => {}
        }

        let (first, second) = (self.range(&a, scalar), self.range(&b, scalar));
        let is_truth = |(least, greatest): Range| least >= 0 && greatest <= 1;
        if op != BinaryOp::BitXor && is_truth(first) && is_truth(second) {
            return self.combine(op == BinaryOp::BitAnd, a, b);
        }
        self.memoized(
            Computation::Bits(op, a.clone(), b.clone(), scalar),
            |walker| {
                let result = match op {
                    BinaryOp::BitAnd => walker.and([&a, &b], [first, second], scalar),
                    _ => walker.or(op, [&a, &b], [first, second], scalar),
                };
                Integer::exactly(result)
            },
        )
    }

    /// A mask of only low bits takes a remainder, and one of all the others takes it away.
    fn masked(&mut self, value: &Integer, mask: i128, scalar: Scalar) -> Option<Integer> {
        let is_power = |n: i128| n > 0 && n.count_ones() == 1;
        if is_power(mask + 1) {
            let modulus = Integer::exactly(mask + 1);
            return Some(self.remainder(value.clone(), modulus, Rounding::Down, scalar));
        }
        let unit = Some(Type::wrap(scalar, -mask)).filter(|&unit| is_power(unit))?;
        let units = self.quotient(
            value.clone(),
            Integer::exactly(unit),
            Rounding::Down,
            scalar,
        );
        Some(Integer::provided(
            units.polynomial.times(&unit.into())?,
            units.provided,
        ))
    }

    fn and(&mut self, operands: [&Integer; 2], ranges: [Range; 2], scalar: Scalar) -> Polynomial {
        let natural = ranges.iter().filter(|range| range.0 >= 0);
        let greatest = natural.map(|range| range.1).min();
        let result = self.new_atom(greatest.map_or(Type::limits(scalar), |greatest| (0, greatest)));
        for operand in operands {
            self.keep_within(&result, operand);
        }
        result
    }

    fn or(
        &mut self,
        op: BinaryOp,
        [a, b]: [&Integer; 2],
        [first, second]: [Range; 2],
        scalar: Scalar,
    ) -> Polynomial {
        let range = match first.0.min(second.0) {
            0.. => (
                0,
                (first.1.max(second.1) as u128 + 1).next_power_of_two() as i128 - 1,
            ),
            _ => Type::limits(scalar),
        };
        let result = self.new_atom(range);

        let natural = [self.at_least(a, 0), self.at_least(b, 0)];
        let natural = self.solver.conditions.all(natural);
        let atoms = &mut self.solver.atoms;
        atoms.bound(
            a.polynomial
                .plus(&b.polynomial)
                .and_then(|sum| result.minus(&sum)),
            natural,
        );
        if op == BinaryOp::BitOr {
            atoms.bound(a.polynomial.minus(&result), natural);
        }
        if range.0 < 0 {
            atoms.bound(Some(result.negated()), natural);
        }
        result
    }

    fn new_atom(&mut self, range: Range) -> Polynomial {
        self.solver.atoms.unknown(range, Meaning::Bounded).into()
    }

    /// Notes that an atom lies between 0 and `limit`, where that is not negative.
    fn keep_within(&mut self, atom: &Polynomial, limit: &Integer) {
        let natural = self.at_least(limit, 0);
        self.solver
            .atoms
            .bound(atom.minus(&limit.polynomial), natural);
        self.solver.atoms.bound(Some(atom.negated()), natural);
    }
}
