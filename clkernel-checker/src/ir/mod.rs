//! One kernel with all that it reaches, in a form that leaves nothing to C's rules.
//!
//! Expressions have no effects and touch no memory. Control is structured, and its only jump
//! leaves an enclosing construct. There are no pointers: a region stands for a whole object, and an
//! [`Access`] adds an offset to it.

mod build;
mod conceal;
mod copy;
mod expression;
mod harness;
mod hazard;
mod jumps;
mod memory;
mod search;
mod shadow;
mod statement;
mod text;
mod types;
mod validate;

use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{AddressSpace, Arena, Contraction, Extent, Id, KernelAttributes};

pub use copy::Substitution;
pub use expression::{Axis, Expr, ExprId, ExprKind, Flag, Helper, RegionPart, Step, quoted};
pub use harness::Harness;
pub use hazard::Hazard;
pub use jumps::{DeferredJumps, outward_jumps};
pub use memory::{Access, Home, Object, ObjectId, Offset, Pixel, Site, SiteId, SiteKind, Term};
pub use search::Search;
pub use shadow::{Shadow, ShadowStep};
pub use statement::{
    Arm, Barrier, Block, Builtin, Effect, Fault, Fences, Label, Loop, Operand, Statement,
    StatementKind, assigned_within, count, visit, visit_mut,
};
pub use types::{Field, Record, RecordId, Type, Types};

/// An index into [`Module::functions`].
pub type FunctionId = usize;
pub type VariableId = Id<Variable>;

/// The strictest alignment that any instruction needs. Buffers start at a multiple of it.
pub const MAX_ALIGN: u64 = 128;

#[derive(Clone)]
pub struct Module {
    /// Each after those that it calls. The last is the kernel.
    pub functions: Vec<Function>,
    pub kernel: Kernel,
    pub harness: Harness,
    pub pool: Pool,
}

impl Module {
    pub fn entry_id(&self) -> FunctionId {
        self.functions.len() - 1
    }

    pub fn entry(&self) -> &Function {
        &self.functions[self.entry_id()]
    }

    /// Puts statements before the kernel's own.
    pub fn start_with(&mut self, statements: Block) {
        let entry = self.entry_id();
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

    /// The statements that the kernel would have with every call written out.
    pub fn inlined_size(&self) -> u64 {
        let mut sizes: Vec<u64> = Vec::new();
        for function in &self.functions {
            let mut size = 1u64;
            visit(&function.body, &mut |statement| {
                size = size.saturating_add(match statement.kind {
                    StatementKind::Call(_, callee, _) => sizes[callee],
                    _ => 1,
                });
            });
            sizes.push(size);
        }
        sizes.pop().unwrap_or(0)
    }

    /// Whether work-groups vote, for which they share two words of local memory.
    pub fn has_ballot(&self) -> bool {
        self.any(|statement| matches!(statement.kind, StatementKind::Vote(_, Group::WorkGroup, _)))
    }

    /// Calls `visitor` on each expression of every statement, and on all within it.
    pub fn visit_expressions(&self, mut visitor: impl FnMut(&ExprKind)) {
        self.visit(|statement| {
            for expression in statement.expressions() {
                self.pool.visit(expression, &mut visitor);
            }
        });
    }
}

/// What the functions' statements refer to.
#[derive(Clone, Default)]
pub struct Pool {
    pub types: Types,
    pub variables: Arena<Variable>,
    /// Private, so that an id keeps its meaning. See [`Pool::respell`].
    expressions: Arena<Expr>,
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

#[derive(Clone)]
pub struct Kernel {
    pub parameters: Vec<Parameter>,
    pub attributes: KernelAttributes,
    /// The type of `vec_type_hint`.
    pub type_hint: Option<Type>,
    pub extensions: Vec<String>,
    /// Whether the options leave the driver's optimiser on.
    pub optimized: bool,
    /// What the options say of floating point, where no pragma does.
    pub contraction: Contraction,
    /// The largest of a launch's numbers that has been written into the text, or 0. The proof takes
    /// a constant of up to this size for a size or a stride.
    pub scale: u64,
}

/// A parameter of the kernel.
#[derive(Clone, Copy)]
pub enum Parameter {
    Value(VariableId),
    Memory(ObjectId),
}

#[derive(Clone)]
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
    /// It is not declared `static`.
    pub external: bool,
}

/// Blocks may nest more deeply than the stack of the thread that drops them could follow.
impl Drop for Function {
    fn drop(&mut self) {
        let mut statements = mem::take(&mut self.body);
        while let Some(mut statement) = statements.pop() {
            for inner in statement.blocks_mut() {
                statements.append(inner);
            }
        }
    }
}

/// A variable. All its bytes are zero until something else is put there.
#[derive(Clone)]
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
    pub clearing: Clearing,
    /// The site of its hazard, if it is declared without a value. It then counts as unset while it
    /// holds its first zeros, or those of an assignment of `Zero`.
    pub unset: Option<SiteId>,
}

/// How a private variable without an initial value gets its zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearing {
    Initializer,
    Loop,
    /// It does not, which only a test of the safeguards asks for.
    Never,
}

impl Variable {
    /// Whether it starts with anything but zeros.
    pub fn is_table(&self, pool: &Pool) -> bool {
        (self.initial).is_some_and(|initial| *pool.kind(initial) != ExprKind::Zero)
    }

    /// Whether it lives as long as the program.
    pub fn is_constant(&self) -> bool {
        matches!(self.space, AddressSpace::Constant | AddressSpace::Global)
    }
}
