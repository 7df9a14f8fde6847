//! What is known of each atom, wherever it is used.

use std::collections::HashMap;

use clkernel_syntax::typed::BinaryOp;

use super::condition::Condition;
use super::polynomial::{Atom, Polynomial};
use super::value::Integer;
use crate::Input;
use crate::ir::VariableId;

/// The least and the greatest value.
pub type Range = (i128, i128);

pub const UNBOUNDED: Range = (i128::MIN, i128::MAX);

/// `polynomial <= 0`, provided that a condition holds.
#[derive(Clone, Debug)]
pub struct Fact {
    pub polynomial: Polynomial,
    pub provided: Condition,
}

impl Fact {
    pub fn certain(polynomial: Polynomial) -> Self {
        Self {
            polynomial,
            provided: Condition::TRUE,
        }
    }

    pub fn twin(&self, agreed: &[Atom]) -> Self {
        Self {
            polynomial: self.polynomial.twin(agreed),
            provided: self.provided,
        }
    }
}

/// A number that can be worked out before the code in question runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Input(Input),
    /// What the device holds as it enters a loop.
    Entry(VariableId),
    /// It has a value only if the divisor is positive.
    Floor(Polynomial, Polynomial),
    Least(Polynomial, Polynomial),
    Greatest(Polynomial, Polynomial),
    /// It has a value only for powers from 0 to 63.
    PowerOfTwo(Polynomial),
}

/// A number that only the device learns.
pub struct Unknown {
    pub range: Range,
    /// Facts in which this is the newest atom.
    pub bounds: Vec<Fact>,
    pub meaning: Meaning,
    /// If it is a function of these, the same in every work-item.
    pub operands: Option<Vec<Integer>>,
}

#[derive(Clone)]
pub enum Meaning {
    /// Nothing is known beyond its bounds.
    Bounded,
    /// It comes from memory or from a float.
    Data,
    /// It equals this polynomial of older atoms, if its condition holds.
    Equals(Integer),
    /// The same for a remainder, whose bounds already tell the solver so.
    Remainder(Integer),
    /// It equals this sum of the group id and the local id. That is substituted only into a goal
    /// that already has one of those, where they may cancel.
    GlobalId(Polynomial),
    /// It is the value of one of these.
    Cases(Vec<Case>),
    /// It is 1 if the comparison holds, and else 0.
    Test(BinaryOp, Integer, Integer),
    /// `&&` if true, else `||`. It is 1 or 0.
    Logic(bool, Integer, Integer),
}

/// The value that one path brought to a join, with the facts of that path.
#[derive(Clone)]
pub struct Case {
    pub value: Integer,
    pub facts: Vec<Fact>,
}

#[derive(Default)]
pub struct Atoms {
    known: Vec<(Known, Range)>,
    index: HashMap<Known, Atom>,
    unknown: Vec<Unknown>,
    /// The atoms that are their own twins in the current query.
    pub agreed: Vec<Atom>,
}

impl Atoms {
    pub fn known(&mut self, known: Known, range: Range) -> Polynomial {
        if range.0 == range.1 {
            return range.0.into();
        }
        let atom = *self.index.entry(known).or_insert_with_key(|known| {
            self.known.push((known.clone(), range));
            Atom::known(self.known.len() - 1)
        });
        atom.into()
    }

    pub fn floor(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> Polynomial {
        let (least, greatest) = self.range(dividend);
        let range = match divisor.as_constant() {
            Some(1) => return dividend.clone(),
            Some(by @ 2..) if (least, greatest) != UNBOUNDED => {
                (least.div_euclid(by), greatest.div_euclid(by))
            }
            _ => (least.min(0), greatest.max(0)),
        };
        self.known(Known::Floor(dividend.clone(), divisor.clone()), range)
    }

    pub fn unknown(&mut self, range: Range, meaning: Meaning) -> Atom {
        self.unknown.push(Unknown {
            range,
            bounds: Vec::new(),
            meaning,
            operands: None,
        });
        Atom::unknown(self.unknown.len() - 1)
    }

    pub fn definition(&self, known: Atom) -> &Known {
        &self.known[known.index()].0
    }

    pub fn about(&self, unknown: Atom) -> &Unknown {
        &self.unknown[unknown.index()]
    }

    /// The bounds of an unknown atom, which may be a twin.
    pub fn bounds(&self, atom: Atom) -> Vec<Fact> {
        let bounds = &self.about(atom).bounds;
        if !atom.is_twin() {
            return bounds.clone();
        }
        bounds.iter().map(|it| it.twin(&self.agreed)).collect()
    }

    /// The meaning of an unknown atom, which may be a twin.
    pub fn meaning(&self, atom: Atom) -> Meaning {
        let twin = |value: &Integer| Integer {
            polynomial: value.polynomial.twin(&self.agreed),
            ..*value
        };
        let twin_case = |case: &Case| Case {
            value: twin(&case.value),
            facts: case.facts.iter().map(|it| it.twin(&self.agreed)).collect(),
        };
        match &self.about(atom).meaning {
            meaning if !atom.is_twin() => meaning.clone(),
            Meaning::Equals(value) => Meaning::Equals(twin(value)),
            Meaning::GlobalId(parts) => Meaning::GlobalId(parts.twin(&self.agreed)),
            Meaning::Cases(cases) => Meaning::Cases(cases.iter().map(twin_case).collect()),
            _ => Meaning::Bounded,
        }
    }

    /// The atom that will be made next. Those made from now on are no less.
    pub fn next(&self) -> Atom {
        Atom::unknown(self.unknown.len())
    }

    /// Notes that a value is a function of `operands`, if it is an atom no older than `since`.
    pub fn derive(&mut self, value: &Polynomial, since: Atom, operands: Vec<Integer>) {
        if let Some(atom) = value.as_atom().filter(|&atom| atom >= since) {
            self.unknown[atom.index()].operands = Some(operands);
        }
    }

    /// Notes that `polynomial <= 0`, if it could be formed, with its newest atom.
    pub fn bound(&mut self, polynomial: Option<Polynomial>, provided: Condition) {
        if let Some(polynomial) = polynomial.filter(|_| provided != Condition::FALSE)
            && let Some(atom) = polynomial.newest()
        {
            self.unknown[atom.index()].bounds.push(Fact {
                polynomial,
                provided,
            });
        }
    }

    pub fn range_of(&self, atom: Atom) -> Range {
        if atom.is_known() {
            self.known[atom.index()].1
        } else {
            self.about(atom).range
        }
    }

    /// What a polynomial's value lies within, whatever the launch.
    pub fn range(&self, polynomial: &Polynomial) -> Range {
        range_by(polynomial, |atom| self.range_of(atom))
    }

    /// The same for a launch whose range starts at zero, as nearly all do.
    pub fn usual_range(&self, polynomial: &Polynomial) -> Range {
        range_by(polynomial, |atom| {
            match atom.is_known().then(|| self.definition(atom)) {
                Some(Known::Input(Input::GlobalOffset(_))) => (0, 0),
                _ => self.range_of(atom),
            }
        })
    }

    /// Whether anything that is read from memory has a part in a polynomial.
    pub fn depends_on_data(&self, polynomial: &Polynomial) -> bool {
        let mut open: Vec<Atom> = polynomial.atoms().collect();
        let mut seen = std::collections::HashSet::new();

        while let Some(atom) = open.pop() {
            if atom.is_known() || !seen.insert(atom) {
                continue;
            }
            let Unknown {
                bounds, meaning, ..
            } = self.about(atom);
            open.extend(bounds.iter().flat_map(|fact| fact.polynomial.atoms()));
            match meaning {
                Meaning::Data => return true,
                Meaning::Equals(value) => open.extend(value.polynomial.atoms()),
                Meaning::Cases(cases) => {
                    open.extend(cases.iter().flat_map(|case| case.value.polynomial.atoms()));
                }
                _ => {}
            }
        }
        false
    }
}

pub fn range_by(polynomial: &Polynomial, range_of: impl Fn(Atom) -> Range) -> Range {
    let sum = polynomial
        .terms()
        .iter()
        .try_fold((0i128, 0i128), |sum, (product, coefficient)| {
            let mut factors = product.atoms().iter().map(|&atom| range_of(atom));
            let term = factors.try_fold((*coefficient, *coefficient), multiply)?;
            Some((sum.0.checked_add(term.0)?, sum.1.checked_add(term.1)?))
        });
    sum.unwrap_or(UNBOUNDED)
}

fn multiply(a: Range, b: Range) -> Option<Range> {
    if b.0 == i128::MIN || b.1 == i128::MAX {
        return None;
    }
    let (low, high) = (a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?);
    let (first, second) = (a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?);
    Some((
        low.min(high).min(first).min(second),
        low.max(high).max(first).max(second),
    ))
}
