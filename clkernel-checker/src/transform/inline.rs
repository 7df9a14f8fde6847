//! Replaces every call by the body of its function, so that later passes see one function.

use std::collections::HashMap;
use std::mem;

use clkernel_syntax::typed::Contraction;

use super::frame::Frame;
use crate::ir::{
    Block, ExprId, ExprKind, Function, Module, Pool, StatementKind, Substitution, Type, VariableId,
};

/// Leaves the module as it is, and gives false, if the kernel would have more than `limit` statements.
pub fn run(module: &mut Module, limit: usize) -> bool {
    if module.inlined_size() > limit as u64 {
        return false;
    }
    let entry = module.entry_id();
    let mut inliner = Inliner {
        functions: &module.functions,
        pool: &mut module.pool,
        failed: false,
    };
    let mut body = module.functions[entry].body.clone();
    let place = Place {
        contraction: module.functions[entry].contraction,
        in_loop: false,
    };
    inliner.block(&mut body, place);
    if inliner.failed {
        return false;
    }
    module.functions[entry].body = body;
    module.functions.drain(..entry);
    true
}

struct Inliner<'a> {
    functions: &'a [Function],
    pool: &'a mut Pool,
    /// Some call in a loop could not be given fresh variables.
    failed: bool,
}

#[derive(Clone, Copy)]
struct Place {
    contraction: Contraction,
    in_loop: bool,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block, place: Place) {
        for mut statement in mem::take(block) {
            let mut within = place;
            match &statement.kind {
                StatementKind::Call(result, callee, arguments) => {
                    self.call(&self.functions[*callee], arguments, *result, place, block);
                    continue;
                }
                StatementKind::Loop(_) => within.in_loop = true,
                StatementKind::Contract(contraction, _) => within.contraction = *contraction,
                _ => {}
            }
            for inner in statement.blocks_mut() {
                self.block(inner, within);
            }
            block.push(statement);
        }
    }

    fn call(
        &mut self,
        callee: &Function,
        arguments: &[ExprId],
        result: Option<VariableId>,
        place: Place,
        out: &mut Block,
    ) {
        let (mut frame, extent) = (Frame::all_but(&[]), callee.extent);
        let mut handles = HashMap::new();
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            if matches!(self.pool.ty(argument), Type::Image(..) | Type::Sampler) {
                handles.insert(parameter, argument);
            } else {
                let copy = frame.variable(parameter, self.pool);
                out.push(StatementKind::assign(copy, argument).at(extent));
            }
        }
        let whole = [StatementKind::Labelled(callee.body.clone(), callee.exit).at(extent)];
        let mut body = self.pool.copy_block(
            &whole,
            &mut Call {
                frame: &mut frame,
                handles,
            },
        );
        let returned = callee
            .result
            .map(|returned| frame.variable(returned, self.pool));
        if place.in_loop {
            let given = Vec::from_iter(
                callee
                    .parameters
                    .iter()
                    .map(|&id| frame.variable(id, self.pool)),
            );
            let clearing = frame.clearing(&given, &callee.body, extent, self.pool);
            self.failed |= clearing.is_none();
            out.extend(clearing.into_iter().flatten());
        }

        let contraction = callee.contraction;
        self.block(
            &mut body,
            Place {
                contraction,
                ..place
            },
        );
        if contraction == place.contraction {
            out.append(&mut body);
        } else {
            out.push(StatementKind::Contract(contraction, body).at(extent));
        }
        if let Some((result, returned)) = result.zip(returned) {
            out.push(StatementKind::assign(result, self.pool.read(returned)).at(extent));
        }
    }
}

/// Gives a callee's body fresh variables, and its caller's images and samplers, which no variable
/// may hold.
struct Call<'a> {
    frame: &'a mut Frame,
    handles: HashMap<VariableId, ExprId>,
}

impl Substitution for Call<'_> {
    fn variable(&mut self, variable: VariableId, pool: &mut Pool) -> VariableId {
        self.frame.variable(variable, pool)
    }

    fn expression(&mut self, original: ExprId, pool: &mut Pool) -> Option<ExprId> {
        let ExprKind::Read(variable) = pool.kind(original) else {
            return None;
        };
        let handle = pool.kind(*self.handles.get(variable)?).clone();
        Some(pool.add_for(original, handle))
    }
}
