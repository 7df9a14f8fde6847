//! Finds the arguments whose earlier contents play no part in a launch.

use std::collections::BTreeSet;

use super::Origins;
use crate::ir::{Effect, Home, Module, Parameter, SiteId, Statement};

/// The parameters that the kernel writes and never reads.
pub fn outputs<'a>(module: &Module, origins: impl Fn(SiteId) -> &'a Origins) -> Vec<u32> {
    let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
    module.visit(|statement| {
        let (reads, writes) = match (statement.effect(), statement.access()) {
            (Some(Effect::Pixel(pixel)), _) => (!pixel.writes, pixel.writes),
            (Some(Effect::Atomic(access)), _) => (true, access.writes),
            (_, Some(access)) => (!access.writes, access.writes),
            _ => return,
        };
        let parameters = reached(module, statement, statement.site().map(&origins));
        if reads {
            read.extend(&parameters);
        }
        if writes {
            written.extend(&parameters);
        }
    });
    written.difference(&read).copied().collect()
}

/// The parameters that a statement's access may reach.
fn reached(module: &Module, statement: &Statement, origins: Option<&Origins>) -> Vec<u32> {
    let pool = &module.pool;
    let parameter_of = |&object| match pool.objects[object].home {
        Home::Argument(parameter) => Some(parameter),
        _ => None,
    };
    let may_reach = |parameter: &Parameter| match (parameter, statement.access()) {
        (Parameter::Memory(object), Some(access)) => {
            (pool.space_of(access.region)).encloses(pool.objects[*object].space)
        }
        (Parameter::Value(_), None) => true,
        _ => false,
    };
    match origins {
        Some(Origins::Objects(objects)) => objects.iter().filter_map(parameter_of).collect(),
        Some(Origins::Image(parameter)) => vec![*parameter],
        _ => (0..)
            .zip(&module.kernel.parameters)
            .filter_map(|(index, parameter)| may_reach(parameter).then_some(index))
            .collect(),
    }
}
