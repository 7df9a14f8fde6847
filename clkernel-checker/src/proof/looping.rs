//! Loops, by induction. How a variable is assigned suggests a hypothesis about its value in any
//! iteration. One execution of the body gives the condition under which that holds in the next.

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::BinaryOp;

use super::atom::Meaning;
use super::condition::Condition;
use super::loop_form::{Changes, Test, change, changes, counts_by_one, recurrence, test};
use super::polynomial::Polynomial;
use super::value::{Integer, Value, distinct};
use super::walk::Walker;
use crate::ir::{ExprId, Loop, ObjectId, Statement, Type, VariableId};

/// A loop of at most this many iterations ends soon even after a fault, so it needs no early exit.
const FEW_ITERATIONS: i128 = 1 << 12;
const MANY_ITERATIONS: i128 = 1 << 30;

/// What is assumed of a variable at the start of each iteration.
struct Hypothesis {
    variable: VariableId,
    claim: Claim,
    condition: Condition,
    /// The condition under which the claim holds on entering the loop.
    base_case: Condition,
}

/// A variable to which this loop adds the same amount in each iteration.
struct Counter {
    variable: VariableId,
    first: Integer,
    stride: Polynomial,
    /// Its value as an iteration starts.
    current: Polynomial,
}

enum Claim {
    /// It does not wrap, and so has this value at the end of the iteration.
    Becomes(Polynomial),
    AtLeast(Polynomial),
    AtMost(Polynomial),
    Among(Vec<ObjectId>),
}

impl<'a> Walker<'a> {
    pub fn repeat(&mut self, repeat: &'a Loop) {
        let changes = changes(repeat);
        self.forget_stored_in(repeat);
        let count = (self.solver.atoms).unknown((0, u64::MAX.into()), Meaning::Bounded);
        let iteration = count.into();
        let head = self.phases.enter_loop(self.path.point);
        self.path.point = head;
        let (mut hypotheses, counters) = self.enter(repeat, &changes, &iteration);
        self.limit(repeat, &changes, &mut hypotheses, &counters);
        let candidates = self.candidates(repeat, &changes);

        // The safeguards may add an exit at the start of any iteration.
        self.jumped
            .entry(repeat.exit)
            .or_default()
            .push(self.path.clone());
        self.block(&repeat.body);
        self.arrive(repeat.next);
        self.block(&repeat.step);
        let end = self.reached.then_some(self.path.point);
        self.phases.leave_loop(head, end, count);

        for hypothesis in hypotheses {
            let step = if self.reached {
                self.inductive_step(&hypothesis)
            } else {
                Condition::TRUE
            };
            let holds = self.both(hypothesis.base_case, step);
            self.solver.conditions.confirm(hypothesis.condition, holds);
        }
        self.note_iterations(repeat, &iteration);
        let [_, is_short] = self.findings.loops[&repeat.exit];
        let is_known = match counts_by_one(self.pool, repeat, &changes) {
            true => Condition::TRUE,
            false => is_short,
        };
        self.note_ending(repeat, &candidates, is_known);
        self.reached = false;
        self.arrive(repeat.exit);
    }

    /// Gives each variable that the loop changes its value for any iteration.
    fn enter(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        iteration: &Polynomial,
    ) -> (Vec<Hypothesis>, Vec<Counter>) {
        let (mut hypotheses, mut counters) = (Vec::new(), Vec::new());
        let regions = self.regions(changes);

        for (variable, statements) in changes.values() {
            let declared = &self.pool.variables[*variable];
            let Some(first) = self.path.get(*variable).cloned() else {
                continue;
            };
            let value = match (&first, declared.ty.integer()) {
                (Value::Region(_, base_case), _) => {
                    let among = Claim::Among(regions.clone());
                    let condition = self.hypothesis(&mut hypotheses, *variable, among, *base_case);
                    Value::Region(regions.as_slice().into(), condition)
                }
                (Value::Integer(_), Some(scalar)) => {
                    let first = self.exact(&first, scalar);
                    let stride = self.stride(repeat, changes, *variable, statements);
                    let counter = stride.and_then(|stride| {
                        self.counter(
                            &mut hypotheses,
                            *variable,
                            &first,
                            &stride,
                            iteration,
                            scalar,
                        )
                    });
                    let value = match &counter {
                        Some(counter) => Integer::exactly(counter.current.clone()),
                        None => {
                            let since = self.solver.atoms.next();
                            let value = self.monotonic(
                                &mut hypotheses,
                                *variable,
                                &first,
                                statements,
                                scalar,
                            );
                            if let Some(mut operands) = self.recurrence(repeat, changes, *variable)
                            {
                                operands.extend([first, Integer::exactly(iteration.clone())]);
                                self.solver.atoms.derive(&value.polynomial, since, operands);
                            }
                            value
                        }
                    };
                    counters.extend(counter);
                    value.into()
                }
                _ => Value::Other,
            };
            self.set(*variable, value);
        }
        (hypotheses, counters)
    }

    fn hypothesis(
        &mut self,
        hypotheses: &mut Vec<Hypothesis>,
        variable: VariableId,
        claim: Claim,
        base_case: Condition,
    ) -> Condition {
        let condition = self.solver.conditions.hypothesis();
        hypotheses.push(Hypothesis {
            variable,
            claim,
            condition,
            base_case,
        });
        condition
    }

    /// The objects that any changed pointer starts in. Each pointer may later be in any of them,
    /// since loops often swap two buffers.
    fn regions(&self, changes: &Changes) -> Vec<ObjectId> {
        let mut all = Vec::new();
        for (variable, _) in changes.values() {
            if let Some(Value::Region(objects, _)) = self.path.get(*variable) {
                all.extend(objects.iter().copied());
            }
        }
        distinct(all)
    }

    /// What is added to a variable, if that is the same in each iteration.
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
        let amount = self.loop_invariant(amount, changes)?;
        match op {
            BinaryOp::Add => Some(amount),
            BinaryOp::Subtract => Some(Integer::provided(
                amount.polynomial.negated(),
                amount.provided,
            )),
            _ => None,
        }
    }

    /// If each iteration computes a variable from itself and from loop-invariant integers, gives those.
    fn recurrence(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        variable: VariableId,
    ) -> Option<Vec<Integer>> {
        let reads = recurrence(self.pool, repeat, changes, variable)?.into_iter();
        let values = reads.map(|read| match self.get(read) {
            Value::Integer(value) => Some(Integer::clone(&value)),
            _ => None,
        });
        values.collect()
    }

    /// The value of an integer expression, if it is loop-invariant.
    fn loop_invariant(&mut self, value: ExprId, changes: &Changes) -> Option<Integer> {
        let is_changed = |read: &VariableId| changes.contains_key(&read.index());
        self.pool.ty(value).integer()?;
        (!self.pool.reads(value).iter().any(is_changed)).then(|| self.evaluate_exactly(value))
    }

    /// Adds the hypothesis that the tested counter passes its limit by at most one stride. A plain
    /// `i < n` already gives that within the body. It is needed for `i != n`, for `i + 4 <= n`,
    /// whose sum might wrap, and to bound a second counter after the loop.
    fn limit(
        &mut self,
        repeat: &Loop,
        changes: &Changes,
        hypotheses: &mut Vec<Hypothesis>,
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

        let limit = self.loop_invariant(limit, changes)?;
        let beyond = i128::from(matches!(op, BinaryOp::LessEqual | BinaryOp::GreaterEqual));
        let claim = match stride.as_constant() {
            _ if looks_ahead => Claim::AtMost(limit.polynomial.plus(stride)?),
            Some(1) => Claim::AtMost(limit.polynomial.shifted(beyond)),
            Some(-1) => Claim::AtLeast(limit.polynomial.shifted(-beyond)),
            _ => return None,
        };
        let (base_case, excess) = (claim.excess(&first.polynomial), claim.excess(current)?);

        let base_case = self.at_most_zero(base_case);
        let base_case = self.both(base_case, first.provided);
        let holds = self.hypothesis(hypotheses, variable, claim, base_case);
        self.add_fact(excess, holds);
        Some(())
    }

    fn counter(
        &mut self,
        hypotheses: &mut Vec<Hypothesis>,
        variable: VariableId,
        first: &Integer,
        stride: &Integer,
        iteration: &Polynomial,
        scalar: Scalar,
    ) -> Option<Counter> {
        let value = first
            .polynomial
            .plus(&stride.polynomial.times(iteration)?)?;
        let next = Claim::Becomes(value.plus(&stride.polynomial)?);
        let unwrapped = self.hypothesis(hypotheses, variable, next, first.provided);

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

    /// A variable with no fixed stride may still be monotonic, and so bounded by its first value.
    fn monotonic(
        &mut self,
        hypotheses: &mut Vec<Hypothesis>,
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
        for (claim, base_case) in claims
            .into_iter()
            .filter(|claim| claim.1 != Condition::FALSE)
        {
            let excess = claim.excess(&value);
            let condition = self.hypothesis(hypotheses, variable, claim, base_case);
            self.solver.atoms.bound(excess, condition);
        }
        Integer::exactly(value)
    }

    /// The condition under which a hypothesis holds in the next iteration too.
    fn inductive_step(&mut self, hypothesis: &Hypothesis) -> Condition {
        let value = self.get(hypothesis.variable);
        let scalar = self.pool.variables[hypothesis.variable].ty.integer();

        match (&hypothesis.claim, &value, scalar) {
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
        let value = self.modular(value, scalar);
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

    fn note_iterations(&mut self, repeat: &Loop, iteration: &Polynomial) {
        let earlier = self.findings.loops.get(&repeat.exit).copied();
        let mut bounded = earlier.unwrap_or([Condition::TRUE; 2]);
        if self.reached {
            for (bounded, iterations) in bounded.iter_mut().zip([FEW_ITERATIONS, MANY_ITERATIONS]) {
                let now = self.at_most_zero(Some(iteration.shifted(-iterations)));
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
