//! Which variables flow into which, whatever the order of the statements.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::AddressSpace;

use crate::ir::{
    Access, Effect, ExprId, ExprKind, Module, Pool, Statement, StatementKind, VariableId,
};

/// Where a value is kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    Variable(VariableId),
    /// All variables whose address is taken count as one.
    PrivateMemory,
}

impl Storage {
    pub fn of(variable: VariableId, pool: &Pool) -> Self {
        if pool.variables[variable].addressed {
            Self::PrivateMemory
        } else {
            Self::Variable(variable)
        }
    }
}

pub fn is_private(access: &Access, pool: &Pool) -> bool {
    matches!(
        pool.space_of(access.region),
        AddressSpace::Private | AddressSpace::Generic
    )
}

#[derive(Default)]
pub struct Dataflow {
    sources: HashMap<Storage, Vec<Storage>>,
    /// What indices and votes read directly.
    critical: Vec<Storage>,
}

impl Dataflow {
    pub fn of(module: &Module) -> Self {
        let mut dataflow = Self::default();
        module.visit(|statement| dataflow.add(statement, module));
        dataflow
    }

    /// All that flows into an index or a vote.
    pub fn feeding_checks(&self) -> HashSet<Storage> {
        self.feeding(self.critical.clone())
    }

    /// These, and all that flows into them.
    pub fn feeding(&self, mut pending: Vec<Storage>) -> HashSet<Storage> {
        let mut found = HashSet::new();
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(self.sources.get(&next).into_iter().flatten());
            }
        }
        found
    }

    fn link(&mut self, to: Storage, from: &[Storage]) {
        self.sources.entry(to).or_default().extend(from);
    }

    fn add(&mut self, statement: &Statement, module: &Module) {
        let pool = &module.pool;
        let mut inputs = Vec::new();
        for expression in statement.expressions() {
            inputs.extend(read_by(expression, pool));
            self.link_comparisons(expression, pool);
        }

        if let Some(access) = statement.access() {
            for term in &access.offset.terms {
                self.critical.extend(read_by(term.index, pool));
            }
            match (is_private(access, pool), access.writes) {
                (true, true) => self.link(Storage::PrivateMemory, &inputs),
                (true, false) => inputs.push(Storage::PrivateMemory),
                _ => {}
            }
        }
        match (&statement.kind, statement.effect()) {
            (StatementKind::Vote(..), _) => self.critical.extend(&inputs),
            (StatementKind::Builtin(call), Some(Effect::Pixel(_))) => {
                let coordinate = call.values().nth(1).map(|id| read_by(id, pool));
                self.critical.extend(coordinate.into_iter().flatten());
            }
            (StatementKind::Call(_, function, arguments), _) => {
                let function = &module.functions[*function];
                for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
                    self.link(Storage::of(parameter, pool), &read_by(argument, pool));
                }
                inputs = Vec::from_iter(function.result.map(|result| Storage::of(result, pool)));
            }
            _ => {}
        }
        for variable in statement.assigned() {
            self.link(Storage::of(variable, pool), &inputs);
        }
    }

    /// The proof of an index may rest on what that index was compared with.
    fn link_comparisons(&mut self, expression: ExprId, pool: &Pool) {
        pool.visit(expression, &mut |kind| {
            if let ExprKind::Binary(op, left, right) = *kind
                && op.is_comparison()
                && pool.ty(left).integer().is_some()
            {
                let all = [read_by(left, pool), read_by(right, pool)].concat();
                for (&one, &next) in all.iter().zip(all.iter().cycle().skip(1)) {
                    self.link(one, &[next]);
                }
            }
        });
    }
}

fn read_by(expression: ExprId, pool: &Pool) -> Vec<Storage> {
    let variables = pool.reads(expression).into_iter();
    variables
        .map(|variable| Storage::of(variable, pool))
        .collect()
}
