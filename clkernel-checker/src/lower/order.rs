//! The order of evaluation. C leaves it open, so this follows clang, with which drivers build.
//!
//! A lowered expression reads its variables only where it is used. If a later operand may change
//! one of them, its value is first saved in a temporary.

use std::collections::HashSet;

use clkernel_syntax::typed::{self, ExprKind as Node, Kind};

use super::place::{Place, Root};
use super::pointer::Pointer;
use super::types::is_shared;
use super::{Lowered, Lowerer, Result};
use crate::ir::{ExprId, ExprKind, Statement, StatementKind, VariableId, visit};

/// The private variables that some statements may change.
#[derive(Default)]
struct Changes {
    by_name: HashSet<VariableId>,
    /// Whether they may write through a pointer, to any variable whose address is taken.
    by_pointer: bool,
}

/// Something that is evaluated before it is used.
pub trait Pending {
    /// The expressions that it consists of.
    fn expressions(&mut self) -> Vec<&mut ExprId>;
}

/// An argument of a call. Clang finds a struct in its turn, but copies it only for the call.
enum Argument {
    Value(Lowered),
    Struct(Place),
}

impl Lowerer<'_> {
    /// Runs `lower`, and keeps what it emits from changing the value of `earlier`.
    pub(super) fn after<T>(
        &mut self,
        earlier: &mut impl Pending,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.frame.block.len();
        let result = lower(self)?;

        let changes = self.changes(&self.frame.block[start..]);
        if changes.by_pointer || !changes.by_name.is_empty() {
            let later = self.frame.block.split_off(start);
            for expression in earlier.expressions() {
                *expression = self.saved(*expression, &changes);
            }
            self.frame.block.extend(later);
        }
        Ok(result)
    }

    /// Evaluates from left to right.
    pub(super) fn operands(&mut self, ids: &[typed::ExprId]) -> Result<Vec<Lowered>> {
        let mut operands = Vec::with_capacity(ids.len());
        for &id in ids {
            let operand = self.after(&mut operands, |lowerer| lowerer.lower(id))?;
            operands.push(operand);
        }
        Ok(operands)
    }

    pub(super) fn values(&mut self, ids: &[typed::ExprId]) -> Result<Vec<ExprId>> {
        let operands = self.operands(ids)?;
        Ok(operands.into_iter().map(Lowered::value).collect())
    }

    pub(super) fn pair(
        &mut self,
        first: typed::ExprId,
        second: typed::ExprId,
    ) -> Result<[Lowered; 2]> {
        let mut first = self.lower(first)?;
        let second = self.after(&mut first, |lowerer| lowerer.lower(second))?;
        Ok([first, second])
    }

    /// The operands of `p + i` or `p[i]`, which may also be written as `i + p` and `i[p]`.
    pub(super) fn pointer_and_index(
        &mut self,
        pointer: typed::ExprId,
        index: typed::ExprId,
    ) -> Result<(Pointer, ExprId)> {
        if self.program.is_written_before(index, pointer) {
            let [index, pointer] = self.pair(index, pointer)?;
            return Ok((pointer.pointer(), index.value()));
        }
        let [pointer, index] = self.pair(pointer, index)?;
        Ok((pointer.pointer(), index.value()))
    }

    /// The target and the value of an assignment. The value comes first, unless it is a struct.
    pub(super) fn target_and_value(
        &mut self,
        target: typed::ExprId,
        value: typed::ExprId,
    ) -> Result<(Place, Lowered)> {
        if self.is_record(target) {
            let mut place = self.place(target)?;
            let value = self.after(&mut place, |lowerer| lowerer.lower(value))?;
            return Ok((place, value));
        }
        let mut value = self.lower(value)?;
        let place = self.after(&mut value, |lowerer| lowerer.place(target))?;
        Ok((place, value))
    }

    pub(super) fn arguments(&mut self, ids: &[typed::ExprId]) -> Result<Vec<Lowered>> {
        let mut arguments = Vec::with_capacity(ids.len());
        for &id in ids {
            let argument = self.after(&mut arguments, |lowerer| match lowerer.node(id).kind {
                Node::Load(lvalue) if lowerer.is_record(id) => {
                    lowerer.place(lvalue).map(Argument::Struct)
                }
                _ => lowerer.lower(id).map(Argument::Value),
            })?;
            arguments.push(argument);
        }
        let finish = |argument| match argument {
            Argument::Value(value) => Ok(value),
            Argument::Struct(place) => self.load(&place),
        };
        arguments.into_iter().map(finish).collect()
    }

    fn is_record(&self, id: typed::ExprId) -> bool {
        matches!(self.kind(self.node(id).ty), Kind::Record(_))
    }

    fn changes(&self, statements: &[Statement]) -> Changes {
        let mut changes = Changes::default();
        visit(statements, &mut |statement| {
            let assigned = statement.assigned().into_iter();
            (changes.by_name).extend(assigned.filter(|&it| !self.pool.variables[it].temporary));
            changes.by_pointer |= matches!(statement.kind, StatementKind::Call(..))
                || statement.access().is_some_and(|access| {
                    access.writes && !is_shared(self.pool.space_of(access.region))
                });
        });
        changes
    }

    /// Saves only the variables that are read, so that a product can still be contracted with a sum.
    fn saved(&mut self, expression: ExprId, changes: &Changes) -> ExprId {
        let mut kind = self.pool.kind(expression).clone();
        if let ExprKind::Read(_) | ExprKind::Part(..) = kind {
            let may_change = self.pool.reads(expression).iter().any(|variable| {
                changes.by_name.contains(variable)
                    || changes.by_pointer && self.pointed_to.contains(variable)
            });
            return if may_change {
                self.pin(expression)
            } else {
                expression
            };
        }

        let before = kind.operands();
        for operand in kind.operands_mut() {
            *operand = self.saved(*operand, changes);
        }
        if kind.operands() == before {
            return expression;
        }
        self.pool.add(kind, self.pool.ty(expression))
    }
}

impl Pending for ExprId {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        vec![self]
    }
}

impl Pending for Pointer {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        let indices = self.offset.terms.iter_mut().map(|term| &mut term.index);
        indices.chain([&mut self.region]).collect()
    }
}

impl Pending for Lowered {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Value(value) => vec![value],
            Self::Pointer(pointer) => pointer.expressions(),
        }
    }
}

impl Pending for Place {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        match &mut self.root {
            Root::Named(_) => Vec::new(),
            Root::Memory(pointer, _) => pointer.expressions(),
        }
    }
}

impl Pending for Argument {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        match self {
            Self::Value(value) => value.expressions(),
            Self::Struct(place) => place.expressions(),
        }
    }
}

impl<T: Pending> Pending for Vec<T> {
    fn expressions(&mut self) -> Vec<&mut ExprId> {
        self.iter_mut().flat_map(T::expressions).collect()
    }
}
