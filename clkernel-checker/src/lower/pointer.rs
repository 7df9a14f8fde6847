//! Pointers. Moving one only changes its offset, so none is ever formed outside its object.

use clkernel_syntax::typed::{self, AddressSpace, BinaryOp, CType, Extent, Kind};

use super::place::{Place, Root};
use super::variable::Binding;
use super::{Lowered, Lowerer, Result, refuse};
use crate::ir::{
    ExprId, ExprKind, Home, Object, Offset, RegionPart, StatementKind, Step, Term, Type,
};

#[derive(Clone)]
pub struct Pointer {
    pub region: ExprId,
    pub offset: Offset,
    /// What an access through it takes its address to be a multiple of. Within a packed struct
    /// that is less than its type's alignment.
    pub align: u64,
}

impl Pointer {
    fn shift(&mut self, bytes: u64) {
        self.offset.constant = self.offset.constant.wrapping_add_unsigned(bytes);
        self.keep_aligned_to(bytes);
    }

    fn keep_aligned_to(&mut self, step: u64) {
        self.align = 1 << (self.align | step).trailing_zeros();
    }
}

impl Lowerer<'_> {
    pub(super) fn pointer(&mut self, id: typed::ExprId) -> Result<Pointer> {
        Ok(self.lower(id)?.pointer())
    }

    pub(super) fn null(&mut self, pointee: CType) -> Pointer {
        let region = self.pool.zero(Type::Region(pointee.space()));
        self.stored_pointer(region, None, pointee)
    }

    pub(super) fn address(&mut self, place: Place) -> Result<Pointer> {
        let Some(whole) = self.root_type(&place.root) else {
            return refuse("the address of a sampler", place.extent);
        };
        // A pointer into a struct that holds pointers is bounded by a field of the innermost such
        // struct, so that it cannot reach a stored pointer as another type.
        let (mut to_member, mut outer) = (0, whole);
        for (depth, step) in (1..).zip(&place.path) {
            if matches!(step, Step::Field(_)) && self.pool.types.is_sealed(outer) {
                to_member = depth;
            }
            outer = self.pool.types.part(outer, step).0;
        }
        let (member, rest) = place.path.split_at(to_member);

        let mut pointer = match place.root {
            Root::Named(Binding::Variable(variable)) => self.start_of(variable, member.to_vec()),
            Root::Memory(pointer, _) if member.is_empty() => pointer,
            Root::Memory(pointer, _) => self.member(pointer, whole, member, place.extent),
            Root::Named(_) => unreachable!("it has no type"),
        };

        let mut ty = self.pool.types.follow(whole, member).0;
        for step in rest {
            if matches!(ty, Type::Record(id) if self.pool.types.records[id].union) {
                (self.pool.casts.reinterpret, self.pool.casts.break_aliasing) = (true, true);
            }
            let (part, offset) = self.pool.types.part(ty, step);
            pointer.shift(offset);
            ty = part;
        }
        pointer.align = pointer.align.min(self.align(place.ctype));
        Ok(pointer)
    }

    fn member(&mut self, pointer: Pointer, whole: Type, path: &[Step], extent: Extent) -> Pointer {
        let space = self.pool.space_of(pointer.region);
        let (ty, _) = self.pool.types.follow(whole, path);
        let name = self.region_name(pointer.region)
            + &self.member_name(whole, path).replacen('.', "->", 1);
        let region = self.pool.temporary("member", Type::Region(space));
        let object = self.pool.objects.add(Object {
            name,
            home: Home::Member,
            space,
            ty,
            writable: true,
        });

        let access = self.access(pointer, whole, path, extent);
        self.emit(StatementKind::Point(region, access, object));
        Pointer {
            region: self.pool.read(region),
            offset: Offset::default(),
            align: self.pool.types.layout(ty).align,
        }
    }

    /// `pointer + count` or `pointer - count`.
    pub(super) fn moved(
        &mut self,
        pointer: Pointer,
        op: BinaryOp,
        count: ExprId,
        pointee: CType,
        extent: Extent,
    ) -> Result<Pointer> {
        let pointee = self.ty(pointee, extent)?;
        let size = self.pool.types.size(pointee).cast_signed();
        Ok(self.moved_by(
            pointer,
            count,
            if op == BinaryOp::Subtract {
                -size
            } else {
                size
            },
        ))
    }

    pub(super) fn moved_by(&mut self, mut pointer: Pointer, count: ExprId, stride: i64) -> Pointer {
        let constant = self.pool.constant(count).and_then(|count| {
            let bytes = i64::try_from(count).ok()?.checked_mul(stride)?;
            pointer.offset.constant.checked_add(bytes)
        });
        match constant {
            Some(constant) => pointer.offset.constant = constant,
            None => pointer.offset.terms.push(Term {
                index: count,
                stride,
            }),
        }
        pointer.keep_aligned_to(stride.unsigned_abs());
        pointer
    }

    /// Gives a pointer an alignment. If that is more than is known of it, the kernel's accesses are
    /// checked for alignment.
    pub(super) fn require_align(&mut self, pointer: &mut Pointer, align: u64) {
        if align > pointer.align {
            self.pool.casts.raised_align = self.pool.casts.raised_align.max(align);
        }
        pointer.align = align;
    }

    pub(super) fn cast(
        &mut self,
        mut pointer: Pointer,
        from: CType,
        to: CType,
        extent: Extent,
    ) -> Result<Pointer> {
        let is_null = matches!(self.pool.kind(pointer.region), ExprKind::Zero);
        if is_null && pointer.offset.terms.is_empty() && pointer.offset.constant == 0 {
            return Ok(self.null(to));
        }
        self.reinterpret_pointee(from, to, extent)?;

        match (from.space(), to.space()) {
            (from, to) if from == to => {}
            (_, AddressSpace::Generic) => {
                let generic = Type::Region(AddressSpace::Generic);
                pointer.region = self.pool.add(ExprKind::Generic(pointer.region), generic);
            }
            _ => return refuse("a cast out of the generic address space", extent),
        }
        let align = self.align(to);
        self.require_align(&mut pointer, align);
        Ok(pointer)
    }

    /// Notes that memory which holds a `from` is reached as a `to`, and refuses that if it would
    /// expose the bounds that are stored with a pointer.
    fn reinterpret_pointee(&mut self, from: CType, to: CType, extent: Extent) -> Result<()> {
        let (before, after) = (self.ty(from, extent)?, self.ty(to, extent)?);
        let types = &self.pool.types;
        let is_sealed = types.is_sealed(before) || types.is_sealed(after);
        if is_sealed && types.innermost(before) != types.innermost(after) {
            return refuse(
                "a cast to or from a pointer to something that holds pointers",
                extent,
            );
        }
        self.note_cast(before, after);

        // All pointers into one address space have the same type in the module. A pointer that is
        // stored as one C type and loaded as the other is in effect cast, in either direction.
        if let (true, Kind::Pointer(from), Kind::Pointer(to)) =
            (is_sealed, self.element_kind(from), self.element_kind(to))
        {
            self.reinterpret_pointee(from, to, extent)?;
            let (before, after) = (self.ty(from, extent)?, self.ty(to, extent)?);
            self.note_cast(after, before);
            let aligns = [from, to].map(|pointee| self.align(pointee));
            self.mix_aligns(aligns);
        }
        Ok(())
    }

    /// Notes that a stored pointer may be loaded with either alignment. If they differ, offsets
    /// must be kept in bytes, and accesses must check their alignment.
    fn mix_aligns(&mut self, [first, second]: [u64; 2]) {
        if first != second {
            let raised = &mut self.pool.casts.raised_align;
            *raised = first.max(second).max(*raised);
        }
    }

    /// The bytes that one step of a stored offset stands for.
    fn offset_unit(&mut self, pointee: CType) -> u64 {
        // A typedef can change a type's alignment, and C needs no cast between the two types.
        let aligns = [self.align(pointee), self.natural_align(pointee)];
        self.mix_aligns(aligns);
        if self.byte_offsets { 1 } else { aligns[0] }
    }

    pub(super) fn stored_pointer(
        &mut self,
        region: ExprId,
        offset: Option<ExprId>,
        pointee: CType,
    ) -> Pointer {
        let offset = offset.map(|offset| Offset::of(offset, self.offset_unit(pointee)));
        Pointer {
            region,
            offset: offset.unwrap_or_default(),
            align: self.align(pointee),
        }
    }

    pub(super) fn offset_to_store(&mut self, pointer: &Pointer, pointee: CType) -> ExprId {
        let (align, unit) = (self.align(pointee), self.offset_unit(pointee));
        if pointer.align < align || !pointer.offset.is_multiple_of(unit) {
            self.pool.casts.raised_align = self.pool.casts.raised_align.max(align);
        }
        self.pool.units(&pointer.offset, unit, Type::LONG)
    }

    /// A pointer as one value, to be kept in memory or returned.
    pub(super) fn packed(&mut self, pointer: &Pointer, ty: CType) -> ExprId {
        let pointee = self.pointee(ty);
        let record = self.pool.types.pointer(pointee.space());
        let variable = self.pool.variable("pointer", record);

        let offset = self.offset_to_store(pointer, pointee);
        for (field, value) in [(0, pointer.region), (1, offset)] {
            self.emit(StatementKind::Assign(
                variable,
                vec![Step::Field(field)],
                value,
            ));
        }
        self.pool.read(variable)
    }

    /// Undoes `packed`, if the type is a pointer's.
    pub(super) fn unpacked(&mut self, value: ExprId, ty: CType) -> Lowered {
        let Kind::Pointer(pointee) = self.kind(ty) else {
            return Lowered::Value(value);
        };
        let [region, offset] = [0, 1].map(|field| self.pool.part(value, Step::Field(field)));
        Lowered::Pointer(self.stored_pointer(region, Some(offset), pointee))
    }

    pub(super) fn same_region(&self, a: ExprId, b: ExprId) -> bool {
        match (self.pool.kind(a), self.pool.kind(b)) {
            (ExprKind::Region(a), ExprKind::Region(b)) => a == b,
            (ExprKind::Read(a), ExprKind::Read(b)) => a == b,
            (ExprKind::Generic(a), ExprKind::Generic(b)) => self.same_region(*a, *b),
            _ => false,
        }
    }

    /// The address that a pointer would have, as a `ulong`.
    pub(super) fn as_number(&mut self, pointer: &Pointer) -> ExprId {
        let offset = self.pool.units(&pointer.offset, 1, Type::ULONG);
        if matches!(self.pool.kind(pointer.region), ExprKind::Zero) {
            return offset;
        }
        let start = self.pool.add(
            ExprKind::RegionPart(RegionPart::Address, pointer.region),
            Type::ULONG,
        );
        match self.pool.constant(offset) {
            Some(0) => start,
            _ => self.pool.binary(BinaryOp::Add, start, offset),
        }
    }

    /// Two pointers as numbers that can be compared or subtracted, and the bytes that each unit
    /// stands for: `size` if both offsets are multiples of it, and else 1.
    fn positions(&mut self, pointers: [&Pointer; 2], size: u64) -> ([ExprId; 2], u64) {
        if !self.same_region(pointers[0].region, pointers[1].region) {
            return (pointers.map(|pointer| self.as_number(pointer)), 1);
        }
        let whole = pointers
            .iter()
            .all(|pointer| pointer.offset.is_multiple_of(size));
        let unit = if whole { size } else { 1 };
        (
            pointers.map(|pointer| self.pool.units(&pointer.offset, unit, Type::LONG)),
            unit,
        )
    }

    pub(super) fn compare_pointers(&mut self, op: BinaryOp, a: &Pointer, b: &Pointer) -> ExprId {
        let ([a, b], _) = self.positions([a, b], a.align);
        self.pool.binary(op, a, b)
    }

    pub(super) fn difference(&mut self, a: &Pointer, b: &Pointer, pointee: Type) -> ExprId {
        let size = self.pool.types.size(pointee).max(1);
        let ([a, b], unit) = self.positions([a, b], size);
        let distance = self.pool.binary(BinaryOp::Subtract, a, b);
        let distance = self.pool.convert(distance, Type::LONG);
        match size / unit {
            1 => distance,
            units => self
                .pool
                .binary_with(BinaryOp::Divide, distance, units.into()),
        }
    }
}
