//! Integers as sums of multiples of unknowns.

/// An integer of which only a range is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unknown(pub(super) u32);

/// The least and the greatest value.
pub type Interval = (i128, i128);

/// An exact integer, which never wraps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Affine {
    pub constant: i128,
    /// In the order of the unknowns, with no coefficient of zero.
    pub terms: Vec<(Unknown, i128)>,
}

impl From<i128> for Affine {
    fn from(constant: i128) -> Self {
        Self {
            constant,
            terms: Vec::new(),
        }
    }
}

impl From<Unknown> for Affine {
    fn from(unknown: Unknown) -> Self {
        Self {
            constant: 0,
            terms: vec![(unknown, 1)],
        }
    }
}

impl Affine {
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`, unless that overflows.
    pub fn plus_times(&self, other: &Self, factor: i128) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum
            .constant
            .checked_add(other.constant.checked_mul(factor)?)?;
        for &(unknown, coefficient) in &other.terms {
            let more = coefficient.checked_mul(factor)?;
            match sum.terms.binary_search_by_key(&unknown, |term| term.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(more)?,
                Err(at) => sum.terms.insert(at, (unknown, more)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(sum)
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus_times(self, factor)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_times(other, -1)
    }

    /// How much it changes, given [`Values::slopes`](super::Values::slopes).
    pub fn slope(&self, slopes: &[f64]) -> f64 {
        let terms = self.terms.iter();
        terms
            .map(|&(unknown, times)| slopes[unknown.0 as usize] * times as f64)
            .sum()
    }

    /// The greatest number that divides `limit` and every coefficient.
    pub fn common_factor(&self, limit: i128) -> i128 {
        self.terms
            .iter()
            .fold(limit, |common, term| gcd(common, term.1.abs()))
    }

    /// Gives `[quotient, rest]`. The quotient has the terms that `divisor` divides.
    pub fn split(&self, divisor: i128) -> [Self; 2] {
        let (whole, other): (Vec<_>, Vec<_>) =
            self.terms.iter().partition(|term| term.1 % divisor == 0);
        let quotient = Self {
            constant: self.constant.div_euclid(divisor),
            terms: whole
                .into_iter()
                .map(|(unknown, times)| (unknown, times / divisor))
                .collect(),
        };
        [
            quotient,
            Self {
                constant: self.constant.rem_euclid(divisor),
                terms: other,
            },
        ]
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
