//! Variables, regions and accesses.

use clkernel_syntax::typed::AddressSpace;

use super::Printer;
use super::expression::{Binding, Spelled, bound};
use super::names::Named;
use super::types::space_prefix;
use crate::ir::{Access, ExprId, ExprKind, Home, ObjectId, RegionPart, Type, VariableId};

/// Where a region starts.
struct Start {
    pointer: Spelled,
    space: AddressSpace,
    /// What the pointer points to, unless that is an array or is qualified.
    pointee: Option<Type>,
}

impl Printer<'_> {
    pub(super) fn variable(&mut self, variable: VariableId) -> String {
        let declared = &self.pool.variables[variable];
        let name = self.names.of(Named::Variable(variable), &declared.name);
        if !declared.is_constant() {
            return name;
        }
        self.define(name, |printer, name| {
            let value = printer.initializer(declared.initial, declared.ty);
            format!(
                "{} = {value};",
                printer.variable_declaration(variable, name)
            )
        })
    }

    pub(super) fn variable_declaration(&mut self, variable: VariableId, name: &str) -> String {
        let declared = &self.pool.variables[variable];
        let space = match declared.space {
            AddressSpace::Private => String::new(),
            AddressSpace::Global => "global const ".into(),
            shared => space_prefix(shared),
        };
        let volatile = if declared.volatile { "volatile " } else { "" };

        let raised = if declared.addressed {
            self.pool.casts.raised_align
        } else {
            0
        };
        let align = match raised.max(declared.align.unwrap_or(0)) {
            align if align <= self.pool.types.layout(declared.ty).align => String::new(),
            align => format!(" __attribute__((aligned({align})))"),
        };
        let types = &self.pool.types;
        let declaration = match declared.ty {
            // It is indexed as one row, which Oclgrind would take for an overrun of its first.
            array @ Type::Array(..) if declared.space == AddressSpace::Local => {
                let element = types.innermost(array);
                let count = types.size(array) / types.size(element).max(1);
                format!("{} {name}[{count}]", self.type_name(element))
            }
            ty => self.declaration(ty, name),
        };
        format!("{space}{volatile}{declaration}{align}")
    }

    pub(super) fn argument(&mut self, object: ObjectId) -> String {
        self.names
            .of(Named::Argument(object), &self.pool.objects[object].name)
    }

    /// What an argument is declared to point to. A driver aligns local memory only for that.
    pub(super) fn argument_pointee(&self, object: ObjectId) -> Type {
        let object = &self.pool.objects[object];
        let element = self.pool.types.innermost(object.ty);
        let raised = self.pool.casts.raised_align;
        if object.space != AddressSpace::Local || raised <= self.pool.types.layout(element).align {
            return element;
        }
        match raised {
            ..=16 => Type::BYTE.with_lanes(raised as u8),
            _ => Type::ULONG.with_lanes((raised / 8) as u8),
        }
    }

    /// The bytes that one of an argument's hidden length stands for.
    pub(super) fn length_unit(&self, object: ObjectId) -> u64 {
        let types = &self.pool.types;
        types
            .size(types.innermost(self.pool.objects[object].ty))
            .max(1)
    }

    /// How many whole units an object has.
    pub(super) fn units(&mut self, object: ObjectId, unit: u64) -> Spelled {
        let Home::Argument(parameter) = self.pool.objects[object].home else {
            let bytes = self.pool.fixed_bytes(object).unwrap_or(0);
            return self.integer((bytes / unit).into(), Type::ULONG);
        };
        self.lengths.insert(parameter);
        let length = self.argument(object) + "_len";
        match self.length_unit(object) {
            element if element == unit => (length, Binding::Postfix),
            element if element % unit == 0 => {
                (format!("{length} * {}", element / unit), Binding::Product)
            }
            element => (format!("{length} * {element} / {unit}"), Binding::Product),
        }
    }

    /// A region as a value.
    pub(super) fn region(&mut self, region: ExprId) -> String {
        let parts = [
            RegionPart::Readable(1),
            RegionPart::Writable(1),
            RegionPart::Id,
        ];
        let [readable, writable, id] = parts.map(|part| self.region_part(part, region).0);
        let start = self.start(region);
        let start = self.pointer_to(start, "", Type::BYTE, 1).0;
        let ty = self.type_name(self.pool.ty(region));
        format!("({ty}){{{readable}, {writable}, {id}, {start}}}")
    }

    /// The region of just the member that an access reaches.
    pub(super) fn member_region(&mut self, access: &Access, member: ObjectId) -> String {
        let space = self.pool.space_of(access.region);
        let (bytes, id) = (self.units(member, 1).0, member.index() + 1);
        let writable = self.region_part(RegionPart::Writable(1), access.region);
        let writable = format!("{} ? {bytes} : 0", bound(writable, Binding::Postfix));

        let (ty, prefix) = (self.type_name(Type::Region(space)), space_prefix(space));
        let place = self.place(access);
        format!("({ty}){{{bytes}, {writable}, {id}, ({prefix}uchar *)&{place}}}")
    }

    pub(super) fn region_part(&mut self, part: RegionPart, region: ExprId) -> Spelled {
        if let ExprKind::Generic(inner) = *self.pool.kind(region)
            && part != RegionPart::Address
        {
            return self.region_part(part, inner);
        }
        match (part, self.pool.object_of(region)) {
            (RegionPart::Address, _) => (self.address(region), Binding::Prefix),
            (RegionPart::Id, Some(object)) => {
                (format!("{}u", object.index() + 1), Binding::Postfix)
            }
            (RegionPart::Id, None) => (
                format!("(uint){}", self.member(region, "id")),
                Binding::Prefix,
            ),
            (RegionPart::Writable(_), Some(object)) if !self.pool.objects[object].writable => {
                self.integer(0, Type::ULONG)
            }
            (RegionPart::Readable(unit) | RegionPart::Writable(unit), Some(object)) => {
                self.units(object, unit)
            }
            (RegionPart::Readable(unit), None) => divided(self.member(region, "readable"), unit),
            (RegionPart::Writable(unit), None) => divided(self.member(region, "writable"), unit),
        }
    }

    fn member(&mut self, region: ExprId, name: &str) -> String {
        format!("{}.{name}", self.operand(region, Binding::Postfix))
    }

    /// A generic pointer may have other bits than the one that it was made from.
    fn address(&mut self, region: ExprId) -> String {
        let start = self.start(region);
        let is_generic = matches!(self.pool.kind(region), ExprKind::Generic(_));
        let generic = if is_generic { "(uchar *)" } else { "" };
        format!(
            "(ulong)(size_t){generic}{}",
            bound(start.pointer, Binding::Prefix)
        )
    }

    fn start(&mut self, region: ExprId) -> Start {
        let object = match *self.pool.kind(region) {
            ExprKind::Generic(inner) => return self.start(inner),
            ExprKind::Region(object) => object,
            _ => {
                return Start {
                    pointer: (self.member(region, "start"), Binding::Postfix),
                    space: self.pool.space_of(region),
                    pointee: Some(Type::BYTE),
                };
            }
        };
        let described = &self.pool.objects[object];
        let (pointer, pointee) = match &described.home {
            Home::Variable(variable, path) => {
                let declared = &self.pool.variables[*variable];
                let name = self.variable(*variable) + &self.path(declared.ty, path);
                let (pointer, pointee) = match described.ty {
                    Type::Array(element, _) => {
                        ((name, Binding::Postfix), self.pool.types.element(element))
                    }
                    whole => ((format!("&{name}"), Binding::Prefix), whole),
                };
                (pointer, Some(pointee).filter(|_| !declared.volatile))
            }
            _ => (
                (self.argument(object), Binding::Postfix),
                Some(self.argument_pointee(object)),
            ),
        };
        Start {
            pointer,
            space: described.space,
            pointee,
        }
    }

    fn pointer_to(&mut self, start: Start, qualifier: &str, ty: Type, align: u64) -> Spelled {
        let name = if ty == Type::BYTE {
            self.type_name(ty)
        } else {
            self.memory_type(ty, align)
        };
        let is_plain = qualifier.is_empty() && name == self.type_name(ty) && ty != Type::BYTE;
        if is_plain && start.pointee == Some(ty) {
            return start.pointer;
        }
        let (space, pointer) = (
            space_prefix(start.space),
            bound(start.pointer, Binding::Prefix),
        );
        (
            format!("({qualifier}{space}{name} *){pointer}"),
            Binding::Prefix,
        )
    }

    /// A pointer and an index that together lead to what an access reaches.
    fn indexed(&mut self, access: &Access) -> (Spelled, Option<ExprId>) {
        let volatile = if access.volatile { "volatile " } else { "" };
        let mut start = self.start(access.region);
        let term = access.offset.terms[0];
        let mut index = Some(term.index).filter(|&index| self.pool.constant(index) != Some(0));

        let is_cast = start.pointee != Some(access.ty) || access.ty == Type::BYTE;
        // `vloadN` and `vstoreN` index the pointer themselves, so it must take a step even if its
        // offset is zero. The compiler cannot tell that this step is none, and so keeps it.
        if access.steps_in_bytes && is_cast && access.extent > self.pool.types.size(access.ty) {
            start = self.step_in_bytes(start, "(get_work_dim() / 4)", 1);
        }
        if access.steps_in_bytes
            && is_cast
            && let Some(count) = index.take()
        {
            let count = self.operand(count, Binding::Prefix);
            start = self.step_in_bytes(start, &count, term.stride.unsigned_abs());
        }
        if term.stride.unsigned_abs() != self.pool.types.size(access.ty)
            && let Some(bytes) = index.take()
        {
            let space = start.space;
            let base = bound(self.pointer_to(start, "", Type::BYTE, 1), Binding::Prefix);
            start = Start {
                pointer: (
                    format!("{base} + {}", self.operand(bytes, Binding::Product)),
                    Binding::Sum,
                ),
                space,
                pointee: None,
            };
        }
        // A write to a `const` object never passes its check, but must still compile.
        let read_only = self
            .pool
            .object_of(access.region)
            .is_some_and(|o| !self.pool.objects[o].writable);
        if access.writes && read_only {
            start.pointee = None;
        }
        (
            self.pointer_to(start, volatile, access.ty, access.align),
            index,
        )
    }

    /// It steps through a type of its own, which cannot be that of any struct's first member.
    fn step_in_bytes(&mut self, start: Start, count: &str, unit: u64) -> Start {
        let byte = self.define(self.names.own("byte"), |_, name| {
            format!("typedef struct {{ uchar bits; }} {name};")
        });
        let (prefix, base) = (
            space_prefix(start.space),
            bound(start.pointer, Binding::Prefix),
        );
        Start {
            pointer: (
                format!("({prefix}{byte} *){base} + (long){count} * {unit}"),
                Binding::Sum,
            ),
            space: start.space,
            pointee: None,
        }
    }

    /// What an access reaches, as an lvalue.
    pub(super) fn place(&mut self, access: &Access) -> String {
        let whole = match self.indexed(access) {
            ((pointer, Binding::Prefix), None) if pointer.starts_with('&') => {
                pointer[1..].to_owned()
            }
            (pointer, index) => {
                let index = index.map_or("0".into(), |index| self.expression(index));
                format!("{}[{index}]", bound(pointer, Binding::Postfix))
            }
        };
        whole + &self.path(access.ty, &access.path)
    }

    /// The address that an access starts at, as a pointer to its own type or an atomic one.
    pub(super) fn pointer(&mut self, access: &Access, atomic: Option<&str>) -> String {
        let address = match self.indexed(access) {
            (pointer, None) => pointer,
            (pointer, Some(index)) => {
                let index = self.operand(index, Binding::Product);
                (
                    format!("{} + {index}", bound(pointer, Binding::Prefix)),
                    Binding::Sum,
                )
            }
        };
        match atomic {
            Some(atomic) => {
                let space = space_prefix(self.pool.space_of(access.region));
                format!(
                    "(volatile {space}{atomic} *){}",
                    bound(address, Binding::Prefix)
                )
            }
            None => address.0,
        }
    }
}

fn divided(bytes: String, unit: u64) -> Spelled {
    match unit {
        1 => (bytes, Binding::Postfix),
        _ => (format!("{bytes} / {unit}"), Binding::Product),
    }
}
