//! C's types, interned.
//!
//! The table keeps each type as it is written, because the interface tells `size_t` from `ulong`
//! and an enum from its integer. [`Types::kind`] sees through all that.

mod builtin;
mod compare;
mod display;
mod layout;
mod qualifier;
mod record;

use std::num::NonZeroU8;

use rustc_hash::FxHashMap;

pub(crate) use builtin::{Atomic, SizeType, predeclared};
pub use builtin::{Handle, ImageType};
pub(crate) use layout::NoLayout;
pub use qualifier::{AddressSpace, Qualifiers};
pub(crate) use record::{Contents, EnumMember, Owner, Parameter, Parameters};
pub use record::{Keyword, Member, Tagged, TaggedId};

use crate::flaw::FlawId;
use crate::{Access, Numeric, Scalar};

/// A type in [`Types`], with its qualifiers.
///
/// `==` is right for the types of numbers and vectors that are values. Elsewhere one type has
/// several spellings, so ask [`Types::same`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CType {
    node: u32,
    /// Its qualifiers.
    pub qualifiers: Qualifiers,
    /// What `aligned` on a typedef makes of the alignment, up or down, as a count of bits.
    align: Option<NonZeroU8>,
}

const LANES: [u8; 5] = [2, 3, 4, 8, 16];
const FIRST_SCALAR: u32 = 3;
const FIRST_VECTOR: u32 = FIRST_SCALAR + 11;

impl CType {
    /// `void`.
    pub const VOID: Self = Self::at(0);
    /// `bool`.
    pub const BOOL: Self = Self::at(1);
    /// `sampler_t`.
    pub const SAMPLER: Self = Self::at(2);
    /// `int`.
    pub const INT: Self = Self::scalar(Scalar::Int);

    /// The type with this [`number`](Self::number).
    #[inline(always)]
    pub(crate) const fn at(node: u32) -> Self {
        Self {
            node,
            qualifiers: Qualifiers::NONE,
            align: None,
        }
    }

    /// A number type.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::at(FIRST_SCALAR + scalar as u32)
    }

    /// A vector of 2, 3, 4, 8 or 16 lanes. One lane gives the scalar.
    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        let width = match lanes {
            0 | 1 => return Self::scalar(scalar),
            2..=4 => lanes as u32 - 2,
            8 => 3,
            _ => 4,
        };
        Self::at(FIRST_VECTOR + scalar as u32 * LANES.len() as u32 + width)
    }

    /// With `qualifiers` added.
    #[must_use]
    pub fn qualified(self, qualifiers: Qualifiers) -> Self {
        Self {
            qualifiers: self.qualifiers.join(qualifiers),
            ..self
        }
    }

    /// Without qualifiers at its top.
    #[must_use]
    pub fn unqualified(self) -> Self {
        Self {
            qualifiers: Qualifiers::NONE,
            ..self
        }
    }

    /// Moved to `space`.
    #[must_use]
    pub fn in_space(mut self, space: AddressSpace) -> Self {
        self.qualifiers.space = Some(space);
        self
    }

    /// The address space of a variable, an lvalue or a pointee.
    pub fn space(self) -> AddressSpace {
        self.qualifiers.space.unwrap_or(AddressSpace::Private)
    }

    /// Its place in the table.
    pub(crate) fn number(self) -> u32 {
        self.node
    }

    /// Whether the two are spelt alike, but for their qualifiers.
    #[inline(always)]
    pub(crate) fn is(self, other: Self) -> bool {
        self.node == other.node
    }

    /// With the alignment that a typedef gives it, which is a power of two.
    pub(crate) fn aligned(self, align: u64) -> Self {
        let align = NonZeroU8::new(align.trailing_zeros() as u8 + 1);
        Self { align, ..self }
    }
}

/// What a type is, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `void`.
    Void,
    /// `bool`, which takes one byte.
    Bool,
    /// A number. Enums, `signed char`, `size_t` and its kin are their integer types.
    Scalar(Scalar),
    /// A vector of 2, 3, 4, 8 or 16 numbers.
    Vector(Scalar, u8),
    /// A pointer to this type, whose address space is set.
    Pointer(CType),
    /// An array. The element has the array's qualifiers. A flexible member has no length.
    Array(CType, Option<u64>),
    /// A struct or union in [`Types::tagged`].
    Record(TaggedId),
    /// `atomic_int` and its kin. `atomic_flag` holds an `int`.
    Atomic(Scalar),
    /// An image.
    Image(ImageType, Access),
    /// `sampler_t`.
    Sampler,
    /// Another type that only the device can make.
    Handle(Handle),
    /// A pipe of these packets.
    Pipe(CType, Access),
    /// A function. No expression has this type.
    Function,
    /// A type that has a mistake, or is opaque to us.
    Unknown,
}

/// A type as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Void,
    Bool,
    Scalar(Scalar),
    /// The same to the host as `char`, but another type to C.
    SignedChar,
    Generic(u8, Numeric),
    Sized(SizeType),
    Atomic(Atomic),
    Vector(Scalar, u8),
    Pointer(CType),
    Array(CType, Length),
    /// The result, and an index into [`Types::parameters`].
    Function(CType, usize),
    Tagged(TaggedId),
    Image(ImageType, Access),
    Sampler,
    Handle(Handle),
    Pipe(CType, Access),
    Flawed(FlawId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Known(u64),
    Open,
    Flawed(FlawId),
}

/// Every type of one program.
#[derive(Debug)]
pub struct Types {
    /// Each with the number of types that lie within one another in it.
    nodes: Vec<(Node, u32)>,
    index: FxHashMap<Node, u32>,
    /// The structs, unions and enums, by [`TaggedId`].
    pub tagged: Vec<Tagged>,
    pub(crate) parameters: Vec<Parameters>,
    address_bits: u32,
    /// What a pointer points into where nothing is written.
    default_space: AddressSpace,
}

impl Types {
    /// The table for a device with 32 or 64 address bits, with or without the generic space.
    pub fn new(address_bits: u32, has_generic_space: bool) -> Self {
        let vectors = Scalar::all().flat_map(|s| LANES.map(|lanes| Node::Vector(s, lanes)));
        let fixed = [Node::Void, Node::Bool, Node::Sampler]
            .into_iter()
            .chain(Scalar::all().map(Node::Scalar))
            .chain(vectors);

        Self {
            nodes: fixed.map(|node| (node, 0)).collect(),
            index: FxHashMap::default(),
            tagged: Vec::new(),
            parameters: Vec::new(),
            address_bits,
            default_space: if has_generic_space {
                AddressSpace::Generic
            } else {
                AddressSpace::Private
            },
        }
    }

    /// What `ty` is.
    pub fn kind(&self, ty: CType) -> Kind {
        match self.node(ty) {
            Node::Scalar(scalar) | Node::Generic(_, Numeric { scalar, lanes: 1 }) => {
                Kind::Scalar(scalar)
            }
            Node::Vector(scalar, lanes) | Node::Generic(_, Numeric { scalar, lanes }) => {
                Kind::Vector(scalar, lanes)
            }
            Node::Pointer(pointee) => match pointee.qualifiers.space {
                Some(_) => Kind::Pointer(pointee),
                None => Kind::Pointer(pointee.in_space(self.default_space)),
            },
            Node::Array(_, Length::Flawed(_)) | Node::Flawed(_) => Kind::Unknown,
            Node::Array(element, Length::Known(length)) => {
                Kind::Array(element.qualified(ty.qualifiers), Some(length))
            }
            Node::Array(element, Length::Open) => {
                Kind::Array(element.qualified(ty.qualifiers), None)
            }
            Node::Tagged(id) => match self.tagged[id].contents {
                Contents::Enumerators(scalar, _) => Kind::Scalar(scalar),
                _ => Kind::Record(id),
            },
            Node::Void => Kind::Void,
            Node::Bool => Kind::Bool,
            Node::SignedChar => Kind::Scalar(Scalar::Char),
            Node::Sized(sized) => Kind::Scalar(sized.scalar(self.address_bits)),
            Node::Atomic(atomic) => Kind::Atomic(atomic.scalar(self.address_bits)),
            Node::Image(image, access) => Kind::Image(image, access),
            Node::Sampler => Kind::Sampler,
            Node::Handle(handle) => Kind::Handle(handle),
            Node::Pipe(packet, access) => Kind::Pipe(packet, access),
            Node::Function(..) => Kind::Function,
        }
    }

    /// The type of this kind. A function or an unknown type gives `void`.
    pub fn intern(&mut self, kind: Kind) -> CType {
        self.add(match kind {
            Kind::Void | Kind::Function | Kind::Unknown => Node::Void,
            Kind::Bool => Node::Bool,
            Kind::Scalar(scalar) => Node::Scalar(scalar),
            Kind::Vector(scalar, lanes) => Node::Vector(scalar, lanes),
            Kind::Pointer(pointee) => Node::Pointer(pointee),
            Kind::Array(element, length) => {
                Node::Array(element, length.map_or(Length::Open, Length::Known))
            }
            Kind::Record(id) => Node::Tagged(id),
            Kind::Atomic(scalar) => Node::Atomic(Atomic::Of(scalar)),
            Kind::Image(image, access) => Node::Image(image, access),
            Kind::Sampler => Node::Sampler,
            Kind::Handle(handle) => Node::Handle(handle),
            Kind::Pipe(packet, access) => Node::Pipe(packet, access),
        })
    }

    /// The device's address bits: 32 or 64.
    pub fn address_bits(&self) -> u32 {
        self.address_bits
    }

    /// Whether the language has the generic address space.
    pub fn has_generic_space(&self) -> bool {
        self.default_space == AddressSpace::Generic
    }

    /// The integer type behind `size_t` and `uintptr_t`.
    pub fn size_t(&self) -> Scalar {
        SizeType::Size.scalar(self.address_bits)
    }

    /// The integer type behind `ptrdiff_t` and `intptr_t`.
    pub fn ptrdiff_t(&self) -> Scalar {
        SizeType::Ptrdiff.scalar(self.address_bits)
    }

    pub(crate) fn numeric(&self, ty: CType) -> Option<Numeric> {
        match self.kind(ty) {
            Kind::Scalar(scalar) => Some(scalar.into()),
            Kind::Vector(scalar, lanes) => Some(Numeric { scalar, lanes }),
            _ => None,
        }
    }

    /// The type of the value that an object of type `ty` holds.
    pub fn value(&self, ty: CType) -> CType {
        match self.node(ty) {
            Node::Scalar(_) | Node::Vector(..) | Node::Pointer(_) => CType::at(ty.node),
            _ => match self.kind(ty) {
                Kind::Scalar(scalar) => CType::scalar(scalar),
                Kind::Vector(scalar, lanes) => CType::vector(scalar, lanes),
                _ => CType::at(ty.node),
            },
        }
    }

    #[inline(always)]
    pub(crate) fn node(&self, ty: CType) -> Node {
        self.nodes.as_slice()[ty.node as usize].0
    }

    pub(crate) fn add(&mut self, node: Node) -> CType {
        let (depth, qualifiers) = match node {
            Node::Void => return CType::VOID,
            Node::Bool => return CType::BOOL,
            Node::Sampler => return CType::SAMPLER,
            Node::Scalar(scalar) => return CType::scalar(scalar),
            Node::Vector(scalar, lanes) => return CType::vector(scalar, lanes),
            Node::Array(element, _) => (self.depth(element) + 1, element.qualifiers),
            // A pointer to a struct is as shallow as a pointer to `int`: nothing looks within.
            Node::Pointer(inner) | Node::Pipe(inner, _) | Node::Function(inner, _) => {
                (self.nodes[inner.node as usize].1 + 1, Qualifiers::NONE)
            }
            _ => (0, Qualifiers::NONE),
        };
        let index = *self.index.entry(node).or_insert_with(|| {
            self.nodes.push((node, depth));
            self.nodes.len() as u32 - 1
        });
        CType::at(index).qualified(qualifiers)
    }

    pub(crate) fn depth(&self, ty: CType) -> u32 {
        match self.nodes[ty.node as usize] {
            (Node::Tagged(id), _) => self.tagged[id].depth,
            (_, depth) => depth,
        }
    }

    /// What indexing an array or a pointer gives, as it is written.
    pub(crate) fn element(&self, ty: CType) -> Option<CType> {
        match self.node(ty) {
            Node::Array(element, _) => Some(element.qualified(ty.qualifiers)),
            Node::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The type at the bottom of arrays and pointers, and how many of those lie above it.
    pub(crate) fn bottom(&self, mut ty: CType) -> (CType, usize) {
        let mut levels = 0;
        while let Some(element) = self.element(ty) {
            (ty, levels) = (element, levels + 1);
        }
        (ty, levels)
    }

    /// The struct, union or enum at the bottom of arrays and pointers.
    pub(crate) fn innermost(&self, ty: CType) -> Option<TaggedId> {
        match self.node(self.bottom(ty).0) {
            Node::Tagged(id) => Some(id),
            _ => None,
        }
    }

    /// The flaw of a type, or of what it points to or is an array of.
    pub(crate) fn flaw(&self, mut ty: CType) -> Option<FlawId> {
        loop {
            ty = match self.node(ty) {
                Node::Flawed(flaw) | Node::Array(_, Length::Flawed(flaw)) => return Some(flaw),
                Node::Pointer(inner) | Node::Array(inner, _) => inner,
                _ => return None,
            };
        }
    }

    /// Whether any part of an object of this type is `const`.
    pub(crate) fn holds_const(&self, mut ty: CType) -> bool {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty.qualifiers.constant
            || matches!(self.node(ty), Node::Tagged(id) if self.tagged[id].holds_const)
    }

    /// Whether any part of this type is a pointer, or a `size_t` or its kin.
    pub(crate) fn holds_address(&self, mut ty: CType) -> bool {
        while let Node::Array(element, _) = self.node(ty) {
            ty = element;
        }
        match self.node(ty) {
            Node::Pointer(_) | Node::Sized(_) | Node::Atomic(Atomic::Sized(_)) => true,
            Node::Tagged(id) => self.tagged[id].holds_address,
            _ => false,
        }
    }

    /// The type in which arithmetic sees a number or a `bool`.
    pub(crate) fn scalar(&self, ty: CType) -> Option<Scalar> {
        match self.kind(ty) {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Bool => Some(Scalar::Uchar),
            _ => None,
        }
    }
}
