//! Refuses a pointer to a function's own variable that may be there after the function has ended.
//!
//! This is a points-to analysis that ignores the order of statements and the fields of structs.
//! Each function is summarised by what it stores in its caller's memory and what it returns.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::types::is_shared;
use super::{Result, refuse};
use crate::ir::{
    ExprId, ExprKind, Function, Home, Module, Pool, Statement, StatementKind, Type, VariableId,
    visit,
};

/// Private memory that a pointer may point to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    /// One of the function's own variables.
    Own(VariableId),
    /// What the argument at this position points to.
    Argument(usize),
    /// Whatever further pointers lead to from there.
    Indirect(usize),
}

type Targets = HashSet<Target>;

/// What a call does with pointers, in terms of its arguments.
#[derive(Default)]
struct Summary {
    /// For the caller's memory, the targets of the pointers that are stored in it.
    stores: Vec<(Target, Targets)>,
    result: Targets,
}

struct Analysis<'a> {
    pool: &'a Pool,
    /// Those of the functions before this one, which are all that it can call.
    summaries: &'a [Summary],
    /// For each piece of memory, the targets of the pointers that the function puts there.
    contents: HashMap<Target, Targets>,
    result: Option<VariableId>,
    changed: bool,
    escapes: bool,
}

pub fn check(module: &Module) -> Result<()> {
    let mut summaries = Vec::new();
    // Nothing outlives the last function.
    for function in &module.functions[..module.functions.len() - 1] {
        let analysis = Analysis {
            pool: &module.pool,
            summaries: &summaries,
            contents: HashMap::new(),
            result: function.result,
            changed: true,
            escapes: false,
        };
        summaries.push(analysis.summarize(function)?);
    }
    Ok(())
}

/// Whether a value of this type may point into private memory.
fn may_point_to_private(pool: &Pool, ty: Type) -> bool {
    match pool.types.innermost(ty) {
        Type::Region(space) => !is_shared(space),
        Type::Record(id) => {
            let record = &pool.types.records[id];
            let mut fields = record.fields.iter();
            record.sealed && fields.any(|field| may_point_to_private(pool, field.ty))
        }
        _ => false,
    }
}

impl Analysis<'_> {
    fn summarize(mut self, function: &Function) -> Result<Summary> {
        for (position, &parameter) in function.parameters.iter().enumerate() {
            self.assign(parameter, &[Target::Argument(position)].into());
        }
        let mut escape = None;
        while mem::take(&mut self.changed) && escape.is_none() {
            visit(&function.body, &mut |statement| {
                self.statement(statement);
                escape = escape.or(self.escapes.then_some(statement.extent));
            });
        }
        if let Some(extent) = escape {
            let what = "a pointer to a private variable that may outlive its function";
            return refuse(what, extent);
        }

        let result = self.load(&function.result.map(Target::Own).into_iter().collect());
        let contents = self.contents.into_iter();
        let stores = contents.filter(|(memory, _)| !matches!(memory, Target::Own(_)));
        Ok(Summary {
            stores: stores.collect(),
            result,
        })
    }

    fn statement(&mut self, statement: &Statement) {
        let result = match &statement.kind {
            StatementKind::Assign(_, _, value) => self.targets(*value),
            StatementKind::Point(_, access, _) => self.targets(access.region),
            StatementKind::Load(_, access) => self.load(&self.targets(access.region)),
            StatementKind::Store(access, value) => {
                return self.store(&self.targets(access.region), &self.targets(*value));
            }
            StatementKind::Call(_, callee, arguments) => self.call(*callee, arguments),
            _ => return,
        };
        if let Some(variable) = statement.result() {
            self.assign(variable, &result);
        }
    }

    /// Gives the targets of its result.
    fn call(&mut self, callee: usize, arguments: &[ExprId]) -> Targets {
        let summary = &self.summaries[callee];
        for (memory, pointers) in &summary.stores {
            let memory = self.in_caller(&[*memory].into(), arguments);
            self.store(&memory, &self.in_caller(pointers, arguments));
        }
        self.in_caller(&summary.result, arguments)
    }

    /// What the targets in a callee's summary stand for at one call.
    fn in_caller(&self, targets: &Targets, arguments: &[ExprId]) -> Targets {
        let translate = |target: &Target| match *target {
            Target::Argument(position) => self.targets(arguments[position]),
            Target::Indirect(position) => self.reachable(&self.targets(arguments[position])),
            Target::Own(_) => unreachable!("the callee would have been refused"),
        };
        targets.iter().flat_map(translate).collect()
    }

    fn assign(&mut self, variable: VariableId, pointers: &Targets) {
        if may_point_to_private(self.pool, self.pool.variables[variable].ty) {
            self.store(&[Target::Own(variable)].into(), pointers);
        }
    }

    fn store(&mut self, memory: &Targets, pointers: &Targets) {
        let has_own = pointers.iter().any(|it| matches!(it, Target::Own(_)));
        for &memory in memory.iter().filter(|_| !pointers.is_empty()) {
            let outlives = !matches!(memory, Target::Own(own) if Some(own) != self.result);
            self.escapes |= has_own && outlives;

            let contents = self.contents.entry(memory).or_default();
            self.changed |= !pointers.is_subset(contents);
            contents.extend(pointers);
        }
    }

    /// The targets of the pointers that lie in some memory.
    fn load(&self, memory: &Targets) -> Targets {
        let mut pointers = Targets::new();
        for memory in memory {
            pointers.extend(self.contents.get(memory).into_iter().flatten());
            if let Target::Argument(position) | Target::Indirect(position) = *memory {
                pointers.insert(Target::Indirect(position));
            }
        }
        pointers
    }

    /// The same through any number of pointers.
    fn reachable(&self, memory: &Targets) -> Targets {
        let mut found = self.load(memory);
        loop {
            let further = self.load(&found);
            if further.is_subset(&found) {
                return found;
            }
            found.extend(further);
        }
    }

    fn targets(&self, value: ExprId) -> Targets {
        if !may_point_to_private(self.pool, self.pool.ty(value)) {
            return Targets::new();
        }
        match self.pool.kind(value) {
            ExprKind::Read(variable) => self.load(&[Target::Own(*variable)].into()),
            ExprKind::Region(object) => match self.pool.objects[*object].home {
                Home::Variable(variable, _) => [Target::Own(variable)].into(),
                _ => Targets::new(),
            },
            other => {
                let operands = other.operands().into_iter();
                operands.flat_map(|operand| self.targets(operand)).collect()
            }
        }
    }
}
