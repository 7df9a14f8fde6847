//! Counts in local memory. Where a kernel only adds atomically to a short buffer and never uses the
//! old values, each group adds to counters of its own, and adds those to the buffer at its end.

use std::collections::HashSet;
use std::mem;

use clkernel_syntax::typed::{AddressSpace, BinaryOp, Extent};

use crate::ir::{
    Access, Block, Builtin, Effect, ExprId, ExprKind, Home, Loop, Module, Object, ObjectId, Offset,
    Operand, Pool, StatementKind, Type, visit_mut,
};
use crate::plan::Input;

/// The local memory that counters may take. The least that a device may have is 32 KiB.
const MOST_BYTES: i128 = 16 << 10;

/// Buffers that can be counted in local memory, with their lengths in elements.
pub fn counters(module: &Module, constants: &[(Input, i128)]) -> Vec<(ObjectId, u64)> {
    let mut room = MOST_BYTES;
    let short = |(id, object): (ObjectId, &Object)| {
        let Home::Argument(parameter) = object.home else {
            return None;
        };
        let bytes = constants
            .iter()
            .find(|constant| constant.0 == Input::Bytes(parameter))?
            .1;
        let is_counter = [Type::INT, Type::UINT].contains(&object.ty)
            && object.space == AddressSpace::Global
            && object.writable;
        (is_counter && (4..=room).contains(&bytes) && is_only_added_to(module, id)).then(|| {
            room -= bytes;
            (id, bytes as u64 / 4)
        })
    };
    module.pool.objects.iter().filter_map(short).collect()
}

fn is_only_added_to(module: &Module, object: ObjectId) -> bool {
    const ADDITIONS: [&str; 8] = [
        "atomic_add",
        "atomic_sub",
        "atomic_inc",
        "atomic_dec",
        "atom_add",
        "atom_sub",
        "atom_inc",
        "atom_dec",
    ];

    let (mut mentions, mut additions, mut read) = (0, 0, HashSet::new());
    module.visit_expressions(|kind| match *kind {
        ExprKind::Region(mentioned) => mentions += usize::from(mentioned == object),
        ExprKind::Read(variable) => drop(read.insert(variable)),
        _ => {}
    });
    module.visit(|statement| {
        if let (StatementKind::Builtin(call), Some(Effect::Atomic(access))) =
            (&statement.kind, statement.effect())
        {
            additions += usize::from(
                *module.pool.kind(access.region) == ExprKind::Region(object)
                    && access.ty == module.pool.objects[object].ty
                    && ADDITIONS.contains(&call.name.as_str())
                    && call.result.is_none_or(|result| !read.contains(&result)),
            );
        }
    });
    additions > 0 && additions == mentions
}

/// The kernel has no calls. Local memory starts as zeros, as the safeguards see to.
pub fn run(module: &mut Module, counters: &[(ObjectId, u64)]) {
    let (function, pool) = (&mut module.functions[0], &mut module.pool);
    let (extent, end) = (
        function.extent,
        mem::replace(&mut function.exit, pool.label()),
    );
    let mut counting = mem::take(&mut function.body);
    let mut adding = Block::new();

    for &(buffer, length) in counters {
        let own = local_twin(buffer, length, pool);
        let mut model = None;
        visit_mut(&mut counting, &mut |statement| {
            if let Some(access) = statement
                .access_mut()
                .filter(|access| pool.object_of(access.region) == Some(buffer))
            {
                model.get_or_insert_with(|| access.clone());
                access.region = pool.region(own);
            }
        });
        adding.extend(
            model
                .into_iter()
                .flat_map(|model| add_up(own, &model, length, extent, pool)),
        );
    }
    function.body = vec![
        StatementKind::Labelled(counting, end).at(extent),
        StatementKind::barrier().at(extent),
    ];
    function.body.append(&mut adding);
}

/// It has the buffer's name and length, so a fault reads as it would have.
fn local_twin(buffer: ObjectId, length: u64, pool: &mut Pool) -> ObjectId {
    let Object { name, ty, .. } = pool.objects[buffer].clone();
    let ty = pool.types.array(ty, length);
    let variable = pool.variable(&name, ty);
    pool.variables[variable].space = AddressSpace::Local;
    pool.variables[variable].addressed = true;
    pool.objects.add(Object {
        name,
        home: Home::Variable(variable, Vec::new()),
        space: AddressSpace::Local,
        ty,
        writable: true,
    })
}

/// The loop in which a group adds its counters to the buffer that `model` accesses.
fn add_up(own: ObjectId, model: &Access, length: u64, extent: Extent, pool: &mut Pool) -> Block {
    let (counter, count) = (
        pool.variable("counter", Type::UINT),
        pool.temporary("count", model.ty),
    );
    let index = pool.read(counter);
    let element = |region: ExprId, writes, pool: &mut Pool| Access {
        site: pool.sites.add(pool.sites[model.site].clone()),
        region,
        offset: Offset::of(index, 4),
        writes,
        ..model.clone()
    };
    let (local, value) = (pool.region(own), pool.read(count));
    let addition = StatementKind::Builtin(Box::new(Builtin {
        result: None,
        name: "atomic_add".into(),
        operands: vec![Operand::Address(None), Operand::Value(value)],
        effect: Effect::Atomic(element(model.region, true, pool)),
    }));

    let (exit, next) = (pool.label(), pool.label());
    let goes_on = pool.binary_with(BinaryOp::Less, index, length.into());
    let body = [
        StatementKind::exit_if(pool.not(goes_on), exit, extent),
        StatementKind::Load(count, element(local, false, pool)),
        StatementKind::If(value, vec![addition.at(extent)], Block::new()),
    ];
    let [first, stride] =
        [pool.local_linear_id(), pool.work_group_items()].map(|id| pool.convert(id, Type::UINT));
    let step =
        vec![StatementKind::assign(counter, pool.binary(BinaryOp::Add, index, stride)).at(extent)];
    let repeat = Loop {
        body: body.map(|kind| kind.at(extent)).into(),
        next,
        step,
        exit,
        unroll: None,
    };
    vec![
        StatementKind::assign(counter, first).at(extent),
        StatementKind::Loop(Box::new(repeat)).at(extent),
    ]
}
