//! Finds local memory that a group fills first: each work-item starts by storing the element that
//! its local ids pick. Only a read that races with such a store could see what was there before.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::analysis::Reach;
use crate::ir::{
    Access, ExprId, ExprKind, Module, ObjectId, Pool, RegionPart, Search, Statement, StatementKind,
    Type, VariableId, outward_jumps,
};

/// What each local id is multiplied by, in a sum of them.
type Strides = [u32; 3];

/// Tests of the work-group's size, without those that its required size passes. Where they hold,
/// the group fills the object.
pub fn tests(module: &mut Module, reach: &Reach, object: ObjectId) -> Option<Vec<ExprId>> {
    let (strides, element) =
        Finder::new(module, reach, object).first_store(&module.entry().body, false)?;
    let mut dimensions: Vec<(u32, u8)> =
        strides.into_iter().zip(0..).filter(|d| d.0 != 0).collect();
    dimensions.sort_unstable();
    if u64::from(dimensions.first()?.0) != element {
        return None;
    }

    // Each dimension must span a stride of the next, and the last one the whole object.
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
    for &(stride, dimension) in dimensions.iter().rev() {
        if u64::from(stride) % element != 0 {
            return None;
        }
        let known = required.map(|sizes| i128::from(sizes[usize::from(dimension)]));
        let passes = (known.zip(pool.constant(needed)))
            .is_some_and(|(size, needed)| size * i128::from(stride) >= needed);
        if !passes {
            let size = pool.query(Query::LocalSize, dimension);
            let size = pool.convert(size, Type::ULONG);
            let span = pool.binary_with(BinaryOp::Multiply, size, stride.into());
            tests.push(pool.binary(BinaryOp::GreaterEqual, span, needed));
        }
        needed = pool.integer(stride.into(), Type::ULONG);
    }
    Some(tests)
}

/// Follows the kernel to where it first names an object.
struct Finder<'a> {
    module: &'a Module,
    pool: &'a Pool,
    reach: &'a Reach,
    object: ObjectId,
    /// The parameter that stands for the object, within a helper.
    parameter: Option<VariableId>,
    assignments: HashMap<VariableId, usize>,
    /// The variables that hold a sum of local ids and are never assigned again.
    values: HashMap<VariableId, Strides>,
}

impl<'a> Finder<'a> {
    fn new(module: &'a Module, reach: &'a Reach, object: ObjectId) -> Self {
        let mut assignments = HashMap::new();
        module.visit(|statement| {
            for variable in statement.assigned() {
                *assignments.entry(variable).or_default() += 1;
            }
        });
        Self {
            module,
            pool: &module.pool,
            reach,
            object,
            parameter: None,
            assignments,
            values: HashMap::new(),
        }
    }

    /// The strides in bytes of a store that all of the group make before anything else touches the
    /// object, and its own bytes. If `used_later`, it is touched after this block too.
    fn first_store(&mut self, block: &[Statement], used_later: bool) -> Option<(Strides, u64)> {
        let functions = &self.module.functions;
        let uses = Search::new(functions, |statement| self.is_named_by(statement));
        let first = block
            .iter()
            .position(|statement| uses.in_statement(statement))?;
        let used_after = used_later || uses.in_block(&block[first + 1..]);
        let used_in_step = matches!(&block[first].kind, StatementKind::Loop(repeat) if uses.in_block(&repeat.step));

        // The votes ensure that a group jumps over a barrier together, or not at all.
        let has_barrier = self.reach.block(&block[first..]).barrier;
        if !outward_jumps(&block[..first]).is_empty() && (used_later || !has_barrier) {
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
            if let Some(strides) = self.strides(argument).filter(|_| self.is_set(parameter, 0)) {
                self.values.insert(parameter, strides);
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
                && let Some(strides) = self.strides(*value)
            {
                self.values.insert(*variable, strides);
            }
        }
    }

    /// Nothing is subtracted, so no part of an index that lies within local memory has wrapped.
    fn strides(&self, value: ExprId) -> Option<Strides> {
        let ty = self.pool.ty(value);
        ty.integer()
            .filter(|scalar| scalar.size() >= 4 && ty.lanes() == 1)?;
        match *self.pool.kind(value) {
            ExprKind::Query(Query::LocalId, dimension) => {
                Some([0, 1, 2].map(|each| u32::from(each == dimension)))
            }
            ExprKind::Integer(0) => Some([0; 3]),
            ExprKind::Read(variable) => self.values.get(&variable).copied(),
            ExprKind::Convert(inner) => self.strides(inner),
            ExprKind::Binary(BinaryOp::Add, a, b) => sum(self.strides(a)?, self.strides(b)?),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => match self.pool.constant(a) {
                Some(factor) => scaled(self.strides(b)?, factor),
                None => scaled(self.strides(a)?, self.pool.constant(b)?),
            },
            _ => None,
        }
    }

    /// The store to the object that a statement makes, on each of its paths.
    fn store(&self, statement: &Statement) -> Option<(Strides, u64)> {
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

    fn whole_element(&self, access: &Access) -> Option<(Strides, u64)> {
        let element = self.pool.types.innermost(self.pool.objects[self.object].ty);
        let is_whole = self.is_object(self.pool.kind(access.region))
            && matches!(element, Type::Number(_, lanes) if lanes != 3)
            && access.ty == element
            && access.path.is_empty()
            && access.offset.constant == 0;
        let mut strides = is_whole.then_some([0; 3])?;
        for term in &access.offset.terms {
            strides = sum(
                strides,
                scaled(self.strides(term.index)?, term.stride.into())?,
            )?;
        }
        Some((strides, self.pool.types.size(element)))
    }
}

fn sum(a: Strides, b: Strides) -> Option<Strides> {
    let [x, y, z] = [0, 1, 2].map(|d| a[d].checked_add(b[d]));
    Some([x?, y?, z?])
}

fn scaled(strides: Strides, factor: i128) -> Option<Strides> {
    let factor = u32::try_from(factor).ok()?;
    let [x, y, z] = strides.map(|stride| stride.checked_mul(factor));
    Some([x?, y?, z?])
}
