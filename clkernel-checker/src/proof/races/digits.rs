//! The ways to read the difference of two offsets as two digits.

use std::cmp::Reverse;

use crate::proof::polynomial::{Atom, Polynomial};

/// `stride * high + low`. If that is zero and `low` is less than a stride from zero, both are zero.
pub struct Digits {
    pub stride: Polynomial,
    pub high: Polynomial,
    pub low: Polynomial,
}

/// One or two for each stride in it, the likeliest first. `varies` tells the atoms on which the
/// work-items may differ.
pub fn digits(difference: &Polynomial, varies: impl Fn(Atom) -> bool) -> Vec<Digits> {
    let mut all = Vec::new();
    for stride in strides(difference, varies) {
        let Some((high, low)) = difference.divided(&stride) else {
            continue;
        };
        // A constant that is left may be counted from the stride below it or from the one above.
        let carries = match stride.as_constant().map(|by| (by, low.constant())) {
            Some((by, left)) if left != 0 => {
                let below = left.div_euclid(by);
                let is_nearer = left.rem_euclid(by) <= by / 2;
                vec![
                    below + i128::from(!is_nearer),
                    below + i128::from(is_nearer),
                ]
            }
            // A mirrored index such as `size - 1 - i` needs its `size` in the low digit.
            None if high.constant() != 0 => vec![0, -high.constant().signum()],
            _ => vec![0],
        };
        all.extend(carries.into_iter().filter_map(|carry| {
            Some(Digits {
                high: high.plus(&carry.into())?,
                low: low.minus(&stride.times(&carry.into())?)?,
                stride: stride.clone(),
            })
        }));
    }
    all
}

/// Small strides come first, since their low digits are the quickest to bound. Among arguments,
/// a later one is usually the stride of an outer dimension.
fn strides(difference: &Polynomial, varies: impl Fn(Atom) -> bool) -> Vec<Polynomial> {
    let mut strides = Vec::new();
    for (varying, factor) in difference.factors(varies) {
        let stride = if factor.looks_positive() {
            factor
        } else {
            factor.negated()
        };
        let is_stride = !varying.atoms().is_empty() && stride.as_constant() != Some(1);
        if is_stride && !strides.contains(&stride) {
            strides.push(stride);
        }
    }
    strides.sort_by_key(|stride| {
        let (product, coefficient) = stride.terms()[0];
        (product.atoms().len(), Reverse(product), coefficient)
    });
    strides
}
