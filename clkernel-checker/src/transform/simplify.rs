//! Folds the integer arithmetic and the branches whose outcomes are known, and unrolls loops whose
//! lengths are. Floating-point arithmetic is left exactly as it is.

use std::collections::HashMap;
use std::mem;

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::{BinaryOp, Extent};

use super::unroll::{self, Unrolling};
use crate::analysis::{Affine, CountedLoop, State, Values};
use crate::ir::{
    Access, Arm, Block, ExprId, ExprKind, Label, Loop, Module, Pool, SiteId, Statement,
    StatementKind, Step, Type, VariableId, assigned_within,
};

/// For some of the work-item functions, a value that no launch of this form reaches.
pub type IdLimits = Vec<(Query, u8, u64)>;

/// What a walk has learnt.
pub struct Findings {
    /// The offset of each access, in bytes.
    pub offsets: HashMap<SiteId, Affine>,
    pub values: Values,
    pub has_unrolled: bool,
}

pub fn run(module: &mut Module, limits: &IdLimits, unrolling: Unrolling) -> Findings {
    let mut simplifier = Simplifier {
        pool: &mut module.pool,
        unrolling,
        jumps: HashMap::new(),
        found: Findings {
            offsets: HashMap::new(),
            values: Values::default(),
            has_unrolled: false,
        },
    };
    for function in &mut module.functions {
        let values = &mut simplifier.found.values;
        values.state = State::default();
        for &(query, dimension, limit) in limits {
            let id = values.query(query, dimension);
            values.narrow(id, (0, i128::from(limit) - 1));
        }
        simplifier.rewrite(&mut function.body);
    }
    simplifier.found
}

struct Simplifier<'a> {
    pool: &'a mut Pool,
    unrolling: Unrolling,
    /// What holds at each jump to a label that is still ahead.
    jumps: HashMap<Label, Vec<State>>,
    found: Findings,
}

// Each method that walks statements tells whether control can reach their end.
impl Simplifier<'_> {
    fn rewrite(&mut self, block: &mut Block) -> bool {
        self.block(mem::take(block), block)
    }

    fn block(&mut self, block: Block, out: &mut Block) -> bool {
        block
            .into_iter()
            .all(|statement| self.statement(statement, out))
    }

    fn statement(&mut self, mut statement: Statement, out: &mut Block) -> bool {
        let extent = statement.extent;
        let continues = match statement.kind {
            StatementKind::If(condition, then, otherwise) => {
                return self.branch(condition, [then, otherwise], extent, out);
            }
            StatementKind::Labelled(body, label) => return self.labelled(body, label, extent, out),
            StatementKind::Loop(repeat) => return self.repeat(*repeat, extent, out),
            StatementKind::Switch(ref mut value, ref mut arms, exit) => {
                *value = self.expression(*value).0;
                self.switch(arms, exit)
            }
            StatementKind::Contract(_, ref mut body) => self.rewrite(body),
            StatementKind::Exit(label) => {
                self.jump(label);
                false
            }
            StatementKind::Assign(variable, ref path, ref mut value) => {
                *value = self.assign(variable, path, *value);
                true
            }
            _ => {
                self.other(&mut statement);
                true
            }
        };
        out.push(statement);
        continues
    }

    fn other(&mut self, statement: &mut Statement) {
        statement.map_expressions(|expression| self.expression(expression).0);
        if let Some(access) = statement.access()
            && let Some(offset) = self.found.values.offset(&access.offset, self.pool)
        {
            let entry = self
                .found
                .values
                .constant(&offset)
                .and_then(|at| self.table_entry(access, at));
            self.found.offsets.insert(access.site, offset);
            if let (Some(entry), StatementKind::Load(variable, access)) = (entry, &statement.kind) {
                let (variable, value) = (*variable, self.pool.integer(entry, access.ty));
                statement.kind = StatementKind::assign(variable, value);
                return self
                    .found
                    .values
                    .set(variable, Some(entry.into()), self.pool);
            }
        }
        for variable in statement.assigned() {
            self.found.values.set(variable, None, self.pool);
        }
    }

    /// The integer that lies so many bytes into a `const` array of one dimension.
    fn table_entry(&self, access: &Access, bytes: i128) -> Option<i128> {
        let pool = &*self.pool;
        let table = &pool.objects[pool.object_of(access.region)?];
        let variable = &pool.variables[pool.variable_of(access.region)?];
        let (Type::Array(element, length), ExprKind::Aggregate(parts)) =
            (variable.ty, pool.kind(variable.initial?))
        else {
            return None;
        };
        let size = i128::from(
            access
                .ty
                .integer()
                .filter(|_| access.ty.lanes() == 1)?
                .size(),
        );
        let index = u64::try_from(bytes / size)
            .ok()
            .filter(|&index| index < length && bytes % size == 0)?;
        let is_fixed =
            !table.writable && !access.volatile && pool.types.element(element) == access.ty;
        match parts.iter().find(|part| part.0 == index) {
            _ if !is_fixed => None,
            Some(part) => pool.constant(part.1),
            None => Some(0),
        }
    }

    /// A division whose result another variable already holds, give or take a constant, is not repeated.
    fn assign(&mut self, variable: VariableId, path: &[Step], value: ExprId) -> ExprId {
        // A use of these zeros is a fault, so they must not become constants.
        if self.pool.leaves_unset(variable, value) {
            self.found.values.set(variable, None, self.pool);
            return value;
        }
        let (mut value, known) = self.expression(value);
        let known = known.filter(|_| path.is_empty());
        let divides = |kind: &ExprKind| {
            matches!(
                kind,
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..)
            )
        };
        if let Some(known) = known.as_ref().filter(|_| self.pool.any(value, divides))
            && let Some((holder, more)) =
                self.found
                    .values
                    .holder(known, self.pool.ty(value), self.pool)
            && self.pool.types.size(self.pool.ty(value)) >= 4
        {
            let held = self.pool.read(holder);
            value = self.pool.plus(held, more);
        }
        self.found.values.set(variable, known, self.pool);
        value
    }

    fn jump(&mut self, label: Label) {
        let state = mem::take(&mut self.found.values.state);
        self.jumps.entry(label).or_default().push(state);
    }

    fn arrive(&mut self, label: Label, falls_through: bool) -> bool {
        if falls_through {
            self.jump(label);
        }
        let paths = self.jumps.remove(&label).unwrap_or_default();
        self.join(paths)
    }

    fn join(&mut self, paths: Vec<State>) -> bool {
        let joined = self.found.values.join(paths);
        let is_reached = joined.is_some();
        self.found.values.state = joined.unwrap_or_default();
        is_reached
    }

    fn branch(
        &mut self,
        condition: ExprId,
        mut blocks: [Block; 2],
        extent: Extent,
        out: &mut Block,
    ) -> bool {
        let (condition, value) = self.expression(condition);
        if let Some(holds) = self.found.values.truth(&value) {
            return self.block(mem::take(&mut blocks[usize::from(!holds)]), out);
        }

        let (before, mut ends) = (self.found.values.state.clone(), Vec::new());
        for (block, outcome) in blocks.iter_mut().zip([true, false]) {
            self.found.values.state = before.clone();
            self.found.values.assume(condition, outcome, self.pool);
            if self.rewrite(block) {
                ends.push(mem::take(&mut self.found.values.state));
            }
        }
        let [then, otherwise] = blocks;
        if !then.is_empty() || !otherwise.is_empty() {
            out.push(StatementKind::If(condition, then, otherwise).at(extent));
        }
        self.join(ends)
    }

    /// A block that nothing jumps out of, but to its very end, becomes part of the enclosing one.
    fn labelled(&mut self, mut body: Block, label: Label, extent: Extent, out: &mut Block) -> bool {
        let falls_through = self.rewrite(&mut body);
        let last_jump =
            body.pop_if(|last| matches!(last.kind, StatementKind::Exit(to) if to == label));
        if self.jumps.get(&label).map_or(0, Vec::len) == usize::from(last_jump.is_some()) {
            out.append(&mut body);
        } else {
            out.push(StatementKind::Labelled(body, label).at(extent));
        }
        self.arrive(label, falls_through)
    }

    fn switch(&mut self, arms: &mut [Arm], exit: Label) -> bool {
        let before = self.found.values.state.clone();
        if !arms.iter().any(|arm| arm.default) {
            self.jump(exit);
        }
        let mut falls_through = false;
        for arm in arms {
            let above = falls_through.then(|| mem::take(&mut self.found.values.state));
            self.join(above.into_iter().chain([before.clone()]).collect());
            falls_through = self.rewrite(&mut arm.body);
        }
        self.arrive(exit, falls_through)
    }

    fn repeat(&mut self, mut repeat: Loop, extent: Extent, out: &mut Block) -> bool {
        let mut assigned = assigned_within(&repeat.body);
        for (variable, places) in assigned_within(&repeat.step) {
            *assigned.entry(variable).or_default() += places;
        }
        let values = &mut self.found.values;
        let counted = CountedLoop::of(&repeat, &assigned, values, self.pool);

        let unrolled = (counted.as_ref())
            .and_then(|counted| unroll::run(&repeat, counted, self.unrolling, extent, self.pool));
        if let Some(unrolled) = unrolled {
            self.found.has_unrolled = true;
            let unrolling = mem::replace(&mut self.unrolling, Unrolling::None);
            let continues = self.labelled(unrolled, repeat.exit, extent, out);
            self.unrolling = unrolling;
            return continues;
        }

        for &variable in assigned.keys() {
            values.set(variable, None, self.pool);
        }
        if let Some(counted) = counted {
            let iteration = values.fresh((0, counted.most_trips)).into();
            values.set(
                counted.counter,
                counted.start.plus_times(&iteration, counted.step),
                self.pool,
            );
        }
        let falls_through = self.rewrite(&mut repeat.body);
        if self.arrive(repeat.next, falls_through) {
            self.rewrite(&mut repeat.step);
        } else {
            repeat.step.clear();
        }
        let exit = repeat.exit;
        out.push(StatementKind::Loop(Box::new(repeat)).at(extent));
        self.arrive(exit, false)
    }

    fn expression(&mut self, id: ExprId) -> (ExprId, Option<Affine>) {
        let (mut kind, ty) = (self.pool.kind(id).clone(), self.pool.ty(id));
        let (mut operands, mut is_changed) = (Vec::new(), false);
        for operand in kind.operands_mut() {
            let (simpler, value) = self.expression(*operand);
            is_changed |= mem::replace(operand, simpler) != simpler;
            operands.push(value);
        }

        let value = self.found.values.operation(&kind, ty, &operands, self.pool);
        let constant = value
            .as_ref()
            .and_then(|value| self.found.values.constant(value));
        let simpler = match constant {
            Some(_) if matches!(kind, ExprKind::Integer(_)) => id,
            Some(constant) => self.pool.integer(constant, ty),
            None => match self.shortcut(&kind, &operands) {
                Some(chosen) if self.exposes_product(id, chosen) => {
                    self.pool.concealed(chosen, None)
                }
                Some(shorter) => shorter,
                None if is_changed => self.pool.add_for(id, kind),
                None => id,
            },
        };
        (simpler, value)
    }

    /// Whether settling this choice could put a product within a sum, where a compiler would fuse
    /// the two. It does that in every form if the condition is written as a constant.
    fn exposes_product(&self, choice: ExprId, chosen: ExprId) -> bool {
        use ExprKind::{Binary, Select, Unary};
        let pool = &*self.pool;
        matches!(*pool.kind(choice), Select([condition, ..]) if pool.constant(condition).is_none())
            && matches!(
                pool.kind(chosen),
                Binary(BinaryOp::Multiply, ..) | Unary(..)
            )
            && pool.ty(chosen).is_float()
    }

    /// Dividing by a constant is cheapest in `uint`, which a compiler cannot tell is wide enough.
    fn narrow_division(
        &mut self,
        kind: &ExprKind,
        dividend: &Affine,
        divisor: &Affine,
    ) -> Option<ExprId> {
        let ExprKind::Binary(op, a, _) = *kind else {
            return None;
        };
        let (ty, values) = (self.pool.ty(a), &self.found.values);
        let divisor = values
            .constant(divisor)
            .filter(|divisor| (2..1 << 31).contains(divisor))?;
        let (least, greatest) = values.range(dividend);
        (ty != Type::UINT && least >= 0 && greatest <= u32::MAX.into()).then_some(())?;

        let narrow = self.pool.convert(a, Type::UINT);
        let result = self.pool.binary_with(op, narrow, divisor);
        Some(self.pool.convert(result, ty))
    }

    /// A shorter expression for an operation whose operands settle part of it.
    fn shortcut(&mut self, kind: &ExprKind, operands: &[Option<Affine>]) -> Option<ExprId> {
        let values = &mut self.found.values;
        match (kind, operands) {
            (ExprKind::Select([_, a, b]), [condition, ..]) => {
                Some(if values.truth(condition)? { *a } else { *b })
            }
            (ExprKind::Min(a, b), [Some(x), Some(y)])
            | (ExprKind::Max(b, a), [Some(x), Some(y)]) => {
                let is_ordered = |x, y| values.compare(BinaryOp::LessEqual, x, y) == Some(true);
                is_ordered(x, y)
                    .then_some(*a)
                    .or(is_ordered(y, x).then_some(*b))
            }
            (ExprKind::Binary(BinaryOp::And | BinaryOp::Or, a, b), [x, y]) => {
                let (other, value) = match (values.truth(x), values.truth(y)) {
                    (Some(_), _) => (*b, y),
                    (_, Some(_)) => (*a, x),
                    _ => return None,
                };
                let is_test = values.range(value.as_ref()?) == (0, 1);
                (is_test && self.pool.ty(other) == Type::INT).then_some(other)
            }
            (ExprKind::Binary(BinaryOp::Remainder, a, _), [Some(x), Some(y)])
                if values.range(x).0 >= 0 =>
            {
                let divisor = values.constant(y).filter(|&divisor| divisor > 0)?;
                let quotient = values.floor(x, divisor)?;
                match values.constant(&quotient) {
                    Some(quotient) => Some(self.pool.plus(*a, -quotient * divisor)),
                    None => self.narrow_division(kind, x, y),
                }
            }
            (ExprKind::Binary(BinaryOp::Divide, ..), [Some(x), Some(y)]) => {
                self.narrow_division(kind, x, y)
            }
            _ => None,
        }
    }
}
