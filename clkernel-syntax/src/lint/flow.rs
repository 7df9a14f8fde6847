//! Follows the paths through statements.

use std::mem;

use super::Linter;
use super::settings::{Purpose, Settings};
use crate::Number;
use crate::typed::{ExprId, Initializer, Loop, Statement, StatementKind};

/// What holds at the jumps within the innermost loop and `switch`.
#[derive(Default)]
pub struct Jumps {
    breaks: Option<Settings>,
    continues: Option<Settings>,
    to_cases: Option<Settings>,
    has_default: bool,
}

impl Linter<'_> {
    pub fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Block(block) => self.block(block),
            StatementKind::Expression(expression) => self.effect(*expression),
            StatementKind::Declare(variable) => {
                self.initializer(&self.program.variables[*variable].initializer);
                self.declare(*variable);
            }
            StatementKind::If { arms, otherwise } => self.choice(arms, otherwise),
            StatementKind::Loop(repeat) => self.repeat(repeat),
            StatementKind::Switch { value, body } => self.switch(*value, body),
            StatementKind::Case { .. } | StatementKind::Default => {
                self.jumps.has_default |= matches!(statement.kind, StatementKind::Default);
                self.join(self.jumps.to_cases.clone());
            }
            StatementKind::Break => {
                self.jumps.breaks = Settings::join(self.jumps.breaks.take(), self.settings.take());
            }
            StatementKind::Continue => {
                let earlier = self.jumps.continues.take();
                self.jumps.continues = Settings::join(earlier, self.settings.take());
            }
            StatementKind::Return(value) => {
                value.inspect(|&value| self.expression(value, Purpose::Passed));
                self.settings = None;
            }
            StatementKind::Label(_) | StatementKind::Goto(_) | StatementKind::Contract(_) => {}
        }
    }

    pub fn initializer(&mut self, initializer: &Option<Initializer>) {
        match initializer {
            Some(Initializer::Value(value)) => self.expression(*value, Purpose::Passed),
            Some(Initializer::Parts(parts)) => {
                (parts.iter()).for_each(|part| self.expression(part.value, Purpose::Passed));
            }
            None => {}
        }
    }

    pub fn join(&mut self, other: Option<Settings>) {
        self.settings = Settings::join(self.settings.take(), other);
    }

    /// Goes on where a condition holds, and gives what is known where it does not.
    pub fn split(&mut self, condition: ExprId) -> Option<Settings> {
        self.expression(condition, Purpose::Used);
        match self.constant(condition) {
            Some(true) => None,
            Some(false) => self.settings.take(),
            None => self.settings.clone(),
        }
    }

    fn constant(&self, condition: ExprId) -> Option<bool> {
        self.program.value(condition).map(|value| match value {
            Number::Int(value) => value != 0,
            Number::Float(value) => value != 0.0,
        })
    }

    pub fn under_branch(&mut self, walk: impl FnOnce(&mut Self)) {
        self.branches += 1;
        walk(self);
        self.branches -= 1;
    }

    fn choice(&mut self, arms: &[(ExprId, Vec<Statement>)], otherwise: &[Statement]) {
        let (mut ends, outer) = (None, self.branches);
        for (condition, block) in arms {
            self.check_condition(*condition);
            let fails = self.split(*condition);
            self.branches = outer + 1;
            self.block(block);
            ends = Settings::join(ends, mem::replace(&mut self.settings, fails));
        }
        self.block(otherwise);
        self.branches = outer;

        // A chain of `else if` often covers every case without a last `else`.
        if let ([_], [], Some(passed), Some(ends)) = (arms, otherwise, &mut self.settings, &ends) {
            for (variable, setting) in &mut passed.0 {
                setting.skipped |= !setting.set && !ends.0.contains_key(variable);
            }
        }
        self.join(ends);
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.anticipate(repeat);
        let outer = (self.jumps.breaks.take(), self.jumps.continues.take());
        let mut ends = None;
        let mut test = |linter: &mut Self| {
            if let Some(condition) = repeat.condition {
                linter.check_condition(condition);
                ends = linter.split(condition);
            }
        };
        if repeat.tests_first {
            test(self);
        }
        self.under_branch(|linter| {
            linter.block(&repeat.body);
            let continues = linter.jumps.continues.take();
            linter.join(continues);
            repeat.step.inspect(|&step| linter.effect(step));
            if !repeat.tests_first {
                test(linter);
            }
        });
        self.settings = Settings::join(ends, self.jumps.breaks.take());
        (self.jumps.breaks, self.jumps.continues) = outer;
    }

    fn switch(&mut self, value: ExprId, body: &[Statement]) {
        self.expression(value, Purpose::Used);
        let outer = (
            self.jumps.breaks.take(),
            mem::replace(&mut self.jumps.to_cases, self.settings.take()),
            mem::take(&mut self.jumps.has_default),
        );
        self.under_branch(|linter| linter.block(body));

        // A `switch` without `default` is taken to have a case for each value that it gets.
        let (breaks, unmatched) = (self.jumps.breaks.take(), self.jumps.to_cases.take());
        self.join(breaks);
        if !self.jumps.has_default && self.settings.is_some() {
            self.join(unmatched);
        }
        (
            self.jumps.breaks,
            self.jumps.to_cases,
            self.jumps.has_default,
        ) = outer;
    }
}
