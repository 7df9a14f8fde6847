//! Finds local memory that a group fills before it reads any: each work-item stores the element
//! that its local ids pick, and a barrier follows.

use std::collections::HashMap;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::BinaryOp;

use crate::ir::{
    Access, ExprId, ExprKind, Module, ObjectId, Pool, RegionPart, Search, Statement, StatementKind,
    Type, VariableId, visit,
};

/// What each local id is multiplied by, in a sum of them.
type Steps = [u32; 3];

/// A test of the work-group's size. Where it holds, no byte of the object is read unwritten.
pub fn test(module: &mut Module, object: ObjectId) -> Option<ExprId> {
    let (steps, element) = first_store(module, object)?;
    let mut dimensions: Vec<(u32, u8)> = steps.into_iter().zip(0..).filter(|d| d.0 != 0).collect();
    dimensions.sort_unstable();
    if u64::from(dimensions.first()?.0) != element {
        return None;
    }

    // Each dimension must span a step of the next, and the last one the whole object.
    let pool = &mut module.pool;
    let region = pool.region(object);
    let mut needed = pool.add(
        ExprKind::RegionPart(RegionPart::Readable(1), region),
        Type::ULONG,
    );
    let mut tests = Vec::new();
    for &(step, dimension) in dimensions.iter().rev() {
        if u64::from(step) % element != 0 {
            return None;
        }
        let size = pool.query(Query::LocalSize, dimension);
        let size = pool.convert(size, Type::ULONG);
        let span = pool.binary_with(BinaryOp::Multiply, size, step.into());
        tests.push(pool.binary(BinaryOp::GreaterEqual, span, needed));
        needed = pool.integer(step.into(), Type::ULONG);
    }
    (tests.into_iter()).reduce(|a, b| pool.binary(BinaryOp::And, a, b))
}

/// The steps in bytes of a store that all of the group make before any reads, and its own bytes.
fn first_store(module: &Module, object: ObjectId) -> Option<(Steps, u64)> {
    let pool = &module.pool;
    let mentions = Search::new(&module.functions, |statement| {
        names(statement, object, pool)
    });

    let mut ids = Ids::new(module);
    let mut block = &module.entry().body[..];
    loop {
        let first = block.iter().position(|s| mentions.in_statement(s))?;
        ids.learn(&block[..first]);
        let (statement, rest) = (&block[first], &block[first + 1..]);
        match (
            &statement.kind,
            rest.iter().position(|s| mentions.in_statement(s)),
        ) {
            (StatementKind::Loop(repeat), None) if !mentions.in_block(&repeat.step) => {
                block = &repeat.body;
            }
            // The votes see to it that all who pass a barrier have come the same way.
            (_, Some(next)) if rest[..next].iter().any(Statement::is_barrier) => {
                return ids.store(statement, object);
            }
            _ => return None,
        }
    }
}

fn names(statement: &Statement, object: ObjectId, pool: &Pool) -> bool {
    let is_region = |kind: &ExprKind| matches!(kind, ExprKind::Region(other) if *other == object);
    (statement.expressions().into_iter()).any(|id| pool.any(id, is_region))
}

/// The variables that hold a sum of local ids for good.
struct Ids<'a> {
    pool: &'a Pool,
    assignments: HashMap<VariableId, usize>,
    values: HashMap<VariableId, Steps>,
}

impl<'a> Ids<'a> {
    fn new(module: &'a Module) -> Self {
        let mut assignments = HashMap::new();
        visit(&module.entry().body, &mut |statement| {
            for variable in statement.assigned() {
                *assignments.entry(variable).or_default() += 1;
            }
        });
        Self {
            pool: &module.pool,
            assignments,
            values: HashMap::new(),
        }
    }

    fn learn(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let StatementKind::Assign(variable, path, value) = &statement.kind
                && path.is_empty()
                && self.assignments[variable] == 1
                && !self.pool.variables[*variable].addressed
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
    fn store(&self, statement: &Statement, object: ObjectId) -> Option<(Steps, u64)> {
        match &statement.kind {
            StatementKind::Store(access, _) => self.whole_element(access, object),
            StatementKind::If(_, then, otherwise) => {
                let [a, b] = [then, otherwise].map(|arm| {
                    let (last, before) = arm.split_last()?;
                    let is_plain = before.iter().all(|s| self.is_apart_from(s, object));
                    self.store(last, object).filter(|_| is_plain)
                });
                a.filter(|_| a == b)
            }
            _ => None,
        }
    }

    fn is_apart_from(&self, statement: &Statement, object: ObjectId) -> bool {
        matches!(
            statement.kind,
            StatementKind::Assign(..) | StatementKind::Load(..)
        ) && !names(statement, object, self.pool)
    }

    fn whole_element(&self, access: &Access, object: ObjectId) -> Option<(Steps, u64)> {
        let element = self.pool.types.innermost(self.pool.objects[object].ty);
        let is_whole = self.pool.object_of(access.region) == Some(object)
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
