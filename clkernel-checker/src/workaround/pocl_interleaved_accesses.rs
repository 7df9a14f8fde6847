//! PoCL 3.1 and 7.1 can reorder a work-item's own accesses, as in `x[2 * i + 1] = a; x[j] ^= b;
//! x[2 * i] = c;`.
//!
//! They tell LLVM that the loop over work-items carries no dependence. Its vectoriser then finds none
//! within one work-item either, and moves accesses with a short stride together past any others. So a
//! kernel in which that could matter is kept from the vectoriser.

use std::collections::HashMap;
use std::mem;

use clkernel_syntax::builtins::Query;

use super::empty_asm::empty_asm;
use crate::analysis::{Affine, is_private};
use crate::ir::{Block, ExprId, ExprKind, Module, ObjectId, StatementKind, VariableId, visit};
use crate::safeguard::Context;
use crate::transform::flatten;

/// The longest stride, in elements, at which LLVM interleaves accesses.
const LONGEST_STRIDE: f64 = 8.0;

struct Touch {
    /// `None` if it may be any.
    object: Option<ObjectId>,
    offset: Option<Affine>,
    bytes: i128,
    writes: bool,
    is_strided: bool,
}

pub fn run(module: &mut Module, _: &mut Context) {
    if !between_barriers(module)
        .iter()
        .any(|touches| is_exposed(touches))
    {
        return;
    }
    let Module {
        functions, pool, ..
    } = module;
    let mut blocks: Vec<&mut Block> = functions.iter_mut().map(|it| &mut it.body).collect();
    while let Some(block) = blocks.pop() {
        for statement in mem::take(block) {
            if matches!(&statement.kind, StatementKind::Store(access, _) if !is_private(access, pool))
            {
                block.push(empty_asm(pool).at(statement.extent));
            }
            block.push(statement);
        }
        blocks.extend(block.iter_mut().flat_map(|it| it.blocks_mut()));
    }
}

/// Whether a store is followed by an access that may overlap it, and one of the two could be moved.
fn is_exposed(touches: &[Touch]) -> bool {
    let mut stores = touches.iter().enumerate().filter(|touch| touch.1.writes);
    touches.iter().any(|touch| touch.is_strided)
        && stores.any(|(place, store)| {
            let mut later = touches[place + 1..].iter();
            later.any(|later| (store.is_strided || later.is_strided) && store.may_overlap(later))
        })
}

impl Touch {
    fn may_overlap(&self, other: &Self) -> bool {
        let Some((own, others)) = self.object.zip(other.object) else {
            return true;
        };
        let offsets = self.offset.as_ref().zip(other.offset.as_ref());
        let distance = offsets.and_then(|(from, to)| to.minus(from)?.as_constant());
        own == others && distance.is_none_or(|bytes| -other.bytes < bytes && bytes < self.bytes)
    }
}

/// The accesses to shared memory in their order, as they are once calls and short loops are written out.
fn between_barriers(module: &Module) -> Vec<Vec<Touch>> {
    let Some((module, mut found)) = flatten(module) else {
        return Vec::new();
    };
    let ids =
        [Query::GlobalId, Query::LocalId].map(|id| [0, 1, 2].map(|d| found.values.query(id, d)));
    let slopes = Vec::from_iter(ids.as_flattened().iter().map(|&id| found.values.slopes(id)));

    let pool = &module.pool;
    let mut pointers: HashMap<VariableId, Option<ObjectId>> = HashMap::new();
    let object_of = |region: ExprId, pointers: &HashMap<_, _>| match pool.kind(region) {
        ExprKind::Read(variable) => pointers.get(variable).copied().flatten(),
        _ => pool.object_of(region),
    };
    let (mut phases, mut touches) = (Vec::new(), Vec::new());
    visit(
        &module.entry().body,
        &mut |statement| match &statement.kind {
            StatementKind::Barrier(_) => phases.push(mem::take(&mut touches)),
            StatementKind::Assign(variable, _, value) => {
                let object = object_of(*value, &pointers);
                let known = pointers.entry(*variable).or_insert(object);
                *known = known.filter(|_| *known == object);
            }
            StatementKind::Load(_, access) | StatementKind::Store(access, _)
                if !is_private(access, pool) =>
            {
                let (offset, bytes) = (found.offsets.get(&access.site), access.extent as f64);
                let mut strides = offset
                    .into_iter()
                    .flat_map(|it| slopes.iter().map(|by| it.slope(by).abs()));
                touches.push(Touch {
                    object: object_of(access.region, &pointers),
                    offset: offset.cloned(),
                    bytes: access.extent.into(),
                    writes: access.writes,
                    is_strided: strides
                        .any(|stride| bytes < stride && stride <= LONGEST_STRIDE * bytes),
                });
            }
            _ => {}
        },
    );
    phases.push(touches);
    phases
}
