//! Finds the stores of a value that is the same for the whole launch, as in `*changed = 1`. Two of
//! them that store the same value to the same bytes are no race, since either order leaves it there.

mod uniform;

use std::collections::HashMap;

use self::uniform::{LaunchUniform, differs_by_itself};
use crate::ir::{
    Access, Effect, ExprId, ExprKind, Module, Operand, Parameter, Pool, SiteId, Statement,
    StatementKind, Type, VariableId,
};

/// Stands for one value of a launch. Values that are written differently get different ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(pub u32);

pub struct OneValue(HashMap<SiteId, ValueId>);

impl OneValue {
    pub fn of(module: &Module) -> Self {
        let uniform = LaunchUniform::of(module);
        let mut numbering = Numbering {
            uniform: &uniform,
            pool: &module.pool,
            definitions: definitions(module),
            variables: HashMap::new(),
            ids: HashMap::new(),
            placeholder: None,
        };
        let mut stores = HashMap::new();
        module.visit(|statement| {
            if let Some(access) = statement.access().filter(|access| access.writes)
                && let Some(value) = numbering.stored(statement)
            {
                stores.insert(access.site, value);
            }
        });

        // Numbering knows nothing of a value that is reached by branches or loops. But if all agree
        // on it, and each stores it at most once, it is one value too.
        let mut unused_ids = (numbering.ids.len() as u32..).map(ValueId);
        visit_outside_loops(&module.entry().body, &mut |statement| {
            if let StatementKind::Store(access, value) = &statement.kind
                && uniform.holds(*value)
                && let Some(id) = unused_ids.next()
            {
                stores.entry(access.site).or_insert(id);
            }
        });
        Self(stores)
    }

    /// What every work-item stores at this site, if that is always the same.
    pub fn value(&self, site: SiteId) -> Option<ValueId> {
        self.0.get(&site).copied()
    }
}

fn visit_outside_loops(block: &[Statement], visitor: &mut impl FnMut(&Statement)) {
    for statement in block {
        visitor(statement);
        if !matches!(statement.kind, StatementKind::Loop(_)) {
            for inner in statement.blocks() {
                visit_outside_loops(inner, visitor);
            }
        }
    }
}

/// One way in which a variable gets its value.
#[derive(Clone, Copy)]
enum Definition<'a> {
    Argument,
    Expression(ExprId),
    Load(&'a Access),
    Copy(VariableId),
    Other,
}

fn definitions(module: &Module) -> HashMap<VariableId, Vec<Definition<'_>>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    let mut define = |variable, definition| all.entry(variable).or_default().push(definition);
    for parameter in &module.kernel.parameters {
        if let Parameter::Value(variable) = *parameter {
            define(variable, Definition::Argument);
        }
    }
    module.visit(|statement| match &statement.kind {
        StatementKind::Assign(variable, path, value) if path.is_empty() => {
            define(*variable, Definition::Expression(*value));
        }
        StatementKind::Load(variable, access) => define(*variable, Definition::Load(access)),
        StatementKind::Call(result, callee, arguments) => {
            let callee = &module.functions[*callee];
            for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
                define(parameter, Definition::Expression(argument));
            }
            if let (Some(result), Some(returned)) = (*result, callee.result) {
                define(result, Definition::Copy(returned));
            }
        }
        _ => (statement.assigned().into_iter()).for_each(|v| define(v, Definition::Other)),
    });
    all
}

/// Value numbering: an operation on the same values gets the same id.
struct Numbering<'a> {
    pool: &'a Pool,
    uniform: &'a LaunchUniform<'a>,
    definitions: HashMap<VariableId, Vec<Definition<'a>>>,
    variables: HashMap<VariableId, Option<ValueId>>,
    ids: HashMap<(String, Type, Vec<ValueId>), ValueId>,
    placeholder: Option<ExprId>,
}

impl Numbering<'_> {
    fn stored(&mut self, statement: &Statement) -> Option<ValueId> {
        match (&statement.kind, statement.effect()) {
            (StatementKind::Store(_, value), _) => self.expression(*value),
            (StatementKind::Builtin(call), Some(Effect::Memory(access))) => {
                let Some(&Operand::Value(value)) = call.operands.first() else {
                    return None;
                };
                self.operation(call.name.clone(), access.ty, &[value])
            }
            _ => None,
        }
    }

    fn expression(&mut self, id: ExprId) -> Option<ValueId> {
        let kind = self.pool.kind(id);
        match *kind {
            ExprKind::Read(variable) => self.variable(variable),
            _ if differs_by_itself(kind) => None,
            _ => {
                let operator = self.operator(id);
                self.operation(operator, self.pool.ty(id), &kind.operands())
            }
        }
    }

    /// What an expression does with its operands, as text that can be compared.
    fn operator(&mut self, id: ExprId) -> String {
        let mut kind = self.pool.kind(id).clone();
        for operand in kind.operands_mut() {
            *operand = *self.placeholder.get_or_insert(id);
        }
        format!("{kind:?}")
    }

    fn operation(&mut self, name: String, ty: Type, operands: &[ExprId]) -> Option<ValueId> {
        let operands = operands.iter().map(|&operand| self.expression(operand));
        let key = (name, ty, operands.collect::<Option<_>>()?);
        let next = ValueId(self.ids.len() as u32);
        Some(*self.ids.entry(key).or_insert(next))
    }

    /// A variable has one value if all its definitions give the same. A use before any of them is
    /// a fault of its own kind.
    fn variable(&mut self, variable: VariableId) -> Option<ValueId> {
        if let Some(&known) = self.variables.get(&variable) {
            return known;
        }
        // This is what a definition finds if it depends on itself.
        self.variables.insert(variable, None);
        let declared = &self.pool.variables[variable];
        if declared.addressed && !declared.is_constant() {
            return None;
        }
        let mut definitions = self.definitions.remove(&variable).unwrap_or_default();
        definitions.retain(|definition| !self.is_declaration(definition));
        definitions.extend(declared.initial.map(Definition::Expression));

        let mut values = (definitions.into_iter()).map(|each| self.definition(variable, each));
        let first = values.next()?;
        let value = first.filter(|_| values.all(|other| other == first));
        self.variables.insert(variable, value);
        value
    }

    /// A number that is declared without a value is set to `Zero`.
    fn is_declaration(&self, definition: &Definition) -> bool {
        matches!(*definition, Definition::Expression(value)
            if matches!(self.pool.kind(value), ExprKind::Zero)
                && matches!(self.pool.ty(value), Type::Number(..)))
    }

    fn definition(&mut self, variable: VariableId, definition: Definition) -> Option<ValueId> {
        let ty = self.pool.variables[variable].ty;
        match definition {
            Definition::Argument => self.operation(format!("{variable:?}"), ty, &[]),
            Definition::Expression(value) => self.expression(value),
            Definition::Copy(other) => self.variable(other),
            Definition::Load(access) => {
                let object = self.uniform.unchanging_object(access)?;
                let terms = access.offset.terms.iter();
                let (indices, strides): (Vec<_>, Vec<_>) =
                    terms.map(|term| (term.index, term.stride)).unzip();
                let place = (object, access.offset.constant, strides, &access.path);
                self.operation(format!("{place:?}"), ty, &indices)
            }
            Definition::Other => None,
        }
    }
}
