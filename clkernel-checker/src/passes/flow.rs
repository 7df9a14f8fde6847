//! Where each value comes from, whatever the order of the statements.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::AddressSpace;

use crate::ir::{
    Access, Effect, ExprId, ExprKind, Module, Pool, Statement, StatementKind, VariableId,
};

/// A variable, or `None` for all of private memory.
pub type Holder = Option<VariableId>;

pub fn holder(pool: &Pool, variable: VariableId) -> Holder {
    (!pool.variables[variable].addressed).then_some(variable)
}

pub fn is_private(access: &Access, pool: &Pool) -> bool {
    matches!(
        pool.space_of(access.region),
        AddressSpace::Private | AddressSpace::Generic
    )
}

pub struct Flow<'a> {
    module: &'a Module,
    sources: HashMap<Holder, Vec<Holder>>,
    /// What indices and votes are made of.
    wanted: Vec<Holder>,
}

impl<'a> Flow<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut flow = Self {
            module,
            sources: HashMap::new(),
            wanted: Vec::new(),
        };
        module.visit(|statement| flow.statement(statement));
        flow
    }

    fn holders(&self, expression: ExprId) -> Vec<Holder> {
        let pool = &self.module.pool;
        pool.reads(expression)
            .into_iter()
            .map(|variable| holder(pool, variable))
            .collect()
    }

    fn link(&mut self, to: Holder, from: &[Holder]) {
        self.sources.entry(to).or_default().extend(from);
    }

    fn statement(&mut self, statement: &Statement) {
        let pool = &self.module.pool;
        let mut inputs = Vec::new();
        for expression in statement.expressions() {
            inputs.extend(self.holders(expression));
            self.link_comparisons(expression);
        }

        if let Some(access) = statement.access() {
            for term in &access.offset.terms {
                self.wanted.extend(self.holders(term.index));
            }
            match (is_private(access, pool), access.writes) {
                (true, true) => self.link(None, &inputs),
                (true, false) => inputs.push(None),
                _ => {}
            }
        }
        match (&statement.kind, statement.effect()) {
            (StatementKind::Vote(..), _) => self.wanted.extend(&inputs),
            (StatementKind::Builtin(call), Some(Effect::Pixel(_))) => {
                let coordinate = call.values().nth(1).map(|id| self.holders(id));
                self.wanted.extend(coordinate.into_iter().flatten());
            }
            (StatementKind::Call(_, function, arguments), _) => {
                let function = &self.module.functions[*function];
                for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
                    self.link(holder(pool, parameter), &self.holders(argument));
                }
                inputs = Vec::from_iter(function.result.map(|result| holder(pool, result)));
            }
            _ => {}
        }
        for variable in statement.assigned() {
            self.link(holder(pool, variable), &inputs);
        }
    }

    /// The proof of an index may rest on what that index was compared with.
    fn link_comparisons(&mut self, expression: ExprId) {
        let pool = &self.module.pool;
        pool.visit(expression, &mut |kind| {
            if let ExprKind::Binary(op, left, right) = *kind
                && op.is_comparison()
                && pool.ty(left).integer().is_some()
            {
                let all = [self.holders(left), self.holders(right)].concat();
                for (&one, &next) in all.iter().zip(all.iter().cycle().skip(1)) {
                    self.link(one, &[next]);
                }
            }
        });
    }

    /// All that goes into an index or a vote.
    pub fn decisive(mut self) -> HashSet<Holder> {
        let wanted = std::mem::take(&mut self.wanted);
        self.behind(wanted)
    }

    /// These, and all that goes into them.
    pub fn behind(mut self, mut wanted: Vec<Holder>) -> HashSet<Holder> {
        let mut found = HashSet::new();
        while let Some(next) = wanted.pop() {
            if found.insert(next) {
                wanted.extend(self.sources.remove(&next).unwrap_or_default());
            }
        }
        found
    }
}
