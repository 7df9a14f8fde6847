//! One kernel with all that it reaches, in a form that leaves nothing to C's rules.
//!
//! Expressions have no effects and touch no memory. Control is structured, and its only jump
//! leaves an enclosing construct. There are no pointers: a region stands for a whole object, and an
//! [`Access`] adds an offset to it.

mod build;
mod expression;
mod memory;
mod search;
mod statement;
mod types;

use clkernel_syntax::typed::{AddressSpace, Arena, Contraction, Extent, Id, KernelAttributes};

pub use expression::{Axis, Expr, ExprId, ExprKind, Flag, Helper, RegionPart, Step};
pub use memory::{Access, Home, Object, ObjectId, Offset, Pixel, Site, SiteId, SiteKind, Term};
pub use search::Search;
pub use statement::{
    Arm, Block, Builtin, Effect, Fault, Label, Loop, Operand, Statement, StatementKind, visit,
    visit_mut,
};
pub use types::{Field, Record, RecordId, Type, Types};

/// An index into [`Module::functions`].
pub type FunctionId = usize;
pub type VariableId = Id<Variable>;

/// The strictest alignment that any instruction needs. Buffers start at a multiple of it.
pub const MAX_ALIGN: u64 = 128;

pub struct Module {
    /// Each after those that it calls. The last is the kernel.
    pub functions: Vec<Function>,
    pub kernel: Kernel,
    pub pool: Pool,
}

impl Module {
    pub fn entry(&self) -> &Function {
        &self.functions[self.functions.len() - 1]
    }

    /// Puts statements before the kernel's own.
    pub fn start_with(&mut self, statements: Block) {
        let entry = self.functions.len() - 1;
        self.functions[entry].body.splice(..0, statements);
    }

    /// Calls `visitor` on every statement of every function.
    pub fn visit<'a>(&'a self, mut visitor: impl FnMut(&'a Statement)) {
        for function in &self.functions {
            visit(&function.body, &mut visitor);
        }
    }

    pub fn any(&self, mut test: impl FnMut(&Statement) -> bool) -> bool {
        let mut found = false;
        self.visit(|statement| found |= test(statement));
        found
    }

    /// Whether it has a barrier, or anything else that a group must reach together.
    pub fn meets(&self) -> bool {
        self.any(|statement| statement.group().is_some())
    }
}

/// What the functions' statements refer to.
#[derive(Default)]
pub struct Pool {
    pub types: Types,
    pub variables: Arena<Variable>,
    pub expressions: Arena<Expr>,
    pub objects: Arena<Object>,
    pub sites: Arena<Site>,
    pub casts: Casts,
    labels: u32,
}

/// What the kernel's casts and unions make possible anywhere in it.
#[derive(Clone, Copy, Default)]
pub struct Casts {
    /// The strictest alignment that a pointer's type promises without cause, or 0.
    pub raised_align: u64,
    /// Bytes may be read as another type than they were written.
    pub reinterpret: bool,
    /// Neither of two such types is one that C lets alias everything.
    pub break_aliasing: bool,
}

pub struct Kernel {
    pub parameters: Vec<Parameter>,
    pub attributes: KernelAttributes,
    /// The type of `vec_type_hint`.
    pub type_hint: Option<Type>,
    pub extensions: Vec<String>,
    /// Whether the options leave the driver's optimiser on.
    pub optimized: bool,
}

/// A parameter of the kernel.
#[derive(Clone, Copy)]
pub enum Parameter {
    Value(VariableId),
    Memory(ObjectId),
}

pub struct Function {
    pub name: String,
    pub extent: Extent,
    /// A pointer is two: its region and its offset. The kernel's are in [`Kernel::parameters`].
    pub parameters: Vec<VariableId>,
    /// It returns what this holds when it leaves `exit` or reaches its end.
    pub result: Option<VariableId>,
    pub exit: Label,
    pub body: Block,
    pub inline: Option<bool>,
    pub contraction: Contraction,
}

/// A variable. All its bytes are zero until something else is put there.
pub struct Variable {
    /// A hint for the printed name.
    pub name: String,
    pub ty: Type,
    /// Only a private one is read and assigned by name, and a `global` one is never written.
    pub space: AddressSpace,
    pub align: Option<u64>,
    /// A constant expression that it holds from the start.
    pub initial: Option<ExprId>,
    pub volatile: bool,
    /// It is set in one place, which comes before each use.
    pub temporary: bool,
    /// An object lies in it.
    pub addressed: bool,
}

impl Variable {
    /// Whether it lives as long as the program.
    pub fn is_constant(&self) -> bool {
        matches!(self.space, AddressSpace::Constant | AddressSpace::Global)
    }
}
