//! Typed expressions.
//!
//! Nothing is implicit: a [`Load`](ExprKind::Load) reads each object, a [`Decay`](ExprKind::Decay)
//! turns each array into a pointer, and a [`Convert`](ExprKind::Convert) or
//! [`Splat`](ExprKind::Splat) brings each operand, argument and initial value to the type that is
//! wanted. Parentheses leave no trace. An operand is a value unless it is said to be an lvalue.

use super::{Block, CType, Extent, FunctionId, VariableId};
use crate::arena::Id;
use crate::operator::{BinaryOp, UnaryOp};
use crate::{Number, builtins};

/// An index into [`Program::expressions`](super::Program::expressions).
pub type ExprId = Id<Expr>;

/// An expression.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// Its type. An lvalue has its address space and qualifiers, and a value has none.
    pub ty: CType,
    /// Whether it names an object.
    pub lvalue: bool,
    /// Its tokens. An implicit step has those of its operand.
    pub extent: Extent,
}

/// What an [`Expr`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExprKind {
    /// An integer or character literal, an enumerator, `true`, `false`, `sizeof` or the like.
    /// [`Program::value`](super::Program::value) has it.
    Integer,
    /// A floating literal. [`Program::value`](super::Program::value) has it rounded to its type
    /// (a `half` to `float`), and [`Program::spelling`](super::Program::spelling) as written.
    Float,
    /// A constant whose value is the driver's own, such as `CLK_ADDRESS_CLAMP` or
    /// `memory_order_relaxed`.
    Named(Named),
    /// A string, as an index into [`Program::strings`](super::Program::strings). It is an lvalue,
    /// an array of `constant char`.
    String(u32),
    /// A variable or a parameter, as an lvalue.
    Variable(VariableId),
    /// A compound literal, as an lvalue. Its unnamed variable is initialised each time that this
    /// is evaluated, and lives to the end of the enclosing block.
    Compound(VariableId),
    /// A vector literal: numbers of the element type, and vectors of it, whose lanes add up.
    Vector(Operands),

    /// The value of an lvalue.
    Load(ExprId),
    /// The address of an array's first element. The array is an lvalue, unless it is a field of a
    /// struct that is a value.
    Decay(ExprId),
    /// A cast or an implicit conversion: among numbers and `bool`, between pointers, between a
    /// pointer and an integer or `bool`, from an integer to a sampler, or to `void`. Between
    /// vectors it is only `__builtin_convertvector`.
    Convert(ExprId),
    /// A null pointer, or the `0` that stands for no `event_t`, `queue_t` or `clk_event_t`.
    Null,
    /// A vector with this number, of its element type, in each lane.
    Splat(ExprId),
    /// The same bits as another type of the same size: `__builtin_astype`.
    Reinterpret(ExprId),

    /// The address of an lvalue.
    AddressOf(ExprId),
    /// What a pointer points to, as an lvalue. `p->x` is a `Field` of this.
    Deref(ExprId),
    /// `pointer[index]`, as an lvalue. The index has any integer type.
    Index {
        /// A pointer, or the `Decay` of an array.
        pointer: ExprId,
        /// An integer.
        index: ExprId,
    },
    /// A member of a struct or union, by its position. It is an lvalue if the struct is. There is
    /// a step for each anonymous member on the way.
    Field(ExprId, u32),
    /// Lanes of a vector. It is an lvalue if the vector is, and no lane is repeated.
    Swizzle(ExprId, Lanes),
    /// `vector[index]`. It is an lvalue if the vector is.
    Lane {
        /// A vector.
        vector: ExprId,
        /// An integer.
        index: ExprId,
    },

    /// An operator on a promoted number or a vector. `Not` also takes a pointer.
    Unary(UnaryOp, ExprId),
    /// An operator on two numbers or vectors of one type; the count of a shift has an integer type
    /// of its own, with as many lanes. Comparisons also take two pointers of one type. `And` and
    /// `Or` here are those of vectors, which evaluate both sides.
    Binary(BinaryOp, ExprId, ExprId),
    /// `And` or `Or` on two conditions, which may leave the second unevaluated. It gives an `int`.
    Logical(BinaryOp, ExprId, ExprId),
    /// `pointer + count` for `Add`, also if written the other way round, and `pointer - count`
    /// for `Subtract`. The count has any integer type. A `void` pointer moves by bytes.
    Offset(BinaryOp, ExprId, ExprId),
    /// The number of elements from the second pointer to the first.
    Difference(ExprId, ExprId),
    /// `condition ? a : b`, which evaluates one of the two. Both have the result's type.
    Conditional([ExprId; 3]),
    /// `mask ? a : b` on vectors, which evaluates all three and goes by each lane's top bit.
    Select([ExprId; 3]),
    /// `first, second`.
    Comma(ExprId, ExprId),

    /// `target = value`, where the target is an lvalue. It gives the value.
    Assign(ExprId, ExprId),
    /// `target op= value`: the target is read, converted to `within`, combined as by `Binary`,
    /// converted back and stored. For a pointer, `within` is its type, and it moves as by `Offset`.
    Update {
        /// The operator.
        op: BinaryOp,
        /// An lvalue.
        target: ExprId,
        /// The right operand, as `Binary` or `Offset` would have it.
        value: ExprId,
        /// The type in which the operator works.
        within: CType,
    },
    /// `++` or `--` on an lvalue that is a number, a pointer or a vector of integers.
    Step {
        /// `Add` or `Subtract`.
        op: BinaryOp,
        /// The lvalue.
        target: ExprId,
        /// Whether it gives the value from before.
        postfix: bool,
    },

    /// A call of one of the program's functions.
    Call(FunctionId, Operands),
    /// A call of a builtin, as an index into [`Program::overloads`](super::Program::overloads).
    /// The arguments have the parameters' types. Those for a `...` are not promoted.
    Builtin(u32, Operands),
    /// `({ ... })`. Unless its type is `void`, its last statement is the expression that it gives.
    Statements(Id<Block>),
    /// Stands for a mistake or an opaque construct, which its function lists.
    Unknown,
}

impl ExprKind {
    /// Its operands in the order written. `lists` is what [`Operands`] refer to.
    pub(crate) fn children(self, lists: &[ExprId]) -> Vec<ExprId> {
        match self {
            Self::Integer
            | Self::Float
            | Self::Named(_)
            | Self::String(_)
            | Self::Variable(_)
            | Self::Compound(_)
            | Self::Null
            | Self::Statements(_)
            | Self::Unknown => Vec::new(),
            Self::Load(only)
            | Self::Decay(only)
            | Self::Convert(only)
            | Self::Splat(only)
            | Self::Reinterpret(only)
            | Self::AddressOf(only)
            | Self::Deref(only)
            | Self::Field(only, _)
            | Self::Swizzle(only, _)
            | Self::Unary(_, only)
            | Self::Step { target: only, .. } => vec![only],
            Self::Index { pointer, index } => vec![pointer, index],
            Self::Lane { vector, index } => vec![vector, index],
            Self::Update { target, value, .. } => vec![target, value],
            Self::Binary(_, first, second)
            | Self::Logical(_, first, second)
            | Self::Offset(_, first, second)
            | Self::Difference(first, second)
            | Self::Comma(first, second)
            | Self::Assign(first, second) => vec![first, second],
            Self::Conditional(all) | Self::Select(all) => all.into(),
            Self::Vector(list) | Self::Call(_, list) | Self::Builtin(_, list) => {
                lists[list.start as usize..][..list.len as usize].into()
            }
        }
    }
}

/// What is known of an expression's value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Folded {
    No,
    Signed(i64),
    /// Beyond what `Signed` can hold.
    Unsigned(u64),
    Float(f64),
    /// It rests on a [`Named`] constant, and is what clang would make of it.
    Driver(i64),
}

impl Folded {
    pub fn of(number: Number) -> Self {
        match number {
            Number::Int(value) if value > i64::MAX as i128 => Self::Unsigned(value as u64),
            Number::Int(value) => Self::Signed(value as i64),
            Number::Float(value) => Self::Float(value),
        }
    }

    pub fn number(self) -> Option<Number> {
        match self {
            Self::No => None,
            Self::Signed(value) | Self::Driver(value) => Some(Number::Int(value as i128)),
            Self::Unsigned(value) => Some(Number::Int(value as i128)),
            Self::Float(value) => Some(Number::Float(value)),
        }
    }
}

/// A list in [`Program::operands`](super::Program::operands).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

/// The lanes that a swizzle picks: 1, 2, 3, 4, 8 or 16 of them.
///
/// `.hi` and `.odd` of a vector of three pick lane 3, whose value is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub(crate) picked: [u8; 16],
    pub(crate) len: u8,
}

impl Lanes {
    /// The index of each, counted from 0.
    pub fn as_slice(&self) -> &[u8] {
        &self.picked[..usize::from(self.len)]
    }

    /// Whether a lane is picked more than once.
    pub(crate) fn repeat(&self) -> bool {
        let picked = (self.as_slice().iter()).fold(0u16, |bits, lane| bits | 1 << lane);
        picked.count_ones() < u32::from(self.len)
    }
}

/// A constant that the language names, and whose value each driver chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named(pub(crate) u8);

impl Named {
    /// Its name, such as `CLK_ADDRESS_CLAMP`.
    pub fn c_name(self) -> &'static str {
        let constant = builtins::constants().nth(self.0.into());
        constant.map_or("", |constant| constant.name)
    }
}
