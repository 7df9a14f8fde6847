//! Checks that a module is well formed, which every pass must leave it.

use std::collections::{HashMap, HashSet};

use clkernel_syntax::typed::{AddressSpace, BinaryOp};

use super::{
    Access, ExprId, ExprKind, FunctionId, Label, Module, Pool, SiteKind, Statement, StatementKind,
    Type, VariableId,
};

/// What is wrong.
type Flaw = String;

fn require(holds: bool, flaw: impl FnOnce() -> Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw()) }
}

impl Module {
    pub fn validate(&self) -> Result<(), Flaw> {
        let mut validator = Validator {
            module: self,
            pool: &self.pool,
            function: 0,
            open_labels: Vec::new(),
            owners: HashMap::new(),
            set: HashSet::new(),
        };
        for (id, function) in self.functions.iter().enumerate() {
            validator.function = id;
            validator.open_labels = vec![function.exit];
            validator.set = function.parameters.iter().copied().collect();
            let named = |flaw| format!("in `{}`, {flaw}", function.name);
            validator.block(&function.body).map_err(named)?;
        }
        Ok(())
    }
}

struct Validator<'a> {
    module: &'a Module,
    pool: &'a Pool,
    function: FunctionId,
    /// The labels of the enclosing constructs.
    open_labels: Vec<Label>,
    /// The function that first mentioned each private variable.
    owners: HashMap<VariableId, FunctionId>,
    /// The variables that an earlier statement of this function sets.
    set: HashSet<VariableId>,
}

impl Validator<'_> {
    fn block(&mut self, block: &[Statement]) -> Result<(), Flaw> {
        block
            .iter()
            .try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Flaw> {
        for expression in statement.expressions() {
            self.expression(expression)?;
        }
        if let Some(access) = statement.access() {
            self.access(access)?;
        }
        self.operands_fit(statement)?;
        for variable in statement.assigned() {
            self.mention(variable)?;
            self.set.insert(variable);
        }

        let outer = self.open_labels.len();
        for label in statement.labels() {
            let is_new = !self.open_labels.contains(&label);
            require(is_new, || format!("L{} is defined within itself", label.0))?;
            self.open_labels.push(label);
        }
        for (index, block) in statement.blocks().into_iter().enumerate() {
            // A loop's step lies beyond the label that ends its body.
            if index == 1 && matches!(statement.kind, StatementKind::Loop(_)) {
                self.open_labels.pop();
            }
            self.block(block)?;
        }
        self.open_labels.truncate(outer);
        Ok(())
    }

    fn operands_fit(&self, statement: &Statement) -> Result<(), Flaw> {
        let pool = self.pool;
        let part_of = |whole, path| pool.types.follow(whole, path).0;
        match &statement.kind {
            StatementKind::Assign(variable, path, value) => {
                let is_image = matches!(pool.ty(*value), Type::Image(..));
                require(!is_image, || "an image is assigned".into())?;
                same(part_of(pool.variables[*variable].ty, path), pool.ty(*value))
            }
            StatementKind::Load(variable, access) => {
                require(!access.writes, || "a load is marked as a write".into())?;
                same(
                    pool.variables[*variable].ty,
                    part_of(access.ty, &access.path),
                )
            }
            StatementKind::Store(access, value) => {
                require(access.writes, || "a store is marked as a read".into())?;
                same(part_of(access.ty, &access.path), pool.ty(*value))
            }
            StatementKind::Call(result, callee, arguments) => {
                self.call(*result, *callee, arguments)
            }
            StatementKind::If(value, ..)
            | StatementKind::Switch(value, ..)
            | StatementKind::Vote(_, _, value) => {
                let is_scalar = matches!(pool.ty(*value), Type::Number(_, 1));
                require(is_scalar, || "a condition is not a scalar".into())
            }
            StatementKind::Exit(label) => require(self.open_labels.contains(label), || {
                format!("a jump to L{} is not within it", label.0)
            }),
            _ => Ok(()),
        }
    }

    fn call(
        &self,
        result: Option<VariableId>,
        callee: FunctionId,
        arguments: &[ExprId],
    ) -> Result<(), Flaw> {
        require(callee < self.function, || {
            "a function is called before it is defined".into()
        })?;
        let (callee, variables) = (&self.module.functions[callee], &self.pool.variables);
        require(arguments.len() == callee.parameters.len(), || {
            format!("`{}` gets {} arguments", callee.name, arguments.len())
        })?;
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            same(variables[parameter].ty, self.pool.ty(argument))?;
        }
        let returned = callee
            .result
            .map_or(Type::Void, |result| variables[result].ty);
        result.map_or(Ok(()), |result| same(variables[result].ty, returned))
    }

    fn access(&self, access: &Access) -> Result<(), Flaw> {
        let pool = self.pool;
        let is_memory = pool.sites[access.site].kind == SiteKind::Memory;
        require(is_memory, || {
            "an access has the site of something else".into()
        })?;
        let has_region = matches!(pool.ty(access.region), Type::Region(_));
        require(has_region, || "an access has no region".into())?;

        let mut indices = access.offset.terms.iter().map(|term| pool.ty(term.index));
        let are_integers = indices.all(|ty| ty.integer().is_some() && ty.lanes() == 1);
        require(are_integers, || "an index is not an integer".into())
    }

    fn expression(&mut self, id: ExprId) -> Result<(), Flaw> {
        let (pool, ty) = (self.pool, self.pool.ty(id));
        for operand in pool.kind(id).operands() {
            self.expression(operand)?;
        }
        match *pool.kind(id) {
            ExprKind::Read(variable) => {
                let declared = &pool.variables[variable];
                require(!declared.temporary || self.set.contains(&variable), || {
                    format!("the temporary `{}` is read before it is set", declared.name)
                })?;
                self.mention(variable)?;
                same(declared.ty, ty)
            }
            ExprKind::Integer(value) => {
                let fits = ty
                    .integer()
                    .is_some_and(|scalar| Type::wrap(scalar, value) == value);
                require(fits, || format!("{value} is not a value of {ty:?}"))
            }
            ExprKind::Binary(op, left, right) => binary(op, [pool.ty(left), pool.ty(right)], ty),
            ExprKind::Select([_, a, b]) | ExprKind::Min(a, b) | ExprKind::Max(a, b) => {
                same(ty, pool.ty(a)).and(same(ty, pool.ty(b)))
            }
            _ => Ok(()),
        }
    }

    fn mention(&mut self, variable: VariableId) -> Result<(), Flaw> {
        let declared = &self.pool.variables[variable];
        let is_own = declared.space != AddressSpace::Private
            || *self.owners.entry(variable).or_insert(self.function) == self.function;
        require(is_own, || {
            format!("`{}` belongs to another function", declared.name)
        })
    }
}

fn binary(op: BinaryOp, [left, right]: [Type; 2], result: Type) -> Result<(), Flaw> {
    match op {
        BinaryOp::And | BinaryOp::Or => Ok(()),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => same(result, left),
        _ if op.is_comparison() => same(left, right),
        _ => same(result, left).and(same(result, right)),
    }
}

fn same(wanted: Type, found: Type) -> Result<(), Flaw> {
    require(wanted == found, || {
        format!("{found:?} stands where {wanted:?} is needed")
    })
}
