//! C's types as the module's.
//!
//! In private memory a pointer is a region and an offset, so a struct that holds one gets a layout
//! of its own. Each run of its other members becomes an inner record that keeps C's layout, within
//! which a pointer to one of them may move. In shared memory it keeps its size, and can be neither loaded nor stored.

use std::collections::{HashMap, HashSet};
use std::mem;

use clkernel_syntax::typed::{
    AddressSpace, CType, Extent, Handle, Keyword, Kind, Member, TaggedId,
};
use clkernel_syntax::{Layout, Scalar};

use super::{Lowerer, Result, refuse};
use crate::ir::{Field, MAX_ALIGN, Record, RecordId, Type};

#[derive(Default)]
pub struct Records {
    /// A struct that holds pointers has a second record for shared memory, whose key is `true`.
    ids: HashMap<(TaggedId, bool), RecordId>,
    holds_pointer: HashMap<TaggedId, bool>,
    holds_volatile: HashMap<TaggedId, bool>,
    /// For a struct whose members are grouped, the positions that lead to each of them.
    positions: HashMap<RecordId, Vec<Vec<u32>>>,
    with_padding: HashSet<RecordId>,
    /// The records that hold a union through which padding can be read as a number.
    with_readable_padding: HashSet<RecordId>,
}

pub fn is_shared(space: AddressSpace) -> bool {
    !matches!(space, AddressSpace::Private | AddressSpace::Generic)
}

impl Lowerer<'_> {
    pub(super) fn kind(&self, ty: CType) -> Kind {
        self.program.types.kind(ty)
    }

    /// The element at the bottom of arrays of arrays, or any other type as it is.
    fn element_type(&self, mut ty: CType) -> CType {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    pub(super) fn element_kind(&self, ty: CType) -> Kind {
        self.kind(self.element_type(ty))
    }

    /// The type of a value, or of an object in the type's own address space.
    pub(super) fn ty(&mut self, ty: CType, extent: Extent) -> Result<Type> {
        self.type_in(ty, is_shared(ty.space()), extent)
    }

    fn type_in(&mut self, ty: CType, shared: bool, extent: Extent) -> Result<Type> {
        Ok(match self.kind(ty) {
            Kind::Void => Type::Void,
            Kind::Bool => Type::BYTE,
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => Type::Number(scalar, 1),
            Kind::Vector(scalar, lanes) => {
                self.pool.types.has_gaps |= lanes == 3;
                Type::Number(scalar, lanes)
            }
            Kind::Pointer(_) if shared => self.pool.types.size_t(),
            Kind::Pointer(pointee) => self.pool.types.pointer(pointee.space()),
            Kind::Array(element, length) => {
                let element = self.type_in(element, shared, extent)?;
                self.pool.types.array(element, length.unwrap_or(0))
            }
            Kind::Record(id) => self.record(ty, id, shared, extent)?,
            Kind::Image(image, access) => Type::Image(image, access),
            Kind::Sampler => Type::Sampler,
            // Copies are done at once, so their events have nothing to tell.
            Kind::Handle(Handle::Event) => self.pool.types.size_t(),
            Kind::Handle(_) | Kind::Pipe(..) | Kind::Function | Kind::Unknown => {
                let name = self.program.types.display(ty.unqualified());
                return refuse(format!("the type `{name}`"), extent);
            }
        })
    }

    pub(super) fn holds_pointer(&mut self, ty: CType) -> bool {
        match self.kind(ty) {
            Kind::Pointer(_) => true,
            Kind::Array(element, _) => self.holds_pointer(element),
            Kind::Record(id) => {
                if let Some(&known) = self.records.holds_pointer.get(&id) {
                    return known;
                }
                let members = self.program.types.tagged[id].members();
                let holds = members.iter().any(|member| self.holds_pointer(member.ty));
                self.records.holds_pointer.insert(id, holds);
                holds
            }
            _ => false,
        }
    }

    /// Whether a type is `volatile`, or has a member that is.
    pub(super) fn holds_volatile(&mut self, ty: CType) -> bool {
        let (false, Kind::Record(id)) = (ty.qualifiers.volatile, self.element_kind(ty)) else {
            return ty.qualifiers.volatile;
        };
        if let Some(&known) = self.records.holds_volatile.get(&id) {
            return known;
        }
        let members = self.program.types.tagged[id].members();
        let holds = members.iter().any(|member| self.holds_volatile(member.ty));
        self.records.holds_volatile.insert(id, holds);
        holds
    }

    /// What a pointer type points to.
    pub(super) fn pointee(&self, pointer: CType) -> CType {
        match self.kind(pointer) {
            Kind::Pointer(pointee) => pointee,
            other => unreachable!("{other:?} is no pointer"),
        }
    }

    /// The alignment that C gives an object of this type.
    pub(super) fn align(&mut self, ty: CType) -> u64 {
        let align = match self.program.types.layout(ty) {
            _ if !is_shared(ty.space()) && self.holds_pointer(ty) => 8,
            Some(layout) if self.kind(ty) != Kind::Void => layout.align,
            _ => match self.kind(ty) {
                Kind::Array(element, _) => self.align(element),
                _ => 1,
            },
        };
        align.min(MAX_ALIGN)
    }

    /// The alignment that a type has if no typedef changes it.
    pub(super) fn natural_align(&mut self, ty: CType) -> u64 {
        let plain = self.program.types.value(self.element_type(ty));
        self.align(plain.qualified(ty.qualifiers))
    }

    fn record(&mut self, ty: CType, id: TaggedId, shared: bool, extent: Extent) -> Result<Type> {
        let holds_pointer = self.holds_pointer(ty);
        if let Some(&record) = self.records.ids.get(&(id, shared && holds_pointer)) {
            return Ok(Type::Record(record));
        }
        let tagged = &self.program.types.tagged[id];
        let Some(layout) = self.program.types.layout(self.program.types.value(ty)) else {
            return Ok(Type::Void);
        };

        let mut record = Record {
            name: tagged
                .name
                .clone()
                .unwrap_or_else(|| tagged.keyword.c_name().into()),
            union: tagged.keyword == Keyword::Union,
            fields: Vec::new(),
            layout,
            sealed: holds_pointer && !shared,
        };
        for member in tagged.members() {
            record.fields.push(Field {
                name: member.text.clone(),
                ty: self.type_in(member.ty, shared, extent)?,
                offset: member.offset,
            });
        }
        if record.sealed && record.union {
            return refuse("a union that holds a pointer", extent);
        }
        let added = if record.sealed {
            self.add_sealed(record, tagged.members())
        } else {
            self.add_record(record)
        };
        self.records
            .ids
            .insert((id, shared && holds_pointer), added);
        Ok(Type::Record(added))
    }

    fn add_record(&mut self, record: Record) -> RecordId {
        let (has_gaps, has_readable_padding) = self.padding(&record);
        let added = self.pool.types.records.add(record);
        self.records.with_padding.extend(has_gaps.then_some(added));
        self.records
            .with_readable_padding
            .extend(has_readable_padding.then_some(added));
        self.pool.types.has_gaps |= has_gaps;
        self.pool.casts.reinterpret |= has_readable_padding;
        added
    }

    fn add_sealed(&mut self, mut record: Record, members: &[Member]) -> RecordId {
        let types = &self.pool.types;
        let is_plain: Vec<_> = (record.fields.iter())
            .map(|it| !types.is_sealed(it.ty))
            .collect();
        let mut fields = mem::take(&mut record.fields).into_iter().zip(members);

        let mut positions = Vec::new();
        for (outer, run) in (0..).zip(is_plain.chunk_by(|&a, &b| a && b)) {
            let (mut run, members): (Vec<_>, Vec<_>) = fields.by_ref().take(run.len()).unzip();
            if run.len() == 1 {
                positions.push(vec![outer]);
                record.fields.append(&mut run);
            } else {
                positions.extend((0..run.len() as u32).map(|inner| vec![outer, inner]));
                let align = members.iter().map(|member| member.align).fold(1, u64::max);
                record.fields.push(self.grouped(run, align));
            }
        }
        self.lay_out(&mut record);
        let added = self.add_record(record);
        self.records.positions.insert(added, positions);
        added
    }

    /// One field that holds several, at the distances and with the alignments that they have.
    fn grouped(&mut self, mut fields: Vec<Field>, align: u64) -> Field {
        let start = fields[0].offset / align * align;
        fields.iter_mut().for_each(|field| field.offset -= start);
        let last = &fields[fields.len() - 1];
        let name = format!("{}..{}", fields[0].name, last.name);
        let size = (last.offset + self.pool.types.size(last.ty)).next_multiple_of(align);

        let group = self.add_record(Record {
            name: "members".into(),
            union: false,
            fields,
            layout: Layout { size, align },
            sealed: false,
        });
        Field {
            name,
            ty: Type::Record(group),
            offset: start,
        }
    }

    /// The fields of a record that lead to the member at this position of its C type.
    pub(super) fn member_fields(&self, record: Type, position: u32) -> Vec<u32> {
        match record {
            Type::Record(id) if self.records.positions.contains_key(&id) => {
                self.records.positions[&id][position as usize].clone()
            }
            _ => vec![position],
        }
    }

    fn lay_out(&self, record: &mut Record) {
        let (mut end, mut align) = (0u64, 1);
        for field in &mut record.fields {
            let layout = self.pool.types.layout(field.ty);
            field.offset = end.next_multiple_of(layout.align);
            end = field.offset + layout.size;
            align = align.max(layout.align);
        }
        let size = end.next_multiple_of(align);
        record.layout = Layout { size, align };
    }

    /// Whether a record has padding, and whether a union within it can read that padding.
    fn padding(&self, record: &Record) -> (bool, bool) {
        let types = &self.pool.types;
        let parts = || record.fields.iter().map(|field| types.innermost(field.ty));
        let within = parts().any(|part| match part {
            Type::Record(id) => self.records.with_padding.contains(&id),
            other => other.lanes() == 3,
        });
        let filled: u64 = record.fields.iter().map(|field| types.size(field.ty)).sum();

        let open = record.union && within || parts().any(|part| self.has_readable_padding(part));
        (within || !record.union && filled < record.layout.size, open)
    }

    pub(super) fn has_readable_padding(&self, ty: Type) -> bool {
        let innermost = self.pool.types.innermost(ty);
        matches!(innermost, Type::Record(id) if self.records.with_readable_padding.contains(&id))
    }

    /// Notes that memory of one type is reached as another.
    pub(super) fn note_cast(&mut self, from: Type, to: Type) {
        let [from, to] = [from, to].map(|ty| self.pool.types.innermost(ty).unsigned());
        let aliases_all = matches!(
            to,
            Type::Void | Type::Number(Scalar::Uchar, _) | Type::Number(_, 2..)
        );
        self.pool.casts.reinterpret |= from != to;
        self.pool.casts.break_aliasing |= from.with_lanes(1) != to && !aliases_all;
    }
}
