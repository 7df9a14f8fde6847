//! Loops. From the way that each variable is changed comes a guess at its value in any round,
//! and one run through the body shows what it takes for the guess to hold in the next.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::BinaryOp;

use super::atom::Meaning;
use super::condition::Condition;
use super::loop_form::{Changes, Test, change, changes, test};
use super::polynomial::Polynomial;
use super::value::{Integer, Value, distinct};
use super::walk::Walker;
use crate::ir::{ExprId, Loop, ObjectId, Statement, Type, VariableId};

/// A loop of no more rounds than this is soon over, whatever has gone wrong.
const FEW_ROUNDS: i128 = 1 << 12;
const MANY_ROUNDS: i128 = 1 << 30;

/// What is taken to hold of a variable as each round starts.
struct Guess {
    variable: VariableId,
    claim: Claim,
    condition: Condition,
    /// What it takes for the claim to hold on entering the loop.
    at_first: Condition,
}

/// A variable to which this loop adds the same amount in each round.
struct Counter {
    variable: VariableId,
    first: Integer,
    stride: Polynomial,
    /// Its value as a round starts.
    current: Polynomial,
}

enum Claim {
    /// It has not wrapped, so that after this round it is this much.
    Becomes(Polynomial),
    AtLeast(Polynomial),
    AtMost(Polynomial),
    Among(Vec<ObjectId>),
}

impl<'a> Walker<'a> {
    pub fn repeat(&mut self, repeat: &'a Loop) {
        let changes = changes(repeat);
        let round = self
            .solver
            .atoms
            .unknown((0, u64::MAX.into()), Meaning::Bounded)
            .into();
        let (mut guesses, counters) = self.enter(repeat, &changes, &round);
        self.limit(repeat, &changes, &mut guesses, &counters);

        // After a fault it may be left at the start of any round.
        self.jumped
            .entry(repeat.exit)
            .or_default()
            .push(self.path.clone());
        self.block(&repeat.body);
        self.arrive(repeat.next);
        self.block(&repeat.step);

        for guess in guesses {
            let kept = if self.reached {
                self.is_kept(&guess)
            } else {
                Condition::TRUE
            };
            let holds = self.both(guess.at_first, kept);
            self.solver.conditions.confirm(guess.condition, holds);
        }
        self.note_rounds(repeat, &round);
        self.reached = false;
        self.arrive(repeat.exit);
    }

    /// Gives each variable that the loop changes its value for any round.
    fn enter(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        round: &Polynomial,
    ) -> (Vec<Guess>, Vec<Counter>) {
        let (mut guesses, mut counters) = (Vec::new(), Vec::new());
        let regions = self.regions(changes);

        for (variable, statements) in changes.values() {
            let declared = &self.pool.variables[*variable];
            let Some(first) = self.path.get(*variable).cloned() else {
                continue;
            };
            let value = match (&first, declared.ty.integer()) {
                (Value::Region(_, at_first), _) => {
                    let among = Claim::Among(regions.clone());
                    let condition = self.guess(&mut guesses, *variable, among, *at_first);
                    Value::Region(regions.as_slice().into(), condition)
                }
                (Value::Integer(_), Some(scalar)) => {
                    let first = self.exact(&first, scalar);
                    let stride = self.stride(repeat, changes, *variable, statements);
                    let counter = stride.and_then(|stride| {
                        self.counter(&mut guesses, *variable, &first, &stride, round, scalar)
                    });
                    let value = match &counter {
                        Some(counter) => Integer::exactly(counter.current.clone()),
                        None => self.drifting(&mut guesses, *variable, &first, statements, scalar),
                    };
                    counters.extend(counter);
                    value.into()
                }
                _ => Value::Other,
            };
            self.set(*variable, value);
        }
        (guesses, counters)
    }

    fn guess(
        &mut self,
        guesses: &mut Vec<Guess>,
        variable: VariableId,
        claim: Claim,
        at_first: Condition,
    ) -> Condition {
        let condition = self.solver.conditions.guess();
        guesses.push(Guess {
            variable,
            claim,
            condition,
            at_first,
        });
        condition
    }

    /// All that the changed pointers point into at first, since loops swap them.
    fn regions(&self, changes: &Changes) -> Vec<ObjectId> {
        let mut all = Vec::new();
        for (variable, _) in changes.values() {
            if let Some(Value::Region(objects, _)) = self.path.get(*variable) {
                all.extend(objects.iter().copied());
            }
        }
        distinct(all)
    }

    /// What is added to a variable, if that is the same in each round.
    fn stride(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        variable: VariableId,
        statements: &[&Statement],
    ) -> Option<Integer> {
        let [statement] = statements else {
            return None;
        };
        let mut outermost = repeat.body.iter().chain(&repeat.step);
        outermost.find(|other| std::ptr::eq(*other, *statement))?;

        let (op, amount) = change(self.pool, statement, variable)?;
        let amount = self.steady(amount, changes)?;
        match op {
            BinaryOp::Add => Some(amount),
            BinaryOp::Subtract => Some(Integer::provided(
                amount.polynomial.negated(),
                amount.provided,
            )),
            _ => None,
        }
    }

    /// The value of an integer that the loop does not change.
    fn steady(&mut self, value: ExprId, changes: &Changes) -> Option<Integer> {
        let is_changed = |read: &VariableId| changes.contains_key(&read.index());
        self.pool.ty(value).integer()?;
        (!self.pool.reads(value).iter().any(is_changed)).then(|| self.evaluate_exactly(value))
    }

    /// A counter passes the limit that it is tested against by no more than one stride. A plain `<`
    /// says as much within a round, but not `!=`, nor a sum that might wrap, nor any after the last.
    fn limit(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        guesses: &mut Vec<Guess>,
        counters: &[Counter],
    ) -> Option<()> {
        let Test {
            op,
            variable,
            limit,
            looks_ahead,
        } = test(self.pool, repeat)?;
        if op != BinaryOp::NotEqual && !looks_ahead && counters.len() < 2 {
            return None;
        }
        let Counter {
            first,
            stride,
            current,
            ..
        } = counters
            .iter()
            .find(|counter| counter.variable == variable)?;

        let limit = self.steady(limit, changes)?;
        let beyond = i128::from(matches!(op, BinaryOp::LessEqual | BinaryOp::GreaterEqual));
        let claim = match stride.as_constant() {
            _ if looks_ahead => Claim::AtMost(limit.polynomial.plus(stride)?),
            Some(1) => Claim::AtMost(limit.polynomial.shifted(beyond)),
            Some(-1) => Claim::AtLeast(limit.polynomial.shifted(-beyond)),
            _ => return None,
        };
        let (at_first, excess) = (claim.excess(&first.polynomial), claim.excess(current)?);

        let at_first = self.at_most_zero(at_first);
        let at_first = self.both(at_first, first.provided);
        let holds = self.guess(guesses, variable, claim, at_first);
        self.add_fact(excess, holds);
        Some(())
    }

    fn counter(
        &mut self,
        guesses: &mut Vec<Guess>,
        variable: VariableId,
        first: &Integer,
        stride: &Integer,
        round: &Polynomial,
        scalar: Scalar,
    ) -> Option<Counter> {
        let value = first.polynomial.plus(&stride.polynomial.times(round)?)?;
        let next = Claim::Becomes(value.plus(&stride.polynomial)?);
        let unwrapped = self.guess(guesses, variable, next, first.provided);

        let meaning = Meaning::Equals(Integer::provided(value, unwrapped));
        Some(Counter {
            variable,
            first: first.clone(),
            stride: stride.polynomial.clone(),
            current: self
                .solver
                .atoms
                .unknown(Type::limits(scalar), meaning)
                .into(),
        })
    }

    /// A variable that moves by no fixed amount may still keep to one side of where it started.
    fn drifting(
        &mut self,
        guesses: &mut Vec<Guess>,
        variable: VariableId,
        first: &Integer,
        statements: &[&Statement],
        scalar: Scalar,
    ) -> Integer {
        let ops = statements
            .iter()
            .map(|s| change(self.pool, s, variable).map(|change| change.0));
        let ops: Vec<Option<BinaryOp>> = ops.collect();
        let all_among = |among: [BinaryOp; 3]| {
            ops.iter()
                .all(|op| op.is_some_and(|op| among.contains(&op)))
        };
        let grows = all_among([BinaryOp::Add, BinaryOp::Multiply, BinaryOp::ShiftLeft]);

        let mut claims = Vec::new();
        if grows {
            claims.push((Claim::AtLeast(first.polynomial.clone()), first.provided));
        } else if !scalar.is_unsigned() {
            claims.push((Claim::AtLeast(0.into()), self.at_least(first, 0)));
        }
        if !grows {
            claims.push((Claim::AtMost(first.polynomial.clone()), first.provided));
        }

        let value = Polynomial::from(
            self.solver
                .atoms
                .unknown(Type::limits(scalar), Meaning::Bounded),
        );
        for (claim, at_first) in claims
            .into_iter()
            .filter(|claim| claim.1 != Condition::FALSE)
        {
            let excess = claim.excess(&value);
            let condition = self.guess(guesses, variable, claim, at_first);
            self.solver.atoms.bound(excess, condition);
        }
        Integer::exactly(value)
    }

    /// The condition that a guess holds for the next round too.
    fn is_kept(&mut self, guess: &Guess) -> Condition {
        let value = self.get(guess.variable);
        let scalar = self.pool.variables[guess.variable].ty.integer();

        match (&guess.claim, &value, scalar) {
            (Claim::Among(allowed), Value::Region(objects, provided), _) => {
                let among = objects.iter().all(|object| allowed.contains(object));
                if among { *provided } else { Condition::FALSE }
            }
            (Claim::Becomes(expected), _, Some(scalar)) => self.equals(&value, expected, scalar),
            (claim, _, Some(scalar)) => {
                let value = self.exact(&value, scalar);
                let holds = self.at_most_zero(claim.excess(&value.polynomial));
                self.both(value.provided, holds)
            }
            _ => Condition::FALSE,
        }
    }

    fn equals(&mut self, value: &Value, expected: &Polynomial, scalar: Scalar) -> Condition {
        let value = self.residue(value, scalar);
        let excess = value.polynomial.minus(expected);
        let conditions = [
            if value.exact {
                value.provided
            } else {
                self.fits(&value, scalar)
            },
            self.at_most_zero(excess.as_ref().map(Polynomial::negated)),
            self.at_most_zero(excess),
        ];
        self.solver.conditions.all(conditions)
    }

    fn note_rounds(&mut self, repeat: &Loop, round: &Polynomial) {
        let earlier = self.findings.loops.get(&repeat.exit).copied();
        let mut bounded = earlier.unwrap_or([Condition::TRUE; 2]);
        if self.reached {
            for (bounded, rounds) in bounded.iter_mut().zip([FEW_ROUNDS, MANY_ROUNDS]) {
                let now = self.at_most_zero(Some(round.shifted(-rounds)));
                *bounded = self.both(*bounded, now);
            }
        }
        self.findings.loops.insert(repeat.exit, bounded);
    }
}

impl Claim {
    /// What is at most zero if a bound holds of `value`.
    fn excess(&self, value: &Polynomial) -> Option<Polynomial> {
        match self {
            Self::AtLeast(least) => least.minus(value),
            Self::AtMost(greatest) => value.minus(greatest),
            _ => None,
        }
    }
}
