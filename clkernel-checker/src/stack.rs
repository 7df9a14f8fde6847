//! How much private memory a work-item needs. A CPU device keeps a whole group's on one stack.

use std::collections::HashSet;

use clkernel_syntax::typed::{AddressSpace, FunctionId, Program, Storage};

use crate::ir::{ExprKind, Function, Home, Module, Pool, StatementKind, Type, visit};

/// Inlining gives each call its own copy of a variable. Small ones end up in registers.
const LARGE: u64 = 256;

#[derive(Clone, Copy, Default)]
struct Frame {
    /// Summed over every call.
    large: u64,
    /// Along the deepest chain of calls.
    small: u64,
}

pub fn private_bytes(module: &Module) -> u64 {
    let mut frames: Vec<Frame> = Vec::new();
    for function in &module.functions {
        let mut frame = own_frame(function, &module.pool);
        let mut deepest = 0;
        visit(&function.body, &mut |statement| {
            if let StatementKind::Call(_, callee, _) = statement.kind {
                frame.large = frame.large.saturating_add(frames[callee].large);
                deepest = deepest.max(frames[callee].small);
            }
        });
        frame.small += deepest;
        frames.push(frame);
    }
    frames
        .last()
        .map_or(0, |frame| frame.large.saturating_add(frame.small))
}

fn own_frame(function: &Function, pool: &Pool) -> Frame {
    let mut variables = HashSet::new();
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

    let mut frame = Frame::default();
    for variable in variables
        .into_iter()
        .map(|variable| &pool.variables[variable])
    {
        let in_register = variable.temporary && matches!(variable.ty, Type::Number(..));
        match pool.types.size(variable.ty) {
            _ if in_register || variable.space != AddressSpace::Private => {}
            size @ LARGE.. => frame.large = frame.large.saturating_add(size),
            size => frame.small += size,
        }
    }
    frame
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
