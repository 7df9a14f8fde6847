//! PoCL 3.1 and 7.1 can reorder a work-item's own accesses, as in `x[2 * i + 1] = a; x[j] ^= b;
//! x[2 * i] = c;`.
//!
//! They tell LLVM that the loop over work-items carries no dependence. Its vectoriser then finds none
//! within one work-item either, and moves accesses with a short stride together past any others. So a
//! kernel in which that could matter is kept from the vectoriser.

use std::collections::{HashMap, HashSet};
use std::mem;

use clkernel_syntax::builtins::Query;

use super::empty_asm::empty_asm;
use crate::analysis::{Affine, is_private};
use crate::ir::{
    Access, Block, ExprId, ExprKind, Module, ObjectId, Pool, SiteId, Statement, StatementKind,
    VariableId, visit,
};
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
    let mut slopes = Vec::new();
    for (query, dimension) in (0..3).flat_map(|d| [(Query::GlobalId, d), (Query::LocalId, d)]) {
        let id = found.values.query(query, dimension);
        slopes.push(found.values.slopes(id));
    }
    let mut walk = Walk {
        pool: &module.pool,
        offsets: &found.offsets,
        slopes,
        pointers: HashMap::new(),
        untraced: HashSet::new(),
    };
    let (mut phases, mut touches) = (Vec::new(), Vec::new());
    visit(
        &module.entry().body,
        &mut |statement| match statement.is_barrier() {
            true => phases.push(mem::take(&mut touches)),
            false => touches.extend(walk.statement(statement)),
        },
    );
    phases.push(touches);
    phases
}

struct Walk<'a> {
    pool: &'a Pool,
    offsets: &'a HashMap<SiteId, Affine>,
    /// For each id, how the offsets' unknowns change with it.
    slopes: Vec<Vec<f64>>,
    /// The objects of the variables that hold a region.
    pointers: HashMap<VariableId, Option<ObjectId>>,
    /// The variables whose values came through a struct, a vector or private memory. LLVM follows
    /// those, and `offsets` does not.
    untraced: HashSet<VariableId>,
}

impl Walk<'_> {
    fn statement(&mut self, statement: &Statement) -> Option<Touch> {
        match &statement.kind {
            StatementKind::Assign(variable, _, value) => {
                let object = self.object(*value);
                let known = self.pointers.entry(*variable).or_insert(object);
                *known = object.filter(|_| *known == object);
                self.untraced
                    .extend(self.is_untraced(*value).then_some(*variable));
                None
            }
            StatementKind::Load(variable, access) if is_private(access, self.pool) => {
                self.untraced.insert(*variable);
                None
            }
            StatementKind::Load(_, access) | StatementKind::Store(access, _) => {
                (!is_private(access, self.pool)).then(|| self.touch(access))
            }
            _ => None,
        }
    }

    fn touch(&self, access: &Access) -> Touch {
        let (offset, bytes) = (self.offsets.get(&access.site), access.extent as f64);
        let is_short = |stride: f64| bytes < stride && stride <= LONGEST_STRIDE * bytes;
        let has_short_stride = |offset: &Affine| {
            self.slopes
                .iter()
                .any(|by| is_short(offset.slope(by).abs()))
        };
        let mut indices = access.offset.terms.iter().map(|term| term.index);
        Touch {
            object: self.object(access.region),
            offset: offset.cloned(),
            bytes: access.extent.into(),
            writes: access.writes,
            is_strided: offset.is_none_or(has_short_stride)
                || indices.any(|it| self.is_untraced(it)),
        }
    }

    fn object(&self, region: ExprId) -> Option<ObjectId> {
        match self.pool.kind(region) {
            ExprKind::Read(variable) => *self.pointers.get(variable)?,
            _ => self.pool.object_of(region),
        }
    }

    fn is_untraced(&self, value: ExprId) -> bool {
        self.pool.any(value, |kind| match kind {
            ExprKind::Read(variable) => self.untraced.contains(variable),
            other => matches!(other, ExprKind::Part(..)),
        })
    }
}
