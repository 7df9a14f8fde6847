//! Whether a kernel can tell how its range is divided into work-groups.

use clkernel_syntax::builtins::Query;
use clkernel_syntax::typed::AddressSpace;

use super::Reach;
use crate::ir::{ExprKind, Module, Statement, StatementKind};

pub fn observes_work_group(module: &Module, reach: &Reach) -> bool {
    let mut objects = module.pool.objects.iter();
    module.kernel.attributes.required_size.is_some()
        || reach.kernel().synchronizes_any()
        || objects.any(|(_, object)| object.space == AddressSpace::Local)
        || module.any(calls_sub_group_function)
        || asks_about_group(module)
}

/// How many dimensions a kernel has, up to the last that it asks about.
pub fn dimensions(module: &Module) -> u8 {
    let mut dimensions = 1;
    module.visit_expressions(|kind| {
        if let ExprKind::Query(_, dimension) = kind {
            dimensions = dimensions.max(dimension + 1);
        }
    });
    dimensions
}

fn calls_sub_group_function(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Builtin(call) if call.name.contains("sub_group"))
}

fn asks_about_group(module: &Module) -> bool {
    use Query::{GlobalId, GlobalOffset, GlobalSize, WorkDim};

    let mut asks = false;
    module.visit_expressions(|kind| {
        if let ExprKind::Query(query, _) = kind {
            asks |= !matches!(query, GlobalId | GlobalSize | GlobalOffset | WorkDim);
        }
    });
    asks
}
