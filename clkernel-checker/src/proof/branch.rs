//! What a condition tells of the ways that it leads to, and what is left where they meet.

use std::mem;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::BinaryOp;

use super::atom::{Case, Fact, Meaning};
use super::condition::Condition;
use super::path::Path;
use super::polynomial::Polynomial;
use super::value::{Integer, Value, distinct, steps};
use super::walk::Walker;
use crate::ir::Type;

/// The most ways whose values are told apart where they meet.
const CASES: usize = 8;

/// How many tests within tests are looked into.
const DEPTH: u32 = 32;

/// Through how many atoms a fact is passed on to older ones.
const IMPLICATIONS: u32 = 2;

impl Walker<'_> {
    /// Runs `side` where the condition holds and where it does not. It gives the values that the
    /// ways brought to their meeting, each with its path.
    pub fn branch(
        &mut self,
        condition: &Value,
        mut side: impl FnMut(&mut Self, bool) -> Value,
    ) -> Vec<(Path, Value)> {
        let before = self.path.clone();
        let mut ways = Vec::new();
        for holds in [true, false] {
            (self.path, self.reached) = (before.clone(), true);
            if let Value::Integer(condition) = condition {
                self.assume(condition, holds, 0);
            }
            if self.reached {
                let value = side(self, holds);
                ways.extend(self.leave().map(|path| (path, value)));
            }
        }
        self.join(ways.iter().map(|way| way.0.clone()).collect());
        ways
    }

    fn assume(&mut self, condition: &Integer, holds: bool, depth: u32) {
        let atom = condition
            .polynomial
            .as_atom()
            .filter(|atom| !atom.is_known());
        let certain = condition.provided == Condition::TRUE && condition.exact;
        let meaning = atom.filter(|_| certain && depth < DEPTH);

        match meaning.map(|atom| self.solver.atoms.about(atom).meaning.clone()) {
            Some(Meaning::Test(op, left, right)) => {
                let op = if holds { op } else { opposite(op) };
                match (op, right.as_constant()) {
                    (BinaryOp::Equal, Some(0)) => self.assume(&left, false, depth + 1),
                    (BinaryOp::NotEqual, Some(0)) => self.assume(&left, true, depth + 1),
                    _ => self.assume_that(op, &left, &right),
                }
                return;
            }
            Some(Meaning::Logic(is_and, left, right)) => {
                if is_and == holds {
                    self.assume(&left, holds, depth + 1);
                    self.assume(&right, holds, depth + 1);
                }
                return;
            }
            Some(Meaning::Cases(cases)) => self.assume_case(&cases, holds, depth),
            _ => {}
        }
        if condition.exact {
            let op = if holds {
                BinaryOp::NotEqual
            } else {
                BinaryOp::Equal
            };
            self.assume_that(op, condition, &Integer::exactly(0));
        }
    }

    /// If only one of the ways can have brought such a value, the path came by it.
    fn assume_case(&mut self, cases: &[Case], holds: bool, depth: u32) {
        let may_be = |case: &&Case| case.value.as_constant().is_none_or(|c| (c != 0) == holds);
        if let [case] = cases.iter().filter(may_be).collect::<Vec<_>>()[..] {
            for fact in case.facts.iter().rev() {
                self.path.facts.push(fact.clone());
            }
            self.assume(&case.value, holds, depth + 1);
        }
    }

    /// Takes a comparison of exact integers for true.
    pub fn assume_that(&mut self, op: BinaryOp, left: &Integer, right: &Integer) {
        let Some(excess) = left.polynomial.minus(&right.polynomial) else {
            return;
        };
        let provided = self.both(left.provided, right.provided);
        match op {
            BinaryOp::Less => self.add_fact(excess.shifted(1), provided),
            BinaryOp::LessEqual => self.add_fact(excess, provided),
            BinaryOp::Greater => self.add_fact(excess.negated().shifted(1), provided),
            BinaryOp::GreaterEqual => self.add_fact(excess.negated(), provided),
            BinaryOp::Equal => {
                self.add_fact(excess.negated(), provided);
                self.add_fact(excess, provided);
            }
            _ => self.assume_unequal(excess, provided),
        }
    }

    /// A number that cannot pass zero, and is not zero, stays one short of it.
    fn assume_unequal(&mut self, excess: Polynomial, provided: Condition) {
        for side in [excess.negated(), excess] {
            let bounded = self.at_most_zero(Some(side.clone()));
            if self.solver.conditions.is_usual(bounded) {
                let provided = self.both(provided, bounded);
                self.add_fact(side.shifted(1), provided);
            }
        }
    }

    pub fn add_fact(&mut self, polynomial: Polynomial, provided: Condition) {
        let (least, greatest) = self.solver.atoms.range(&polynomial);
        if least > 0 && provided == Condition::TRUE {
            self.reached = false;
        }
        if greatest <= 0 || provided == Condition::FALSE {
            return;
        }

        // A fact about a loop's counter is also one about the number of the round.
        if let Some(atom) = polynomial.newest()
            && let Meaning::Equals(value) = self.solver.atoms.about(atom).meaning.clone()
            && let Some(in_parts) = polynomial.substituted(atom, &value.polynomial)
        {
            let provided = self.both(provided, value.provided);
            self.add_fact(in_parts, provided);
        }
        let fact = Fact {
            polynomial: polynomial.reduced(),
            provided,
        };
        for implied in self.implied(&fact, IMPLICATIONS) {
            self.path.facts.push(implied);
        }
        self.path.facts.push(fact);
    }

    /// What a fact says of its older atoms, by the bounds on the other side of its newest:
    /// `i < s` and `s <= n / 2` give `i < n / 2`. The solver meets `i` only after `s` is gone.
    fn implied(&mut self, fact: &Fact, depth: u32) -> Vec<Fact> {
        let Some(atom) = fact.polynomial.newest().filter(|_| depth > 0) else {
            return Vec::new();
        };
        if fact
            .polynomial
            .atoms()
            .all(|other| other == atom || other.is_known())
        {
            return Vec::new();
        }
        let others = self
            .path
            .facts
            .recent()
            .filter(|other| other.polynomial.newest() == Some(atom));
        let others = self.solver.atoms.about(atom).bounds.iter().chain(others);
        let sums = others.filter_map(|other| {
            Some((
                fact.polynomial.cancelled(&other.polynomial, atom)?,
                other.provided,
            ))
        });
        let sums: Vec<_> = sums.filter(|sum| !sum.0.is_known()).take(2).collect();

        let mut all = Vec::new();
        for (polynomial, provided) in sums {
            if self.solver.atoms.range(&polynomial).1 > 0 {
                let provided = self.both(fact.provided, provided);
                let sum = Fact {
                    polynomial,
                    provided,
                };
                all.extend(self.implied(&sum, depth - 1));
                all.push(sum);
            }
        }
        all
    }

    /// Goes on from where these paths meet.
    pub fn join(&mut self, ways: Vec<Path>) {
        self.reached = !ways.is_empty();
        let Some((first, others)) = ways.split_first() else {
            return;
        };
        let mut joined = first.clone();
        for way in others {
            joined.facts = joined.facts.shared(&way.facts);
            joined.computed = joined.computed.shared(&way.computed);
        }
        self.path = joined;
        if others
            .iter()
            .all(|way| std::rc::Rc::ptr_eq(&way.variables, &first.variables))
        {
            return;
        }

        self.solver.work += (first.variables.len() * ways.len() / 16) as u64;
        for (variable, value) in first.variables.values() {
            if others.iter().all(|way| way.get(*variable) == Some(value)) {
                continue;
            }
            let values = ways
                .iter()
                .map(|way| Some((way, way.get(*variable)?.clone())));
            let merged = match values.collect::<Option<Vec<_>>>() {
                Some(values) => self.merge(&values, self.pool.variables[*variable].ty),
                None => Value::Other,
            };
            self.path.set(*variable, merged);
        }
    }

    /// The value that is one of these. The present path must be where theirs meet.
    pub fn merge(&mut self, ways: &[(&Path, Value)], ty: Type) -> Value {
        let Some((_, first)) = ways.first() else {
            return Value::Other;
        };
        match (first, ty.integer()) {
            _ if ways.iter().all(|way| way.1 == *first) => first.clone(),
            (Value::Region(..), _) => self.merge_regions(ways),
            (Value::Parts(_), _) => {
                let parts = steps(&self.pool.types, ty).into_iter().map(|step| {
                    let parts: Vec<_> = ways.iter().map(|way| (way.0, way.1.part(&step))).collect();
                    self.merge(&parts, self.pool.types.part(ty, &step).0)
                });
                Value::Parts(parts.collect())
            }
            (_, Some(scalar)) if ty.lanes() == 1 => self.merge_integers(ways, scalar).into(),
            _ => Value::Other,
        }
    }

    fn merge_regions(&mut self, ways: &[(&Path, Value)]) -> Value {
        let (mut all, mut provided) = (Vec::new(), Condition::TRUE);
        for (_, value) in ways {
            let Value::Region(objects, valid) = value else {
                return Value::Other;
            };
            all.extend(objects.iter().copied());
            provided = self.both(provided, *valid);
        }
        Value::Region(distinct(all).into(), provided)
    }

    fn merge_integers(&mut self, ways: &[(&Path, Value)], scalar: Scalar) -> Integer {
        let mut cases = Vec::new();
        for (way, value) in ways {
            let meeting = mem::replace(&mut self.path, (*way).clone());
            let value = self.exact(value, scalar);
            let facts = way.facts_since(&meeting.facts);
            self.path = meeting;
            cases.push(Case { value, facts });
        }
        self.one_of(cases, scalar)
    }

    pub fn one_of(&mut self, cases: Vec<Case>, scalar: Scalar) -> Integer {
        let ranges = cases.iter().map(|case| self.range(&case.value, scalar));
        let range = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let range = range.unwrap_or(Type::limits(scalar));

        let meaning = if cases.len() <= CASES {
            Meaning::Cases(cases)
        } else {
            Meaning::Bounded
        };
        Integer::exactly(self.solver.atoms.unknown(range, meaning))
    }
}

fn opposite(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::GreaterEqual,
        BinaryOp::LessEqual => BinaryOp::Greater,
        BinaryOp::Greater => BinaryOp::LessEqual,
        BinaryOp::GreaterEqual => BinaryOp::Less,
        BinaryOp::Equal => BinaryOp::NotEqual,
        _ => BinaryOp::Equal,
    }
}
