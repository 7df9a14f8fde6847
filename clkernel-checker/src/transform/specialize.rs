//! Makes constants of numbers that the launch knows.

use clkernel_syntax::builtins::Query;

use super::float_bits;
use crate::ir::{
    ExprId, ExprKind, Module, Parameter, Pool, StatementKind, Substitution, VariableId,
};
use crate::plan::Input;

/// Under a mapping, ids or some of their bits may become constants too.
pub fn run(module: &mut Module, constants: &[(Input, i128)], is_mapped: bool) {
    let mut replacer = Replacer {
        constants,
        copies: Vec::new(),
    };
    let mut prologue = Vec::new();
    let extent = module.entry().extent;

    // The body gets a copy of each parameter, so that the argument itself stays unknown to the driver.
    for (input, parameter) in scalar_parameters(module) {
        if let Some(value) = replacer.value(input) {
            let copy = module.pool.copy_variable(parameter);
            let constant = module.pool.integer(value, module.pool.variables[copy].ty);
            prologue.push(StatementKind::assign(copy, constant).at(extent));
            replacer.copies.push((parameter, copy));
        }
    }
    float_bits::protect(module, |kind| {
        replacer.replaces(kind) || is_mapped && is_id(kind)
    });
    for function in &mut module.functions {
        function.body = module.pool.copy_block(&function.body, &mut replacer);
    }
    module.start_with(prologue);
    let magnitudes = constants
        .iter()
        .filter_map(|constant| u64::try_from(constant.1.abs()).ok());
    module.kernel.scale = magnitudes.max().unwrap_or(0);
}

fn is_id(kind: &ExprKind) -> bool {
    use Query::{GlobalId, GroupId, LocalId};
    matches!(kind, ExprKind::Query(GlobalId | LocalId | GroupId, _))
}

/// The integers that a kernel takes by value, and that it does not reach through a pointer.
pub fn scalar_parameters(module: &Module) -> Vec<(Input, VariableId)> {
    let scalar = |(parameter, declared): (u32, &Parameter)| {
        let Parameter::Value(id) = *declared else {
            return None;
        };
        let variable = &module.pool.variables[id];
        let scalar = variable
            .ty
            .integer()
            .filter(|_| variable.ty.lanes() == 1 && !variable.addressed)?;
        let (size, signed) = (scalar.size() as u8, !scalar.is_unsigned());
        Some((
            Input::Integer {
                parameter,
                offset: 0,
                size,
                signed,
            },
            id,
        ))
    };
    (0..)
        .zip(&module.kernel.parameters)
        .filter_map(scalar)
        .collect()
}

/// The launch's number that a work-item function gives, if it gives one.
pub fn input_of(query: Query, dimension: u8) -> Option<Input> {
    match query {
        Query::GlobalSize => Some(Input::GlobalSize(dimension)),
        Query::GlobalOffset => Some(Input::GlobalOffset(dimension)),
        Query::LocalSize | Query::EnqueuedLocalSize => Some(Input::LocalSize(dimension)),
        _ => None,
    }
}

struct Replacer<'a> {
    constants: &'a [(Input, i128)],
    /// Each parameter that is replaced, and its copy.
    copies: Vec<(VariableId, VariableId)>,
}

impl Replacer<'_> {
    fn value(&self, input: Input) -> Option<i128> {
        let constant = self.constants.iter().find(|constant| constant.0 == input);
        constant.map(|constant| constant.1)
    }

    fn query(&self, kind: &ExprKind) -> Option<i128> {
        match *kind {
            ExprKind::Query(query, dimension) => self.value(input_of(query, dimension)?),
            _ => None,
        }
    }

    fn replaces(&self, kind: &ExprKind) -> bool {
        self.query(kind).is_some()
            || matches!(kind, ExprKind::Read(variable) if self.copies.iter().any(|copy| copy.0 == *variable))
    }
}

impl Substitution for Replacer<'_> {
    fn variable(&mut self, variable: VariableId, _: &mut Pool) -> VariableId {
        let copy = self.copies.iter().find(|copy| copy.0 == variable);
        copy.map_or(variable, |copy| copy.1)
    }

    fn expression(&mut self, original: ExprId, pool: &mut Pool) -> Option<ExprId> {
        let value = self.query(pool.kind(original))?;
        Some(pool.integer(value, pool.ty(original)))
    }
}
