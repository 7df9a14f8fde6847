//! Tells the conditions that only a degenerate launch meets.
//!
//! Any kernel is free of races if it has one work-item, or if its loops never run. Such a condition
//! is true, but it would hide the useful ones from the search, and mislead `clkernel check`.

use crate::Input;
use crate::proof::atom::{Atoms, Known};
use crate::proof::polynomial::{Atom, Polynomial};

/// Whether `goal <= 0` fails as soon as no number in it is tiny.
pub fn is_degenerate(goal: &Polynomial, atoms: &Atoms) -> bool {
    // With each atom counted from its least ordinary value, none is negative.
    let shifted =
        goal.terms()
            .iter()
            .try_fold(Polynomial::default(), |sum, (product, coefficient)| {
                let mut factors = product
                    .atoms()
                    .iter()
                    .map(|&atom| from_least(atom, goal, atoms));
                sum.plus(&factors.try_fold(Polynomial::from(*coefficient), |a, b| a.times(&b?))?)
            });
    shifted.is_some_and(|shifted| {
        shifted.constant() > 0 && shifted.terms().iter().all(|term| term.1 > 0)
    })
}

fn from_least(atom: Atom, goal: &Polynomial, atoms: &Atoms) -> Option<Polynomial> {
    let least = match atoms.definition(atom) {
        Known::Input(Input::GlobalOffset(_)) => return Some(0.into()),
        Known::Floor(dividend, divisor) => {
            match (atoms.usual_range(dividend), divisor.as_constant()) {
                ((low, high), Some(by @ 1..)) if low == high => {
                    return Some(low.div_euclid(by).into());
                }
                _ => 2,
            }
        }
        &Known::Input(Input::GlobalSize(dimension)) => {
            let group = Known::Input(Input::LocalSize(dimension));
            match goal.atoms().find(|&it| *atoms.definition(it) == group) {
                Some(group) => {
                    let two_groups = from_least(group, goal, atoms)?.times(&2.into())?;
                    return two_groups.plus(&atom.into());
                }
                None => 8,
            }
        }
        Known::Input(_) => 4,
        _ => 2,
    };
    Some(Polynomial::from(atom).shifted(least.min(atoms.range_of(atom).1)))
}
