//! How a Rust struct reproduces a C layout.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use clkernel_syntax::{Analysis, Body, DefinitionId, Name, Type};

use crate::generic::element;
use crate::program::Program;

/// A field of a struct or union, or of an anonymous member of it.
pub struct Member<'a> {
    pub name: &'a Name,
    pub doc: &'a str,
    pub ty: &'a Type,
    pub offset: u64,
    pub size: u64,
    /// If it shares its bytes with others, the bytes that the members of the outermost union cover.
    pub union: Option<Range<u64>>,
}

/// The members of a struct or union, with those of anonymous members in their place.
pub fn members(interface: &Analysis, id: DefinitionId) -> Vec<Member<'_>> {
    let (fields, is_union) = match &interface.definition(id).body {
        Body::Struct(fields) => (fields, false),
        Body::Union(fields) => (fields, true),
        Body::Enum(..) => return Vec::new(),
    };
    let mut all = Vec::new();
    for field in fields {
        let offset = field.offset;
        match (&field.name, &field.ty) {
            (Some(name), ty) => {
                all.push(Member {
                    name,
                    doc: &field.doc,
                    ty,
                    offset,
                    size: interface.layout(ty).size,
                    union: None,
                });
            }
            (None, Type::Defined(inner)) => {
                all.extend(members(interface, *inner).into_iter().map(|member| {
                    Member {
                        offset: offset + member.offset,
                        union: member
                            .union
                            .as_ref()
                            .map(|bytes| offset + bytes.start..offset + bytes.end),
                        ..member
                    }
                }))
            }
            (None, _) => {}
        }
    }
    if is_union {
        let end = all
            .iter()
            .map(|member| member.offset + member.size)
            .max()
            .unwrap_or(0);
        all.iter_mut()
            .for_each(|member| member.union = Some(0..end));
    }
    all
}

/// What matters about a Rust type to a struct that holds it.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub align: u64,
    /// The `N` of its `repr(packed(N))`.
    pub packed: Option<u64>,
    /// The `N` of its `repr(align(N))`.
    pub raised: Option<u64>,
    /// Whether it may have a `repr(align)` at any depth, which Rust forbids in a packed struct.
    pub aligned: bool,
    /// Whether it holds a bound type, which may lack `Debug` or `PartialEq`.
    pub foreign: bool,
    /// A hash of the C declaration, by which another invocation recognises a generated type.
    pub fingerprint: u64,
}

pub fn shape(shapes: &[Shape], interface: &Analysis, ty: &Type) -> Shape {
    match element(ty) {
        Type::Defined(id) => shapes[id.0],
        ty => Shape {
            align: interface.layout(ty).align,
            aligned: matches!(ty, Type::Vector(..)),
            ..Shape::default()
        },
    }
}

pub fn shapes(program: &Program) -> Vec<Shape> {
    let interface = program.interface();
    let mut shapes = Vec::new();
    for (index, definition) in interface.definitions.iter().enumerate() {
        let id = DefinitionId(index);
        let align = definition.layout.align;
        let members = members(interface, id);
        let of = |member: &Member| shape(&shapes, interface, member.ty);
        let fields = || {
            members
                .iter()
                .filter(|member| member.union.is_none())
                .map(|member| (member.offset, of(member)))
        };
        let mut own = Shape {
            align,
            foreign: members.iter().any(|member| of(member).foreign),
            fingerprint: fingerprint(&shapes, interface, id),
            ..Shape::default()
        };
        if let Body::Enum(scalar, _) = definition.body {
            own.align = scalar.size();
        } else if fields().any(|(offset, field)| field.align > align || offset % field.align != 0) {
            let plain = || fields().filter(|(_, field)| !field.aligned);
            let misplaced = plain().filter(|(offset, field)| offset % field.align != 0);
            let pack = misplaced
                .map(|(offset, _)| 1 << offset.trailing_zeros())
                .fold(align, u64::min);
            own.packed = Some(pack);
            own.align = plain()
                .map(|(_, field)| field.align)
                .fold(1, u64::max)
                .min(pack);
        } else {
            let natural = fields().map(|(_, field)| field.align).fold(1, u64::max);
            own.raised = (align > natural).then_some(align);
            own.aligned = own.raised.is_some() || fields().any(|(_, field)| field.aligned);
        }
        if program.bound.contains_key(&id) {
            own = Shape {
                align,
                aligned: true,
                foreign: true,
                ..own
            };
        }
        shapes.push(own);
    }
    shapes
}

fn fingerprint(shapes: &[Shape], interface: &Analysis, id: DefinitionId) -> u64 {
    let mut hasher = DefaultHasher::new();
    let definition = interface.definition(id);
    definition.layout.size.hash(&mut hasher);
    if let Body::Enum(scalar, enumerators) = &definition.body {
        scalar.hash(&mut hasher);
        enumerators
            .iter()
            .for_each(|enumerator| (&enumerator.name.text, enumerator.value).hash(&mut hasher));
    }
    for member in members(interface, id) {
        (&member.name.text, member.offset, member.size).hash(&mut hasher);
        match element(member.ty) {
            Type::Defined(inner) => shapes[inner.0].fingerprint.hash(&mut hasher),
            ty => ty.hash(&mut hasher),
        }
    }
    hasher.finish()
}
