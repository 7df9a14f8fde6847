//! Arithmetic on a launch's inputs, as a list of steps that the host runs in order.

use nanoserde::{DeBin, SerBin};

/// Stands for a result that overflowed or has no value. No test holds of it.
pub(crate) const UNDEFINED: i128 = i128::MIN;

/// Each step fills the next slot. The inputs come first.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Formula {
    pub steps: Vec<Operation>,
}

/// A step, with the slots of its operands. A test gives 1 or 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Operation {
    Constant(i128),
    Sum(Sum),
    Multiply(u32, u32),
    /// Rounded down, by a positive divisor.
    Floor(u32, u32),
    Least(u32, u32),
    Greatest(u32, u32),
    /// Two to a power below 64.
    PowerOfTwo(u32),
    AtMostZero(Sum),
    Both(u32, u32),
    Either(u32, u32),
}

/// A constant, and so many times each slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Sum {
    pub constant: i128,
    pub terms: Vec<(u32, i128)>,
}

impl Formula {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn evaluate(&self, slots: &mut [i128], inputs: usize) {
        for (index, step) in self.steps.iter().enumerate() {
            slots[inputs + index] = step.evaluate(slots).unwrap_or(UNDEFINED);
        }
    }
}

impl Operation {
    pub fn operands_mut(&mut self) -> Vec<&mut u32> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::PowerOfTwo(a) => vec![a],
            Self::Sum(sum) | Self::AtMostZero(sum) => {
                sum.terms.iter_mut().map(|(slot, _)| slot).collect()
            }
            Self::Multiply(a, b)
            | Self::Floor(a, b)
            | Self::Least(a, b)
            | Self::Greatest(a, b)
            | Self::Both(a, b)
            | Self::Either(a, b) => vec![a, b],
        }
    }

    fn evaluate(&self, slots: &[i128]) -> Option<i128> {
        let number = |slot: u32| Some(slots[slot as usize]).filter(|&value| value != UNDEFINED);
        let holds = |slot: u32| slots[slot as usize] == 1;

        match *self {
            Self::Constant(value) => Some(value),
            Self::Sum(ref sum) => sum.evaluate(slots),
            Self::Multiply(a, b) => product(slots[a as usize], slots[b as usize]),
            Self::Floor(a, b) => Some(number(a)?.div_euclid(number(b).filter(|&b| b > 0)?)),
            Self::Least(a, b) => Some(number(a)?.min(number(b)?)),
            Self::Greatest(a, b) => Some(number(a)?.max(number(b)?)),
            Self::PowerOfTwo(a) => number(a).filter(|a| (0..64).contains(a)).map(|a| 1 << a),
            Self::AtMostZero(ref sum) => Some(matches!(sum.evaluate(slots), Some(..=0)).into()),
            Self::Both(a, b) => Some((holds(a) && holds(b)).into()),
            Self::Either(a, b) => Some((holds(a) || holds(b)).into()),
        }
    }
}

impl Sum {
    #[inline]
    fn evaluate(&self, slots: &[i128]) -> Option<i128> {
        let add = |sum: i128, &(slot, times): &(u32, i128)| {
            sum.checked_add(product(slots[slot as usize], times)?)
        };
        self.terms.iter().try_fold(self.constant, add)
    }
}

/// Nearly all factors have 64 bits, and testing those for overflow would take most of a launch's proof.
#[inline]
fn product(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => wide_product(a, b),
    }
}

#[cold]
fn wide_product(a: i128, b: i128) -> Option<i128> {
    a.checked_mul(b)
        .filter(|_| a != UNDEFINED && b != UNDEFINED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_exact_or_undefined() {
        let sum = |slot, times| {
            let (constant, terms) = (1, vec![(0, times)]);
            Sum { constant, terms }.evaluate(&[slot])
        };
        assert_eq!(sum(-3, 4), Some(-11));
        assert_eq!(sum(i64::MIN.into(), i64::MIN.into()), Some((1 << 126) + 1));
        assert_eq!(sum(1 << 64, -2), Some(1 - (1 << 65)));
        assert_eq!(sum(1 << 64, 1 << 63), None);
        assert_eq!(sum(i128::MAX, 1), None);
        assert_eq!(sum(UNDEFINED, 1), None);
        assert_eq!(sum(UNDEFINED, 0), None);
    }
}
