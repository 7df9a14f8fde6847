//! The part of a kernel that decides which shared memory a work-item touches, and between which
//! barriers. It is a flat program on integer registers, so that the host can run it without the
//! kernel's source and on any stack.

use nanoserde::{DeBin, SerBin};

use super::Input;

/// An index into [`Slice::registers`].
pub type Register = u32;

/// The register that never has a value.
pub const UNKNOWN: Register = 0;

/// A region's value is its index in [`Slice::memories`], shifted by this, plus the byte at which it
/// starts within that memory.
pub const MEMORY_SHIFT: u32 = 32;

/// `None` where no launch of that kind can race.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Slices {
    /// For a launch whose buffers do not overlap.
    pub disjoint: Option<Slice>,
    pub overlapping: Option<Slice>,
}

#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Slice {
    /// What each holds when a work-item starts.
    pub registers: Vec<Start>,
    pub instructions: Vec<Instruction>,
    pub memories: Vec<Memory>,
    /// In the order of their memories.
    pub cells: Vec<Cell>,
    /// Some loop may wait for another work-item.
    pub may_wait: bool,
    /// The kernel uses the result of an atomic, by which it may hand over `volatile` memory.
    pub hands_over: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Start {
    Unknown,
    Constant(i64),
    Input(Input),
    Dimensions,
    Groups(u8),
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
}

/// What a region can lie in.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Memory {
    /// No race is looked for in it. What is known of its contents is among [`Slice::cells`].
    Other,
    Shared(Shared),
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub struct Shared {
    pub object: u32,
    /// The parameter of a buffer, or `None` for local memory.
    pub buffer: Option<u32>,
    pub bytes: Register,
}

/// An integer within a variable that pointers can reach.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub struct Cell {
    pub memory: u32,
    pub offset: i64,
    pub width: Width,
    pub register: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Width {
    pub bytes: u8,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub struct Address {
    pub region: Register,
    pub offset: Register,
}

/// A jump names an index into [`Slice::instructions`]. Only `Repeat` jumps backwards.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Instruction {
    Copy(Register, Register),
    /// The result's register, and those of two operands of this width.
    Compute(Operator, Width, [Register; 3]),
    /// The result's register, the condition's, and those of the two choices.
    Select([Register; 4]),
    /// Reads a cell.
    Fetch(Register, Address, Width),
    /// Sets the cell that has just these bytes, and forgets others that overlap them.
    Put {
        value: Register,
        address: Address,
        bytes: u32,
        /// The memory, if it is always the same one.
        memory: Option<u32>,
    },
    Touch(Touch),
    Barrier,

    Jump(u32),
    JumpIfZero(Register, u32),
    /// Ends an iteration of a loop, and counts it.
    Repeat {
        head: u32,
        counter: Register,
        is_outermost: bool,
    },
    /// Starts each iteration of a loop that may wait for another work-item.
    Wait,
    /// The slice does not say what happens from here.
    Stop,
}

/// An access to memory that work-items may share.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub struct Touch {
    pub site: u32,
    pub address: Address,
    pub bytes: u32,
    pub mode: Mode,
    pub volatile: bool,
    pub is_async: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Mode {
    Read,
    /// With a number for the value, if that is the same for the whole launch.
    Write(Option<u32>),
    AtomicRead,
    AtomicUpdate,
    /// A minimum or a maximum.
    AtomicExtreme,
    AtomicExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Slice {
    /// The operands of its comparisons, and its integer arguments.
    pub fn named(&self) -> impl Iterator<Item = Register> {
        use Operator::{Equal, Less, LessEqual, NotEqual};
        let operands = self.instructions.iter().filter_map(|it| match *it {
            Instruction::Compute(Equal | NotEqual | Less | LessEqual, _, [_, a, b]) => Some([a, b]),
            _ => None,
        });
        let arguments = (0..).zip(&self.registers);
        let arguments =
            arguments.filter(|(_, it)| matches!(it, Start::Input(Input::Integer { .. })));
        operands
            .flatten()
            .chain(arguments.map(|(register, _)| register))
    }
}

impl Width {
    pub const LONG: Self = Self {
        bytes: 8,
        signed: true,
    };

    /// Extends the low bytes of `value`, which is how a register holds an integer of this width.
    #[inline]
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - 8 * u32::from(self.bytes);
        match self.signed {
            true => (value << unused) >> unused,
            false => ((value.cast_unsigned() << unused) >> unused).cast_signed(),
        }
    }

    #[inline]
    fn widen(self, value: i64) -> i128 {
        match self.signed {
            true => value.into(),
            false => value.cast_unsigned().into(),
        }
    }
}

impl Operator {
    /// `None` stands for a value that is not known.
    #[inline]
    pub fn apply(self, width: Width, a: Option<i64>, b: Option<i64>) -> Option<i64> {
        match (self, a, b) {
            (Self::And, Some(0), _) | (Self::And, _, Some(0)) => Some(0),
            (Self::Or, Some(known), _) | (Self::Or, _, Some(known)) if known != 0 => Some(1),
            _ => Some(width.wrap(self.on_known(width, a?, b?)? as i64)),
        }
    }

    #[inline]
    fn on_known(self, width: Width, a: i64, b: i64) -> Option<i128> {
        let count = b.cast_unsigned() & (8 * u64::from(width.bytes) - 1);
        let (a, b) = (width.widen(a), width.widen(b));
        Some(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::ShiftLeft => a << count,
            Self::ShiftRight => a >> count,
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => (a < b).into(),
            Self::LessEqual => (a <= b).into(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
        })
    }
}

impl Instruction {
    /// The register that it sets by name.
    pub fn result(&self) -> Option<Register> {
        match *self {
            Self::Copy(result, _)
            | Self::Compute(_, _, [result, ..])
            | Self::Select([result, ..])
            | Self::Fetch(result, ..) => Some(result),
            _ => None,
        }
    }

    /// All that it reads or sets by name.
    pub fn registers_mut(&mut self) -> Vec<&mut Register> {
        match self {
            Self::Copy(result, value) => vec![result, value],
            Self::Compute(_, _, all) => all.iter_mut().collect(),
            Self::Select(all) => all.iter_mut().collect(),
            Self::Fetch(value, address, _) | Self::Put { value, address, .. } => {
                vec![value, &mut address.region, &mut address.offset]
            }
            Self::Touch(Touch { address, .. }) => vec![&mut address.region, &mut address.offset],
            Self::JumpIfZero(register, _)
            | Self::Repeat {
                counter: register, ..
            } => vec![register],
            Self::Barrier | Self::Jump(_) | Self::Wait | Self::Stop => Vec::new(),
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Jump(target) | Self::JumpIfZero(_, target) => Some(target),
            Self::Repeat { head, .. } => Some(head),
            _ => None,
        }
    }
}

impl Mode {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write(_))
    }
}
