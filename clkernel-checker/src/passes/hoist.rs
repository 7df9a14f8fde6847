//! Moves checks out of innermost loops. A test before the loop picks a copy that lacks them, or
//! else the loop as it was, so a fault is still found at its own place.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use super::hints::Hints;
use super::{Policy, stops};
use crate::Input;
use crate::ir::{
    Block, ExprId, ExprKind, Label, Loop, Module, Parameter, Pool, RegionPart, Statement,
    StatementKind, Type, visit, visit_mut,
};
use crate::proof::{self, Factor, Rounds, Test};

/// A loop of more statements gains too little for its copy, and so do loops after so many.
const STATEMENTS: usize = 120;
const LOOPS: usize = 64;

/// `defined` gains the operations in the copies that need no wrapping.
pub fn split_loops(
    module: &mut Module,
    policy: Policy,
    hints: Hints,
    defined: &mut HashSet<ExprId>,
) {
    let mut splitter = Splitter {
        policy,
        hints,
        defined,
        loops_left: LOOPS,
    };
    // Only the kernel's own text can name the length of an argument.
    let entry = module.functions.len() - 1;
    let mut body = std::mem::take(&mut module.functions[entry].body);
    splitter.block(&mut body, module);
    module.functions[entry].body = body;
}

struct Splitter<'a> {
    policy: Policy<'a>,
    hints: Hints,
    defined: &'a mut HashSet<ExprId>,
    loops_left: usize,
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block, module: &mut Module) {
        for statement in block {
            if let Some((test, fast)) = self.split(statement, module) {
                let slow = statement.clone();
                statement.kind = StatementKind::If(test, vec![fast], vec![slow]);
                continue;
            }
            for inner in statement.blocks_mut() {
                self.block(inner, module);
            }
        }
    }

    /// The test and the copy for a loop that gains by them.
    fn split(&mut self, statement: &Statement, module: &mut Module) -> Option<(ExprId, Statement)> {
        let StatementKind::Loop(original) = &statement.kind else {
            return None;
        };
        if self.policy.proof.rounds(original.exit) == Rounds::Few || !is_simple(original) {
            return None;
        }
        let mut wanted = Vec::new();
        visit(&original.body, &mut |inner| {
            wanted.extend(
                inner
                    .access()
                    .filter(|_| self.policy.may_fault(inner))
                    .map(|a| a.site),
            );
        });
        self.loops_left = self
            .loops_left
            .checked_sub(usize::from(!wanted.is_empty()))?;
        wanted.first()?;

        let mut copy = self.copy(statement, &mut module.pool);
        let StatementKind::Loop(repeat) = &mut copy.kind else {
            return None;
        };
        let guard = proof::guard(module, repeat, &wanted)?;
        if guard.counted {
            repeat
                .body
                .retain(|inner| !stops::is_stop(inner, &module.pool));
        }
        visit_mut(&mut repeat.body, &mut |inner| {
            if let Some(access) = inner.access_mut() {
                access.hoisted = guard.sites.contains(&access.site);
            }
        });
        self.defined.extend(guard.arithmetic);
        let fits = test(&Test::All(guard.tests), module);
        Some((self.hints.usually(fits, &mut module.pool), copy))
    }

    /// A statement with labels and expressions of its own.
    fn copy(&mut self, statement: &Statement, pool: &mut Pool) -> Statement {
        let mut copy = [statement.clone()];
        let mut labels: HashMap<Label, Label> = HashMap::new();

        visit_mut(&mut copy, &mut |inner| {
            labels.extend(
                inner
                    .labels()
                    .into_iter()
                    .map(|label| (label, pool.label())),
            );
            let rename = |label: &mut Label| *label = labels.get(label).copied().unwrap_or(*label);
            match &mut inner.kind {
                StatementKind::Loop(repeat) => {
                    rename(&mut repeat.exit);
                    rename(&mut repeat.next);
                }
                StatementKind::Switch(_, _, label)
                | StatementKind::Labelled(_, label)
                | StatementKind::Exit(label) => rename(label),
                _ => {}
            }
            inner.map_expressions(|expression| self.copy_expression(expression, pool));
        });
        let [copy] = copy;
        copy
    }

    fn copy_expression(&mut self, original: ExprId, pool: &mut Pool) -> ExprId {
        let mut kind = pool.kind(original).clone();
        for operand in kind.operands_mut() {
            *operand = self.copy_expression(*operand, pool);
        }
        let copy = pool.add(kind, pool.ty(original));
        if self
            .policy
            .proof
            .is_defined(original, self.policy.variant.doubted)
        {
            self.defined.insert(copy);
        }
        copy
    }
}

/// Whether a loop is short, and holds no loop, call or barrier.
fn is_simple(repeat: &Loop) -> bool {
    let (mut count, mut simple) = (0, true);
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |statement| {
            count += 1;
            simple &= statement.group().is_none()
                && !matches!(
                    statement.kind,
                    StatementKind::Loop(_) | StatementKind::Call(..)
                );
        });
    }
    simple && count <= STATEMENTS
}

fn test(test: &Test, module: &mut Module) -> ExprId {
    let (op, parts) = match test {
        Test::AtMostZero(terms) => return at_most_zero(terms, module),
        Test::Within(variable, (least, greatest)) => {
            let pool = &mut module.pool;
            let value = pool.read(*variable);
            let value = pool.convert(value, Type::ULONG);
            let excess = pool.binary_with(BinaryOp::Add, value, -least);
            return pool.binary_with(BinaryOp::LessEqual, excess, greatest - least);
        }
        Test::All(parts) => (BinaryOp::And, parts),
        Test::Any(parts) => (BinaryOp::Or, parts),
    };
    let parts: Vec<ExprId> = parts.iter().map(|part| self::test(part, module)).collect();
    let whole = parts
        .into_iter()
        .reduce(|a, b| module.pool.binary(op, a, b));
    whole.unwrap_or_else(|| module.pool.integer(1, Type::INT))
}

/// The sum is unsigned, since only its result is known to fit.
fn at_most_zero(terms: &[(i64, Vec<Factor>)], module: &mut Module) -> ExprId {
    let mut sum = module.pool.zero(Type::ULONG);
    for (coefficient, factors) in terms {
        let mut factors: Vec<ExprId> = factors.iter().map(|&f| factor(f, module)).collect();
        let pool = &mut module.pool;
        if coefficient.unsigned_abs() != 1 || factors.is_empty() {
            factors.push(pool.integer(coefficient.unsigned_abs().into(), Type::ULONG));
        }
        let op = if *coefficient < 0 {
            BinaryOp::Subtract
        } else {
            BinaryOp::Add
        };
        if let Some(term) = factors
            .into_iter()
            .reduce(|a, b| pool.binary(BinaryOp::Multiply, a, b))
        {
            let is_first = op == BinaryOp::Add && pool.constant(sum) == Some(0);
            sum = if is_first {
                term
            } else {
                pool.binary(op, sum, term)
            };
        }
    }
    let sum = module.pool.convert(sum, Type::LONG);
    module.pool.binary_with(BinaryOp::LessEqual, sum, 0)
}

fn factor(factor: Factor, module: &mut Module) -> ExprId {
    let pool = &mut module.pool;
    let value = match factor {
        Factor::Variable(variable) => pool.read(variable),
        Factor::Input(Input::LocalSize(dimension)) => pool.query(Query::LocalSize, dimension),
        Factor::Input(Input::Bytes(parameter)) => {
            let Parameter::Memory(object) = module.kernel.parameters[parameter as usize] else {
                unreachable!("only memory has bytes");
            };
            let region = pool.region(object);
            pool.add(
                ExprKind::RegionPart(RegionPart::Readable(1), region),
                Type::ULONG,
            )
        }
        Factor::Input(other) => unreachable!("the device cannot tell {other:?}"),
    };
    pool.convert(value, Type::ULONG)
}
