//! Finds the dimensions along which each variable and each jump may differ between a thread's lanes.

use std::collections::HashMap;

use clkernel_syntax::typed::AddressSpace;

use super::ids::Ids;
use crate::ir::{
    Effect, ExprId, ExprKind, Home, Label, Pool, Statement, StatementKind, VariableId,
};

/// A set of dimensions, with a bit for each.
pub type Dimensions = u8;

pub struct Variance {
    /// Those along which a thread has more than one lane.
    all: Dimensions,
    variables: HashMap<VariableId, Dimensions>,
    labels: HashMap<Label, Dimensions>,
    /// If any lane jumps here, the whole thread does.
    common_exit: Option<Label>,
    has_grown: bool,
}

impl Variance {
    pub fn of(block: &[Statement], ids: &Ids, common_exit: Option<Label>, pool: &Pool) -> Self {
        let bits = [0, 1, 2].map(|dimension| u8::from(ids.factors[dimension] > 1) << dimension);
        let mut variance = Self {
            all: bits.iter().sum(),
            variables: ids.variables.into_iter().zip(bits).collect(),
            labels: HashMap::new(),
            common_exit,
            has_grown: true,
        };
        while std::mem::take(&mut variance.has_grown) {
            variance.block(block, 0, pool);
        }
        variance
    }

    pub fn variable(&self, variable: VariableId) -> Dimensions {
        self.variables.get(&variable).copied().unwrap_or(0)
    }

    pub fn expression(&self, expression: ExprId, pool: &Pool) -> Dimensions {
        let mut dimensions = 0;
        pool.visit(expression, &mut |kind| {
            dimensions |= mentioned(kind, pool).map_or(0, |variable| self.variable(variable));
        });
        dimensions
    }

    /// The dimensions along which a statement must be repeated, apart from the statements within it.
    pub fn statement(&self, statement: &Statement, pool: &Pool) -> Dimensions {
        if matches!(statement.effect(), Some(Effect::Atomic(_))) {
            return self.all;
        }
        let inputs = statement
            .expressions()
            .into_iter()
            .map(|id| self.expression(id, pool));
        let outputs = statement.assigned().into_iter().map(|id| self.variable(id));
        let jumps = statement
            .labels()
            .into_iter()
            .filter_map(|label| self.labels.get(&label).copied());
        inputs
            .chain(outputs)
            .chain(jumps)
            .fold(0, |all, more| all | more)
    }

    /// `control` are the dimensions along which lanes may differ in reaching the block.
    fn block(&mut self, block: &[Statement], control: Dimensions, pool: &Pool) {
        for statement in block {
            let dimensions = control | self.statement(statement, pool);
            let stored = statement
                .access()
                .filter(|access| access.writes)
                .and_then(|access| pool.variable_of(access.region));
            for variable in statement.assigned().into_iter().chain(stored) {
                self.widen(variable, dimensions, pool);
            }
            for variable in escaping(statement, pool) {
                self.widen(variable, self.all, pool);
            }
            if let StatementKind::Exit(label) = statement.kind
                && self.common_exit != Some(label)
            {
                let known = self.labels.entry(label).or_default();
                self.has_grown |= std::mem::replace(known, *known | control) != *known;
            }
            for inner in statement.blocks() {
                self.block(inner, dimensions, pool);
            }
        }
    }

    fn widen(&mut self, variable: VariableId, dimensions: Dimensions, pool: &Pool) {
        if pool.variables[variable].space == AddressSpace::Private {
            let known = self.variables.entry(variable).or_default();
            self.has_grown |= std::mem::replace(known, *known | dimensions) != *known;
        }
    }
}

/// The variable that an expression reads or points into.
fn mentioned(kind: &ExprKind, pool: &Pool) -> Option<VariableId> {
    match *kind {
        ExprKind::Read(variable) => Some(variable),
        ExprKind::Region(object) => match pool.objects[object].home {
            Home::Variable(variable, _) => Some(variable),
            _ => None,
        },
        _ => None,
    }
}

/// The variables whose regions a statement passes on. Any lane may later store through those.
fn escaping(statement: &Statement, pool: &Pool) -> Vec<VariableId> {
    let is_direct = |access: &&crate::ir::Access| {
        pool.object_of(access.region).is_some()
            && !matches!(statement.kind, StatementKind::Point(..))
    };
    let accessed = statement
        .access()
        .filter(is_direct)
        .map(|access| access.region);
    let mut variables = Vec::new();
    for expression in statement
        .expressions()
        .into_iter()
        .filter(|&id| Some(id) != accessed)
    {
        pool.visit(expression, &mut |kind| {
            variables.extend(mentioned(kind, pool).filter(|_| matches!(kind, ExprKind::Region(_))));
        });
    }
    variables
}
