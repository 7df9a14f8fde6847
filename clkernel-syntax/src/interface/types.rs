//! The types that host and device share.

use crate::{Name, Site};

/// A number type that has the same width on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

const SCALARS: [(Scalar, &str, &str, u64); 11] = [
    (Scalar::Char, "char", "i8", 1),
    (Scalar::Uchar, "uchar", "u8", 1),
    (Scalar::Short, "short", "i16", 2),
    (Scalar::Ushort, "ushort", "u16", 2),
    (Scalar::Int, "int", "i32", 4),
    (Scalar::Uint, "uint", "u32", 4),
    (Scalar::Long, "long", "i64", 8),
    (Scalar::Ulong, "ulong", "u64", 8),
    (Scalar::Half, "half", "f16", 2),
    (Scalar::Float, "float", "f32", 4),
    (Scalar::Double, "double", "f64", 8),
];

impl Scalar {
    /// Every scalar type.
    pub fn all() -> impl Iterator<Item = Self> {
        SCALARS.iter().map(|row| row.0)
    }

    /// The scalar that OpenCL C calls `name`.
    pub fn from_c_name(name: &str) -> Option<Self> {
        Self::all().find(|scalar| scalar.c_name() == name)
    }

    /// Its name in OpenCL C, such as `uint`.
    pub fn c_name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    /// Its name in Rust, such as `u32`. `f16` stands for the type of the `half` crate.
    pub fn rust_name(self) -> &'static str {
        SCALARS[self as usize].2
    }

    /// Its size in bytes, which is also its alignment.
    pub fn size(self) -> u64 {
        SCALARS[self as usize].3
    }

    /// Whether it is `half`, `float` or `double`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Whether it is an integer type without negative values.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uchar | Self::Ushort | Self::Uint | Self::Ulong)
    }
}

/// A number or a vector, as a type parameter can stand for. It displays as its name in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    /// The type of each lane.
    pub scalar: Scalar,
    /// 1, 2, 3, 4, 8 or 16.
    pub lanes: u8,
}

impl Numeric {
    /// Every such type.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_width = |lanes| Scalar::all().map(move |scalar| Self { scalar, lanes });
        [1, 2, 3, 4, 8, 16].into_iter().flat_map(of_width)
    }

    /// The same as a [`Type`] that is not generic.
    pub fn concrete(self) -> Type {
        match self.lanes {
            1 => Type::Scalar(self.scalar),
            lanes => Type::Vector(self.scalar, lanes),
        }
    }
}

impl From<Scalar> for Numeric {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }
}

impl std::fmt::Display for Numeric {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.lanes {
            1 => f.write_str(self.scalar.c_name()),
            lanes => write!(f, "{}{lanes}", self.scalar.c_name()),
        }
    }
}

/// A type with its typedefs resolved and its qualifiers dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A number.
    Scalar(Scalar),
    /// A vector of 2, 3, 4, 8 or 16 numbers.
    Vector(Scalar, u8),
    /// An array. A flexible array member has length 0.
    Array(Box<Type>, u64),
    /// A struct, union or enum in [`Analysis::definitions`](crate::Analysis::definitions).
    Defined(DefinitionId),
    /// A type that the host holds as a number of the same width, which guards confirm. The name is
    /// `bool`, `size_t` or one of its kin, `pointer`, or that of an atomic type.
    Mapped(&'static str, Scalar),
    /// `void` or an incomplete type behind a pointer, held as bytes. The name is `void`, `struct`,
    /// `union` or `enum`.
    Opaque(&'static str),
    /// The one of [`Input::generics`](crate::Input::generics) in this place, and its type.
    Generic(usize, Numeric),
}

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// What `sizeof` gives.
    pub size: u64,
    /// What `__alignof__` gives.
    pub align: u64,
}

/// An index into [`Analysis::definitions`](crate::Analysis::definitions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefinitionId(pub usize);

/// A struct, union or enum that the interface reaches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// Its first typedef name, else its tag. A type with neither is called `Owner_member`, after
    /// the first field or parameter that has it.
    pub name: Name,
    /// Every typedef name, first to last.
    pub typedefs: Vec<Name>,
    /// The name after `struct`, `union` or `enum`.
    pub tag: Option<Name>,
    /// Whether it is an anonymous member, whose fields C counts among those of its parent.
    pub anonymous: bool,
    /// Its doc comment, without the comment marks.
    pub doc: String,
    /// Its size and alignment. The size is a multiple of the alignment.
    pub layout: Layout,
    /// Whether it holds [`Type::Generic`], however deep.
    pub generic: bool,
    /// Its members.
    pub body: Body,
}

/// The members of a [`Definition`], in the order written.
#[derive(Clone, Debug)]
pub enum Body {
    /// A struct's fields.
    Struct(Vec<Field>),
    /// A union's fields.
    Union(Vec<Field>),
    /// An enum's integer type and constants.
    Enum(Scalar, Vec<Enumerator>),
}

/// A member of a struct or union.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    /// The name, or where an anonymous member starts.
    pub site: Site,
    /// Its doc comment, without the comment marks.
    pub doc: String,
    /// Its type.
    pub ty: Type,
    /// Bytes from the start of the definition that lists it. Under `packed` this need not be a
    /// multiple of the type's alignment.
    pub offset: u64,
}

/// A constant of an enum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enumerator {
    /// Its name.
    pub name: Name,
    /// Its doc comment, without the comment marks.
    pub doc: String,
    /// Its value, which fits the enum's integer type.
    pub value: i128,
}
