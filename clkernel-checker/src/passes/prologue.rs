//! What a kernel does before its body: padding leaves, and local memory is cleared.

use std::collections::HashSet;

use clkernel_syntax::builtins::{Group, Query};
use clkernel_syntax::typed::{AddressSpace, BinaryOp, Extent, Unroll};

use super::Policy;
use crate::Safeguard;
use crate::ir::{
    Access, Block, Builtin, Effect, ExprId, ExprKind, Label, Loop, Module, ObjectId, Offset,
    Operand, Pool, RegionPart, Site, SiteKind, Statement, StatementKind, Type,
};

pub fn insert(module: &mut Module, policy: Policy) {
    let (extent, exit) = (module.entry().extent, module.entry().exit);
    let mut prologue = Block::new();

    if policy.variant.padded {
        let pool = &mut module.pool;
        prologue = leave_if_padding(pool, exit, extent);
        if policy.variant.edges_apart {
            let at_edge = is_edge_group(pool);
            prologue = vec![StatementKind::If(at_edge, prologue, Block::new()).at(extent)];
        }
    }
    if policy.variant.has(Safeguard::Zeroing) {
        let objects = local_objects(module);
        for &object in &objects {
            clear(
                object,
                policy.variant.cpu,
                &mut module.pool,
                extent,
                &mut prologue,
            );
        }
        if !objects.is_empty() {
            prologue.push(barrier(&mut module.pool, extent));
        }
    }

    let entry = module.functions.len() - 1;
    module.functions[entry].body.splice(..0, prologue);
}

/// One test of a bare id for each dimension is the form that Intel's CPU compiler turns into the
/// bounds of its loops.
fn leave_if_padding(pool: &mut Pool, exit: Label, extent: Extent) -> Block {
    let tests = [0, 1, 2].map(|dimension| {
        let [id, offset, size] = [Query::GlobalId, Query::GlobalOffset, Query::GlobalSize]
            .map(|query| pool.query(query, dimension));
        let end = pool.binary(BinaryOp::Add, size, offset);
        let beyond = pool.binary(BinaryOp::GreaterEqual, id, end);
        StatementKind::exit_if(beyond, exit, extent).at(extent)
    });
    tests.into()
}

/// Whether any work-item of this group is padding.
fn is_edge_group(pool: &mut Pool) -> ExprId {
    let [x, y, z] = [0, 1, 2].map(|dimension| {
        let [group, items, size] = [Query::GroupId, Query::LocalSize, Query::GlobalSize]
            .map(|query| pool.query(query, dimension));
        let start = pool.binary(BinaryOp::Multiply, group, items);
        let end = pool.binary(BinaryOp::Add, start, items);
        pool.binary(BinaryOp::Greater, end, size)
    });
    let either = pool.binary(BinaryOp::BitOr, x, y);
    pool.binary(BinaryOp::BitOr, either, z)
}

/// The local memory that the kernel mentions.
fn local_objects(module: &Module) -> Vec<ObjectId> {
    let pool = &module.pool;
    let mut used = HashSet::new();
    module.visit(|statement| {
        for expression in statement.expressions() {
            pool.visit(expression, &mut |kind| {
                if let ExprKind::Region(object) = kind {
                    used.insert(*object);
                }
            });
        }
    });
    let objects = pool.objects.iter();
    let local =
        objects.filter(|(id, object)| object.space == AddressSpace::Local && used.contains(id));
    local.map(|(id, _)| id).collect()
}

/// The work-items of a GPU share the work. On a CPU one does it all, in one sweep.
fn clear(object: ObjectId, alone: bool, pool: &mut Pool, extent: Extent, out: &mut Block) {
    let id = pool.local_linear_id();
    let id = pool.convert(id, Type::UINT);
    if alone {
        let (first, stride) = (pool.zero(Type::UINT), pool.integer(1, Type::UINT));
        let sweep = clear_every(object, first, stride, None, pool, extent);
        let is_first = pool.not(id);
        out.push(StatementKind::If(is_first, sweep, Block::new()).at(extent));
    } else {
        let items = pool.work_group_items();
        let stride = pool.convert(items, Type::UINT);
        // Unrolling would first divide to count the rounds, which are few.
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
        site: pool.sites.add(Site { kind, extent }),
        region,
        offset: Offset::of(index, size),
        ty,
        path: Vec::new(),
        extent: size,
        align: size,
        writes: true,
        volatile: false,
        hoisted: false,
    };
    (access, count)
}

pub fn barrier(pool: &mut Pool, extent: Extent) -> Statement {
    let fence = pool.add(ExprKind::Literal("CLK_LOCAL_MEM_FENCE".into()), Type::UINT);
    let call = Builtin {
        result: None,
        name: "barrier".into(),
        operands: vec![Operand::Value(fence)],
        effect: Effect::Together(Group::WorkGroup),
    };
    StatementKind::Builtin(call.into()).at(extent)
}
