//! Keeps an element that a loop loads and stores in each iteration in a variable, as in
//! `c[i] += a[j] * b[j]`. It is loaded before the loop and stored after it.
//!
//! Buffers do not overlap, so only accesses to the same object could see the difference.

use std::collections::HashMap;

use clkernel_syntax::typed::AddressSpace;

use super::frame::Frame;
use crate::analysis::entry_test;
use crate::ir::{
    Access, Block, Loop, Module, Pool, Statement, StatementKind, VariableId, assigned_within,
    outward_jumps, visit,
};

/// Tells whether it has changed anything.
pub fn run(module: &mut Module) -> bool {
    let bodies = module
        .functions
        .iter_mut()
        .map(|function| &mut function.body);
    bodies.fold(false, |changed, body| {
        block(body, &mut module.pool) | changed
    })
}

fn block(statements: &mut Block, pool: &mut Pool) -> bool {
    let mut changed = false;
    for statement in statements {
        for inner in statement.blocks_mut() {
            changed |= block(inner, pool);
        }
        changed |= promote(statement, pool).is_some();
    }
    changed
}

fn promote(statement: &mut Statement, pool: &mut Pool) -> Option<()> {
    let (extent, assigned) = (
        statement.extent,
        assigned_within(std::slice::from_ref(statement)),
    );
    let StatementKind::Loop(repeat) = &mut statement.kind else {
        return None;
    };
    let runs = entry_test(repeat, pool)?;
    // Each iteration must then make all of the accesses in the body's own block.
    outward_jumps(&repeat.body[1..]).is_empty().then_some(())?;

    let (mut before, mut after) = (Block::new(), Block::new());
    for place in 1..repeat.body.len() {
        let Some(store) = accumulated(repeat, place, &assigned, pool) else {
            continue;
        };
        let StatementKind::Load(result, load) = repeat.body[place].kind.clone() else {
            continue;
        };
        let sum = pool.variable("sum", pool.variables[result].ty);
        replace_accesses(repeat, &load, sum, pool);
        before.push(StatementKind::Load(sum, load).at(repeat.body[place].extent));
        after.push(StatementKind::Store(store, pool.read(sum)).at(repeat.body[place].extent));
    }
    before.first()?;

    let runs = pool.copy_expression(runs, &mut Frame::only([]));
    let all = [before, vec![statement.clone()], after].concat();
    *statement = StatementKind::If(runs, all, Block::new()).at(extent);
    Some(())
}

/// The last store to what the statement at `place` loads, if that element can stay in a variable.
fn accumulated(
    repeat: &Loop,
    place: usize,
    assigned: &HashMap<VariableId, usize>,
    pool: &Pool,
) -> Option<Access> {
    let StatementKind::Load(_, load) = &repeat.body[place].kind else {
        return None;
    };
    let object = pool
        .object_of(load.region)
        .filter(|&object| pool.objects[object].space != AddressSpace::Private)?;
    let mut reads = repeat.body[place]
        .expressions()
        .into_iter()
        .flat_map(|id| pool.reads(id));
    if reads.any(|id| assigned.contains_key(&id) || pool.variables[id].addressed) {
        return None;
    }

    let (mut accesses, mut is_orderly) = (0, true);
    for block in [&repeat.body, &repeat.step] {
        visit(block, &mut |inner| {
            is_orderly &= inner.group().is_none()
                && !inner.communicates()
                && !matches!(inner.kind, StatementKind::Call(..));
            let origin = inner.access().map(|access| pool.object_of(access.region));
            accesses += usize::from(
                origin.is_some_and(|origin| origin.is_none_or(|origin| origin == object)),
            );
        });
    }
    let same: Vec<&Access> = repeat.body[place..]
        .iter()
        .filter_map(|each| same_element(each, load, pool))
        .collect();
    let store = same.iter().rfind(|access| access.writes)?;
    (is_orderly && same.len() == accesses).then(|| (*store).clone())
}

fn same_element<'a>(statement: &'a Statement, first: &Access, pool: &Pool) -> Option<&'a Access> {
    let (StatementKind::Load(_, access) | StatementKind::Store(access, _)) = &statement.kind else {
        return None;
    };
    let (a, b) = (&access.offset, &first.offset);
    let mut terms = a.terms.iter().zip(&b.terms);
    let is_same = pool.is_same(access.region, first.region)
        && (access.ty, &access.path, a.constant, a.terms.len())
            == (first.ty, &first.path, b.constant, b.terms.len())
        && terms.all(|(a, b)| a.stride == b.stride && pool.is_same(a.index, b.index));
    is_same.then_some(access)
}

fn replace_accesses(repeat: &mut Loop, first: &Access, sum: VariableId, pool: &mut Pool) {
    for statement in &mut repeat.body {
        statement.kind = match statement.kind {
            _ if same_element(statement, first, pool).is_none() => continue,
            StatementKind::Load(result, _) => StatementKind::assign(result, pool.read(sum)),
            StatementKind::Store(_, value) => StatementKind::assign(sum, value),
            _ => continue,
        };
    }
}
