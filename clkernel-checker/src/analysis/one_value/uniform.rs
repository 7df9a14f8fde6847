//! Finds the values that all work-items of a launch agree on, whenever they are at one statement in
//! the same iteration. They come from the arguments, the range's sizes and memory that is only read.

use std::collections::HashSet;

use clkernel_syntax::builtins::Query;

use crate::ir::{
    Access, ExprId, ExprKind, Label, Module, ObjectId, Statement, StatementKind, VariableId,
};

pub struct LaunchUniform<'a> {
    module: &'a Module,
    /// The objects that hold the same bytes for all work-items, throughout the launch.
    unchanging: HashSet<ObjectId>,
    varying: HashSet<VariableId>,
    /// The labels to which only some work-items may jump.
    divergent: HashSet<Label>,
}

impl<'a> LaunchUniform<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut analysis = Self {
            module,
            unchanging: unchanging_objects(module),
            varying: HashSet::new(),
            divergent: HashSet::new(),
        };
        loop {
            let before = (analysis.varying.len(), analysis.divergent.len());
            for (id, function) in module.functions.iter().enumerate() {
                // Work-items that return from the kernel never meet the others again.
                let diverges =
                    id != module.entry_id() && analysis.divergent.contains(&function.exit);
                analysis.block(&function.body, diverges);
            }
            if (analysis.varying.len(), analysis.divergent.len()) == before {
                return analysis;
            }
        }
    }

    pub fn holds(&self, expression: ExprId) -> bool {
        let pool = &self.module.pool;
        !pool.any(expression, |kind| match kind {
            ExprKind::Read(variable) => {
                let declared = &pool.variables[*variable];
                self.varying.contains(variable) || declared.addressed && !declared.is_constant()
            }
            other => differs_by_itself(other),
        })
    }

    /// The object of an access, if all work-items find the same bytes there at any time.
    pub fn unchanging_object(&self, access: &Access) -> Option<ObjectId> {
        let object = self.module.pool.object_of(access.region);
        object.filter(|object| self.unchanging.contains(object))
    }

    fn block(&mut self, block: &[Statement], diverges: bool) {
        for statement in block {
            let varies = diverges || self.varies(statement);
            if varies {
                self.varying.extend(statement.assigned());
            }
            match &statement.kind {
                StatementKind::Exit(label) if diverges => drop(self.divergent.insert(*label)),
                StatementKind::Call(_, callee, arguments) => {
                    let parameters = &self.module.functions[*callee].parameters;
                    for (&parameter, &argument) in parameters.iter().zip(arguments) {
                        if !self.holds(argument) {
                            self.varying.insert(parameter);
                        }
                    }
                }
                _ => {}
            }
            for inner in statement.blocks() {
                self.block(inner, varies);
            }
        }
    }

    /// Whether what a statement gives, or the path through it, may differ.
    fn varies(&self, statement: &Statement) -> bool {
        let by_kind = match &statement.kind {
            StatementKind::Load(_, access) => self.unchanging_object(access).is_none(),
            StatementKind::Call(_, callee, _) => {
                let result = self.module.functions[*callee].result;
                result.is_some_and(|result| self.varying.contains(&result))
            }
            StatementKind::Builtin(_) | StatementKind::Point(..) => true,
            _ => (statement.labels().iter()).any(|label| self.divergent.contains(label)),
        };
        by_kind || !statement.expressions().into_iter().all(|it| self.holds(it))
    }
}

/// Constants, and the buffers that no store can reach.
fn unchanging_objects(module: &Module) -> HashSet<ObjectId> {
    let pool = &module.pool;
    let (mut written, mut spaces) = (HashSet::new(), HashSet::new());
    module.visit(|statement| {
        if let Some(access) = statement.access().filter(|access| access.writes) {
            match pool.object_of(access.region) {
                Some(object) => written.insert(object),
                None => spaces.insert(pool.space_of(access.region)),
            };
        }
    });
    let unchanging = pool.objects.iter().filter(|(id, object)| {
        let is_reached = written.contains(id) || spaces.iter().any(|it| it.encloses(object.space));
        !object.writable || pool.is_buffer(*id) && !is_reached
    });
    unchanging.map(|(id, _)| id).collect()
}

/// Whether work-items may disagree on an expression although they agree on its operands.
pub fn differs_by_itself(kind: &ExprKind) -> bool {
    use Query::{EnqueuedLocalSize, GlobalOffset, GlobalSize, LocalSize, NumGroups, WorkDim};
    match kind {
        ExprKind::Query(query, _) | ExprKind::Saved(query, _) => !matches!(
            query,
            GlobalSize | GlobalOffset | LocalSize | EnqueuedLocalSize | NumGroups | WorkDim
        ),
        other => matches!(other, ExprKind::RegionPart(..) | ExprKind::Flag(_)),
    }
}
