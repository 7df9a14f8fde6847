//! Statements.

use std::mem;

use clkernel_syntax::Number;
use clkernel_syntax::typed::{self, CType, Contraction, Kind, StatementKind as Node};

use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{Arm, Block, ExprId, Label, Loop, StatementKind};

/// A longer chain of `else if` is made flat, since compilers limit how deep braces go.
const NESTED_ARMS: usize = 8;

impl Lowerer<'_> {
    pub(super) fn block(&mut self, statements: &[typed::Statement]) -> Result<()> {
        let (pragmas, statements) = leading_pragmas(statements);
        let is_label = |statement: &typed::Statement| matches!(statement.kind, Node::Label(_));
        self.under_pragmas(&pragmas, |lowerer| {
            if statements.iter().any(is_label) {
                lowerer.with_labels(statements)
            } else {
                lowerer.sequence(statements)
            }
        })
    }

    pub(super) fn sequence(&mut self, statements: &[typed::Statement]) -> Result<()> {
        for (index, statement) in statements.iter().enumerate() {
            self.frame.extent = statement.extent;
            if let Node::Contract(_) = statement.kind {
                return self.block(&statements[index..]);
            }
            self.statement(statement)?;
        }
        Ok(())
    }

    /// Puts what `lower` emits under pragmas on floating point.
    pub(super) fn under_pragmas<T>(
        &mut self,
        pragmas: &[Contraction],
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if pragmas.is_empty() {
            return lower(self);
        } else if pragmas.contains(&Contraction::Unknown) {
            let what = "`#pragma float_control`, or an unknown option of `#pragma clang fp`";
            return refuse(what, self.frame.extent);
        }
        let (mut block, result) = self.apart(lower)?;
        for &pragma in pragmas.iter().rev() {
            block = vec![StatementKind::Contract(pragma, block).at(self.frame.extent)];
        }
        self.frame.block.extend(block);
        Ok(result)
    }

    fn inner_block(&mut self, statements: &[typed::Statement]) -> Result<Block> {
        Ok(self.apart(|lowerer| lowerer.block(statements))?.0)
    }

    fn statement(&mut self, statement: &typed::Statement) -> Result<()> {
        let target = match &statement.kind {
            Node::Block(block) => return self.block(block),
            Node::Expression(expression) => return self.effect(*expression),
            Node::Declare(variable) => return self.declare(*variable),
            Node::If { arms, otherwise } => return self.choice(arms, otherwise),
            Node::Loop(repeat) => return self.repeat(repeat),
            Node::Switch { value, body } => return self.switch(*value, body),
            Node::Goto(label) => return self.goto(*label),
            Node::Case { .. } | Node::Default => {
                return refuse("a `case` in a block within its `switch`", statement.extent);
            }
            Node::Label(_) | Node::Contract(_) => return Ok(()),
            Node::Break => self.frame.on_break,
            Node::Continue => self.frame.on_continue,
            Node::Return(value) => {
                value.map(|value| self.set_result(value)).transpose()?;
                Some(self.frame.exit)
            }
        };
        let Some(label) = target else {
            return refuse("a jump out of a loop's own head", statement.extent);
        };
        self.emit(StatementKind::Exit(label));
        Ok(())
    }

    fn set_result(&mut self, value: typed::ExprId) -> Result<()> {
        let Some((result, ty)) = self.frame.result else {
            return self.effect(value);
        };
        let value = match self.lower(value)? {
            Lowered::Pointer(pointer) => self.packed(&pointer, ty),
            value => value.value(),
        };
        self.assign(result, value);
        Ok(())
    }

    pub(super) fn statement_expression(
        &mut self,
        block: &[typed::Statement],
        ty: CType,
    ) -> Result<Lowered> {
        let extent = self.frame.extent;
        let value = match block.split_last() {
            Some((
                typed::Statement {
                    kind: Node::Expression(last),
                    ..
                },
                rest,
            )) if self.kind(ty) != Kind::Void => {
                let (pragmas, rest) = leading_pragmas(rest);
                self.under_pragmas(&pragmas, |lowerer| {
                    lowerer.block(rest)?;
                    let value = lowerer.lower(*last)?;
                    Ok(lowerer.pin_lowered(value))
                })?
            }
            _ => self.block(block).map(|()| Lowered::Nothing)?,
        };
        self.frame.extent = extent;
        Ok(value)
    }

    fn choice(
        &mut self,
        arms: &[(typed::ExprId, typed::Block)],
        otherwise: &[typed::Statement],
    ) -> Result<()> {
        if arms.len() > NESTED_ARMS {
            return self.flat_choice(arms, otherwise);
        }
        let Some(((condition, then), rest)) = arms.split_first() else {
            return self.block(otherwise);
        };
        self.frame.extent = self.node(*condition).extent;
        let (condition, then) = (self.condition(*condition)?, self.inner_block(then)?);
        let (otherwise, ()) = self.apart(|lowerer| lowerer.choice(rest, otherwise))?;
        self.emit(StatementKind::If(condition, then, otherwise));
        Ok(())
    }

    fn flat_choice(
        &mut self,
        arms: &[(typed::ExprId, typed::Block)],
        otherwise: &[typed::Statement],
    ) -> Result<()> {
        let end = self.pool.label();
        let (all, ()) = self.apart(|lowerer| {
            for (condition, then) in arms {
                lowerer.frame.extent = lowerer.node(*condition).extent;
                let (condition, mut then) =
                    (lowerer.condition(*condition)?, lowerer.inner_block(then)?);
                then.push(StatementKind::Exit(end).at(lowerer.frame.extent));
                lowerer.emit(StatementKind::If(condition, then, Block::new()));
            }
            lowerer.block(otherwise)
        })?;
        self.emit(StatementKind::Labelled(all, end));
        Ok(())
    }

    fn repeat(&mut self, repeat: &typed::Loop) -> Result<()> {
        let (exit, next) = (self.pool.label(), self.pool.label());
        let repeats = mem::replace(&mut self.frame.repeats, true);
        let outer = (self.frame.on_break.take(), self.frame.on_continue.take());

        let (test, ()) = self.apart(|lowerer| lowerer.test(repeat.condition, exit))?;
        let (mut step, _) =
            self.apart(|lowerer| repeat.step.map(|step| lowerer.effect(step)).transpose())?;
        (self.frame.on_break, self.frame.on_continue) = (Some(exit), Some(next));
        let mut body = self.inner_block(&repeat.body)?;
        (self.frame.on_break, self.frame.on_continue) = outer;
        self.frame.repeats = repeats;

        // Macros wrap their statements in `do { ... } while (0)`.
        if !repeat.tests_first
            && matches!(&test[..], [only] if matches!(only.kind, StatementKind::Exit(_)))
        {
            let once = vec![StatementKind::Labelled(body, next).at(self.frame.extent)];
            self.emit(StatementKind::Labelled(once, exit));
            return Ok(());
        }
        if repeat.tests_first {
            body.splice(..0, test);
        } else {
            step.extend(test);
        }
        let unroll = repeat.unroll;
        self.emit(StatementKind::Loop(Box::new(Loop {
            body,
            next,
            step,
            exit,
            unroll,
        })));
        Ok(())
    }

    fn test(&mut self, condition: Option<typed::ExprId>, exit: Label) -> Result<()> {
        let Some(condition) = condition else {
            return Ok(());
        };
        self.frame.extent = self.node(condition).extent;
        let condition = self.condition(condition)?;
        match self.pool.constant(condition) {
            Some(0) => self.emit(StatementKind::Exit(exit)),
            Some(_) => {}
            None => {
                let fails = self.pool.not(condition);
                self.emit(StatementKind::exit_if(fails, exit, self.frame.extent));
            }
        }
        Ok(())
    }

    fn switch(&mut self, value: typed::ExprId, body: &[typed::Statement]) -> Result<()> {
        let (pragmas, body) = leading_pragmas(body);
        let mut value = self.value(value)?;
        if !pragmas.is_empty() {
            value = self.pin(value);
        }
        self.under_pragmas(&pragmas, |lowerer| lowerer.switch_on(value, body))
    }

    fn switch_on(&mut self, value: ExprId, body: &[typed::Statement]) -> Result<()> {
        let exit = self.pool.label();
        let outer = self.frame.on_break.replace(exit);

        let is_case = |statement: &typed::Statement| {
            matches!(statement.kind, Node::Case { .. } | Node::Default)
        };
        let mut arms = Vec::new();
        for run in body.chunk_by(|before, after| is_case(before) || !is_case(after)) {
            let (labels, statements) = run.split_at(run.iter().take_while(|s| is_case(s)).count());
            let mut arm = self.arm(labels)?;
            arm.body = self.inner_block(statements)?;
            // What stands before the first label is never run, though it may declare variables.
            arms.extend((!labels.is_empty()).then_some(arm));
        }

        self.frame.on_break = outer;
        self.emit(StatementKind::Switch(value, arms, exit));
        Ok(())
    }

    fn arm(&mut self, labels: &[typed::Statement]) -> Result<Arm> {
        let mut arm = Arm {
            cases: Vec::new(),
            default: false,
            body: Block::new(),
        };
        for label in labels {
            let Node::Case { value, last } = label.kind else {
                arm.default = true;
                continue;
            };
            match [value, last.unwrap_or(value)].map(|id| self.program.usual_value(id)) {
                [Some(Number::Int(low)), Some(Number::Int(high))] => arm.cases.push((low, high)),
                _ => return refuse("a `case` whose value is not known", label.extent),
            }
        }
        Ok(arm)
    }
}

/// The pragmas at the start of a block, which hold for all of it, and its other statements.
fn leading_pragmas(block: &[typed::Statement]) -> (Vec<Contraction>, &[typed::Statement]) {
    let pragmas = block.iter().map_while(|statement| match statement.kind {
        Node::Contract(pragma) => Some(pragma),
        _ => None,
    });
    let pragmas: Vec<_> = pragmas.collect();
    let rest = &block[pragmas.len()..];
    (pragmas, rest)
}
