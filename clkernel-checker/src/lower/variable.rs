//! What stands for each of the user's variables.

use clkernel_syntax::typed::{self, AddressSpace, CType, Initializer, Kind, Storage};

use super::hazard::Bearer;
use super::pointer::Pointer;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{ExprId, ExprKind, Hazard, Type, VariableId};

#[derive(Clone, Copy)]
pub enum Binding {
    Variable(VariableId),
    /// A pointer whose address is never taken, kept as two separate values. The region is a
    /// constant if the pointer is never assigned, and there is no offset if it never moves.
    Split {
        region: ExprId,
        offset: Option<VariableId>,
    },
    /// A sampler, which no device lets a variable hold.
    Sampler(ExprId),
}

impl Binding {
    pub fn split(region: ExprId, offset: Option<VariableId>) -> Self {
        Self::Split { region, offset }
    }
}

impl Lowerer<'_> {
    /// Whether a variable lives as long as the program, and keeps its first value.
    pub(super) fn is_constant_variable(&self, id: typed::VariableId) -> bool {
        let declared = &self.program.variables[id];
        let is_fixed = declared.ty.qualifiers.constant || !self.uses.may_be_written(id);
        declared.storage == Storage::Static && is_fixed
            || declared.ty.space() == AddressSpace::Constant
    }

    pub(super) fn binding(&mut self, id: typed::VariableId) -> Result<Binding> {
        if let Some(&binding) = self.bindings.get(&id) {
            return Ok(binding);
        }
        let declared = &self.program.variables[id];
        let binding = match (
            self.kind(declared.ty),
            declared.ty.space(),
            &declared.initializer,
        ) {
            (Kind::Sampler, _, Some(Initializer::Value(value))) => {
                Binding::Sampler(self.value(*value)?)
            }
            (Kind::Sampler | Kind::Image(..), ..) => {
                return refuse(
                    "a variable that holds a sampler or an image",
                    declared.extent,
                );
            }
            (Kind::Pointer(pointee), AddressSpace::Private, _) if !self.uses.is_addressed(id) => {
                let [region, offset] = self.pointer_variables(&declared.name, pointee);
                Binding::split(self.pool.read(region), Some(offset))
            }
            _ if self.is_constant_variable(id) => Binding::Variable(self.constant_variable(id)?),
            (_, AddressSpace::Local, _) if !self.frame.is_entry => {
                return refuse(
                    "a `local` variable of a kernel that another calls",
                    declared.extent,
                );
            }
            // Each kernel is printed as a program of its own, so none could see another's writes.
            _ if declared.storage == Storage::Static => {
                return refuse(
                    "a `global` variable of the program that may be written",
                    declared.extent,
                );
            }
            _ => Binding::Variable(self.new_variable(id)?),
        };
        self.bindings.insert(id, binding);
        Ok(binding)
    }

    pub(super) fn new_variable(&mut self, id: typed::VariableId) -> Result<VariableId> {
        let declared = &self.program.variables[id];
        let ty = self.ty(declared.ty, declared.extent)?;
        let name = if declared.name.is_empty() {
            "literal"
        } else {
            &declared.name
        };
        let variable = self.pool.variable(name, ty);
        if self.uses.is_addressed(id) {
            self.pointed_to.insert(variable);
        }

        let natural = self
            .program
            .types
            .layout(declared.ty)
            .map(|layout| layout.align);
        // Records are printed without qualifiers, so a volatile member makes the whole volatile.
        let is_volatile = self.holds_volatile(declared.ty);
        let own = &mut self.pool.variables[variable];
        own.space = declared.ty.space();
        own.align = declared.align.max(natural);
        own.volatile = is_volatile && own.space == AddressSpace::Private;
        Ok(variable)
    }

    pub(super) fn pointer_variables(&mut self, name: &str, pointee: CType) -> [VariableId; 2] {
        [
            self.pool.variable(name, Type::Region(pointee.space())),
            self.pool.variable(&format!("{name}_at"), Type::LONG),
        ]
    }

    pub(super) fn declare(&mut self, id: typed::VariableId) -> Result<()> {
        let declared = &self.program.variables[id];
        if declared.storage == Storage::Static {
            return Ok(());
        }
        let binding = self.binding(id)?;
        if let (Binding::Variable(variable), None) = (binding, &declared.initializer)
            && !matches!(self.kind(declared.ty), Kind::Pointer(_))
        {
            let hazard = Hazard::Unset(declared.name.clone());
            self.mark(Bearer::Variable(variable), hazard, declared.extent);
        }

        match (binding, &declared.initializer, self.kind(declared.ty)) {
            (Binding::Sampler(_), ..) => Ok(()),
            _ if declared.ty.space() != AddressSpace::Private => Ok(()),
            (_, Some(Initializer::Value(value)), Kind::Pointer(_)) => {
                let pointer = self.pointer(*value)?;
                self.bind_pointer(id, pointer, false)
            }
            (_, Some(Initializer::Parts(parts)), Kind::Pointer(pointee)) => {
                let pointer = match parts.last() {
                    Some(part) => self.pointer(part.value)?,
                    None => self.null(pointee),
                };
                self.bind_pointer(id, pointer, false)
            }
            (_, None, Kind::Pointer(pointee)) => {
                let null = self.null(pointee);
                self.bind_pointer(id, null, false)
            }
            (Binding::Variable(variable), Some(initializer), _) => {
                self.initialize(variable, declared, initializer)
            }
            (Binding::Variable(variable), None, _) => {
                // Anything larger is zero from the function's start, and is not cleared again.
                if let ty @ Type::Number(..) = self.pool.variables[variable].ty {
                    let blank = self.pool.add(ExprKind::Zero, ty);
                    self.assign(variable, blank);
                }
                Ok(())
            }
            (Binding::Split { .. }, ..) => unreachable!("only a pointer is split"),
        }
    }

    /// Initialises a pointer. If its region never changes, no variable is needed to hold that.
    pub(super) fn bind_pointer(
        &mut self,
        id: typed::VariableId,
        pointer: Pointer,
        is_argument: bool,
    ) -> Result<()> {
        let keeps_region = !self.uses.is_assigned(id) && !self.uses.is_addressed(id);
        if keeps_region && is_argument && !self.uses.is_updated(id) {
            self.bindings
                .insert(id, Binding::split(pointer.region, None));
            return Ok(());
        }
        if let Binding::Split { offset, .. } = self.binding(id)?
            && keeps_region
            && self.pool.object_of(pointer.region).is_some()
        {
            self.bindings
                .insert(id, Binding::split(pointer.region, offset));
        }
        let place = self.variable_place(id, self.program.variables[id].extent)?;
        self.store(&place, Lowered::Pointer(pointer))
    }
}
