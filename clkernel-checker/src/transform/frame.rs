//! Fresh variables for one copy of some statements.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::{AddressSpace, Extent};

use crate::analysis::is_private;
use crate::ir::{
    Block, ExprId, Pool, Site, Statement, StatementKind, Substitution, VariableId, visit,
};

pub struct Frame {
    /// Whether `listed` are the private variables to copy, or the ones to leave.
    copies_listed: bool,
    listed: HashSet<VariableId>,
    copies: HashMap<VariableId, VariableId>,
    /// The originals, in the order in which they were copied.
    order: Vec<VariableId>,
    /// The global ids that a fault at any of the copy's sites is to name.
    pub work_item: Option<[ExprId; 3]>,
}

impl Frame {
    pub fn only(variables: impl IntoIterator<Item = VariableId>) -> Self {
        Self {
            copies_listed: true,
            listed: variables.into_iter().collect(),
            copies: HashMap::new(),
            order: Vec::new(),
            work_item: None,
        }
    }

    pub fn all_but(shared: &[VariableId]) -> Self {
        Self {
            copies_listed: false,
            ..Self::only(shared.iter().copied())
        }
    }

    /// For a copy that runs more than once: the statements that set its variables to zero again, but
    /// for those that are `given`. `None` if `original` may change a table, which no statement can
    /// restore.
    pub fn clearing(
        &self,
        given: &[VariableId],
        original: &[Statement],
        extent: Extent,
        pool: &mut Pool,
    ) -> Option<Block> {
        let mut clearing = Block::new();
        for variable in &self.order {
            let (declared, copy) = (&pool.variables[*variable], self.copies[variable]);
            if declared.is_table(pool) {
                (!may_change(*variable, original, pool)).then_some(())?;
            } else if !declared.temporary && !given.contains(&copy) {
                clearing.push(StatementKind::assign(copy, pool.blank(copy)).at(extent));
            }
        }
        Some(clearing)
    }
}

impl Substitution for Frame {
    fn variable(&mut self, variable: VariableId, pool: &mut Pool) -> VariableId {
        let is_private = pool.variables[variable].space == AddressSpace::Private;
        if !is_private || self.listed.contains(&variable) != self.copies_listed {
            return variable;
        }
        *self.copies.entry(variable).or_insert_with(|| {
            self.order.push(variable);
            pool.copy_variable(variable)
        })
    }

    fn site(&mut self, copy: &mut Site, _: &mut Pool) {
        copy.work_item = self.work_item.or(copy.work_item);
    }
}

fn may_change(variable: VariableId, block: &[Statement], pool: &Pool) -> bool {
    let mut changes = false;
    visit(block, &mut |statement| {
        let stores = statement
            .access()
            .filter(|access| access.writes && is_private(access, pool));
        changes |= statement.assigned().contains(&variable)
            || matches!(statement.kind, StatementKind::Call(..))
            || stores.is_some_and(|access| {
                pool.variable_of(access.region)
                    .is_none_or(|stored| stored == variable)
            });
    });
    changes
}
