//! Finds the numbers of a launch that decide which barriers a kernel passes.
//!
//! PoCL's time to compile multiplies with each barrier that a group may skip, as in a reduction that
//! is unrolled by hand. With those numbers as constants, no such branch is left.

use std::collections::HashMap;

use super::specialize::{input_of, scalar_parameters};
use super::{MOST_STATEMENTS, inline};
use crate::analysis::Reach;
use crate::ir::{ExprId, ExprKind, Module, Pool, StatementKind, VariableId, outward_jumps};
use crate::plan::Input;

/// Fewer branches cost less to compile than one more program would.
const FEWEST_BRANCHES: usize = 3;

/// The inputs that each variable is computed from, or `None` if the launch does not tell its value.
type Sources = HashMap<VariableId, Option<Vec<Input>>>;

pub fn barrier_inputs(module: &Module) -> Vec<Input> {
    if !Reach::of(module).kernel().barrier {
        return Vec::new();
    }
    let mut module = module.clone();
    inline::run(&mut module, MOST_STATEMENTS);
    let (pool, reach) = (&module.pool, Reach::of(&module));
    let parameters = scalar_parameters(&module).into_iter();
    let mut sources: Sources = parameters
        .map(|(input, id)| (id, Some(vec![input])))
        .collect();

    let mut places: HashMap<VariableId, usize> = sources.keys().map(|&id| (id, 1)).collect();
    module.visit(|statement| match statement.kind {
        StatementKind::Assign(_, _, value) if matches!(pool.kind(value), ExprKind::Zero) => {}
        _ => statement
            .assigned()
            .into_iter()
            .for_each(|id| *places.entry(id).or_default() += 1),
    });
    let reassigned = |variable| places[&variable] > 1;

    let (mut inputs, mut branches) = (Vec::new(), 0);
    module.visit(|statement| match statement.kind {
        StatementKind::Assign(_, _, value) if matches!(pool.kind(value), ExprKind::Zero) => {}
        // A variable that is assigned again, such as a loop's counter, is not followed.
        StatementKind::Assign(variable, _, value) if !reassigned(variable) => {
            sources.insert(variable, sources_of(value, &sources, pool));
        }
        StatementKind::If(condition, ..) | StatementKind::Switch(condition, ..) => {
            let jumps = !outward_jumps(std::slice::from_ref(statement)).is_empty();
            let is_about_group = |found: &Vec<Input>| {
                found
                    .iter()
                    .any(|input| matches!(input, Input::LocalSize(_)))
            };
            let found = sources_of(condition, &sources, pool);
            if let Some(found) = found.filter(|found| {
                reach.statement(statement).barrier || jumps && is_about_group(found)
            }) {
                branches += 1;
                inputs.extend(found);
            }
        }
        _ => sources.extend(statement.assigned().into_iter().map(|id| (id, None))),
    });

    let mut distinct = Vec::new();
    for input in inputs.into_iter().filter(|_| branches >= FEWEST_BRANCHES) {
        if !distinct.contains(&input) {
            distinct.push(input);
        }
    }
    distinct
}

fn sources_of(expression: ExprId, sources: &Sources, pool: &Pool) -> Option<Vec<Input>> {
    let mut inputs = match *pool.kind(expression) {
        ExprKind::Read(variable) => sources.get(&variable).cloned().flatten()?,
        ExprKind::Query(query, dimension) => vec![input_of(query, dimension)?],
        _ => Vec::new(),
    };
    for operand in pool.kind(expression).operands() {
        let more = sources_of(operand, sources, pool)?;
        inputs.extend(Vec::from_iter(
            more.into_iter().filter(|input| !inputs.contains(input)),
        ));
    }
    Some(inputs)
}
