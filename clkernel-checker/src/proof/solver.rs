//! Turns "this polynomial is at most zero" into a condition that the host can test.
//!
//! This is Fourier-Motzkin elimination as a search: the newest unknown atom is replaced by each of
//! its bounds in turn, until only known atoms are left. One branch that succeeds is enough.

use super::atom::{Atoms, Case, Fact, Meaning};
use super::condition::{Condition, Conditions};
use super::polynomial::{Atom, Polynomial, Product};
use super::races::is_degenerate;

/// How many atoms one query may eliminate, over all branches of its search. The limit falls as the
/// work adds up, so a huge kernel still has its plain accesses proved, in linear time.
fn steps_for(work: u64) -> u32 {
    match work {
        ..40_000 => 600,
        40_000..100_000 => 60,
        _ => 8,
    }
}

/// An atom's range is used as a bound only up to this size. A wider one, such as that of an `int`,
/// would give a condition that no real buffer meets.
const WIDE: u128 = 1 << 20;

/// A larger coefficient comes from a hash rather than a stride, so its condition would never hold.
const MAX_COEFFICIENT: i128 = 1 << 26;

/// A constant offset may be as large as a real buffer.
const MAX_CONSTANT: i128 = 1 << 38;

/// The most upper bounds that are tried for one dividend.
const UPPER_BOUNDS: usize = 3;

/// If a query runs out of steps, it is retried with the search limited to these depths.
const RETRY_DEPTHS: [u32; 2] = [4, 6];

/// Which comparisons a query may leave to the host. The others are taken for false.
#[derive(Clone, Copy)]
pub enum Comparisons {
    Any,
    /// Not those that only a degenerate launch meets.
    Ordinary,
    None,
}

pub struct Solver {
    pub atoms: Atoms,
    pub conditions: Conditions,
    /// All the steps that have been taken.
    pub work: u64,
    /// Whether conditions may divide, which is cheap on the host alone.
    pub divides: bool,
    pub comparisons: Comparisons,
    /// The kernel's [`scale`](crate::ir::Kernel::scale), which raises the limits on constants.
    scale: u64,
    steps_left: u32,
    /// How many more atoms the current branch of the search may eliminate.
    depth_left: u32,
}

/// `factor * atom + rest`, with the sign of the atom turned so that its upper bound is wanted.
struct Linear {
    factor: Polynomial,
    rest: Polynomial,
}

impl Linear {
    fn of(polynomial: &Polynomial, atom: Atom, upward: bool) -> Option<Self> {
        let (factor, rest) = polynomial.split(atom)?;
        let factor = if upward { factor } else { factor.negated() };
        Some(Self { factor, rest })
    }

    fn at(&self, value: &Polynomial) -> Option<Polynomial> {
        self.factor.times(value)?.plus(&self.rest)
    }
}

impl Solver {
    pub fn new(scale: u64) -> Self {
        Self {
            scale,
            atoms: Atoms::default(),
            conditions: Conditions::new(),
            work: 0,
            divides: true,
            comparisons: Comparisons::Any,
            steps_left: 0,
            depth_left: 0,
        }
    }

    /// A condition under which `goal <= 0` wherever `facts` hold.
    pub fn at_most_zero(&mut self, goal: &Polynomial, facts: &[&Fact]) -> Condition {
        let mut condition = self.search(goal, facts, u32::MAX);
        let was_cut_short = self.steps_left == 0 && steps_for(self.work) == steps_for(0);
        for depth in RETRY_DEPTHS {
            if was_cut_short && !self.conditions.is_usual(condition) {
                let by_retry = self.search(goal, facts, depth);
                condition = self.conditions.either(condition, by_retry);
            }
        }
        condition
    }

    fn search(&mut self, goal: &Polynomial, facts: &[&Fact], depth: u32) -> Condition {
        let steps = steps_for(self.work);
        (self.steps_left, self.depth_left) = (steps, depth);
        let condition = self.solve(goal, facts);
        self.work += u64::from(steps - self.steps_left);
        condition
    }

    /// Widens a condition by the launches in which one of `facts` cannot hold, so that the code
    /// is never reached.
    pub fn unless_unreached(&mut self, mut condition: Condition, facts: &[&Fact]) -> Condition {
        if !self.conditions.is_usual(condition) {
            return condition;
        }
        for fact in facts.iter().filter(|fact| fact.polynomial.is_known()) {
            let broken = self.solve(&fact.polynomial.negated().shifted(1), &[]);
            let unreached = self.conditions.both(fact.provided, broken);
            condition = self.conditions.either(condition, unreached);
        }
        condition
    }

    fn solve(&mut self, goal: &Polynomial, facts: &[&Fact]) -> Condition {
        let goal = goal.reduced();
        match self.atoms.range(&goal) {
            (_, ..=0) => return Condition::TRUE,
            (1.., _) => return Condition::FALSE,
            _ => {}
        }
        let Some(atom) = goal.newest() else {
            return self.leave_to_host(goal, facts);
        };
        if self.steps_left == 0 || self.depth_left == 0 {
            return Condition::FALSE;
        }
        self.steps_left -= 1;

        self.depth_left -= 1;
        let mut holds = self.eliminate_by_bounds(&goal, atom, facts);
        if holds != Condition::TRUE {
            let by_meaning = self.eliminate_by_meaning(&goal, atom, facts);
            holds = self.conditions.either(holds, by_meaning);
        }
        self.depth_left += 1;
        holds
    }

    fn leave_to_host(&mut self, goal: Polynomial, facts: &[&Fact]) -> Condition {
        let certain = facts.iter().filter(|fact| fact.provided == Condition::TRUE);
        let mut excess = certain.filter_map(|fact| goal.minus(&fact.polynomial)?.as_constant());
        if excess.any(|excess| excess <= 0) {
            return Condition::TRUE;
        }
        let is_hash = |(product, coefficient): &(Product, i128)| match product.atoms() {
            [] => *coefficient > MAX_CONSTANT.max(self.scale.into()),
            _ => *coefficient > MAX_COEFFICIENT.max(self.scale.into()),
        };
        let is_wanted = match self.comparisons {
            Comparisons::Any => true,
            Comparisons::Ordinary => !is_degenerate(&goal, &self.atoms),
            Comparisons::None => false,
        };
        if !is_wanted || goal.terms().iter().any(is_hash) {
            return Condition::FALSE;
        }
        let usual = self.atoms.usual_range(&goal).0 <= 0;
        self.conditions.at_most_zero(goal, usual)
    }

    fn eliminate_by_bounds(&mut self, goal: &Polynomial, atom: Atom, facts: &[&Fact]) -> Condition {
        let Some((factor, _)) = goal.split(atom) else {
            return Condition::FALSE;
        };
        let upward = factor.looks_positive();
        let at_end = self.at_end(goal, atom, upward, facts);
        if at_end == Condition::FALSE {
            return at_end;
        }

        // Where the factor's sign is open, the greatest value may lie at either end.
        let wrong_sign = if upward { factor.negated() } else { factor };
        let mut right_end = self.solve(&wrong_sign, facts);
        if right_end == Condition::FALSE {
            right_end = self.at_end(goal, atom, !upward, facts);
        }
        self.conditions.both(at_end, right_end)
    }

    /// Whether the goal holds at the atom's upper or lower end.
    fn at_end(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        upward: bool,
        facts: &[&Fact],
    ) -> Condition {
        let Some(goal) = Linear::of(goal, atom, upward) else {
            return Condition::FALSE;
        };
        let own = self.atoms.bounds(atom);
        let about_atom = facts
            .iter()
            .copied()
            .filter(|fact| fact.polynomial.newest() == Some(atom));

        let mut any = Condition::FALSE;
        for fact in about_atom.chain(&own) {
            let bound = Linear::of(&fact.polynomial, atom, upward);
            let Some(bound) = bound.filter(|bound| bound.factor.looks_positive()) else {
                continue;
            };
            let by_fact = self.at_bound(&goal, &bound, facts);
            let by_fact = self.conditions.both(fact.provided, by_fact);
            any = self.conditions.either(any, by_fact);
            if any == Condition::TRUE {
                return any;
            }
        }

        let (least, greatest) = self.atoms.range_of(atom);
        let limit = if upward { greatest } else { -least };
        let by_range = goal.at(&limit.into()).map(|rest| self.solve(&rest, facts));
        match by_range {
            Some(by_range)
                if by_range == Condition::TRUE
                    || limit.unsigned_abs() <= WIDE.max(self.scale.into()) =>
            {
                self.conditions.either(any, by_range)
            }
            _ => any,
        }
    }

    fn at_bound(&mut self, goal: &Linear, bound: &Linear, facts: &[&Fact]) -> Condition {
        let positive = self.solve(&bound.factor.negated().shifted(1), facts);
        if positive == Condition::FALSE {
            return positive;
        }
        let mut holds = match self.without_atom(goal, bound) {
            Some(rest) => self.solve(&rest, facts),
            None => Condition::FALSE,
        };
        if holds != Condition::TRUE && holds != Condition::FALSE {
            let rounded = self.at_rounded_bound(goal, bound, facts);
            holds = self.conditions.either(holds, rounded);
        }
        self.conditions.both(positive, holds)
    }

    /// Bounds a quotient by first bounding its dividend, and then rounding down. Plain elimination
    /// loses that rounding, which an index such as `y / 2 * width` needs.
    fn at_rounded_bound(&mut self, goal: &Linear, bound: &Linear, facts: &[&Fact]) -> Condition {
        let is_one = |factor: &Polynomial| factor.as_constant() == Some(1);
        let divides = self.divides && bound.factor.is_known() && !is_one(&bound.factor);
        if !divides || bound.rest.is_known() || is_one(&goal.factor) {
            return Condition::FALSE;
        }

        let mut any = Condition::FALSE;
        for (room, provided) in self.upper_bounds(&bound.rest.negated(), facts) {
            if let Some(rest) = goal.at(&self.atoms.floor(&room, &bound.factor)) {
                let holds = self.solve(&rest, facts);
                let holds = self.conditions.both(provided, holds);
                any = self.conditions.either(any, holds);
            }
        }
        any
    }

    /// A few known upper bounds of a sum of atoms, each with the condition under which it holds.
    fn upper_bounds(&mut self, sum: &Polynomial, facts: &[&Fact]) -> Vec<(Polynomial, Condition)> {
        let Some(atom) = sum.newest() else {
            return vec![(sum.clone(), Condition::TRUE)];
        };
        let factor = sum.split(atom).and_then(|(factor, _)| factor.as_constant());
        let Some(factor) = factor.filter(|_| self.steps_left > 0) else {
            return Vec::new();
        };
        self.steps_left -= 1;

        let own = self.atoms.bounds(atom);
        let about_atom = facts
            .iter()
            .copied()
            .filter(|fact| fact.polynomial.newest() == Some(atom));
        let mut all = Vec::new();
        for fact in about_atom.chain(&own) {
            let bound = Linear::of(&fact.polynomial, atom, factor > 0);
            let bound = bound.filter(|bound| bound.factor.as_constant() == Some(1));
            let higher = bound
                .and_then(|bound| Linear::of(sum, atom, factor > 0)?.at(&bound.rest.negated()));
            for (upper, provided) in higher.map_or(Vec::new(), |sum| self.upper_bounds(&sum, facts))
            {
                all.push((upper, self.conditions.both(fact.provided, provided)));
            }
        }
        all.truncate(UPPER_BOUNDS);
        all
    }

    /// A polynomial without the atom that is at most zero only if the goal is.
    fn without_atom(&mut self, goal: &Linear, bound: &Linear) -> Option<Polynomial> {
        let room = bound.rest.negated();
        if self.divides && bound.factor.is_known() && room.is_known() {
            // Rounding is what shows that the last tile of a loop ends with its array.
            return goal.at(&self.atoms.floor(&room, &bound.factor));
        }
        if bound.factor.as_constant() == Some(1) {
            return goal.at(&room);
        }
        if let Some(ratio) = goal.factor.ratio(&bound.factor) {
            return room.times(&ratio.into())?.plus(&goal.rest);
        }
        // The goal is an integer, so it is enough that it is less than 1.
        let scaled = goal.rest.shifted(-1).times(&bound.factor)?;
        Some(goal.factor.times(&room)?.plus(&scaled)?.shifted(1))
    }

    fn eliminate_by_meaning(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        facts: &[&Fact],
    ) -> Condition {
        match self.atoms.meaning(atom) {
            Meaning::Equals(value) => {
                let holds = self.with(goal, atom, &value.polynomial, facts);
                self.conditions.both(value.provided, holds)
            }
            Meaning::GlobalId(parts) => {
                let mut ids = parts.atoms().filter(|part| !part.is_known());
                if ids.any(|id| goal.atoms().any(|other| other == id)) {
                    self.with(goal, atom, &parts, facts)
                } else {
                    Condition::FALSE
                }
            }
            Meaning::Cases(cases) => self.in_each_case(goal, atom, &cases, facts),
            _ => Condition::FALSE,
        }
    }

    fn in_each_case(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        cases: &[Case],
        facts: &[&Fact],
    ) -> Condition {
        let mut all = Condition::TRUE;
        for case in cases {
            let own: Vec<&Fact> = case.facts.iter().collect();
            let holds = self.with(goal, atom, &case.value.polynomial, &[&own, facts].concat());
            let holds = self.conditions.both(case.value.provided, holds);
            let holds = self.unless_unreached(holds, &own);

            all = self.conditions.both(all, holds);
            if all == Condition::FALSE {
                break;
            }
        }
        all
    }

    fn with(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        value: &Polynomial,
        facts: &[&Fact],
    ) -> Condition {
        match goal.substituted(atom, value) {
            Some(goal) => self.solve(&goal, facts),
            None => Condition::FALSE,
        }
    }
}
