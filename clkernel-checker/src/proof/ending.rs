//! Whether a loop is known to end: it has few iterations, or each moves some integer the same way.

use clkernel_syntax::typed::BinaryOp;

use super::condition::Condition;
use super::loop_form::{Changes, change, test};
use super::value::{Integer, Value};
use super::walk::Walker;
use crate::ir::{Loop, VariableId};

/// Any 32-bit integer is within this. A loop over a wider range may as well be endless.
const REACH: i128 = 1 << 33;
/// Each costs the solver a few questions.
const MOST_CANDIDATES: usize = 2;

/// An integer that may measure a loop's progress.
pub struct Candidate {
    variable: VariableId,
    /// Its value as an iteration starts.
    before: Value,
    is_expected_to_grow: bool,
}

impl Walker<'_> {
    /// Comes as an iteration starts. The variable that the loop tests is the best guess.
    pub fn candidates(&mut self, repeat: &Loop, changes: &Changes) -> Vec<Candidate> {
        let tested = test(self.pool, repeat).map(|test| test.variable);
        let tested = tested.filter(|variable| changes.contains_key(&variable.index()));
        let candidates = changes.values().filter_map(|(variable, statements)| {
            self.pool.variables[*variable].ty.integer()?;
            let (op, amount) = change(self.pool, statements.first()?, *variable)?;
            let is_negative = self.pool.constant(amount).is_some_and(|amount| amount < 0);
            let grows = matches!(op, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::ShiftLeft);
            let candidate = Candidate {
                variable: *variable,
                before: self.path.get(*variable)?.clone(),
                is_expected_to_grow: grows != is_negative,
            };
            tested
                .is_none_or(|tested| tested == *variable)
                .then_some(candidate)
        });
        candidates.take(MOST_CANDIDATES).collect()
    }

    /// Comes as the iteration ends. Under `is_known`, the loop ends whatever its candidates do.
    pub fn note_ending(&mut self, repeat: &Loop, candidates: &[Candidate], is_known: Condition) {
        let mut ends = if self.reached {
            is_known
        } else {
            Condition::TRUE
        };
        for candidate in candidates {
            if ends != Condition::TRUE {
                let progresses = self.progresses(candidate).unwrap_or(Condition::FALSE);
                ends = self.solver.conditions.either(ends, progresses);
            }
        }
        let earlier = self.findings.endings.get(&repeat.exit).copied();
        let always = self.both(earlier.unwrap_or(Condition::TRUE), ends);
        self.findings.endings.insert(repeat.exit, always);
    }

    fn progresses(&mut self, candidate: &Candidate) -> Option<Condition> {
        let scalar = self.pool.variables[candidate.variable].ty.integer()?;
        let now = self.get(candidate.variable);
        let (before, after) = (
            self.exact(&candidate.before, scalar),
            self.exact(&now, scalar),
        );
        let gain = after.polynomial.minus(&before.polynomial)?;
        let progress = if candidate.is_expected_to_grow {
            gain
        } else {
            gain.negated()
        };

        let provided = self.both(before.provided, after.provided);
        let mut conditions = vec![self.at_least(&Integer::provided(progress, provided), 1)];
        if scalar.size() > 4 {
            conditions.push(self.at_least(&before, -REACH));
            conditions.push(self.at_most_zero(Some(before.polynomial.shifted(-REACH))));
        }
        Some(self.solver.conditions.all(conditions))
    }
}
