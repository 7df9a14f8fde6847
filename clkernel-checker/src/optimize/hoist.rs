//! Moves checks out of innermost loops. A test before the loop picks a copy that lacks them, or
//! else the loop as it was, so a fault is still found at its own place.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use super::hints;
use crate::ir::{
    Block, ExprId, ExprKind, Label, Loop, Module, Parameter, Pool, RegionPart, SiteId, Statement,
    StatementKind, Type, visit, visit_mut,
};
use crate::plan::Input;
use crate::proof::{self, Factor, Iterations, Test};
use crate::safeguard::{Branch, Context, loop_exits};

/// A loop of more statements gains too little for its copy.
const MOST_STATEMENTS: usize = 120;
/// After so many loops, the text would grow more than it gains.
const MOST_LOOPS: usize = 64;

pub fn run(module: &mut Module, context: &mut Context) {
    let mut hoister = Hoister {
        context,
        loops_left: MOST_LOOPS,
    };
    // Only the kernel's own text can name the length of an argument.
    let entry = module.entry_id();
    let mut body = std::mem::take(&mut module.functions[entry].body);
    hoister.block(&mut body, module);
    module.functions[entry].body = body;
}

struct Hoister<'a, 'b> {
    context: &'a mut Context<'b>,
    loops_left: usize,
}

impl Hoister<'_, '_> {
    fn block(&mut self, block: &mut Block, module: &mut Module) {
        for statement in block {
            if let Some((test, fast)) = self.fast_version(statement, module) {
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
    fn fast_version(
        &mut self,
        statement: &Statement,
        module: &mut Module,
    ) -> Option<(ExprId, Statement)> {
        let StatementKind::Loop(original) = &statement.kind else {
            return None;
        };
        if self.context.proof.iterations(original.exit) == Iterations::Few
            || !is_simple(original)
            || self.checked_sites(original).is_empty()
        {
            return None;
        }
        self.loops_left = self.loops_left.checked_sub(1)?;

        let mut copy = self.copy(statement, &mut module.pool);
        let StatementKind::Loop(repeat) = &mut copy.kind else {
            return None;
        };
        let guard = proof::guard(module, repeat, &self.checked_sites(repeat))?;
        if guard.counted {
            (repeat.body).retain(|inner| !loop_exits::is_exit_test(inner, &module.pool));
        }
        let under_test = Some(Branch {
            construct: statement.extent,
            block: 0,
        });
        visit(&repeat.body, &mut |inner| {
            if inner.site().is_some_and(|site| guard.sites.contains(&site)) {
                (self.context.clearances).grant_proved(inner, module.entry_id(), under_test);
            }
        });
        self.context.defined.extend(guard.arithmetic);

        let fits = test(&Test::All(guard.tests), module);
        hints::mark_likely(fits, &mut module.pool, self.context);
        Some((fits, copy))
    }

    fn checked_sites(&self, repeat: &Loop) -> Vec<SiteId> {
        let mut sites = Vec::new();
        visit(&repeat.body, &mut |statement| {
            let checked = statement
                .access()
                .filter(|_| self.context.may_fault(statement));
            sites.extend(checked.map(|access| access.site));
        });
        sites
    }

    /// A statement with labels, sites and expressions of its own.
    fn copy(&mut self, statement: &Statement, pool: &mut Pool) -> Statement {
        let mut copy = [statement.clone()];
        let mut labels: HashMap<Label, Label> = HashMap::new();

        visit_mut(&mut copy, &mut |inner| {
            let original = inner.site().map(|_| inner.clone());
            labels.extend(
                inner
                    .labels()
                    .into_iter()
                    .map(|label| (label, pool.label())),
            );
            inner.map_labels(|label| labels.get(&label).copied().unwrap_or(label));
            inner.map_expressions(|expression| self.copy_expression(expression, pool));

            if let Some((site, original)) = inner.site_mut().zip(original) {
                *site = pool.sites.add(pool.sites[*site].clone());
                self.context.clearances.declare_copy(&original, inner);
            }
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
        if self.context.is_defined(original) {
            self.context.defined.insert(copy);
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
    simple && count <= MOST_STATEMENTS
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
