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
                let mut factors = product.atoms().iter().map(|&atom| from_least(atom, atoms));
                sum.plus(&factors.try_fold(Polynomial::from(*coefficient), |a, b| a.times(&b))?)
            });
    shifted.is_some_and(|shifted| {
        shifted.constant() > 0 && shifted.terms().iter().all(|term| term.1 > 0)
    })
}

fn from_least(atom: Atom, atoms: &Atoms) -> Polynomial {
    let least = match atoms.definition(atom) {
        Known::Input(Input::GlobalOffset(_)) => return 0.into(),
        Known::Input(Input::GlobalSize(_)) => 8,
        Known::Input(_) => 4,
        _ => 2,
    };
    Polynomial::from(atom).shifted(least.min(atoms.range_of(atom).1))
}
