//! What a call of a builtin takes, gives and does.

use std::fmt;

use crate::{Access, AddressSpace, Scalar};

/// A type other than a pointer, as far as overloads tell types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// `void`.
    Void,
    /// `bool`.
    Bool,
    /// `size_t`. It ranks as `ulong`.
    Size,
    /// A number with one lane, or a vector. An enum counts as its integer type.
    Number(Scalar, u8),
    /// An atomic type. `atomic_flag` is `atomic_int`.
    Atomic(Scalar),
    /// An image, by the name of its type.
    Image(&'static str, Access),
    /// `sampler_t`.
    Sampler,
    /// `event_t`, `queue_t`, `clk_event_t`, `reserve_id_t` or `ndrange_t`.
    Handle(&'static str),
    /// A pipe of any packets.
    Pipe,
    /// Any other type, by a number that the caller chooses. It equals only itself.
    Other(u32),
}

/// A pointer's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// What it points to.
    pub to: Base,
    /// Where that lies.
    pub space: AddressSpace,
    /// Whether that is `const`.
    pub constant: bool,
    /// Whether that is `volatile`.
    pub volatile: bool,
}

/// The type of an argument, a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Ty {
    Value(Base),
    Pointer(Pointer),
}

/// An argument, after arrays have decayed and before any promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    /// Its type.
    pub ty: Ty,
    /// Whether it is a null pointer constant: `0` or `NULL`.
    pub zero: bool,
}

/// One overload of a builtin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The name as it is written.
    pub name: String,
    /// The type to which each argument is converted. Where any type will do, as after `printf`'s
    /// format, it is the argument's own.
    pub params: Vec<Ty>,
    /// The type of the result.
    pub result: Ty,
    /// What the call does.
    pub class: Class,
    /// For [`Class::Memory`], what it does through each of its pointers.
    pub touches: Vec<Touch>,
}

/// What a builtin does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// It computes a value from values, and is defined for all of them.
    Pure,
    /// It tells a work-item about itself or the range.
    WorkItem(Query),
    /// It waits for the whole group.
    Barrier(Group),
    /// It orders the work-item's own accesses.
    Fence,
    /// The group computes it together, so all must reach it.
    Collective(Group),
    /// The same, and the arguments after the first name the work-item whose value is wanted. It
    /// must exist.
    Exchange(Group),
    /// A sub-group function in which only the work-items that reach it take part.
    Active,
    /// The same, and the second argument names the work-item whose value is wanted, by its id or
    /// relative to this one. It must exist.
    Shuffle,
    /// It accesses memory as [`Call::touches`] says.
    Memory,
    /// `(to, from, count, event)`, or `(to, from, count, stride, event)` with the stride on the
    /// global side, in elements. The whole work-group must reach it with the same arguments.
    AsyncCopy {
        /// Whether there is a stride.
        strided: bool,
    },
    /// It waits for asynchronous copies, or orders them. The whole work-group must reach it.
    Wait,
    /// `(pointer, count)`. It may be dropped.
    Prefetch,
    /// `(image, sampler, coordinate)` or `(image, coordinate)`.
    ImageRead {
        /// Whether there is a sampler.
        sampler: bool,
    },
    /// `(image, coordinate, colour)`.
    ImageWrite,
    /// `(image)`.
    ImageQuery(ImageQuery),
    /// `convert_…`, to the type of the result.
    Convert {
        /// Whether the name holds `_sat`.
        saturated: bool,
        /// The rounding that the name asks for.
        rounding: Option<Rounding>,
    },
    /// `as_…`, from a number or vector to the type of the result.
    Reinterpret,
    /// `printf`.
    Printf,
    /// It only advises the optimiser. Its value, if it has one, is its first argument.
    Hint,
    /// Its types are known, but not what it accesses. This says what it is, as in "a pipe".
    Unchecked(&'static str),
}

/// The work-items that act together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Group {
    WorkGroup,
    SubGroup,
}

/// A work-item function. Those up to `EnqueuedLocalSize` take a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Query {
    GlobalId,
    GlobalSize,
    GlobalOffset,
    LocalId,
    LocalSize,
    GroupId,
    NumGroups,
    EnqueuedLocalSize,
    WorkDim,
    GlobalLinearId,
    LocalLinearId,
    SubGroupSize,
    MaxSubGroupSize,
    NumSubGroups,
    EnqueuedNumSubGroups,
    SubGroupId,
    SubGroupLocalId,
    /// One of the `get_sub_group_…_mask` functions.
    SubGroupMask,
    /// One of the `clock_read_…` functions, whose value differs from call to call.
    Clock,
}

/// What is asked of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageQuery {
    Width,
    Height,
    Depth,
    Dim,
    ArraySize,
    /// Its channels, samples or mipmap levels.
    Format,
}

/// The suffixes `_rte`, `_rtz`, `_rtp` and `_rtn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

/// An access through one pointer: `count` pointees from `pointer + offset * stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    /// The pointer's place among the parameters.
    pub pointer: usize,
    /// What happens to the memory.
    pub mode: Mode,
    /// The offset's place among the parameters. Without one the offset is 0.
    pub offset: Option<usize>,
    /// The pointees from one offset to the next.
    pub stride: u8,
    /// The pointees that may be accessed.
    pub count: u8,
    /// The address must be a multiple of the size of this many pointees.
    pub align: u8,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Mode {
    Read,
    Write,
    ReadWrite,
    AtomicLoad,
    /// Any atomic operation that may write.
    Atomic,
}

/// Why no overload fits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The argument that is to blame, if it is one alone.
    pub argument: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::Bool => f.write_str("bool"),
            Self::Size => f.write_str("size_t"),
            Self::Number(scalar, 1) => f.write_str(scalar.c_name()),
            Self::Number(scalar, lanes) => write!(f, "{}{lanes}", scalar.c_name()),
            Self::Atomic(scalar) => write!(f, "atomic_{}", scalar.c_name()),
            Self::Image(name, access) => write!(f, "{} {name}", access.c_name()),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Handle(name) => f.write_str(name),
            Self::Pipe => f.write_str("pipe"),
            Self::Other(_) => f.write_str("…"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Value(base) => base.fmt(f),
            Self::Pointer(pointer) => {
                let constant = if pointer.constant { "const " } else { "" };
                let volatile = if pointer.volatile { "volatile " } else { "" };
                let space = pointer.space.c_name();
                write!(f, "{space} {constant}{volatile}{} *", pointer.to)
            }
        }
    }
}
