//! Removes the statements and functions that cannot be reached.
//!
//! A barrier that no work-item can reach must not make the group vote on the branches before it.

use std::collections::HashSet;
use std::mem;

use crate::ir::{
    Arm, Block, Function, Label, Module, Pool, Statement, StatementKind, visit, visit_mut,
};

pub fn remove(module: &mut Module) {
    let mut pruner = Pruner {
        pool: &module.pool,
        targets: HashSet::new(),
    };
    for function in &mut module.functions {
        pruner.block(&mut function.body);
    }
    remove_uncalled(&mut module.functions);
}

struct Pruner<'a> {
    pool: &'a Pool,
    /// The labels that a reachable statement jumps to.
    targets: HashSet<Label>,
}

impl Pruner<'_> {
    /// Gives whether control can reach the end of the block.
    fn block(&mut self, block: &mut Block) -> bool {
        let mut pending = mem::take(block);
        pending.reverse();
        while let Some(mut statement) = pending.pop() {
            if let Some(chosen) = self.chosen_branch(&mut statement) {
                pending.extend(chosen.into_iter().rev());
                continue;
            }
            let falls_through = self.statement(&mut statement);
            block.push(statement);
            if !falls_through {
                return false;
            }
        }
        true
    }

    /// What takes the place of an `if` or a `switch` on a constant.
    fn chosen_branch(&self, statement: &mut Statement) -> Option<Block> {
        match &mut statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                let holds = self.pool.constant(*condition)? != 0;
                Some(mem::take(if holds { then } else { otherwise }))
            }
            StatementKind::Switch(value, arms, exit) => {
                let value = self.pool.constant(*value)?;
                let has_case =
                    |arm: &Arm| arm.cases.iter().any(|it| (it.0..=it.1).contains(&value));
                let first = (arms.iter().position(has_case))
                    .or_else(|| arms.iter().position(|arm| arm.default));
                let entered = arms.drain(first.unwrap_or(arms.len())..);
                let body = entered.flat_map(|arm| arm.body).collect();
                Some(vec![
                    StatementKind::Labelled(body, *exit).at(statement.extent),
                ])
            }
            _ => None,
        }
    }

    /// Gives whether control can reach the next statement.
    fn statement(&mut self, statement: &mut Statement) -> bool {
        match &mut statement.kind {
            StatementKind::Exit(label) => {
                self.targets.insert(*label);
                false
            }
            StatementKind::If(_, then, otherwise) => self.block(then) | self.block(otherwise),
            StatementKind::Contract(_, body) => self.block(body),
            StatementKind::Labelled(body, end) => self.block(body) || self.targets.contains(end),
            StatementKind::Switch(_, arms, exit) => {
                let mut last_falls_through = true;
                for arm in arms.iter_mut() {
                    last_falls_through = self.block(&mut arm.body);
                }
                let has_default = arms.iter().any(|arm| arm.default);
                last_falls_through || !has_default || self.targets.contains(exit)
            }
            StatementKind::Loop(repeat) => {
                if self.block(&mut repeat.body) || self.targets.contains(&repeat.next) {
                    self.block(&mut repeat.step);
                } else {
                    repeat.step.clear();
                }
                self.targets.contains(&repeat.exit)
            }
            _ => true,
        }
    }
}

/// Each function stands after those that it calls, and the last is the entry.
fn remove_uncalled(functions: &mut Vec<Function>) {
    let mut is_called = vec![false; functions.len()];
    is_called[functions.len() - 1] = true;
    for (id, function) in functions.iter().enumerate().rev() {
        if is_called[id] {
            visit(&function.body, &mut |statement| {
                if let StatementKind::Call(_, callee, _) = statement.kind {
                    is_called[callee] = true;
                }
            });
        }
    }

    let mut new_ids = Vec::new();
    for (mut function, is_called) in mem::take(functions).into_iter().zip(is_called) {
        new_ids.push(functions.len());
        if is_called {
            visit_mut(&mut function.body, &mut |statement| {
                if let StatementKind::Call(_, callee, _) = &mut statement.kind {
                    *callee = new_ids[*callee];
                }
            });
            functions.push(function);
        }
    }
}
