//! A random program. It shares nothing with clkernel's front end or checker.

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::enum_variant_names, reason = "they are C's names")]
pub enum Int {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
}

impl Int {
    pub fn size(self) -> usize {
        1 << (self as usize / 2)
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_signed(self) -> bool {
        (self as usize).is_multiple_of(2)
    }

    pub fn unsigned(self) -> Self {
        [Self::Uchar, Self::Ushort, Self::Uint, Self::Ulong][self as usize / 2]
    }

    /// Rust 1.95 miscompiles `self.max(Self::Int)` here when it optimises.
    pub fn promoted(self) -> Self {
        if self.size() < 4 { Self::Int } else { self }
    }

    /// The usual arithmetic conversions, for which the types are declared in this order.
    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }

    /// `number` modulo the type's range.
    pub fn wrap(self, number: i128) -> i128 {
        let spare = 128 - self.bits();
        match self.is_signed() {
            true => number << spare >> spare,
            false => ((number as u128) << spare >> spare) as i128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
}

/// The memory that every program has. The first eight are the kernel's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Out,
    Work,
    /// Nothing reads it, and but for a slip only atomics write it.
    Counts,
    In,
    Bytes,
    /// Structs of a key and three values.
    Records,
    Table,
    Scratch,
    /// A local array of two rows.
    Tile,
    /// A private array.
    Own,
    /// A constant array at file scope.
    Weights,
}

impl Object {
    pub const PARAMETERS: [Self; 8] = [
        Self::Out,
        Self::Work,
        Self::Counts,
        Self::In,
        Self::Bytes,
        Self::Records,
        Self::Table,
        Self::Scratch,
    ];

    /// The type of a pointer to its integers.
    pub fn ty(self) -> PointerType {
        let (space, writable) = match self {
            Self::Out | Self::Work | Self::Counts => (Space::Global, true),
            Self::In | Self::Bytes | Self::Records => (Space::Global, false),
            Self::Table | Self::Weights => (Space::Constant, false),
            Self::Scratch | Self::Tile => (Space::Local, true),
            Self::Own => (Space::Private, true),
        };
        let element = match self {
            Self::Bytes => Int::Uchar,
            _ => Int::Int,
        };
        PointerType {
            space,
            element,
            writable,
        }
    }

    /// Local memory cannot be empty.
    pub fn least_len(self) -> usize {
        usize::from(self == Self::Scratch)
    }

    /// The bytes of one element, as the host counts them.
    pub fn stride(self) -> usize {
        match self {
            Self::Records => 16,
            _ => self.ty().element.size(),
        }
    }
}

pub const WEIGHTS: [i32; 5] = [3, 1, 4, 1, 5];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerType {
    pub space: Space,
    pub element: Int,
    pub writable: bool,
}

/// An integer variable. Its number is unique in the program, and the first are [`SCALARS`].
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub number: usize,
    pub ty: Int,
}

/// The kernel's scalar parameters. `n` and `m` are small sizes, and the rest may be anything.
pub const SCALARS: [(&str, Int); 6] = [
    ("n", Int::Int),
    ("m", Int::Int),
    ("a", Int::Int),
    ("b", Int::Int),
    ("u", Int::Uint),
    ("big", Int::Long),
];

#[derive(Clone, Copy, Debug)]
pub struct PointerVariable {
    pub number: usize,
    pub ty: PointerType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    GlobalId,
    GlobalSize,
    LocalId,
    LocalSize,
    GroupId,
    Groups,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

/// A function whose arguments all have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Min,
    Max,
    Clamp,
    Abs,
    Mad24,
    Clz,
    Select,
}

/// An expression. None of its results depends on an order that C leaves open.
#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Int, i128),
    Variable(Variable),
    /// `variable++` with `Add`, or `variable--`.
    Step(Variable, Binary),
    /// `(variable += amount, then)`
    AddThen(Variable, Box<[Expr; 2]>),
    Query(Query, usize),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Choice(Box<[Expr; 3]>),
    Cast(Int, Box<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// `(int)((float)e * factor)`
    Scaled(Box<Expr>, f32),
    Load(Box<Place>),
    /// One lane of `vload4(index, pointer)`.
    Lane(Box<Place>, usize),
}

impl Expr {
    pub fn ty(&self) -> Int {
        use Binary::*;
        match self {
            Self::Literal(ty, _) | Self::Cast(ty, _) => *ty,
            Self::Variable(variable) | Self::Step(variable, _) => variable.ty,
            Self::AddThen(_, parts) => parts[1].ty(),
            Self::Query(..) => Int::Ulong,
            Self::Unary(Unary::Not, _) | Self::Scaled(..) => Int::Int,
            Self::Unary(_, operand) => operand.ty().promoted(),
            Self::Binary(Less | AtMost | Greater | AtLeast | Equal | Unequal | And | Or, _) => {
                Int::Int
            }
            Self::Binary(ShiftLeft | ShiftRight, operands) => operands[0].ty().promoted(),
            Self::Binary(_, operands) => operands[0].ty().common(operands[1].ty()),
            Self::Choice(parts) => parts[1].ty().common(parts[2].ty()),
            Self::Builtin(Builtin::Abs, arguments) => arguments[0].ty().unsigned(),
            Self::Builtin(_, arguments) => arguments[0].ty(),
            Self::Load(place) | Self::Lane(place, _) => place.pointer.ty().element,
        }
    }

    pub fn with(self, operator: Binary, right: impl Into<Self>) -> Self {
        Self::Binary(operator, Box::new([self, right.into()]))
    }

    pub fn cast(self, ty: Int) -> Self {
        match self.ty() == ty {
            true => self,
            false => Self::Cast(ty, Box::new(self)),
        }
    }

    /// Calls `function` in the type that the first argument promotes to.
    pub fn call<const N: usize>(function: Builtin, arguments: [Self; N]) -> Self {
        let ty = arguments[0].ty().promoted();
        Self::Builtin(function, arguments.map(|each| each.cast(ty)).into())
    }
}

impl From<i32> for Expr {
    fn from(number: i32) -> Self {
        Self::Literal(Int::Int, number.into())
    }
}

impl From<Variable> for Expr {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

#[derive(Clone, Debug)]
pub enum Pointer {
    Object(Object),
    /// `tile[index]`, or `records[index].values`.
    Part(Object, Expr),
    Variable(PointerVariable),
    Offset(Box<Pointer>, Expr),
    Choice(Expr, Box<[Pointer; 2]>),
    Cast(PointerType, Box<Pointer>),
}

impl Pointer {
    pub fn ty(&self) -> PointerType {
        match self {
            Self::Object(object) | Self::Part(object, _) => object.ty(),
            Self::Variable(variable) => variable.ty,
            Self::Offset(pointer, _) => pointer.ty(),
            Self::Choice(_, pointers) => pointers[0].ty(),
            Self::Cast(ty, _) => *ty,
        }
    }

    pub fn plus(self, offset: Expr) -> Self {
        Self::Offset(Box::new(self), offset)
    }

    pub fn at(self, index: Expr) -> Place {
        Place {
            pointer: self,
            index,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub pointer: Pointer,
    pub index: Expr,
}

pub type Block = Vec<Statement>;

/// Where an assignment has an operator, it is a compound one.
#[derive(Clone, Debug)]
pub enum Statement {
    Declare(Variable, Option<Expr>),
    Assign(Variable, Option<Binary>, Expr),
    DeclarePointer(PointerVariable, Pointer),
    AssignPointer(PointerVariable, Pointer),
    Store(Place, Option<Binary>, Expr),
    /// `vstore4((int4)(value), index, pointer)`
    StoreFour(Place, Expr),
    AtomicAdd(Place, Expr),
    /// Calls a helper by its index, and declares a variable for the result.
    Call(Variable, usize, Pointer, [Expr; 2]),
    If(Expr, Block, Block),
    /// The blocks of cases 0, 1 and so on. The last is the default.
    Switch(Expr, Vec<Block>),
    Loop(Box<Loop>),
    Barrier,
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub condition: Expr,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum LoopForm {
    For {
        start: Box<Statement>,
        step: Box<Statement>,
    },
    While,
    DoWhile,
}

/// A function that returns `int`.
#[derive(Clone, Debug)]
pub struct Helper {
    pub pointer: PointerVariable,
    pub scalars: [Variable; 2],
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub shape: Shape,
    pub helpers: Vec<Helper>,
    pub body: Block,
    /// How many numbers its variables have taken.
    pub variables: usize,
}

/// What is chosen before any statement.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub dimensions: usize,
    /// The work-group. For a program that cannot observe one, the whole range.
    pub group: [usize; 2],
    pub observes_group: bool,
    pub offset: usize,
    pub own_len: usize,
    pub own_is_initialised: bool,
}

impl Shape {
    pub fn group_len(&self) -> usize {
        self.group[0] * self.group[1]
    }
}
