//! From the typed tree to a [`Module`]. Whatever cannot be checked is refused here.

mod access;
mod builtin;
mod clang_builtin;
mod conversion;
mod copy;
pub mod dead_code;
mod escape;
mod expression;
mod format;
mod function;
mod hazard;
mod image;
mod initializer;
mod labels;
mod order;
mod place;
mod pointer;
mod printf;
mod statement;
mod types;
mod uses;
mod variable;

use std::collections::{HashMap, HashSet};
use std::mem;

use clkernel_syntax::typed::{self, Extent, Program};

use crate::Refusal;
use crate::ir::{
    Block, ExprId, ExprKind, Function, FunctionId, Hazard, Home, Label, Module, ObjectId, Pool,
    Site, SiteId, SiteKind, StatementKind, Types, VariableId,
};
use pointer::Pointer;
use uses::Uses;
use variable::Binding;

pub use printf::require_literal_strings;

type Result<T> = std::result::Result<T, Refusal>;

/// The result of lowering an expression.
#[derive(Clone)]
enum Lowered {
    Nothing,
    Value(ExprId),
    Pointer(Pointer),
}

struct Lowerer<'a> {
    program: &'a Program,
    uses: &'a Uses,
    pool: Pool,
    functions: Vec<Function>,
    /// `None` marks a function that is being lowered, to detect recursion.
    lowered: HashMap<typed::FunctionId, Option<function::Callee>>,
    records: types::Records,
    bindings: HashMap<typed::VariableId, Binding>,
    /// The values of constant variables. `None` marks one that is being lowered, to detect a cycle.
    constants: HashMap<typed::VariableId, Option<Lowered>>,
    objects: HashMap<Home, ObjectId>,
    /// Whether pointers keep their offsets in bytes, and not in multiples of their alignment.
    byte_offsets: bool,
    /// The variables whose address is taken anywhere, also in text that is not lowered yet.
    pointed_to: HashSet<VariableId>,
    /// Whether what is being lowered must stay a constant expression.
    in_initializer: bool,
    hazards: Vec<(hazard::Bearer, Hazard, Extent)>,
    frame: Frame,
}

/// The function that is being lowered.
struct Frame {
    /// The statements that have been emitted into its innermost block.
    block: Block,
    /// The source statement that is being lowered.
    extent: Extent,
    is_entry: bool,
    /// Whether the present statement may run more than once in a call.
    repeats: bool,
    exit: Label,
    result: Option<(VariableId, typed::CType)>,
    on_break: Option<Label>,
    on_continue: Option<Label>,
    gotos: HashMap<usize, labels::Target>,
    /// The nesting depth of its callers, and the greatest among its callees.
    depth_above: u32,
    depth_below: u32,
}

pub fn kernel(program: &Program, kernel: typed::FunctionId) -> Result<Module> {
    twice_if_needed(program, kernel, |lowerer| lowerer.kernel(kernel))
}

/// A module whose last function takes and gives values, and stands in for the kernel.
pub fn function(program: &Program, function: typed::FunctionId) -> Result<Module> {
    twice_if_needed(program, function, |lowerer| lowerer.library(function))
}

/// Stored offsets count elements, which prints best. If a cast turns out to need offsets in bytes,
/// everything is lowered again.
fn twice_if_needed(
    program: &Program,
    entry: typed::FunctionId,
    lower: impl Fn(Lowerer) -> Result<Module>,
) -> Result<Module> {
    let extent = program.functions[entry].extent;
    if let Some(mistake) = program.mistake_reached(entry) {
        return refuse(format!("text with a mistake ({})", mistake.message), extent);
    }

    let uses = Uses::of(program);
    let module = lower(Lowerer::new(program, &uses, false, extent))?;
    match module.pool.casts.raised_align {
        0 => Ok(module),
        _ => lower(Lowerer::new(program, &uses, true, extent)),
    }
}

fn refuse<T>(what: impl Into<String>, extent: Extent) -> Result<T> {
    Err(Refusal {
        what: what.into(),
        extent,
    })
}

impl Frame {
    fn new(extent: Extent, exit: Label) -> Self {
        Self {
            block: Block::new(),
            extent,
            is_entry: false,
            repeats: false,
            exit,
            result: None,
            on_break: None,
            on_continue: None,
            gotos: HashMap::new(),
            depth_above: 0,
            depth_below: 0,
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a Program, uses: &'a Uses, byte_offsets: bool, extent: Extent) -> Self {
        let mut pool = Pool::new(Types::new(program.types.address_bits()));
        Self {
            program,
            uses,
            frame: Frame::new(extent, pool.label()),
            pool,
            functions: Vec::new(),
            lowered: HashMap::new(),
            records: types::Records::default(),
            bindings: HashMap::new(),
            constants: HashMap::new(),
            objects: HashMap::new(),
            byte_offsets,
            pointed_to: HashSet::new(),
            in_initializer: false,
            hazards: Vec::new(),
        }
    }

    fn node(&self, id: typed::ExprId) -> typed::Expr {
        self.program.expressions[id]
    }

    fn emit(&mut self, kind: StatementKind) {
        self.frame.block.push(kind.at(self.frame.extent));
    }

    fn assign(&mut self, variable: VariableId, value: ExprId) {
        self.emit(StatementKind::assign(variable, value));
    }

    /// Gives the statements that `lower` emits as a block of their own.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let (outer, extent) = (mem::take(&mut self.frame.block), self.frame.extent);
        let result = lower(self)?;
        self.frame.extent = extent;
        Ok((mem::replace(&mut self.frame.block, outer), result))
    }

    /// Saves an expression in a temporary, so that later assignments cannot change its value.
    fn pin(&mut self, value: ExprId) -> ExprId {
        match *self.pool.kind(value) {
            ExprKind::Integer(_) | ExprKind::Literal(_) | ExprKind::Zero | ExprKind::Region(_) => {
                value
            }
            ExprKind::Read(variable) if self.pool.variables[variable].temporary => value,
            _ if self.pool.object_of(value).is_some() => value,
            _ => {
                let kept = self.pool.temporary("value", self.pool.ty(value));
                self.assign(kept, value);
                self.pool.read(kept)
            }
        }
    }

    fn pin_lowered(&mut self, lowered: Lowered) -> Lowered {
        match lowered {
            Lowered::Nothing => Lowered::Nothing,
            Lowered::Value(value) => Lowered::Value(self.pin(value)),
            Lowered::Pointer(mut pointer) => {
                pointer.region = self.pin(pointer.region);
                for term in &mut pointer.offset.terms {
                    term.index = self.pin(term.index);
                }
                Lowered::Pointer(pointer)
            }
        }
    }

    fn site(&mut self, kind: SiteKind, extent: Extent) -> SiteId {
        self.pool.sites.add(Site::new(kind, extent))
    }

    fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        self.functions.len() - 1
    }
}

impl Lowered {
    fn value(self) -> ExprId {
        match self {
            Self::Value(value) => value,
            _ => unreachable!("the front end typed this as a value"),
        }
    }

    fn pointer(self) -> Pointer {
        match self {
            Self::Pointer(pointer) => pointer,
            _ => unreachable!("the front end typed this as a pointer"),
        }
    }
}
