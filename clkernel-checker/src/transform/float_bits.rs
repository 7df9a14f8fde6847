//! Keeps specialised values out of floating-point arithmetic.
//!
//! A driver folds `x / 3.0f` or `sin(2.0f)` to other bits than it computes at run time. So wherever a
//! value that specialising may turn into a constant becomes a float, its bits are combined with a
//! zero that the driver's compiler does not know.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::Scalar;
use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use super::is_table;
use crate::analysis::{Storage, is_private};
use crate::ir::{
    Block, ExprId, ExprKind, Module, Pool, Statement, StatementKind, Type, VariableId,
    assigned_within, visit_mut,
};

/// `is_seed` tells which expressions are about to become constants.
pub fn protect(module: &mut Module, is_seed: impl Fn(&ExprKind) -> bool) {
    let mut taint = Taint {
        is_seed: &is_seed,
        places: module
            .functions
            .iter()
            .flat_map(|function| assigned_within(&function.body))
            .collect(),
        tainted: HashSet::new(),
    };
    let mut known = usize::MAX;
    while std::mem::replace(&mut known, taint.tainted.len()) != taint.tainted.len() {
        for function in &module.functions {
            taint.block(&function.body, false, module);
        }
    }

    let pool = &mut module.pool;
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            taint.protect(statement, pool)
        });
    }
}

/// Finds what may become a constant to the driver's compiler only because the seeds do.
struct Taint<'a> {
    is_seed: &'a dyn Fn(&ExprKind) -> bool,
    /// In how many places each variable is assigned.
    places: HashMap<VariableId, usize>,
    tainted: HashSet<Storage>,
}

impl Taint<'_> {
    fn reaches(&self, expression: ExprId, pool: &Pool) -> bool {
        pool.any(expression, |kind| match *kind {
            _ if (self.is_seed)(kind) => true,
            ExprKind::Read(variable) => self.tainted.contains(&Storage::of(variable, pool)),
            _ => false,
        })
    }

    /// Within a `controlled` block, the seeds decide which of a variable's assignments are made.
    fn block(&mut self, block: &Block, controlled: bool, module: &Module) {
        let pool = &module.pool;
        for statement in block {
            let reads_taint = statement
                .expressions()
                .into_iter()
                .any(|id| self.reaches(id, pool));
            for variable in statement.assigned() {
                let is_chosen = controlled && self.places[&variable] > 1;
                if is_chosen || self.passes_on(statement, reads_taint, pool) {
                    self.tainted.insert(Storage::of(variable, pool));
                }
            }
            match &statement.kind {
                StatementKind::Store(access, _) if reads_taint && is_private(access, pool) => {
                    self.tainted.insert(Storage::PrivateMemory);
                }
                StatementKind::Call(_, callee, _) if reads_taint => {
                    let parameters = module.functions[*callee].parameters.iter();
                    self.tainted
                        .extend(parameters.map(|&each| Storage::of(each, pool)));
                }
                _ => {}
            }
            let controls = reads_taint || self.decides_length(statement, pool);
            for inner in statement.blocks() {
                self.block(inner, controlled || controls, module);
            }
        }
    }

    /// What is loaded from a buffer stays unknown, wherever it is loaded from.
    fn passes_on(&self, statement: &Statement, reads_taint: bool, pool: &Pool) -> bool {
        match statement.access() {
            Some(access) if is_private(access, pool) => {
                reads_taint || self.tainted.contains(&Storage::PrivateMemory)
            }
            Some(access) => reads_taint && is_table(access.region, pool),
            None => reads_taint,
        }
    }

    fn decides_length(&self, statement: &Statement, pool: &Pool) -> bool {
        let StatementKind::Loop(repeat) = &statement.kind else {
            return false;
        };
        let mut tests = repeat
            .body
            .iter()
            .chain(&repeat.step)
            .filter(|inner| inner.is_plain_jump());
        tests.any(|test| self.reaches(test.expressions()[0], pool))
    }

    fn protect(&self, statement: &mut Statement, pool: &mut Pool) {
        statement.map_expressions(|expression| self.expression(expression, pool));
        match &mut statement.kind {
            StatementKind::Assign(variable, _, value)
                if self.tainted.contains(&Storage::Variable(*variable))
                    && is_float_constant(*value, pool)
                    && !pool.leaves_unset(*variable, *value) =>
            {
                *value = hidden(*value, pool);
            }
            // No compiler folds a volatile load from a table.
            StatementKind::Load(variable, access)
                if is_float(pool.variables[*variable].ty) && is_table(access.region, pool) =>
            {
                access.volatile |= access
                    .offset
                    .terms
                    .iter()
                    .any(|term| self.reaches(term.index, pool));
            }
            _ => {}
        }
    }

    fn expression(&self, id: ExprId, pool: &mut Pool) -> ExprId {
        let (mut kind, ty) = (pool.kind(id).clone(), pool.ty(id));
        let is_choice = matches!(kind, ExprKind::Select(_));
        let is_chosen =
            matches!(kind, ExprKind::Select([condition, ..]) if self.reaches(condition, pool));
        for operand in kind.operands_mut() {
            let becomes_float = is_float(ty) && !is_choice && pool.ty(*operand).integer().is_some();
            let must_hide = becomes_float && self.reaches(*operand, pool)
                || is_chosen && is_float_constant(*operand, pool);
            *operand = self.expression(*operand, pool);
            if must_hide {
                *operand = hidden(*operand, pool);
            }
        }
        pool.add_for(id, kind)
    }
}

fn is_float(ty: Type) -> bool {
    matches!(ty, Type::Number(scalar, _) if scalar.is_float())
}

fn is_float_constant(value: ExprId, pool: &Pool) -> bool {
    is_float(pool.ty(value))
        && !pool.any(value, |kind| {
            matches!(kind, ExprKind::Read(_) | ExprKind::Query(..))
        })
}

/// The same bits, which no compiler can foresee. No range has four dimensions.
fn hidden(value: ExprId, pool: &mut Pool) -> ExprId {
    let ty = pool.ty(value);
    let bits = match ty {
        Type::Number(Scalar::Half, lanes) => Type::Number(Scalar::Ushort, lanes),
        Type::Number(Scalar::Float, lanes) => Type::Number(Scalar::Uint, lanes),
        Type::Number(Scalar::Double, lanes) => Type::Number(Scalar::Ulong, lanes),
        integer => integer,
    };
    let dimensions = pool.add(ExprKind::Query(Query::WorkDim, 0), Type::UINT);
    let zero = pool.binary_with(BinaryOp::ShiftRight, dimensions, 2);
    let mut zero = pool.convert(zero, bits.with_lanes(1));
    if ty.lanes() > 1 {
        zero = pool.add(ExprKind::Vector(vec![zero]), bits);
    }

    let reinterpret = |pool: &mut Pool, value, to| {
        if ty == bits {
            value
        } else {
            pool.add(ExprKind::Reinterpret(value), to)
        }
    };
    let plain = reinterpret(pool, value, bits);
    let combined = pool.binary(BinaryOp::BitXor, plain, zero);
    // C widens a narrow scalar to `int` before it applies an operator.
    let combined = pool.add(ExprKind::Convert(combined), bits);
    reinterpret(pool, combined, ty)
}
