//! Refuses a pointer to a function's own variable that may be there after the function has ended.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::AddressSpace;

use super::types::is_shared;
use super::{Result, refuse};
use crate::ir::{
    ExprId, ExprKind, Function, Module, Pool, Search, Statement, StatementKind, Type, VariableId,
    visit,
};

/// What a value may lead to: the function's own variables, or a pointer that its caller keeps.
type Reach = u8;
const OWN: Reach = 1;
const CALLERS: Reach = 2;

struct Tracker<'a> {
    pool: &'a Pool,
    /// Whether each function may store a pointer to private memory.
    stores: &'a [bool],
    /// By variable, with `None` for all whose address is taken.
    reach: HashMap<Option<VariableId>, Reach>,
    changed: bool,
}

/// `doors` are the parameters that lead to pointers of a caller's.
pub fn check(module: &Module, doors: &HashSet<VariableId>) -> Result<()> {
    let pool = &module.pool;
    let stores = Search::new(
        &module.functions,
        |statement| matches!(statement.kind, StatementKind::Store(_, value) if leads_inward(pool, pool.ty(value))),
    );
    let stores = stores.into_functions();

    for function in &module.functions[..module.functions.len() - 1] {
        let returns = function
            .result
            .is_some_and(|result| leads_inward(pool, pool.variables[result].ty));
        let doors = function
            .parameters
            .iter()
            .filter(|parameter| doors.contains(parameter));
        let mut tracker = Tracker {
            pool,
            stores: &stores,
            reach: doors.map(|&door| (Some(door), CALLERS)).collect(),
            changed: true,
        };
        if returns || !tracker.reach.is_empty() {
            tracker.function(function)?;
        }
    }
    Ok(())
}

/// Whether a value of this type may point into private memory.
fn leads_inward(pool: &Pool, ty: Type) -> bool {
    match pool.types.innermost(ty) {
        Type::Region(space) => !is_shared(space),
        Type::Record(id) => {
            let record = &pool.types.records[id];
            record.sealed
                && record
                    .fields
                    .iter()
                    .any(|field| leads_inward(pool, field.ty))
        }
        _ => false,
    }
}

impl Tracker<'_> {
    fn function(&mut self, function: &Function) -> Result<()> {
        let mut escape = None;
        while std::mem::take(&mut self.changed) {
            visit(&function.body, &mut |statement| {
                let stored = self.statement(statement);
                let returned = function
                    .result
                    .is_some_and(|result| self.of_variable(result) & OWN != 0);
                escape = escape.or((stored || returned).then_some(statement.extent));
            });
        }
        match escape {
            Some(extent) => refuse(
                "a pointer to a private variable that may outlive its function",
                extent,
            ),
            None => Ok(()),
        }
    }

    /// Tells whether it may store a pointer to the function's own variables in its caller's.
    fn statement(&mut self, statement: &Statement) -> bool {
        let (result, escapes) = match &statement.kind {
            StatementKind::Assign(_, _, value) => (self.of(*value), false),
            StatementKind::Point(_, access, _) => (self.of(access.region), false),
            StatementKind::Load(_, access) => (self.behind(self.of(access.region)), false),
            StatementKind::Store(access, value) => {
                (0, self.store(self.of(access.region), self.of(*value)))
            }
            StatementKind::Call(_, function, arguments) => {
                let given = arguments
                    .iter()
                    .fold(0, |all, &argument| all | self.of(argument));
                let all = given | self.behind(given);
                (all, self.stores[*function] && self.store(all, all))
            }
            _ => (0, false),
        };
        let holds_pointer =
            |&variable: &VariableId| leads_inward(self.pool, self.pool.variables[variable].ty);
        if let Some(variable) = statement.result().filter(holds_pointer) {
            self.add(self.holder(variable), result);
        }
        escapes
    }

    fn store(&mut self, target: Reach, value: Reach) -> bool {
        if target & OWN != 0 {
            self.add(None, value);
        }
        target & CALLERS != 0 && value & OWN != 0
    }

    /// What the pointers lead to that lie in the memory that a value leads to.
    fn behind(&self, reach: Reach) -> Reach {
        let own = self.reach.get(&None).filter(|_| reach & OWN != 0);
        reach & CALLERS | own.copied().unwrap_or(0)
    }

    fn holder(&self, variable: VariableId) -> Option<VariableId> {
        (!self.pool.variables[variable].addressed).then_some(variable)
    }

    fn of_variable(&self, variable: VariableId) -> Reach {
        self.reach.get(&self.holder(variable)).copied().unwrap_or(0)
    }

    fn of(&self, value: ExprId) -> Reach {
        if !leads_inward(self.pool, self.pool.ty(value)) {
            return 0;
        }
        match self.pool.kind(value) {
            ExprKind::Read(variable) => self.of_variable(*variable),
            ExprKind::Region(object)
                if self.pool.objects[*object].space == AddressSpace::Private =>
            {
                OWN
            }
            other => other
                .operands()
                .into_iter()
                .fold(0, |all, operand| all | self.of(operand)),
        }
    }

    fn add(&mut self, holder: Option<VariableId>, reach: Reach) {
        let known = self.reach.entry(holder).or_default();
        self.changed |= reach & !*known != 0;
        *known |= reach;
    }
}
