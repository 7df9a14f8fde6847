//! The facts that a branch adds to its paths, and what is left of them where the paths join.

use std::mem;
use std::rc::Rc;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::BinaryOp;

use super::atom::{Case, Fact, Meaning};
use super::condition::Condition;
use super::null::Nullable;
use super::path::Path;
use super::polynomial::Polynomial;
use super::value::{Integer, Value, distinct, table_steps};
use super::walk::Walker;
use crate::ir::Type;

/// The most paths whose values are kept apart at a join.
const CASES: usize = 8;

/// How many tests within tests are looked into.
const DEPTH: u32 = 32;

/// Through how many atoms a fact is passed on to older ones.
const IMPLICATIONS: u32 = 2;

impl Walker<'_> {
    /// Runs `side` where the condition holds and where it does not. It gives each path that
    /// reaches the join, with its value.
    pub fn branch(
        &mut self,
        condition: &Value,
        mut side: impl FnMut(&mut Self, bool) -> Value,
    ) -> Vec<(Path, Value)> {
        let before = self.path.clone();
        let mut paths = Vec::new();
        for holds in [true, false] {
            (self.path, self.reached) = (before.clone(), true);
            if let Value::Integer(condition) = condition {
                self.assume(condition, holds, 0);
            }
            if self.reached {
                let value = side(self, holds);
                paths.extend(self.leave().map(|path| (path, value)));
            }
        }
        self.join(paths.iter().map(|(path, _)| path.clone()).collect());
        paths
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

    /// If only one case can have such a value, that case's facts hold.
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

    /// From `x != 0` and `x <= 0` follows `x <= -1`, and likewise for `-x`.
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

        // A fact about a loop's counter is also one about the number of the iteration.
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

    /// Continues from the join of these paths.
    pub fn join(&mut self, paths: Vec<Path>) {
        self.joins += 1;
        self.reached = !paths.is_empty();
        let Some((first, others)) = paths.split_first() else {
            return;
        };
        let mut joined = first.clone();
        for path in others {
            joined.facts = joined.facts.shared(&path.facts);
            joined.computed = joined.computed.shared(&path.computed);
        }
        joined.point = self.phases.join(paths.iter().map(|path| path.point));
        self.path = joined;
        if others
            .iter()
            .all(|path| Rc::ptr_eq(&path.variables, &first.variables))
        {
            return;
        }

        self.solver.work += (first.variables.len() * paths.len() / 16) as u64;
        for (variable, value) in first.variables.values() {
            if others.iter().all(|path| path.get(*variable) == Some(value)) {
                continue;
            }
            let values = paths
                .iter()
                .map(|path| Some((path, path.get(*variable)?.clone())));
            let merged = match values.collect::<Option<Vec<_>>>() {
                Some(values) => self.merge(&values, self.pool.variables[*variable].ty),
                None => Value::Other,
            };
            self.path.set(*variable, merged);
        }
    }

    /// The value that is one of these. The current path must be the join of theirs.
    pub fn merge(&mut self, paths: &[(&Path, Value)], ty: Type) -> Value {
        let Some((_, first)) = paths.first() else {
            return Value::Other;
        };
        match (first, ty.integer()) {
            _ if paths.iter().all(|(_, value)| value == first) => first.clone(),
            (Value::Region(..) | Value::Nullable(_), _) => self.merge_regions(paths),
            (Value::Parts(_), _) => {
                let parts = table_steps(&self.pool.types, ty).into_iter().map(|step| {
                    let parts: Vec<_> = paths
                        .iter()
                        .map(|(path, value)| (*path, value.part(&step)))
                        .collect();
                    self.merge(&parts, self.pool.types.part(ty, &step).0)
                });
                Value::Parts(parts.collect())
            }
            (_, Some(scalar)) if ty.lanes() == 1 => self.merge_integers(paths, scalar).into(),
            _ => Value::Other,
        }
    }

    fn merge_regions(&mut self, paths: &[(&Path, Value)]) -> Value {
        let (mut all, mut provided) = (Vec::new(), Condition::TRUE);
        let mut are_set = Vec::new();
        for (path, value) in paths {
            let Some(region) = Nullable::of(value) else {
                return Value::Other;
            };
            all.extend(region.objects.iter().copied());
            provided = self.both(provided, region.known);
            are_set.push((*path, region.is_set.into()));
        }
        let objects = distinct(all).into();
        if paths.iter().all(|it| matches!(it.1, Value::Region(..))) {
            return Value::Region(objects, provided);
        }
        Value::Nullable(Rc::new(Nullable {
            objects,
            known: provided,
            is_set: self.merge_integers(&are_set, Scalar::Int),
        }))
    }

    fn merge_integers(&mut self, paths: &[(&Path, Value)], scalar: Scalar) -> Integer {
        let mut cases = Vec::new();
        for (path, value) in paths {
            let joined = mem::replace(&mut self.path, (*path).clone());
            let value = self.exact(value, scalar);
            let facts = path.facts_since(&joined.facts);
            self.path = joined;
            cases.push(Case { value, facts });
        }
        let merged = self.one_of(cases, scalar);
        (self.joined_at).extend(merged.polynomial.as_atom().zip(Some(self.joins)));
        merged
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
