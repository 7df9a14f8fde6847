//! Makes one thread do the work of several work-items, which are called its lanes.
//!
//! The lanes' statements are interleaved, so that a loop stays one loop, what they have in common is
//! done once, and their accesses stand side by side.

mod guards;
mod ids;
mod interleave;
mod variance;

use std::mem;

use clkernel_syntax::builtins::Group;
use clkernel_syntax::typed::{BinaryOp, Extent, Unroll};

use super::frame::Frame;
use super::rounding::vary_copies;
use crate::analysis::{Reach, Segments, divergent_decisions, observes_work_group};
use crate::ir::{
    Block, Effect, ExprKind, Label, Loop, Module, Parameter, Pool, Statement, StatementKind,
    Substitution, Type, VariableId, assigned_within, visit_mut,
};
use crate::transformation::{Grouping, Mapping, Transformation};
use ids::Ids;
use variance::Variance;

/// Whether the work-items of a kernel without calls could be made the lanes of one thread.
pub fn is_possible(module: &Module, grouping: Grouping) -> bool {
    let reach = Reach::of(module);
    let is_grouped = grouping == Grouping::Shrunk;
    let votes = || {
        let segments = Segments::of(module, &reach, Group::WorkGroup);
        !divergent_decisions(module, Group::WorkGroup, &segments).is_empty()
    };
    module.functions.len() == 1
        && is_grouped == observes_work_group(module, &reach)
        && !depends_on_schedule(module)
        && !(is_grouped && votes())
}

/// Whether the order in which work-items run, or their sub-groups, could show in the results.
fn depends_on_schedule(module: &Module) -> bool {
    let mut read = std::collections::HashSet::new();
    let mut asks_for_sub_group = false;
    module.visit_expressions(|kind| match *kind {
        ExprKind::Read(variable) => drop(read.insert(variable)),
        ExprKind::Query(query, _) => asks_for_sub_group |= !ids::can_answer(query),
        _ => {}
    });
    asks_for_sub_group
        || module.any(|statement| match (&statement.kind, statement.effect()) {
            (StatementKind::Builtin(call), Some(Effect::Atomic(_))) => {
                !super::commutes(&call.name)
                    || call.result.is_some_and(|result| read.contains(&result))
            }
            (_, Some(Effect::Together(_) | Effect::Fence)) => true,
            (StatementKind::Builtin(call), Some(Effect::Other)) => {
                call.name == "printf" || call.name.contains("sub_group")
            }
            _ => {
                statement.group() == Some(Group::SubGroup)
                    || statement.access().is_some_and(|access| {
                        access.volatile && !super::is_table(access.region, &module.pool)
                    })
            }
        })
}

/// Gives `None` if the kernel cannot be coarsened so.
pub fn run(module: &mut Module, mapping: &Mapping, transformation: &Transformation) -> Option<()> {
    is_possible(module, mapping.grouping).then_some(())?;
    let shared = localize_parameters(module);
    let (extent, exit) = (module.entry().extent, module.entry().exit);
    let body = mem::take(&mut module.functions[0].body);
    let pool = &mut module.pool;

    let ids = Ids::new(mapping, transformation, pool)?;
    let mut item = ids.range_tests(exit, extent, pool);
    item.append(&mut ids.answer_queries(&body, pool));

    let mut thread = ids.of_first_lane(extent, pool);
    let (done, apart) = (pool.label(), pool.label());
    let mut together = retarget(&item, exit, done, pool);
    let speculates = mapping.grouping != Grouping::Shrunk && mapping.lanes() > 1;
    if speculates {
        let variance = Variance::of(&together, &ids, None, pool);
        together = guards::speculate(together, done, apart, &variance, pool);
    }
    guards::isolate_tails(&mut together, done, pool);
    let together = [StatementKind::Labelled(together, done).at(extent)];
    let variance = Variance::of(&together, &ids, Some(apart), pool);

    let mut fast = interleave::run(&together, &ids, &variance, extent, pool)?;
    fast.push(StatementKind::Exit(exit).at(extent));
    thread.push(StatementKind::Labelled(fast, apart).at(extent));
    if speculates {
        thread.extend(one_by_one(&item, exit, &ids, &shared, extent, pool)?);
    }
    module.functions[0].body = thread;

    let attributes = &mut module.kernel.attributes;
    attributes.size_hint = None;
    attributes.required_size = (attributes.required_size).and_then(|size| mapping.threads(size));
    Some(())
}

/// Gives the body its own copy of each parameter that it changes. Returns all value parameters,
/// which every lane can then share.
fn localize_parameters(module: &mut Module) -> Vec<VariableId> {
    let value = |parameter: &Parameter| match parameter {
        Parameter::Value(variable) => Some(*variable),
        Parameter::Memory(_) => None,
    };
    let parameters: Vec<_> = module.kernel.parameters.iter().filter_map(value).collect();
    let (function, pool) = (&mut module.functions[0], &mut module.pool);
    let assigned = assigned_within(&function.body);

    let mut frame = Frame::only(
        parameters
            .iter()
            .copied()
            .filter(|id| assigned.contains_key(id) || pool.variables[*id].addressed),
    );
    let mut body = Block::new();
    for &parameter in &parameters {
        let copy = frame.variable(parameter, pool);
        if copy != parameter {
            body.push(StatementKind::assign(copy, pool.read(parameter)).at(function.extent));
        }
    }
    body.extend(pool.copy_block(&function.body, &mut frame));
    function.body = body;
    parameters
}

/// A copy of a block in which the jumps to `from` go to `to`.
fn retarget(block: &[Statement], from: Label, to: Label, pool: &mut Pool) -> Block {
    let mut copy = pool.copy_block(block, &mut Frame::only([]));
    visit_mut(&mut copy, &mut |statement| {
        statement.map_labels(|label| if label == from { to } else { label })
    });
    copy
}

/// The path of a thread whose lanes disagree at a guard: loops that do one lane after another.
fn one_by_one(
    item: &[Statement],
    exit: Label,
    ids: &Ids,
    shared: &[VariableId],
    extent: Extent,
    pool: &mut Pool,
) -> Option<Block> {
    let counters = [0, 1, 2].map(|_| pool.variable("lane", Type::INT));
    let mut frame = Frame::all_but(shared);
    let mut body = Block::new();
    for (dimension, counter) in counters.into_iter().enumerate() {
        let lane = pool.read(counter);
        let id = ids.of_lane(dimension, lane, pool);
        body.push(
            StatementKind::assign(frame.variable(ids.variables[dimension], pool), id).at(extent),
        );
    }
    let own = ids.variables.map(|variable| frame.variable(variable, pool));
    frame.work_item = Some(ids.global_ids(own, pool));

    let whole = [StatementKind::Labelled(item.to_vec(), exit).at(extent)];
    let copy = pool.copy_block(&whole, &mut frame);
    body.extend(frame.clearing(&own, item, extent, pool)?);
    let [x, y, z] = own.map(|id| pool.read(id));
    let plane = pool.binary(BinaryOp::BitXor, x, y);
    let lane = pool.binary(BinaryOp::BitXor, plane, z);
    body.extend(vary_copies(&copy, pool.convert(lane, Type::UINT), pool));

    for (counter, factor) in counters.into_iter().zip(ids.factors) {
        if factor > 1 {
            body = vec![counted_loop(counter, factor, body, extent, pool)];
        }
        body.insert(
            0,
            StatementKind::assign(counter, pool.zero(Type::INT)).at(extent),
        );
    }
    Some(body)
}

fn counted_loop(
    counter: VariableId,
    trips: u8,
    mut body: Block,
    extent: Extent,
    pool: &mut Pool,
) -> Statement {
    let (exit, next, count) = (pool.label(), pool.label(), pool.read(counter));
    let goes_on = pool.binary_with(BinaryOp::Less, count, trips.into());
    body.insert(
        0,
        StatementKind::exit_if(pool.not(goes_on), exit, extent).at(extent),
    );
    let step = vec![StatementKind::assign(counter, pool.plus(count, 1)).at(extent)];
    let unroll = Some(Unroll::By(1));
    StatementKind::Loop(Box::new(Loop {
        body,
        next,
        step,
        exit,
        unroll,
    }))
    .at(extent)
}
