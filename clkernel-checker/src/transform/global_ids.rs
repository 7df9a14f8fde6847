//! Recognises `get_group_id(0) * get_local_size(0) + get_local_id(0)` as the global id, and
//! `get_num_groups(0) * get_local_size(0)` as the global size.
//!
//! A kernel that uses its group in no other way then cannot observe it, and so may get any.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use super::unused;
use crate::analysis::{Reach, observes_work_group};
use crate::ir::{
    ExprId, ExprKind, Module, Pool, StatementKind, Substitution, VariableId, assigned_within,
};

/// Gives the rewritten module, if that no longer observes its work-group.
pub fn run(module: &Module) -> Option<Module> {
    let mut asks_for_group = false;
    module.visit_expressions(|kind| {
        asks_for_group |= matches!(kind, ExprKind::Query(Query::GroupId | Query::NumGroups, _));
    });
    let reach = Reach::of(module);
    if !asks_for_group || reach.kernel().synchronizes_any() {
        return None;
    }

    let mut module = module.clone();
    for function in &mut module.functions {
        let mut places = assigned_within(&function.body);
        places.retain(|variable, _| !function.parameters.contains(variable));
        // An assignment in a nested block may be skipped, and so leave its variable at zero.
        let leading = function
            .body
            .iter()
            .filter_map(|statement| match &statement.kind {
                StatementKind::Assign(variable, path, value) if path.is_empty() => {
                    Some((*variable, *value))
                }
                _ => None,
            });
        let is_fixed = |(variable, _): &(VariableId, ExprId)| {
            places.get(variable) == Some(&1) && !module.pool.variables[*variable].addressed
        };
        let mut recogniser = Recogniser {
            definitions: leading.filter(is_fixed).collect(),
        };
        function.body = module.pool.copy_block(&function.body, &mut recogniser);
    }
    unused::run(&mut module);
    (!observes_work_group(&module, &reach)).then_some(module)
}

struct Recogniser {
    /// The variables that are assigned once.
    definitions: HashMap<VariableId, ExprId>,
}

impl Substitution for Recogniser {
    fn expression(&mut self, original: ExprId, pool: &mut Pool) -> Option<ExprId> {
        let ty = pool.ty(original);
        let bytes = ty.integer().filter(|_| ty.lanes() == 1)?.size();
        let value = match *pool.kind(original) {
            ExprKind::Binary(BinaryOp::Add, a, b) => {
                let dimension = self
                    .global_id(a, b, bytes, pool)
                    .or_else(|| self.global_id(b, a, bytes, pool))?;
                let [id, offset] = [Query::GlobalId, Query::GlobalOffset]
                    .map(|query| pool.query(query, dimension));
                pool.binary(BinaryOp::Subtract, id, offset)
            }
            ExprKind::Binary(BinaryOp::Multiply, ..) => {
                let dimension = self.times_local_size(Query::NumGroups, original, bytes, pool)?;
                pool.query(Query::GlobalSize, dimension)
            }
            _ => return None,
        };
        Some(pool.convert(value, ty))
    }
}

// Each method gives the dimension, if the expression has the form in its low `bytes`.
impl Recogniser {
    fn global_id(&self, start: ExprId, within: ExprId, bytes: u64, pool: &Pool) -> Option<u8> {
        let dimension = self.times_local_size(Query::GroupId, start, bytes, pool)?;
        (self.query(Query::LocalId, within, SMALL, pool)? == dimension).then_some(dimension)
    }

    fn times_local_size(
        &self,
        count: Query,
        product: ExprId,
        bytes: u64,
        pool: &Pool,
    ) -> Option<u8> {
        let ExprKind::Binary(BinaryOp::Multiply, a, b) = *self.resolve(product, bytes, pool)?
        else {
            return None;
        };
        [(a, b), (b, a)].into_iter().find_map(|(groups, size)| {
            let dimension = self.query(count, groups, bytes, pool)?;
            (self.query(Query::LocalSize, size, SMALL, pool)? == dimension).then_some(dimension)
        })
    }

    fn query(&self, wanted: Query, expression: ExprId, bytes: u64, pool: &Pool) -> Option<u8> {
        match *self.resolve(expression, bytes, pool)? {
            ExprKind::Query(query, dimension) if query == wanted => Some(dimension),
            _ => None,
        }
    }

    /// Looks through variables, and through conversions that keep the low `bytes`.
    fn resolve<'a>(
        &self,
        mut expression: ExprId,
        bytes: u64,
        pool: &'a Pool,
    ) -> Option<&'a ExprKind> {
        for _ in 0..MOST_STEPS {
            pool.ty(expression)
                .integer()
                .filter(|scalar| scalar.size() >= bytes)?;
            expression = match pool.kind(expression) {
                ExprKind::Convert(inner) => *inner,
                ExprKind::Read(variable) => *self.definitions.get(variable)?,
                other => return Some(other),
            };
        }
        None
    }
}

/// The bytes that hold any local id or size exactly.
const SMALL: u64 = 4;

/// It ends the search at a variable that is defined by itself.
const MOST_STEPS: usize = 16;
