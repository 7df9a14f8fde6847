//! Follows the reads and assignments in expressions, and warns of those that are suspect.

use std::mem;

use super::Linter;
use super::settings::Purpose;
use crate::Number;
use crate::typed::{
    BinaryOp, ExprId, ExprKind, Extent, Initializer, Kind, Loop, Statement, StatementKind,
    VariableId,
};

impl Linter<'_> {
    fn kind(&self, id: ExprId) -> ExprKind {
        self.program.expressions[id].kind
    }

    /// An expression whose value is not wanted.
    pub fn effect(&mut self, id: ExprId) {
        if let ExprKind::Binary(op, ..) = self.kind(id)
            && op.is_comparison()
            && self.settings.is_some()
        {
            let help = match op {
                BinaryOp::Equal => "write `=` to assign",
                _ => "remove it, or use it in a condition",
            };
            let extent = self.program.expressions[id].extent;
            self.warn(
                extent,
                "the result of this comparison is dropped".into(),
                help,
            );
        }
        self.expression(id, Purpose::Dropped);
    }

    /// Further brackets around an assignment say that it is meant.
    pub fn check_condition(&mut self, condition: ExprId) {
        let extent = self.program.expressions[condition].extent;
        let opens = |back: u32| self.program.spelling(Extent::of(extent.first - back)) == "(";
        if matches!(self.kind(condition), ExprKind::Assign(..))
            && self.settings.is_some()
            && !(opens(1)
                && (opens(2) || self.program.spelling(Extent::of(extent.first - 2)) == ";"))
        {
            let help = "write `==` to compare, or put further brackets around the assignment";
            self.warn(extent, "this condition is an assignment".into(), help);
        }
    }

    pub fn expression(&mut self, id: ExprId, purpose: Purpose) {
        use BinaryOp::{BitAnd, Or, ShiftLeft, ShiftRight};

        let program = self.program;
        if self.settings.is_none() || program.value(id).is_some() {
            return;
        }
        let passed = match purpose {
            Purpose::Dropped => Purpose::Dropped,
            _ => Purpose::Passed,
        };
        match self.kind(id) {
            ExprKind::Load(object) => self.object(object, purpose),
            ExprKind::Compound(variable) => {
                self.initializer(&program.variables[variable].initializer)
            }
            ExprKind::Variable(variable) => self.forget(variable),
            ExprKind::Convert(operand) => match program.types.kind(program.expressions[id].ty) {
                Kind::Void => self.expression(operand, Purpose::Dropped),
                _ => self.expression(operand, purpose),
            },
            ExprKind::Assign(target, value) => self.assignment(target, value),
            ExprKind::Update {
                op, target, value, ..
            } => {
                self.expression(value, Purpose::Used);
                self.update(target, op);
            }
            ExprKind::Step { op, target, .. } => self.update(target, op),
            ExprKind::Comma(first, second) => {
                self.expression(first, Purpose::Dropped);
                self.expression(second, purpose);
            }
            ExprKind::Logical(op, left, right) => {
                let mut decided = self.split(left);
                if op == Or {
                    mem::swap(&mut decided, &mut self.settings);
                }
                self.under_branch(|linter| linter.expression(right, Purpose::Used));
                self.join(decided);
            }
            ExprKind::Conditional([condition, then, otherwise]) => {
                let fails = self.split(condition);
                self.under_branch(|linter| linter.expression(then, passed));
                let after_then = mem::replace(&mut self.settings, fails);
                self.under_branch(|linter| linter.expression(otherwise, passed));
                self.join(after_then);
            }
            ExprKind::Statements(block) => match program.blocks[block].split_last() {
                Some((
                    Statement {
                        kind: StatementKind::Expression(last),
                        ..
                    },
                    rest,
                )) => {
                    self.block(rest);
                    self.expression(*last, purpose);
                }
                _ => self.block(&program.blocks[block]),
            },
            ExprKind::Binary(BitAnd | ShiftLeft | ShiftRight, ..)
            | ExprKind::Vector(_)
            | ExprKind::Select(_)
            | ExprKind::Call(..)
            | ExprKind::Builtin(..) => self.operands(id, Purpose::Passed),
            _ => self.operands(id, Purpose::Used),
        }
    }

    fn operands(&mut self, id: ExprId, purpose: Purpose) {
        for operand in self.program.children(id) {
            self.expression(operand, purpose);
        }
    }

    /// The variable that an lvalue is, or is some lanes of.
    fn variable_of(&self, object: ExprId) -> Option<VariableId> {
        match self.kind(object) {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Swizzle(vector, _) => self.variable_of(vector),
            _ => None,
        }
    }

    /// An lvalue that is accessed. If it is a variable, this reads it.
    fn object(&mut self, object: ExprId, purpose: Purpose) {
        match self.variable_of(object) {
            Some(variable) => self.read(variable, self.program.expressions[object].extent, purpose),
            None => {
                self.check_indices(object);
                self.expression(object, Purpose::Used);
            }
        }
    }

    fn assignment(&mut self, target: ExprId, value: ExprId) {
        let Some(variable) = self.variable_of(target) else {
            let stored = match self.kind(target) {
                ExprKind::Index { .. } | ExprKind::Deref(_) => Purpose::Used,
                _ => Purpose::Passed,
            };
            self.expression(value, stored);
            return self.object(target, Purpose::Dropped);
        };
        self.expression(value, Purpose::Passed);
        self.set(variable);
    }

    fn update(&mut self, target: ExprId, op: BinaryOp) {
        let purpose = if makes_room(op) {
            Purpose::Dropped
        } else {
            Purpose::Used
        };
        self.object(target, purpose);
        self.variable_of(target)
            .inspect(|&variable| self.set(variable));
    }

    /// Checks each constant index on the way to an element or a field.
    fn check_indices(&mut self, object: ExprId) {
        let program = self.program;
        match self.kind(object) {
            ExprKind::Field(whole, _) | ExprKind::Swizzle(whole, _) => self.check_indices(whole),
            ExprKind::Index { pointer, index } => {
                let ExprKind::Decay(array) = self.kind(pointer) else {
                    return;
                };
                // A member of one element stands for however many follow it.
                if let Kind::Array(_, Some(length)) =
                    program.types.kind(program.expressions[array].ty)
                    && let Some(Number::Int(position)) = program.value(index)
                    && !(0..length.into()).contains(&position)
                    && (length > 1 || !matches!(self.kind(array), ExprKind::Field(..)))
                {
                    let message = format!("the index {position} is outside an array of {length}");
                    let extent = program.expressions[index].extent;
                    self.warn(
                        extent,
                        message,
                        "indices run from 0 to one less than the length",
                    );
                }
                self.check_indices(array);
            }
            _ => {}
        }
    }

    /// Notes what earlier iterations of a loop may have assigned.
    pub fn anticipate(&mut self, repeat: &Loop) {
        if self.settings.as_ref().is_some_and(|it| !it.0.is_empty()) {
            let heads = repeat.condition.into_iter().chain(repeat.step);
            heads.for_each(|head| self.anticipate_expression(head));
            self.anticipate_block(&repeat.body);
        }
    }

    fn anticipate_block(&mut self, block: &[Statement]) {
        for statement in block {
            match &statement.kind {
                StatementKind::Block(block) => self.anticipate_block(block),
                StatementKind::Expression(id) | StatementKind::Return(Some(id)) => {
                    self.anticipate_expression(*id);
                }
                StatementKind::Declare(variable) => self.anticipate_initializer(*variable),
                StatementKind::If { arms, otherwise } => {
                    for (condition, block) in arms {
                        self.anticipate_expression(*condition);
                        self.anticipate_block(block);
                    }
                    self.anticipate_block(otherwise);
                }
                StatementKind::Loop(repeat) => self.anticipate(repeat),
                StatementKind::Switch { value, body } => {
                    self.anticipate_expression(*value);
                    self.anticipate_block(body);
                }
                _ => {}
            }
        }
    }

    fn anticipate_initializer(&mut self, variable: VariableId) {
        match &self.program.variables[variable].initializer {
            Some(Initializer::Value(value)) => self.anticipate_expression(*value),
            Some(Initializer::Parts(parts)) => {
                (parts.iter()).for_each(|part| self.anticipate_expression(part.value));
            }
            None => {}
        }
    }

    fn anticipate_expression(&mut self, id: ExprId) {
        let (target, sets) = match self.kind(id) {
            ExprKind::Assign(target, value) => (Some(target), !self.accumulates(target, value)),
            ExprKind::Update { op, target, .. } => (Some(target), makes_room(op)),
            ExprKind::Step { target, .. } => (Some(target), false),
            ExprKind::AddressOf(target) | ExprKind::Lane { vector: target, .. } => {
                (Some(target), true)
            }
            ExprKind::Statements(block) => {
                return self.anticipate_block(&self.program.blocks[block]);
            }
            ExprKind::Compound(variable) => return self.anticipate_initializer(variable),
            _ => (None, false),
        };
        if let Some(variable) = target.and_then(|target| self.variable_of(target))
            && let Some(setting) = (self.settings.as_mut()).and_then(|it| it.0.get_mut(&variable))
        {
            setting.assigned = true;
            setting.set |= sets;
        }
        for operand in self.program.children(id) {
            self.anticipate_expression(operand);
        }
    }

    /// Whether an assignment is like `sum = sum + x`.
    fn accumulates(&self, target: ExprId, value: ExprId) -> bool {
        let is_target = |operand: ExprId| matches!(self.kind(operand), ExprKind::Load(object) if self.kind(object) == self.kind(target));
        matches!(self.kind(value), ExprKind::Binary(op, a, b)
            if !makes_room(op) && (is_target(a) || is_target(b)))
    }
}

/// Whether the operator may drop the unset bits of a variable, so that others can be put in.
fn makes_room(op: BinaryOp) -> bool {
    op == BinaryOp::BitAnd || op.is_shift()
}
