//! Keeps specialised values out of floating-point arithmetic.
//!
//! A driver folds `x / 3.0f` or `sin(2.0f)` to other bits than it computes at run time. So wherever a
//! value that specialising may turn into a constant becomes a float, it is concealed.

use std::collections::{HashMap, HashSet};

use super::is_table;
use crate::analysis::{Storage, is_private};
use crate::ir::{
    Block, ExprId, ExprKind, Module, Pool, Statement, StatementKind, VariableId, assigned_within,
    visit_mut,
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
        foldable: HashSet::new(),
    };
    let mut known = usize::MAX;
    while std::mem::replace(&mut known, taint.findings()) != taint.findings() {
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
    /// The variables that are given a constant somewhere.
    foldable: HashSet<VariableId>,
}

impl Taint<'_> {
    fn findings(&self) -> usize {
        self.tainted.len() + self.foldable.len()
    }

    fn may_be_constant(&self, value: ExprId, pool: &Pool) -> bool {
        !pool.any(value, |kind| match kind {
            ExprKind::Read(variable) => !self.foldable.contains(variable),
            other => matches!(other, ExprKind::Query(..)),
        })
    }

    fn is_float_constant(&self, value: ExprId, pool: &Pool) -> bool {
        pool.ty(value).is_float() && self.may_be_constant(value, pool)
    }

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
                StatementKind::Assign(variable, _, value) if self.may_be_constant(*value, pool) => {
                    self.foldable.insert(*variable);
                }
                StatementKind::Store(access, _) | StatementKind::Load(_, access)
                    if (reads_taint || controlled) && is_private(access, pool) =>
                {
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
                if self.tainted.contains(&Storage::of(*variable, pool))
                    && self.is_float_constant(*value, pool)
                    && !pool.leaves_unset(*variable, *value) =>
            {
                *value = pool.concealed(*value, None);
            }
            StatementKind::Store(access, value)
                if self.tainted.contains(&Storage::PrivateMemory)
                    && is_private(access, pool)
                    && self.is_float_constant(*value, pool) =>
            {
                *value = pool.concealed(*value, None);
            }
            // No compiler folds a volatile load from a table.
            StatementKind::Load(variable, access)
                if pool.variables[*variable].ty.is_float() && is_table(access.region, pool) =>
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
            let becomes_float =
                ty.is_float() && !is_choice && pool.ty(*operand).integer().is_some();
            let must_hide = becomes_float && self.reaches(*operand, pool)
                || is_chosen && self.is_float_constant(*operand, pool);
            *operand = self.expression(*operand, pool);
            if must_hide {
                *operand = pool.concealed(*operand, None);
            }
        }
        pool.add_for(id, kind)
    }
}
