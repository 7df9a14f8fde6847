//! Finds images that are read or written as the wrong kind of channel.
//!
//! The host knows each image's format, but not whether an access is reached. So it asks for these
//! checks only in a launch where some format does not suit some access.

use std::collections::{BTreeSet, HashMap};

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{
    ExprId, ExprKind, Fault, Hazard, Module, Parameter, Pool, SiteId, Statement, StatementKind,
    Type, VariableId,
};
use crate::plan::{ChannelKind, ImageAccess};
use crate::safeguard::Context;

/// An access of the wrong kind is left out, as a driver may end the kernel on it. A read then gives zeros.
pub fn run(module: &mut Module, _: &mut Context) {
    super::rewrite(module, |statement, _, pool, out| {
        let Some((image, site, kind)) = image_access(&statement, pool) else {
            return out.push(statement);
        };
        let extent = statement.extent;
        let query = ExprKind::Call("get_image_channel_data_type".into(), vec![image]);
        let channel_type = pool.add(query, Type::INT);
        let fault = StatementKind::Fault(Fault {
            site,
            flags: 0,
            object: pool.convert(channel_type, Type::UINT),
            index: pool.zero(Type::ULONG),
        });

        if let Some(result) = statement.result() {
            let zero = pool.zero(pool.variables[result].ty);
            out.push(StatementKind::assign(result, zero).at(extent));
        }
        let is_wrong = is_unsuited(kind, channel_type, pool);
        out.push(StatementKind::If(is_wrong, vec![fault.at(extent)], vec![statement]).at(extent));
    });
}

fn is_unsuited(kind: ChannelKind, channel_type: ExprId, pool: &mut Pool) -> ExprId {
    if kind == ChannelKind::Float {
        let integers = [ChannelKind::Signed, ChannelKind::Unsigned];
        let [signed, unsigned] = integers.map(|kind| is_of(kind, channel_type, pool));
        return pool.binary(BinaryOp::Or, signed, unsigned);
    }
    let is_right = is_of(kind, channel_type, pool);
    pool.not(is_right)
}

fn is_of(kind: ChannelKind, channel_type: ExprId, pool: &mut Pool) -> ExprId {
    let sign = if kind == ChannelKind::Signed {
        ""
    } else {
        "UN"
    };
    let [a, b, c] = [8, 16, 32].map(|bits| {
        let name = ExprKind::Literal(format!("CLK_{sign}SIGNED_INT{bits}"));
        let name = pool.add(name, Type::INT);
        pool.binary(BinaryOp::Equal, channel_type, name)
    });
    let either = pool.binary(BinaryOp::Or, a, b);
    pool.binary(BinaryOp::Or, either, c)
}

fn image_access(statement: &Statement, pool: &Pool) -> Option<(ExprId, SiteId, ChannelKind)> {
    let StatementKind::Builtin(call) = &statement.kind else {
        return None;
    };
    let image = call.values().next()?;
    match pool.hazard(image)? {
        (site, Hazard::Channels(_, builtin)) => {
            Some((image, site, ChannelKind::of_builtin(builtin)))
        }
        _ => None,
    }
}

/// Each access, for each of the kernel's images that it may be to.
pub fn accesses(module: &Module) -> Vec<ImageAccess> {
    let (pool, parameters) = (&module.pool, parameters_of_variables(module));
    let leading = (module.entry().body.iter()).take_while(|statement| {
        statement.blocks().is_empty() && !matches!(statement.kind, StatementKind::Call(..))
    });
    let certain: Vec<_> = leading
        .filter_map(|it| Some(image_access(it, pool)?.1))
        .collect();

    let mut accesses = Vec::new();
    module.visit(|statement| {
        let Some((image, site, kind)) = image_access(statement, pool) else {
            return;
        };
        let images = parameters_of(image, &parameters, pool);
        accesses.extend(images.iter().map(|&parameter| ImageAccess {
            parameter,
            kind,
            site: site.index() as u32,
            is_certain: images.len() == 1 && certain.contains(&site),
        }));
    });
    accesses
}

type Parameters = HashMap<VariableId, BTreeSet<u32>>;

fn parameters_of(image: ExprId, parameters: &Parameters, pool: &Pool) -> BTreeSet<u32> {
    let variables = pool.reads(image).into_iter();
    (variables
        .filter_map(|it| parameters.get(&it))
        .flatten()
        .copied())
    .collect()
}

/// The kernel's parameters that each variable for an image may stand for.
fn parameters_of_variables(module: &Module) -> Parameters {
    let pool = &module.pool;
    let is_image = |variable: VariableId| matches!(pool.variables[variable].ty, Type::Image(..));
    let mut parameters = Parameters::new();
    for (index, parameter) in (0..).zip(&module.kernel.parameters) {
        match *parameter {
            Parameter::Value(image) if is_image(image) => {
                parameters.insert(image, [index].into());
            }
            _ => {}
        }
    }

    // Callers come first.
    for function in module.functions.iter().rev() {
        crate::ir::visit(&function.body, &mut |statement| {
            let copies = match &statement.kind {
                StatementKind::Assign(variable, _, value) => vec![(*variable, *value)],
                StatementKind::Call(_, callee, arguments) => {
                    let own = module.functions[*callee].parameters.iter().copied();
                    own.zip(arguments.iter().copied()).collect()
                }
                _ => return,
            };
            for (variable, value) in copies.into_iter().filter(|copy| is_image(copy.0)) {
                let images = parameters_of(value, &parameters, pool);
                parameters.entry(variable).or_default().extend(images);
            }
        });
    }
    parameters
}
