//! What a program offers to the host.

use crate::{Layout, Scalar, Site, Type};

/// An identifier, and where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// The C identifier. It may hold `$` and letters outside ASCII.
    pub text: String,
    /// Its token.
    pub site: Site,
}

/// A kernel's definition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name.
    pub name: Name,
    /// Its doc comment (`///` or `/** */`), without the comment marks.
    pub doc: String,
    /// Its declaration on one line, with macros expanded and without attributes.
    pub signature: String,
    /// The conditionals around the definition, such as `#ifdef cl_khr_fp64`.
    pub condition: Option<String>,
    /// The value of that attribute, if compile time can work it out.
    pub reqd_work_group_size: Option<[u64; 3]>,
    /// Its parameters. A broken kernel still has one for each that is written.
    pub params: Vec<Param>,
    /// Why the host cannot call it.
    pub fault: Option<Fault>,
}

/// Why a kernel cannot be called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Its signature has a mistake, which [`Analysis::diagnostics`](crate::Analysis::diagnostics) reports.
    Broken,
    /// It is sound C, but the host cannot supply a parameter. This holds the reason as a sentence,
    /// for an error where the kernel is called.
    Uncallable(String),
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Param {
    /// Its name. One that is left out is `argN`, counted from 0.
    pub name: Name,
    /// Its doc comment, without the comment marks.
    pub doc: String,
    /// What the host passes.
    pub kind: ParamKind,
    /// The layout of the value, pointee or packet as it is written, so with the alignment that a
    /// typedef adds. `None` for what has no size.
    pub layout: Option<Layout>,
    /// Whether the host's data for it holds a pointer or a `size_t`, which a device with 32 address
    /// bits lays out otherwise. The guards let such a device through, and its launches are refused.
    pub needs_64_bits: bool,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A value.
    Value(Type),
    /// A buffer, or local memory.
    Pointer {
        /// The address space.
        space: Space,
        /// Whether the kernel cannot write through it: it is `const` or `constant`.
        read_only: bool,
        /// The element type.
        pointee: Type,
    },
    /// An image.
    Image(Image, Access),
    /// A `sampler_t`.
    Sampler,
    /// A pipe of these packets. Its kernel is [`Fault::Uncallable`].
    Pipe(Type),
    /// A handle of the named type that the host cannot supply, such as `queue_t` or
    /// `image2d_depth_t`, with the access of an image. Its kernel is [`Fault::Uncallable`].
    Handle(&'static str, Option<Access>),
    /// A parameter with a mistake. Its kernel is [`Fault::Broken`].
    Invalid,
}

/// The address space that a kernel's pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Space {
    Global,
    Constant,
    Local,
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Image {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

impl Image {
    /// Its name in OpenCL C, such as `image2d_t`.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Image1d => "image1d_t",
            Self::Image1dArray => "image1d_array_t",
            Self::Image1dBuffer => "image1d_buffer_t",
            Self::Image2d => "image2d_t",
            Self::Image2dArray => "image2d_array_t",
            Self::Image3d => "image3d_t",
        }
    }
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    /// Its qualifier in OpenCL C, such as `read_only`.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// What an exported name stands for.
#[derive(Clone, Debug)]
pub enum Export {
    /// A number.
    Constant(Constant),
    /// A type, by a typedef name or a tag. The name differs from that of its definition where it is a
    /// further name for the type, and the type need not be [`Type::Defined`].
    Type(Name, Type),
    /// A function that takes and returns values: its name, its parameters and its result.
    Function(Name, Vec<Type>, Type),
}

/// A numeric macro, an enumerator, or a `constant` variable of scalar type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constant {
    /// Its name, where it is defined.
    pub name: Name,
    /// Its doc comment, without the comment marks.
    pub doc: String,
    /// Its C type.
    pub ty: Scalar,
    /// Its value, which `ty` can hold.
    pub value: Number,
}

/// The value of a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// The value of an integer type.
    Int(i128),
    /// The value of a floating type. It may be infinite or not a number.
    Float(f64),
}
