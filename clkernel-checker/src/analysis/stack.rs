//! How much private memory a work-item needs. A CPU device keeps a whole group's on one stack.

use std::collections::HashSet;

use clkernel_syntax::typed::{AddressSpace, FunctionId, Program, Storage};

use super::Reach;
use crate::ir::{
    ExprKind, Function, Home, Module, Pool, Statement, StatementKind, Type, Variable, visit,
};

/// An optimiser keeps a smaller value in registers, unless its address is taken.
const LARGE: u64 = 256;

/// What a check adds to an access when nothing is optimised: its index and its condition.
const CHECK_BYTES: u64 = 16;

/// The private memory of a function and all that it calls.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// Inlining gives each call its own copy of what lies in memory, so this sums over every call.
    memory: u64,
    /// Calls reuse registers and their spill slots, so this follows the deepest chain of calls.
    registers: u64,
}

pub fn private_bytes(module: &Module, reach: &Reach) -> u64 {
    let mut frames: Vec<Frame> = Vec::new();
    for (id, function) in module.functions.iter().enumerate() {
        let mut estimate = Estimate {
            pool: &module.pool,
            optimized: module.kernel.optimized,
            has_barrier: reach.function(id).synchronizes_any(),
            frame: Frame::default(),
        };
        visit(&function.body, &mut |statement| {
            estimate.add_callee(statement, &frames);
        });
        estimate.add_variables(function);
        visit(&function.body, &mut |statement| {
            estimate.add_unnamed(statement);
        });
        frames.push(estimate.frame);
    }
    frames
        .last()
        .map_or(0, |frame| frame.memory.saturating_add(frame.registers))
}

struct Estimate<'a> {
    pool: &'a Pool,
    optimized: bool,
    /// Across a barrier, each work-item keeps its variables in memory.
    has_barrier: bool,
    frame: Frame,
}

impl Estimate<'_> {
    fn add_memory(&mut self, bytes: u64) {
        self.frame.memory = self.frame.memory.saturating_add(bytes);
    }

    fn add_callee(&mut self, statement: &Statement, frames: &[Frame]) {
        if let StatementKind::Call(_, callee, _) = statement.kind {
            let callee = frames[callee];
            self.add_memory(callee.memory);
            self.frame.registers = self.frame.registers.max(callee.registers);
        }
    }

    fn add_variables(&mut self, function: &Function) {
        let pool = self.pool;
        let mut variables = HashSet::new();
        variables.extend(function.parameters.iter().copied().chain(function.result));
        visit(&function.body, &mut |statement| {
            variables.extend(statement.assigned());
            for expression in statement.expressions() {
                pool.visit(expression, &mut |kind| match *kind {
                    ExprKind::Read(variable) => drop(variables.insert(variable)),
                    ExprKind::Region(object) => {
                        if let Home::Variable(variable, _) = pool.objects[object].home {
                            variables.insert(variable);
                        }
                    }
                    _ => {}
                });
            }
        });
        for variable in variables {
            if pool.variables[variable].space == AddressSpace::Private {
                self.add_variable(&pool.variables[variable]);
            }
        }
    }

    fn add_variable(&mut self, variable: &Variable) {
        let size = self.pool.types.size(variable.ty);
        let is_short_lived = variable.temporary && matches!(variable.ty, Type::Number(..));

        if variable.addressed || variable.volatile || size >= LARGE || !self.optimized {
            // Each work-item's copy is padded to the variable's alignment.
            let align = variable.align.unwrap_or(1);
            self.add_memory(size.max(align).max(self.pool.casts.raised_align));
        } else if !is_short_lived && self.has_barrier {
            self.add_memory(size);
        } else if !is_short_lived {
            self.frame.registers += size;
        }
    }

    /// Adds the objects that a compiler makes for a statement, which no variable names.
    fn add_unnamed(&mut self, statement: &Statement) {
        let pool = self.pool;
        if let StatementKind::Call(_, _, arguments) = &statement.kind {
            for &argument in arguments {
                self.add_copy(pool.ty(argument));
            }
        }
        // A call's result is built apart from its variable, and a failed load assigns a zero literal.
        if let StatementKind::Call(Some(result), ..) | StatementKind::Load(result, _) =
            statement.kind
        {
            self.add_copy(pool.variables[result].ty);
        }
        if statement.site().is_some() && !self.optimized {
            self.add_memory(CHECK_BYTES);
        }

        // The region of an access is printed as a plain pointer.
        let region = statement.access().map(|access| access.region);
        let mut pending = statement.expressions();
        pending.retain(|&expression| Some(expression) != region);
        while let Some(expression) = pending.pop() {
            let kind = pool.kind(expression);
            if !matches!(kind, ExprKind::Read(_) | ExprKind::Part(..)) {
                self.add_copy(pool.ty(expression));
            }
            pending.extend(kind.operands());
        }
    }

    fn add_copy(&mut self, ty: Type) {
        let size = self.pool.types.size(ty);
        // A scalar needs no object, and an array is cleared in place.
        let is_object = !matches!(ty, Type::Number(_, 1) | Type::Array(..));
        if is_object && (size >= LARGE || !self.optimized) {
            self.add_memory(size);
        }
    }
}

/// A rougher estimate for a kernel that cannot be lowered: each variable that lies within the
/// text of a function that it reaches, once.
pub fn declared_bytes(program: &Program, kernel: FunctionId) -> u64 {
    let mut variables = Vec::new();
    for function in program.reached(kernel) {
        let function = &program.functions[function];
        variables.extend(&function.parameters);
        declarations(function.body.as_deref().unwrap_or_default(), &mut variables);
    }

    let variables = variables
        .into_iter()
        .map(|variable| &program.variables[variable]);
    let private = variables.filter(|variable| {
        variable.storage != Storage::Static && variable.ty.space() == AddressSpace::Private
    });
    let layouts = private.filter_map(|variable| program.types.layout(variable.ty));
    layouts.fold(0, |sum: u64, layout| sum.saturating_add(layout.size))
}

fn declarations(
    block: &[clkernel_syntax::typed::Statement],
    found: &mut Vec<clkernel_syntax::typed::VariableId>,
) {
    use clkernel_syntax::typed::StatementKind as Kind;
    for statement in block {
        match &statement.kind {
            Kind::Declare(variable) => found.push(*variable),
            Kind::Block(body) | Kind::Switch { body, .. } => declarations(body, found),
            Kind::Loop(repeat) => declarations(&repeat.body, found),
            Kind::If { arms, otherwise } => {
                for body in arms.iter().map(|arm| &arm.1).chain([otherwise]) {
                    declarations(body, found);
                }
            }
            _ => {}
        }
    }
}
