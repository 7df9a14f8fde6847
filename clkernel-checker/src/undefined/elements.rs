//! Finds uses of what nothing has set in arrays, and in local and private memory.
//!
//! Such memory is cut into cells, and a table for each address space has an entry for each cell.

use std::collections::HashMap;

use clkernel_syntax::typed::{AddressSpace, BinaryOp};

use super::shared::SharedArray;
use super::tracker::{self, Subject};
use crate::analysis::{Origins, stack};
use crate::ir::{ExprId, ExprKind, Home, Module, ObjectId, Pool, SiteId, Type};
use crate::safeguard::{Context, zeroing};

/// The most entries in each table. What lies beyond an object's share counts as set.
const LOCAL_CELLS: u64 = 2048;
const PRIVATE_CELLS: u64 = 256;

/// The local memory that every full-profile device has, less some for votes and alignment.
const LOCAL_BYTES: u64 = 31 << 10;

/// The cells that are kept for an argument, whose length only the launch knows.
const ARGUMENT_CELLS: u64 = 1024;

/// Memory that one store covers more cells of is not followed.
const CELLS_PER_STORE: u64 = 256;

/// The private memory that a work-item may gain, beyond a quarter of its own. The host leaves
/// that much of a CPU's stack unused.
const SPARE_BYTES: u64 = 512;

pub struct Cells {
    pub tables: Vec<Table>,
    /// The objects that each access may reach, where that is known.
    pub origins: HashMap<SiteId, Vec<ObjectId>>,
}

/// An entry is 0 if its cell was never set, and else the complement of its shadow. A table of bytes
/// has no room for a shadow, so it has 0 for any.
pub struct Table {
    pub space: AddressSpace,
    pub entries: SharedArray,
    pub cell_bytes: u64,
    pub shares: Vec<Share>,
}

/// The entries for the first cells of one object.
pub struct Share {
    pub object: ObjectId,
    pub first: u64,
    pub cells: u64,
    /// If this holds, the group fills the object before anything reads it.
    pub is_filled: Option<ExprId>,
}

pub fn run(module: &mut Module, context: &mut Context) {
    let before = stack::private_bytes(module, &context.reach);
    for private_cells in [PRIVATE_CELLS, 0] {
        let mut tracked = module.clone();
        let budgets = [
            (AddressSpace::Local, local_cells(&module.pool)),
            (AddressSpace::Private, private_cells),
        ];
        let cells = Cells {
            origins: origins(module, context),
            tables: (budgets.into_iter())
                .filter_map(|(space, budget)| table(&mut tracked, context, space, budget))
                .collect(),
        };
        if tracker::track(&mut tracked, Subject::Elements(&cells)).is_empty() {
            return;
        }
        let after = stack::private_bytes(&tracked, &context.reach);
        if !context.variant.driver.cpu || after <= before + SPARE_BYTES.max(before / 4) {
            *module = tracked;
            return;
        }
    }
}

/// A kernel whose own variables pass a device's local memory may not even build.
fn local_cells(pool: &Pool) -> u64 {
    let objects = pool.objects.iter();
    let local = objects.filter(|(_, object)| object.space == AddressSpace::Local);
    let taken: u64 = local.filter_map(|(id, _)| pool.fixed_bytes(id)).sum();
    LOCAL_CELLS.min(LOCAL_BYTES.saturating_sub(taken) / pool.types.size(Type::UINT))
}

/// Whether the pass could find anything.
pub fn applies(module: &Module) -> bool {
    let pool = &module.pool;
    let mut variables = pool.variables.iter();
    pool.objects.iter().any(|(id, _)| starts_unset(id, pool))
        || variables.any(|(_, it)| it.unset.is_some() && !matches!(it.ty, Type::Number(..)))
}

fn starts_unset(object: ObjectId, pool: &Pool) -> bool {
    let object = &pool.objects[object];
    match &object.home {
        Home::Argument(_) => object.space == AddressSpace::Local,
        Home::Variable(variable, _) => {
            let declared = &pool.variables[*variable];
            declared.unset.is_some() && !pool.types.is_sealed(declared.ty)
        }
        Home::Member => false,
    }
}

fn origins(module: &Module, context: &Context) -> HashMap<SiteId, Vec<ObjectId>> {
    let mut origins = HashMap::new();
    module.visit(|statement| {
        if let Some(access) = statement.access()
            && let Origins::Objects(objects) = context.proof.origins(access.site)
        {
            origins.insert(access.site, objects.clone());
        }
    });
    origins
}

fn table(
    module: &mut Module,
    context: &Context,
    space: AddressSpace,
    budget: u64,
) -> Option<Table> {
    let pool = &module.pool;
    let objects = pool.objects.iter().filter(|(_, it)| it.space == space);
    let mut objects: Vec<ObjectId> = (objects.map(|(id, _)| id))
        .filter(|&id| starts_unset(id, pool))
        .collect();
    objects.sort_by_key(|&id| pool.fixed_bytes(id).unwrap_or(u64::MAX));
    let cell_bytes = cell_bytes(module, space, &objects)?;

    let (mut shares, mut first) = (Vec::new(), 0);
    for (done, &object) in objects.iter().enumerate() {
        let bytes = module.pool.fixed_bytes(object);
        let wanted = bytes.map_or(ARGUMENT_CELLS, |bytes| bytes.div_ceil(cell_bytes));
        let cells = wanted.min((budget - first) / (objects.len() - done) as u64);
        let is_filled = is_filled(module, context, object);
        if cells > 0 && is_filled.is_none_or(|test| module.pool.constant(test).is_none()) {
            shares.push(Share {
                object,
                first,
                cells,
                is_filled,
            });
            first += cells;
        }
    }
    let entry = match space {
        AddressSpace::Local => Type::UINT,
        _ => Type::BYTE,
    };
    (first > 0).then(|| Table {
        space,
        entries: SharedArray::add(module, space, entry, first),
        cell_bytes,
        shares,
    })
}

/// Every access starts at a multiple of this, so which cells it covers is known before it runs.
fn cell_bytes(module: &Module, space: AddressSpace, objects: &[ObjectId]) -> Option<u64> {
    let pool = &module.pool;
    let lane_align = |ty: Type| {
        (pool.types)
            .layout(pool.types.innermost(ty).with_lanes(1))
            .align
    };
    let aligns = objects.iter().map(|&id| lane_align(pool.objects[id].ty));
    let (mut least, mut widest_store) = (aligns.min()?, 0);
    module.visit(|statement| {
        if let Some(access) = statement.access()
            && pool.space_of(access.region).encloses(space)
        {
            least = least.min(access.align).min(lane_align(access.ty));
            if access.writes {
                let (part, _) = pool.types.follow(access.ty, &access.path);
                widest_store = widest_store.max(pool.types.size(part));
            }
        }
    });
    (widest_store / least <= CELLS_PER_STORE).then_some(least)
}

/// A test that any function can make, and under which the group fills this local memory first.
fn is_filled(module: &mut Module, context: &Context, object: ObjectId) -> Option<ExprId> {
    if module.pool.objects[object].space != AddressSpace::Local {
        return None;
    }
    let tests = zeroing::filled::tests(module, &context.reach, object)?;
    let has_helpers = module.functions.len() > 1;
    let pool = &mut module.pool;
    let all = (tests.into_iter()).reduce(|a, b| pool.binary(BinaryOp::And, a, b));
    let all = all.unwrap_or_else(|| pool.integer(1, Type::INT));
    let needs_kernel = pool.any(all, |kind| matches!(kind, ExprKind::Region(_)));
    (!needs_kernel || !has_helpers).then_some(all)
}
