//! A kernel as a tree. Expressions have no effects, so nothing depends on their order.

use std::rc::Rc;

use crate::integer::{Operator, Type};

/// Indices into a [`Function`]'s `variables` and `pointers`.
pub type VariableId = usize;
pub type PointerId = usize;

/// The accesses of a kernel are numbered from 0.
pub type SiteId = usize;

pub type Block = Vec<Statement>;

pub struct Kernel {
    /// All buffers have one address space and element type, so any pointer can reach any of them.
    pub space: &'static str,
    pub element: Type,
    /// The entry's first pointers point to these, in order.
    pub buffers: Vec<Buffer>,
    /// Each calls only those before it.
    pub helpers: Vec<Function>,
    pub entry: Function,
    pub sites: usize,
    pub has_barriers: bool,
    /// Whether it is OpenCL C 2.0, which has sub-groups, and in which a plain pointer is generic.
    pub is_version_2: bool,
}

/// Each function may use a private `int t[]` of this length, which starts as 1, 2, 3 and so on.
pub const TABLE_LENGTH: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    Argument,
    /// A `local` array of this many elements. These come after the arguments.
    Array(i128),
}

/// A helper returns its first variable's type.
pub struct Function {
    /// The first are parameters, and the others start as 0.
    pub variables: Vec<Type>,
    pub parameters: usize,
    /// The first are given, as parameters or arrays, and the others start as the very first.
    pub pointers: usize,
    pub given_pointers: usize,
    pub body: Block,
}

pub enum Statement {
    /// `variable = value`, or with an operator `variable += value`.
    Assign(VariableId, Option<Operator>, Expr),
    /// `pointer = base + index`.
    Point {
        pointer: PointerId,
        base: PointerId,
        index: Expr,
    },
    /// The variable gets the first lane.
    Load(VariableId, Access),
    Store(Access),
    /// With a number of its own.
    Barrier(usize),
    /// Sets the first target if the choice holds, and else the second, through an out-parameter.
    Put {
        targets: [VariableId; 2],
        choice: Expr,
        value: Expr,
    },
    /// Outside the table, a store is left out and a load gives 0.
    SetElement {
        index: Expr,
        value: Expr,
        is_by_call: bool,
    },
    GetElement(VariableId, Expr),
    /// Makes a pointer null.
    Clear(PointerId),
    Call {
        result: VariableId,
        helper: usize,
        pointer: PointerId,
        arguments: Vec<Expr>,
    },
    If(Expr, Block, Block),
    Switch(Expr, Vec<Arm>),
    Loop(Box<Loop>),
    Break,
    Continue,
    /// With a value in a helper.
    Return(Option<Expr>),
}

/// `pointer[index]`, or with several lanes `vloadN(index, pointer)`.
pub struct Access {
    pub site: SiteId,
    pub pointer: PointerId,
    pub index: Expr,
    pub lanes: i128,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    /// Of 1, by every work-item.
    StoreOne,
    /// Of a value that depends on the work-item.
    StoreOwn,
    Atomic,
}

/// It runs on into the next arm, unless it breaks.
pub struct Arm {
    /// `None` is `default`.
    pub case: Option<i128>,
    pub body: Block,
}

pub struct Loop {
    pub form: LoopForm,
    pub condition: Expr,
    pub body: Block,
}

pub enum LoopForm {
    /// With the assignments of its third clause.
    For(Block),
    While,
    DoWhile,
}

pub type Expr = Rc<Node>;

pub enum Node {
    /// An `int`.
    Constant(i32),
    Variable(VariableId),
    Query(Query, usize),
    Negate(Expr),
    Complement(Expr),
    Not(Expr),
    Binary(Operator, Expr, Expr),
    And(Expr, Expr),
    Or(Expr, Expr),
    ComparePointers(Operator, PointerId, PointerId),
    IsSet(PointerId),
    // Each of these converts its operands to the type first.
    Cast(Type, Expr),
    Abs(Type, Expr),
    Min(Type, Expr, Expr),
    Max(Type, Expr, Expr),
    /// `condition ? a : b`, which leaves the condition's type as it is.
    Select(Type, [Expr; 3]),
}

/// A work-item function.
#[derive(Clone, Copy)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    NumGroups,
    GlobalOffset,
    SubGroupId,
    SubGroupLocalId,
}
