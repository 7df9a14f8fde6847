//! Private variables whose address is taken: out-parameters, tables, and structs that are indexed.
//!
//! A store at a known place changes that part of its variable. Any other store makes the proof
//! forget each variable that it may reach.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use clkernel_syntax::typed::AddressSpace;

use super::access::Accessed;
use super::atom::Case;
use super::condition::Condition;
use super::value::{Integer, Value, table_steps};
use super::walk::Walker;
use crate::ir::{
    Access, ExprId, ExprKind, FunctionId, Home, Loop, ObjectId, Pool, Statement, StatementKind,
    Step, Type, Types, VariableId, visit,
};

/// The initial value of a larger variable is not followed.
const TABLE_BYTES: u64 = 512;

/// For each function, its variables that are addressed or have an initial value.
pub type Locals = HashMap<FunctionId, Rc<[VariableId]>>;

impl Walker<'_> {
    /// A compiler may reorder accesses of types that C does not let alias.
    pub fn follows(&self, variable: VariableId) -> bool {
        let declared = &self.pool.variables[variable];
        !declared.addressed
            || declared.space == AddressSpace::Private
                && !declared.volatile
                && !self.pool.casts.break_aliasing
    }

    /// Starts a call. Of the caller's variables, it can reach only those that are addressed.
    pub fn enter_function(&mut self, function: FunctionId) {
        let variables = self.path.variables.iter();
        let reachable = variables.filter(|(_, entry)| self.pool.variables[entry.0].addressed);
        let reachable = reachable.map(|(index, entry)| (*index, entry.clone()));
        self.path.variables = Rc::new(reachable.collect());

        for &variable in self.locals(function).iter() {
            let value = self.initial_value(variable);
            self.set(variable, value);
        }
    }

    /// Ends a call. The caller's other variables are as they were `before` it.
    pub fn leave_function(
        &mut self,
        function: FunctionId,
        before: Rc<BTreeMap<usize, (VariableId, Value)>>,
    ) {
        for &variable in self.locals(function).iter() {
            self.path.set(variable, Value::Other);
        }
        let after = std::mem::replace(&mut self.path.variables, before.clone());
        for (variable, _) in before.values().chain(after.values()) {
            let value = after.get(&variable.index()).map(|entry| &entry.1);
            if self.pool.variables[*variable].addressed && self.path.get(*variable) != value {
                self.path
                    .set(*variable, value.cloned().unwrap_or(Value::Other));
            }
        }
    }

    fn locals(&mut self, function: FunctionId) -> Rc<[VariableId]> {
        let (pool, body) = (self.pool, &self.module.functions[function].body);
        let known = self.locals.entry(function);
        known.or_insert_with(|| locals(pool, body).into()).clone()
    }

    fn initial_value(&mut self, variable: VariableId) -> Value {
        let declared = &self.pool.variables[variable];
        match declared.initial {
            Some(initial) if self.pool.types.size(declared.ty) <= TABLE_BYTES => {
                constant(self.pool, initial)
            }
            _ => Value::Other,
        }
    }

    /// The value that a load gives, if it is from a variable whose contents are known.
    pub fn load_followed(&mut self, access: &Access, accessed: &Accessed) -> Option<Value> {
        let (variable, mut path, ty) = self.variable_of(accessed)?;
        let place = self.place(access, accessed, ty);
        let whole = match self.path.get(variable) {
            Some(whole) => whole.clone(),
            None if self.pool.variables[variable].is_constant() && place.is_some() => {
                self.initial_value(variable)
            }
            None => return None,
        };
        let is_known = place.is_some();
        path.extend(place.into_iter().flatten());
        let part = path.iter().fold(whole, |whole, step| whole.part(step));
        match part {
            _ if access.volatile => None,
            Value::Other => None,
            part if is_known => Some(part),
            Value::Parts(elements) => self.any_element(&elements, ty, access, accessed),
            _ => None,
        }
    }

    /// One of the elements of an array of integers, unless the load faults.
    fn any_element(
        &mut self,
        elements: &[Value],
        array: Type,
        access: &Access,
        accessed: &Accessed,
    ) -> Option<Value> {
        let types = &self.pool.types;
        let scalar = access.ty.integer().filter(|_| access.ty.lanes() == 1)?;
        let offset = &accessed.offset.as_ref()?.polynomial;
        let is_element = matches!(array, Type::Array(..))
            && types.part(array, &Step::Element(0)).0 == access.ty
            && offset.is_multiple_of(scalar.size().into());
        let all_known = elements.iter().all(|it| matches!(it, Value::Integer(_)));
        if !is_element || !all_known || !self.solver.conditions.is_usual(accessed.valid) {
            return None;
        }
        let cases = elements.iter().map(|element| Case {
            value: self.exact(element, scalar),
            facts: Vec::new(),
        });
        let cases = cases.collect();
        let element = self.one_of(cases, scalar).polynomial;
        Some(Integer::provided(element, accessed.valid).into())
    }

    /// `value` is `None` for a builtin, which may write any part of its extent.
    pub fn store(&mut self, access: &Access, accessed: &Accessed, value: Option<Value>) {
        if !may_be_private(self.pool, access) {
            return;
        }
        if let Some(value) = value
            && let Some((variable, mut path, ty)) = self.variable_of(accessed)
            && let Some(place) = self.place(access, accessed, ty)
        {
            path.extend(place);
            return self.set_part(variable, &path, value);
        }
        match &accessed.region {
            Value::Region(objects, Condition::TRUE) => {
                objects.iter().for_each(|&object| self.forget(Some(object)));
            }
            _ => self.forget(None),
        }
    }

    /// Arrays of data are not followed, since they are seldom indices and often very many.
    pub fn set_part(&mut self, variable: VariableId, path: &[Step], value: Value) {
        let is_in_array = path.iter().any(|step| matches!(step, Step::Element(_)));
        let value = match &value {
            Value::Integer(integer)
                if is_in_array && self.solver.atoms.depends_on_data(&integer.polynomial) =>
            {
                Value::Other
            }
            _ => value,
        };
        let whole = match self.path.get(variable) {
            Some(whole) => whole.clone(),
            None if value == Value::Other => return,
            None => Value::Other,
        };
        let ty = self.pool.variables[variable].ty;
        self.set(variable, replaced(&self.pool.types, whole, ty, path, value));
    }

    /// Comes before a loop, whose stores a later iteration may see.
    pub fn forget_stored_in(&mut self, repeat: &Loop) {
        let pool = self.pool;
        let carries_pointer = |&argument: &ExprId| match pool.ty(argument) {
            Type::Region(space) => is_private_or_generic(space),
            other => pool.types.is_sealed(other),
        };
        for block in [&repeat.body, &repeat.step] {
            visit(
                block,
                &mut |statement| match (&statement.kind, statement.access()) {
                    (StatementKind::Call(_, _, arguments), _)
                        if arguments.iter().any(carries_pointer) =>
                    {
                        self.forget(None);
                    }
                    (StatementKind::Load(..) | StatementKind::Point(..), _) => {}
                    (_, Some(access)) if may_be_private(pool, access) => {
                        self.forget(pool.object_of(access.region));
                    }
                    _ => {}
                },
            );
        }
    }

    /// Forgets the variable that holds an object, or all that could if it is not known.
    fn forget(&mut self, object: Option<ObjectId>) {
        match object.map(|object| &self.pool.objects[object].home) {
            Some(Home::Variable(variable, _)) => self.path.set(*variable, Value::Other),
            Some(Home::Argument(_)) => {}
            Some(Home::Member) | None => {
                let all = self.path.variables.values().map(|entry| entry.0);
                let addressed = all.filter(|&variable| self.pool.variables[variable].addressed);
                for variable in Vec::from_iter(addressed) {
                    self.path.set(variable, Value::Other);
                }
            }
        }
    }

    /// The variable that an access is certain to reach, with the path to its object and the type of that.
    fn variable_of(&self, accessed: &Accessed) -> Option<(VariableId, Vec<Step>, Type)> {
        let Value::Region(objects, Condition::TRUE) = &accessed.region else {
            return None;
        };
        let [object] = objects[..] else {
            return None;
        };
        let object = &self.pool.objects[object];
        match &object.home {
            Home::Variable(variable, path) => Some((*variable, path.clone(), object.ty)),
            _ => None,
        }
    }

    /// The path from an object to what is accessed, if that is the same in every launch.
    fn place(&self, access: &Access, accessed: &Accessed, mut ty: Type) -> Option<Vec<Step>> {
        let offset = accessed.offset.as_ref()?.as_constant()?;
        let mut offset = u64::try_from(offset).ok()?;
        let (types, mut path) = (&self.pool.types, Vec::new());
        while (ty, offset) != (access.ty, 0) {
            let (step, part, start) = table_steps(types, ty).into_iter().find_map(|step| {
                let (part, start) = types.part(ty, &step);
                let bytes = start..start + types.size(part);
                bytes.contains(&offset).then_some((step, part, start))
            })?;
            path.push(step);
            (ty, offset) = (part, offset - start);
        }
        path.extend_from_slice(&access.path);
        (accessed.valid == Condition::TRUE).then_some(path)
    }
}

fn is_private_or_generic(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Private | AddressSpace::Generic)
}

fn may_be_private(pool: &Pool, access: &Access) -> bool {
    is_private_or_generic(pool.space_of(access.region))
}

fn locals(pool: &Pool, body: &[Statement]) -> Vec<VariableId> {
    let mut named = Vec::new();
    visit(body, &mut |statement| {
        named.extend(statement.assigned());
        for expression in statement.expressions() {
            pool.visit(expression, &mut |kind| match *kind {
                ExprKind::Read(variable) => named.push(variable),
                ExprKind::Region(object) => {
                    if let Home::Variable(variable, _) = pool.objects[object].home {
                        named.push(variable);
                    }
                }
                _ => {}
            });
        }
    });
    named.retain(|&variable| {
        let declared = &pool.variables[variable];
        declared.space == AddressSpace::Private
            && (declared.addressed || declared.initial.is_some())
    });
    named.sort_unstable_by_key(|variable| variable.index());
    named.dedup();
    named
}

/// The value of an initialiser, as far as it is made of integers.
fn constant(pool: &Pool, initial: ExprId) -> Value {
    let ty = pool.ty(initial);
    let zero = |ty| Value::build(&pool.types, ty, &mut |_, _| Integer::exactly(0));
    match pool.kind(initial) {
        ExprKind::Zero => zero(ty),
        ExprKind::Aggregate(given) => {
            let steps = (0..).zip(table_steps(&pool.types, ty));
            let parts =
                steps.map(
                    |(position, step)| match given.iter().find(|part| part.0 == position) {
                        Some(part) => constant(pool, part.1),
                        None => zero(pool.types.part(ty, &step).0),
                    },
                );
            Value::of_parts(parts.collect())
        }
        ExprKind::Integer(value) if ty.lanes() == 1 => Integer::exactly(*value).into(),
        _ => Value::Other,
    }
}

/// Like [`Value::with`], but a whole of which nothing is known gains parts.
fn replaced(types: &Types, whole: Value, ty: Type, path: &[Step], value: Value) -> Value {
    let Some((step, rest)) = path.split_first() else {
        return value;
    };
    let whole = match whole {
        Value::Parts(_) => whole,
        _ => Value::of_parts(vec![Value::Other; table_steps(types, ty).len()]),
    };
    let part = replaced(types, whole.part(step), types.part(ty, step).0, rest, value);
    whole.with(std::slice::from_ref(step), part)
}
