//! Finds local memory that a group fills first: each work-item starts by storing the element that
//! its local ids pick. Only a read that races with such a store could see what was there before.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{
    Access, ExprId, ExprKind, Module, ObjectId, Pool, RegionPart, Search, Statement, StatementKind,
    Type, VariableId,
};
use crate::passes::held::jumps;

/// What each local id is multiplied by, in a sum of them.
type Steps = [u32; 3];

/// Tests of the work-group's size, without those that its required size passes. Where they hold,
/// the group fills the object.
pub fn tests(module: &mut Module, object: ObjectId) -> Option<Vec<ExprId>> {
    let (steps, element) = Finder::new(module, object).first_store(&module.entry().body, false)?;
    let mut dimensions: Vec<(u32, u8)> = steps.into_iter().zip(0..).filter(|d| d.0 != 0).collect();
    dimensions.sort_unstable();
    if u64::from(dimensions.first()?.0) != element {
        return None;
    }

    // Each dimension must span a step of the next, and the last one the whole object.
    let (pool, required) = (&mut module.pool, module.kernel.attributes.required_size);
    let region = pool.region(object);
    let mut needed = match pool.fixed_bytes(object) {
        Some(bytes) => pool.integer(bytes.into(), Type::ULONG),
        None => pool.add(
            ExprKind::RegionPart(RegionPart::Readable(1), region),
            Type::ULONG,
        ),
    };
    let mut tests = Vec::new();
    for &(step, dimension) in dimensions.iter().rev() {
        if u64::from(step) % element != 0 {
            return None;
        }
        let known = required.map(|sizes| i128::from(sizes[usize::from(dimension)]));
        let passes = (known.zip(pool.constant(needed)))
            .is_some_and(|(size, needed)| size * i128::from(step) >= needed);
        if !passes {
            let size = pool.query(Query::LocalSize, dimension);
            let size = pool.convert(size, Type::ULONG);
            let span = pool.binary_with(BinaryOp::Multiply, size, step.into());
            tests.push(pool.binary(BinaryOp::GreaterEqual, span, needed));
        }
        needed = pool.integer(step.into(), Type::ULONG);
    }
    Some(tests)
}

/// Follows the kernel to where it first names an object.
struct Finder<'a> {
    module: &'a Module,
    pool: &'a Pool,
    object: ObjectId,
    /// The parameter that stands for the object, within a helper.
    parameter: Option<VariableId>,
    assignments: HashMap<VariableId, usize>,
    /// The variables that hold a sum of local ids for good.
    values: HashMap<VariableId, Steps>,
}

impl<'a> Finder<'a> {
    fn new(module: &'a Module, object: ObjectId) -> Self {
        let mut assignments = HashMap::new();
        module.visit(|statement| {
            for variable in statement.assigned() {
                *assignments.entry(variable).or_default() += 1;
            }
        });
        Self {
            module,
            pool: &module.pool,
            object,
            parameter: None,
            assignments,
            values: HashMap::new(),
        }
    }

    /// The steps in bytes of a store that all of the group make before anything else touches the
    /// object, and its own bytes. If `used_later`, it is touched after this block too.
    fn first_store(&mut self, block: &[Statement], used_later: bool) -> Option<(Steps, u64)> {
        let functions = &self.module.functions;
        let uses = Search::new(functions, |statement| self.is_named_by(statement));
        let first = block
            .iter()
            .position(|statement| uses.in_statement(statement))?;
        let used_after = used_later || uses.in_block(&block[first + 1..]);
        let used_in_step = matches!(&block[first].kind, StatementKind::Loop(repeat) if uses.in_block(&repeat.step));

        // The votes see to it that a group jumps over a barrier together, or not at all.
        let barriers = Search::new(functions, Statement::is_barrier);
        if !jumps(&block[..first]).is_empty() && (used_later || !barriers.in_block(&block[first..]))
        {
            return None;
        }

        self.learn(&block[..first]);
        match &block[first].kind {
            StatementKind::Loop(repeat) if !used_after && !used_in_step => {
                self.first_store(&repeat.body, false)
            }
            StatementKind::Call(_, function, arguments) => {
                self.enter(&functions[*function].parameters, arguments)?;
                self.first_store(&functions[*function].body, used_after)
            }
            _ => self.store(&block[first]),
        }
    }

    fn enter(&mut self, parameters: &[VariableId], arguments: &[ExprId]) -> Option<()> {
        let pairs = parameters.iter().copied().zip(arguments.iter().copied());
        let (naming, others): (Vec<_>, Vec<_>) =
            pairs.partition(|&(_, argument)| self.pool.any(argument, |kind| self.is_object(kind)));
        let [(parameter, argument)] = naming[..] else {
            return None;
        };
        if !self.is_object(self.pool.kind(argument)) || !self.is_set(parameter, 0) {
            return None;
        }
        self.parameter = Some(parameter);
        for (parameter, argument) in others {
            if let Some(steps) = self.steps(argument).filter(|_| self.is_set(parameter, 0)) {
                self.values.insert(parameter, steps);
            }
        }
        Some(())
    }

    fn is_object(&self, kind: &ExprKind) -> bool {
        match *kind {
            ExprKind::Region(object) => object == self.object,
            ExprKind::Read(variable) => self.parameter == Some(variable),
            _ => false,
        }
    }

    fn is_named_by(&self, statement: &Statement) -> bool {
        let mut expressions = statement.expressions().into_iter();
        expressions.any(|id| self.pool.any(id, |kind| self.is_object(kind)))
    }

    /// Whether a variable is set in just so many places.
    fn is_set(&self, variable: VariableId, places: usize) -> bool {
        !self.pool.variables[variable].addressed
            && self.assignments.get(&variable).copied().unwrap_or(0) == places
    }

    fn learn(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let StatementKind::Assign(variable, path, value) = &statement.kind
                && path.is_empty()
                && self.is_set(*variable, 1)
                && let Some(steps) = self.steps(*value)
            {
                self.values.insert(*variable, steps);
            }
        }
    }

    /// Nothing is subtracted, so no part of an index that lies within local memory has wrapped.
    fn steps(&self, value: ExprId) -> Option<Steps> {
        let ty = self.pool.ty(value);
        ty.integer()
            .filter(|scalar| scalar.size() >= 4 && ty.lanes() == 1)?;
        match *self.pool.kind(value) {
            ExprKind::Query(Query::LocalId, dimension) => {
                Some([0, 1, 2].map(|each| u32::from(each == dimension)))
            }
            ExprKind::Integer(0) => Some([0; 3]),
            ExprKind::Read(variable) => self.values.get(&variable).copied(),
            ExprKind::Convert(inner) => self.steps(inner),
            ExprKind::Binary(BinaryOp::Add, a, b) => sum(self.steps(a)?, self.steps(b)?),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => match self.pool.constant(a) {
                Some(factor) => scaled(self.steps(b)?, factor),
                None => scaled(self.steps(a)?, self.pool.constant(b)?),
            },
            _ => None,
        }
    }

    /// The store to the object that a statement makes, whichever way it goes.
    fn store(&self, statement: &Statement) -> Option<(Steps, u64)> {
        match &statement.kind {
            StatementKind::Store(access, _) => self.whole_element(access),
            StatementKind::If(_, then, otherwise) => {
                let [a, b] = [then, otherwise].map(|arm| {
                    let (last, before) = arm.split_last()?;
                    let is_plain = before.iter().all(|s| self.is_apart_from(s));
                    self.store(last).filter(|_| is_plain)
                });
                a.filter(|_| a == b)
            }
            _ => None,
        }
    }

    fn is_apart_from(&self, statement: &Statement) -> bool {
        matches!(
            statement.kind,
            StatementKind::Assign(..) | StatementKind::Load(..)
        ) && !self.is_named_by(statement)
    }

    fn whole_element(&self, access: &Access) -> Option<(Steps, u64)> {
        let element = self.pool.types.innermost(self.pool.objects[self.object].ty);
        let is_whole = self.is_object(self.pool.kind(access.region))
            && matches!(element, Type::Number(_, lanes) if lanes != 3)
            && access.ty == element
            && access.path.is_empty()
            && access.offset.constant == 0;
        let mut steps = is_whole.then_some([0; 3])?;
        for term in &access.offset.terms {
            steps = sum(steps, scaled(self.steps(term.index)?, term.stride.into())?)?;
        }
        Some((steps, self.pool.types.size(element)))
    }
}

fn sum(a: Steps, b: Steps) -> Option<Steps> {
    let [x, y, z] = [0, 1, 2].map(|d| a[d].checked_add(b[d]));
    Some([x?, y?, z?])
}

fn scaled(steps: Steps, factor: i128) -> Option<Steps> {
    let factor = u32::try_from(factor).ok()?;
    let [x, y, z] = steps.map(|step| step.checked_mul(factor));
    Some([x?, y?, z?])
}
