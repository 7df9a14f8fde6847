//! Clears local memory before the kernel's body, unless the body itself fills it first.

pub mod filled;

use std::collections::HashSet;

use clkernel_syntax::typed::{AddressSpace, BinaryOp, Extent, Unroll};

use super::Context;
use crate::ir::{
    Access, Block, Clearing, ExprId, ExprKind, Loop, Module, ObjectId, Offset, Pool, RegionPart,
    Site, SiteKind, StatementKind, Type, visit,
};
use crate::variant::Safeguard;

pub fn run(module: &mut Module, context: &mut Context) {
    if !context.variant.has(Safeguard::Zeroing) {
        let variables = module.pool.variables.iter_mut();
        return variables.for_each(|variable| variable.clearing = Clearing::Never);
    }
    let prologue = clear_local_memory(module, context);
    // Each store's loop ends at the object's own length.
    visit(&prologue, &mut |statement| {
        context
            .clearances
            .grant_proved(statement, module.entry_id(), None);
    });
    module.start_with(prologue);
}

fn clear_local_memory(module: &mut Module, context: &Context) -> Block {
    let extent = module.entry().extent;
    let (mut always, mut sometimes, mut tests) = (Block::new(), Block::new(), Vec::new());
    for object in local_objects(module) {
        let own = filled::tests(module, &context.reach, object);
        let out = match &own {
            Some(tests) if tests.is_empty() => continue,
            Some(_) => &mut sometimes,
            None => &mut always,
        };
        clear(
            object,
            context.variant.driver.cpu,
            &mut module.pool,
            extent,
            out,
        );
        tests.extend(own.into_iter().flatten());
    }

    let pool = &mut module.pool;
    if !always.is_empty() {
        always.push(StatementKind::barrier().at(extent));
    } else if !sometimes.is_empty() {
        sometimes.push(StatementKind::barrier().at(extent));
    }
    let all_filled = (tests.into_iter()).reduce(|a, b| pool.binary(BinaryOp::And, a, b));
    if let Some(all_filled) = all_filled {
        let needed = pool.not(all_filled);
        always.insert(
            0,
            StatementKind::If(needed, sometimes, Block::new()).at(extent),
        );
    }
    always
}

/// The local memory that the kernel mentions.
fn local_objects(module: &Module) -> Vec<ObjectId> {
    let pool = &module.pool;
    let mut used = HashSet::new();
    module.visit_expressions(|kind| {
        if let ExprKind::Region(object) = kind {
            used.insert(*object);
        }
    });
    let objects = pool.objects.iter();
    let local =
        objects.filter(|(id, object)| object.space == AddressSpace::Local && used.contains(id));
    local.map(|(id, _)| id).collect()
}

/// The work-items of a GPU share the work. On a CPU the first one does it all.
fn clear(object: ObjectId, alone: bool, pool: &mut Pool, extent: Extent, out: &mut Block) {
    let id = pool.local_linear_id();
    let id = pool.convert(id, Type::UINT);
    if alone {
        let (first, stride) = (pool.zero(Type::UINT), pool.integer(1, Type::UINT));
        let clear_all = clear_every(object, first, stride, None, pool, extent);
        let is_first = pool.not(id);
        out.push(StatementKind::If(is_first, clear_all, Block::new()).at(extent));
    } else {
        let items = pool.work_group_items();
        let stride = pool.convert(items, Type::UINT);
        // Unrolling would first divide to count the iterations, which are few.
        out.extend(clear_every(
            object,
            id,
            stride,
            Some(Unroll::By(1)),
            pool,
            extent,
        ));
    }
}

fn clear_every(
    object: ObjectId,
    first: ExprId,
    stride: ExprId,
    unroll: Option<Unroll>,
    pool: &mut Pool,
    extent: Extent,
) -> Block {
    let counter = pool.variable("cleared", Type::UINT);
    let index = pool.read(counter);
    let (access, count) = element(object, index, pool, extent);

    let (exit, next) = (pool.label(), pool.label());
    let count = pool.convert(count, Type::UINT);
    let done = pool.binary(BinaryOp::GreaterEqual, index, count);
    let zero = pool.zero(access.ty);
    let following = pool.binary(BinaryOp::Add, index, stride);
    let repeat = Loop {
        body: vec![
            StatementKind::exit_if(done, exit, extent).at(extent),
            StatementKind::Store(access, zero).at(extent),
        ],
        next,
        step: vec![StatementKind::assign(counter, following).at(extent)],
        exit,
        unroll,
    };
    vec![
        StatementKind::assign(counter, first).at(extent),
        StatementKind::Loop(repeat.into()).at(extent),
    ]
}

/// A store to one of an object's elements, and how many there are.
fn element(object: ObjectId, index: ExprId, pool: &mut Pool, extent: Extent) -> (Access, ExprId) {
    let ty = match pool.types.innermost(pool.objects[object].ty) {
        // A `half` cannot be stored without an extension, and a struct's gaps would stay as they are.
        ty @ Type::Number(scalar, lanes)
            if scalar != clkernel_syntax::Scalar::Half && lanes != 3 =>
        {
            ty
        }
        _ => Type::BYTE,
    };
    let size = pool.types.size(ty);
    let region = pool.region(object);
    let count = pool.add(
        ExprKind::RegionPart(RegionPart::Readable(size), region),
        Type::ULONG,
    );

    let kind = SiteKind::Memory;
    let access = Access {
        site: pool.sites.add(Site::new(kind, extent)),
        region,
        offset: Offset::of(index, size),
        ty,
        path: Vec::new(),
        extent: size,
        align: size,
        writes: true,
        volatile: false,
        steps_in_bytes: false,
    };
    (access, count)
}
