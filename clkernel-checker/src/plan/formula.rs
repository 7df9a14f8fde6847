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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Operation {
    Constant(i128),
    Add(u32, u32),
    Multiply(u32, u32),
    /// Rounded down, by a positive divisor.
    Floor(u32, u32),
    Least(u32, u32),
    Greatest(u32, u32),
    /// Two to a power below 64.
    PowerOfTwo(u32),
    AtMostZero(u32),
    Both(u32, u32),
    Either(u32, u32),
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
            Self::PowerOfTwo(a) | Self::AtMostZero(a) => vec![a],
            Self::Add(a, b)
            | Self::Multiply(a, b)
            | Self::Floor(a, b)
            | Self::Least(a, b)
            | Self::Greatest(a, b)
            | Self::Both(a, b)
            | Self::Either(a, b) => vec![a, b],
        }
    }

    fn evaluate(self, slots: &[i128]) -> Option<i128> {
        let number = |slot: u32| Some(slots[slot as usize]).filter(|&value| value != UNDEFINED);
        let holds = |slot: u32| slots[slot as usize] == 1;

        match self {
            Self::Constant(value) => Some(value),
            Self::Add(a, b) => number(a)?.checked_add(number(b)?),
            Self::Multiply(a, b) => number(a)?.checked_mul(number(b)?),
            Self::Floor(a, b) => Some(number(a)?.div_euclid(number(b).filter(|&b| b > 0)?)),
            Self::Least(a, b) => Some(number(a)?.min(number(b)?)),
            Self::Greatest(a, b) => Some(number(a)?.max(number(b)?)),
            Self::PowerOfTwo(a) => number(a).filter(|a| (0..64).contains(a)).map(|a| 1 << a),
            Self::AtMostZero(a) => Some(number(a).is_some_and(|a| a <= 0).into()),
            Self::Both(a, b) => Some((holds(a) && holds(b)).into()),
            Self::Either(a, b) => Some((holds(a) || holds(b)).into()),
        }
    }
}
