//! Expressions, which have no effects.

use clkernel_syntax::builtins::{Group, Query, Rounding};
use clkernel_syntax::typed::{BinaryOp, Id, UnaryOp};

use super::{ObjectId, SiteId, Type, VariableId};

pub type ExprId = Id<Expr>;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// The site of its [`Hazard`](super::Hazard).
    pub hazard: Option<SiteId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Integer(i128),
    /// A constant as C writes it: a float, a string, a sampler, or a name such as `CLK_RGBA`.
    Literal(String),
    /// All zeros. A region of zeros is that of the null pointer, and has no bytes.
    Zero,
    Read(VariableId),
    Part(ExprId, Step),
    /// Numbers and vectors whose lanes add up, or one number for every lane.
    Vector(Vec<ExprId>),
    /// The elements or fields that are not zero, by position. Only as an initial value.
    Aggregate(Vec<(u64, ExprId)>),

    Unary(UnaryOp, ExprId),
    /// Signed arithmetic wraps and every division has a value, until the passes have seen to that
    /// and left C's own operators.
    Binary(BinaryOp, ExprId, ExprId),
    /// `condition ? a : b`.
    Select([ExprId; 3]),
    /// To this type, lane by lane. Never from a float to an integer.
    Convert(ExprId),
    /// From a float to the nearest value of this integer type, or to 0 if it is not a number.
    ToInteger(Option<Rounding>, ExprId),
    Reinterpret(ExprId),
    /// Of two integers of this type.
    Min(ExprId, ExprId),
    Max(ExprId, ExprId),
    /// Any other builtin that takes and gives values.
    Call(String, Vec<ExprId>),
    Helper(Helper, Vec<ExprId>),

    /// A work-item function, with its dimension if it takes one.
    Query(Query, u8),
    /// The global id or size that the work-item saved at its start, as the [`Harness`](super::Harness) says.
    Saved(Query, u8),
    ImageSize(Axis, ExprId),
    Region(ObjectId),
    /// A region as one of the generic address space.
    Generic(ExprId),
    RegionPart(RegionPart, ExprId),
    Flag(Flag),
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(u32),
    /// Always within the array.
    Element(u64),
    Lanes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    Width,
    Height,
    Depth,
    Layers,
}

/// What a region can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegionPart {
    /// Where it starts, as a number.
    Address,
    /// How many whole units of this many bytes can be read.
    Readable(u64),
    Writable(u64),
    /// The object's index plus one, or 0.
    Id,
}

/// A function that the printer writes for the types of each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// `abs` of a signed integer, without the overflow that libraries have at the least value.
    Magnitude,
    /// Division and remainder that take 1 for a divisor with which they would have no value.
    Divide,
    Remainder,
    /// The string at an offset in a `constant` region, or an empty one if it does not end there.
    Text,
}

/// What a work-item knows of faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flag {
    Faulted,
    /// It has faulted, or learns from the record that another has.
    Stopped,
    /// The host has cancelled the launch, which is then noted as a fault of this loop. Asking counts
    /// as so many iterations, and the host's flag is read only after enough of them.
    Cancelled(SiteId, u32),
    /// A vote has failed, and the whole group is returning from the kernel.
    Leaving(Group),
}

impl ExprKind {
    pub fn operands(&self) -> Vec<ExprId> {
        let mut operands = Vec::new();
        match self {
            Self::Part(a, _)
            | Self::Unary(_, a)
            | Self::Convert(a)
            | Self::ToInteger(_, a)
            | Self::Reinterpret(a)
            | Self::ImageSize(_, a)
            | Self::Generic(a)
            | Self::RegionPart(_, a) => operands.push(*a),
            Self::Binary(_, a, b) | Self::Min(a, b) | Self::Max(a, b) => operands.extend([a, b]),
            Self::Select(all) => operands.extend(all),
            Self::Vector(all) | Self::Call(_, all) | Self::Helper(_, all) => operands.extend(all),
            Self::Aggregate(parts) => operands.extend(parts.iter().map(|part| part.1)),
            Self::Integer(_)
            | Self::Literal(_)
            | Self::Zero
            | Self::Read(_)
            | Self::Query(..)
            | Self::Saved(..)
            | Self::Region(_)
            | Self::Flag(_) => {}
        }
        operands
    }

    pub fn operands_mut(&mut self) -> Vec<&mut ExprId> {
        match self {
            Self::Part(a, _)
            | Self::Unary(_, a)
            | Self::Convert(a)
            | Self::ToInteger(_, a)
            | Self::Reinterpret(a)
            | Self::ImageSize(_, a)
            | Self::Generic(a)
            | Self::RegionPart(_, a) => vec![a],
            Self::Binary(_, a, b) | Self::Min(a, b) | Self::Max(a, b) => vec![a, b],
            Self::Select(all) => all.iter_mut().collect(),
            Self::Vector(all) | Self::Call(_, all) | Self::Helper(_, all) => {
                all.iter_mut().collect()
            }
            Self::Aggregate(parts) => parts.iter_mut().map(|part| &mut part.1).collect(),
            Self::Integer(_)
            | Self::Literal(_)
            | Self::Zero
            | Self::Read(_)
            | Self::Query(..)
            | Self::Saved(..)
            | Self::Region(_)
            | Self::Flag(_) => Vec::new(),
        }
    }
}

impl Axis {
    /// The builtin that gives an image's size along it.
    pub fn query(self) -> &'static str {
        match self {
            Self::Width => "get_image_width",
            Self::Height => "get_image_height",
            Self::Depth => "get_image_depth",
            Self::Layers => "get_image_array_size",
        }
    }
}

/// A string literal of C that stands for just these bytes.
pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text += "\\n",
            b'"' | b'\\' | b'?' => text.extend(['\\', char::from(byte)]),
            b' '..=b'~' => text.push(char::from(byte)),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}
