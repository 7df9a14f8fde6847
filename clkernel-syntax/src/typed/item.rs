//! Functions and variables.

use super::{Block, CType, Contraction, ExprId, Extent};
use crate::Diagnostic;
use crate::arena::Id;

/// An index into [`Program::functions`](super::Program::functions).
pub type FunctionId = Id<Function>;
/// An index into [`Program::variables`](super::Program::variables).
pub type VariableId = Id<Variable>;

/// A kernel or a helper, with all its declarations merged.
#[derive(Debug)]
pub struct Function {
    /// Its name, which `overloadable` lets several share.
    pub name: String,
    /// The name in its definition, or else in its first declaration.
    pub extent: Extent,
    /// The type of the value that it returns.
    pub result: CType,
    /// Its parameters. One declared as an array is a pointer.
    pub parameters: Vec<VariableId>,
    /// `None` if it is only declared, or was not read. A function that calls one which is never
    /// defined has that among its opaque constructs.
    pub body: Option<Block>,
    /// Set for a kernel.
    pub kernel: Option<KernelAttributes>,
    /// What `always_inline` (true) or `noinline` (false) asks for.
    pub inline: Option<bool>,
    /// The pragmas at file scope that hold where it is defined.
    pub contraction: Vec<Contraction>,
    /// The names of its labels.
    pub labels: Vec<String>,
    /// The functions that it calls, each once.
    pub calls: Vec<FunctionId>,
    /// Its mistakes, and those of the types and variables that it uses. If there is one, the body
    /// may lack statements. A use of a variable that no path has set is one, though devices take it.
    pub mistakes: Vec<Diagnostic>,
    /// What it holds or uses that may be sound, but is outside our knowledge. If there is any, the
    /// body may lack statements.
    pub opaque: Vec<Opaque>,
    /// The most expressions and blocks that are written within one another in its body, to each of
    /// which a few implicit steps may be added. Only chains such as `a + b + c + ...` take this far
    /// beyond the limit on nesting, and without bound.
    pub depth: u32,
}

/// What a kernel's attributes say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelAttributes {
    /// `reqd_work_group_size`.
    pub required_size: Option<[u64; 3]>,
    /// `work_group_size_hint`.
    pub size_hint: Option<[u64; 3]>,
    /// `vec_type_hint`.
    pub type_hint: Option<CType>,
    /// `intel_reqd_sub_group_size`.
    pub sub_group_size: Option<u64>,
}

/// A construct that the device may know, and we do not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opaque {
    /// What it is, as a phrase: "inline assembly", "the builtin `amd_bfe`".
    pub what: String,
    /// Where it stands.
    pub extent: Extent,
}

/// A variable or a parameter.
#[derive(Debug)]
pub struct Variable {
    /// Its name, which is empty for a compound literal or a parameter without one.
    pub name: String,
    /// Its name's token.
    pub extent: Extent,
    /// Its type, with its address space, and with the length that an initialiser gives an array.
    pub ty: CType,
    /// How long it lives.
    pub storage: Storage,
    /// What `aligned` asks for.
    pub align: Option<u64>,
    /// Its first value.
    pub initializer: Option<Initializer>,
}

/// How long a [`Variable`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// For one call.
    Parameter,
    /// To the end of its block, in `private` memory, or for its work-group, in `local` memory.
    Automatic,
    /// As long as the program, in `constant` or `global` memory, be it declared at file scope or
    /// in a function. Samplers at file scope are `constant`. Its initialiser is constant.
    Static,
}

/// The first value of a [`Variable`].
#[derive(Debug)]
pub enum Initializer {
    /// A value of the variable's type, or of the number that an atomic holds.
    Value(ExprId),
    /// Values for its parts, in the order written; a later one may overwrite an earlier one. All
    /// else is zero. A string that fills an array is one part for each character.
    Parts(Vec<Part>),
}

/// One value within braces.
#[derive(Clone, Debug)]
pub struct Part {
    /// From the variable inwards: the position of a member, the index of an element, or a lane.
    pub path: Vec<u64>,
    /// Bytes from the start of the variable.
    pub offset: u64,
    /// A value of that part's type, which may be a whole vector or struct.
    pub value: ExprId,
}
