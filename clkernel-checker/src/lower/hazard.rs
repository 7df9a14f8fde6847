//! Marks the places where C may give no value.

use clkernel_syntax::typed::{self, BinaryOp, ExprKind as Node, Extent, Kind, UnaryOp};

use super::Lowerer;
use super::pointer::Pointer;
use crate::ir::{ExprId, ExprKind, Hazard, SiteKind, VariableId};

#[derive(Clone, Copy)]
pub enum Bearer {
    Expression(ExprId),
    Variable(VariableId),
}

impl Lowerer<'_> {
    pub(super) fn mark(&mut self, bearer: Bearer, hazard: Hazard, extent: Extent) {
        self.hazards.push((bearer, hazard, extent));
    }

    /// Marks an operator if it may divide by zero or overflow.
    pub(super) fn mark_operator(&mut self, operation: ExprId, extent: Extent) -> ExprId {
        use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};

        let ty = self.pool.ty(operation);
        let is_hazard = match *self.pool.kind(operation) {
            ExprKind::Binary(Divide | Remainder, _, divisor) => {
                ty.integer().is_some() && matches!(self.pool.constant(divisor), None | Some(-1 | 0))
            }
            ExprKind::Binary(Add | Subtract | Multiply, ..)
            | ExprKind::Unary(UnaryOp::Negate, _) => ty.is_signed(),
            _ => false,
        };
        if is_hazard {
            self.mark(Bearer::Expression(operation), Hazard::Operator, extent);
        }
        operation
    }

    /// A copy of an expression that bears the hazard, since others may share the original.
    fn marked_copy(&mut self, value: ExprId, hazard: Hazard, extent: Extent) -> ExprId {
        let copy = self.pool.add_for(value, self.pool.kind(value).clone());
        self.mark(Bearer::Expression(copy), hazard, extent);
        copy
    }

    pub(super) fn mark_image(&mut self, image: ExprId, builtin: &str, extent: Extent) -> ExprId {
        let variable = self.pool.reads(image).pop();
        let name = variable.map(|it| self.pool.variables[it].name.clone());
        let hazard = Hazard::Channels(name.unwrap_or_default(), builtin.into());
        self.marked_copy(image, hazard, extent)
    }

    /// Marks the index that was last added to a pointer, if `array` is a member of a struct. An
    /// expression has one hazard, so a division keeps its own.
    pub(super) fn mark_index(
        &mut self,
        pointer: &mut Pointer,
        array: typed::ExprId,
        extent: Extent,
    ) {
        use BinaryOp::{Divide, Remainder};

        if let Some(hazard) = self.member_hazard(array)
            && let Some(term) = pointer.offset.terms.last_mut()
            && !matches!(*self.pool.kind(term.index), ExprKind::Binary(Divide | Remainder, _, divisor)
                if self.pool.constant(divisor).is_none())
        {
            term.index = self.marked_copy(term.index, hazard, extent);
        }
    }

    /// A last member of one element has none, since it stands for however many follow.
    fn member_hazard(&self, array: typed::ExprId) -> Option<Hazard> {
        let node = self.node(array);
        let (Node::Field(record, position), Kind::Array(_, Some(length))) =
            (node.kind, self.kind(node.ty))
        else {
            return None;
        };
        let Kind::Record(record) = self.kind(self.node(record).ty) else {
            return None;
        };
        let members = self.program.types.tagged[record].members();
        let is_open_ended = length <= 1 && position as usize + 1 == members.len();
        let name = members[position as usize].text.clone();
        (!is_open_ended).then_some(Hazard::Member(name, length))
    }

    /// Gives the hazards their sites, which so come after those of all accesses.
    pub(super) fn add_hazard_sites(&mut self, entry: Extent) {
        self.site(SiteKind::Hazard(Hazard::Use), entry);
        for (bearer, hazard, extent) in std::mem::take(&mut self.hazards) {
            let site = self.site(SiteKind::Hazard(hazard), extent);
            match bearer {
                Bearer::Expression(expression) => self.pool.set_hazard(expression, site),
                Bearer::Variable(variable) => self.pool.variables[variable].unset = Some(site),
            }
        }
    }
}
