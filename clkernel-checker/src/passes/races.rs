//! Makes a load volatile if an index depends on it, and its memory may change or be undefined.
//!
//! A compiler may otherwise read it once for the check and again for the access.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::AddressSpace;

use super::Policy;
use crate::ir::{
    Access, Effect, ExprId, ExprKind, Module, ObjectId, Pool, Statement, StatementKind, VariableId,
    visit_mut,
};
use crate::proof::Origins;

/// A variable, or `None` for all of private memory.
type Holder = Option<VariableId>;

pub fn mark(module: &mut Module, written: &Written, policy: Policy) {
    let decisive = Flow::of(module).decisive();
    let pool = &mut module.pool;

    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            let (Some(result), Some(access)) = (statement.result(), statement.access()) else {
                return;
            };
            if !decisive.contains(&holder(pool, result))
                || !written.may_differ(access, pool, policy)
            {
                return;
            }
            match (statement.effect(), &statement.kind) {
                (Some(Effect::Memory(_)), _) => pool.variables[result].volatile = true,
                (_, StatementKind::Load(..)) => {
                    statement
                        .access_mut()
                        .into_iter()
                        .for_each(|access| access.volatile = true);
                }
                _ => {}
            }
        });
    }
}

fn holder(pool: &Pool, variable: VariableId) -> Holder {
    (!pool.variables[variable].addressed).then_some(variable)
}

fn is_private(access: &Access, pool: &Pool) -> bool {
    matches!(
        pool.space_of(access.region),
        AddressSpace::Private | AddressSpace::Generic
    )
}

/// Where each value comes from.
struct Flow<'a> {
    module: &'a Module,
    sources: HashMap<Holder, Vec<Holder>>,
    /// What indices and votes are made of.
    wanted: Vec<Holder>,
}

impl<'a> Flow<'a> {
    fn of(module: &'a Module) -> Self {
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

    fn decisive(mut self) -> HashSet<Holder> {
        let mut decisive = HashSet::new();
        while let Some(next) = self.wanted.pop() {
            if decisive.insert(next) {
                self.wanted
                    .extend(self.sources.remove(&next).unwrap_or_default());
            }
        }
        decisive
    }
}

/// The objects that the kernel may write.
pub struct Written(HashSet<ObjectId>);

impl Written {
    pub fn of(module: &Module, policy: Policy) -> Self {
        let objects = &module.pool.objects;
        let (mut written, mut anywhere) = (HashSet::new(), HashSet::new());
        module.visit(|statement| {
            if let Some(access) = statement.access().filter(|access| access.writes) {
                match policy.proof.origins(access.site) {
                    Origins::Objects(origins) => written.extend(origins),
                    _ => drop(anywhere.insert(module.pool.space_of(access.region))),
                }
            }
        });

        let enclosed = |space| {
            anywhere
                .iter()
                .any(|any: &AddressSpace| any.encloses(space))
        };
        let reachable = objects
            .iter()
            .filter(|(_, object)| object.writable && enclosed(object.space));
        written.extend(reachable.map(|(id, _)| id));

        if !policy.variant.disjoint && written.iter().any(|&id| module.pool.is_buffer(id)) {
            written.extend(
                objects
                    .iter()
                    .map(|(id, _)| id)
                    .filter(|&id| module.pool.is_buffer(id)),
            );
        }
        written.retain(|&id| objects[id].space != AddressSpace::Private);
        Self(written)
    }

    pub fn contains(&self, object: ObjectId) -> bool {
        self.0.contains(&object)
    }

    /// Whether nothing changes this place while the kernel runs.
    pub fn is_fixed(&self, access: &Access, pool: &Pool, policy: Policy) -> bool {
        !access.volatile && !is_private(access, pool) && !self.may_differ(access, pool, policy)
    }

    /// Whether two loads from this place may be seen to give different values.
    fn may_differ(&self, access: &Access, pool: &Pool, policy: Policy) -> bool {
        let undefined = is_private(access, pool) && pool.casts.reinterpret && pool.types.has_gaps;
        let space = pool.space_of(access.region);
        undefined
            || match policy.proof.origins(access.site) {
                Origins::Objects(origins) => origins.iter().any(|origin| self.0.contains(origin)),
                _ => self
                    .0
                    .iter()
                    .any(|&object| space.encloses(pool.objects[object].space)),
            }
    }
}
