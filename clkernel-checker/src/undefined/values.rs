//! Finds uses of zero divisors, unset variables and missing results, and on request of overflow.

use std::collections::HashSet;

use clkernel_syntax::typed::Extent;

use super::tracker::{self, Subject};
use crate::ir::{Module, ObjectId};
use crate::proof::Proof;
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    let subject = Subject::Values {
        is_defined: &|operation| context.is_defined(operation),
        overflow: context.variant.launch.sanitize.overflow,
    };
    tracker::track(module, subject);
}

/// The uses that are checked even if the host's conditions hold, each with the reason.
pub fn remaining(module: &Module, proof: &Proof) -> Vec<(Extent, &'static str)> {
    let subject = Subject::Values {
        is_defined: &|operation| proof.is_defined(operation, 0),
        overflow: false,
    };
    let checks = tracker::track(&mut module.clone(), subject).into_iter();
    let checks = checks.map(|(extent, causes)| match causes.unset || causes.no_return {
        true => (extent, "it uses a value that may be unset"),
        false => (extent, "it uses a division whose divisor may be zero"),
    });
    checks.collect()
}

/// The objects with an access that is checked for undefined values if nothing is proved.
pub fn checked_objects(module: &Module) -> HashSet<ObjectId> {
    let subject = Subject::Values {
        is_defined: &|_| false,
        overflow: false,
    };
    let checks = tracker::track(&mut module.clone(), subject);
    let (pool, mut objects) = (&module.pool, HashSet::new());
    module.visit(|statement| {
        if let Some(access) = statement.access()
            && (checks.iter()).any(|check| check.0 == pool.sites[access.site].extent)
        {
            objects.extend(pool.object_of(access.region));
        }
    });
    objects
}
