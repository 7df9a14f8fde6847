//! Typed statements.
//!
//! A condition is a value of a number type, `bool` or a pointer, and holds if it is not zero.

use super::{ExprId, Extent, VariableId};

/// Statements that share a scope.
pub type Block = Vec<Statement>;

/// A statement. Labels are statements of their own, which stand before what they label.
#[derive(Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// Its first token.
    pub extent: Extent,
}

/// What a [`Statement`] does.
#[derive(Debug)]
pub enum StatementKind {
    /// `{ ... }`. A `for` with a first clause is a block of that clause and the loop.
    Block(Block),
    /// An expression, as a value.
    Expression(ExprId),
    /// Brings a variable into scope, and runs its initialiser if its storage is automatic.
    Declare(VariableId),
    /// `if`, with each `else if` as a further arm.
    If {
        /// Conditions and their blocks, of which the first that holds is run.
        arms: Vec<(ExprId, Block)>,
        /// The last `else`, or nothing.
        otherwise: Block,
    },
    /// `for`, `while` or `do`.
    Loop(Loop),
    /// `switch`.
    Switch {
        /// A promoted integer.
        value: ExprId,
        /// Its labels are `Case` and `Default` statements. C allows them in inner blocks too.
        body: Block,
    },
    /// `case`, with a constant of the type of its switch's value.
    Case {
        /// The constant.
        value: ExprId,
        /// The last value of a range, `case 1 ... 5`.
        last: Option<ExprId>,
    },
    /// `default`.
    Default,
    /// A label, as an index into [`Function::labels`](super::Function::labels).
    Label(usize),
    /// A jump to such a label.
    Goto(usize),
    /// `break`.
    Break,
    /// `continue`.
    Continue,
    /// `return`, with a value unless the function gives `void`.
    Return(Option<ExprId>),
    /// A pragma such as `OPENCL FP_CONTRACT`, which holds to the end of the block.
    Contract(Contraction),
}

/// A loop.
#[derive(Debug)]
pub struct Loop {
    /// It ends when this does not hold.
    pub condition: Option<ExprId>,
    /// False for `do`, whose first iteration comes before the condition.
    pub tests_first: bool,
    /// The last clause of a `for`, which follows each iteration, also after `continue`.
    pub step: Option<ExprId>,
    /// One iteration.
    pub body: Block,
    /// What `#pragma unroll` or `opencl_unroll_hint` asks for.
    pub unroll: Option<Unroll>,
}

/// A wish to unroll a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    /// As far as the compiler can.
    Fully,
    /// By this factor. 1 forbids it.
    By(u32),
}

/// A pragma that governs how floating-point operators may be combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contraction {
    /// `a * b + c` is rounded as the options say.
    #[default]
    Default,
    /// It may be rounded once within an expression.
    On,
    /// It is rounded twice.
    Off,
    /// It may be rounded once even across statements.
    Fast,
    /// Whether sums and products may be regrouped.
    Reassociate(bool),
    /// Another pragma on floating point, whose effect depends on the compiler's target.
    Unknown,
}

impl Contraction {
    /// The directive that asks for it.
    pub fn pragma(self) -> Option<&'static str> {
        Some(match self {
            Self::Default => "#pragma OPENCL FP_CONTRACT DEFAULT",
            Self::On => "#pragma OPENCL FP_CONTRACT ON",
            Self::Off => "#pragma OPENCL FP_CONTRACT OFF",
            Self::Fast => "#pragma clang fp contract(fast)",
            Self::Reassociate(true) => "#pragma clang fp reassociate(on)",
            Self::Reassociate(false) => "#pragma clang fp reassociate(off)",
            Self::Unknown => return None,
        })
    }

    /// Whether it ends the effect of an earlier pragma.
    pub(crate) fn replaces(self, earlier: Self) -> bool {
        let subject = |pragma| match pragma {
            Self::Default | Self::On | Self::Off | Self::Fast => Self::Default,
            Self::Reassociate(_) => Self::Reassociate(true),
            Self::Unknown => Self::Unknown,
        };
        subject(self) == subject(earlier)
    }
}
