//! Which checks a kernel keeps, for its author to read.

use std::collections::HashSet;

use clkernel_syntax::typed::{Extent, Program};

use crate::ir::Module;
use crate::proof::Proof;

/// What the proof makes of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// The places that it reaches where memory or an image is accessed.
    pub accesses: usize,
    /// Those that the device still checks when the host's conditions hold, in the text's order.
    pub checks: Vec<Remaining>,
}

/// An access that keeps its check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remaining {
    /// Where it stands.
    pub extent: Extent,
    /// The parameter or variable, if it is always the same one.
    pub object: Option<String>,
    /// Why the check stays, as a clause: "its index comes from memory".
    pub reason: &'static str,
}

impl Review {
    /// The load and the store of `x[i] += 1` are one place.
    pub(crate) fn new(program: &Program, module: &Module, proof: &Proof) -> Self {
        let (mut places, mut checked) = (HashSet::new(), HashSet::new());
        let (mut checks, mut can_fault) = (Vec::new(), HashSet::new());
        module.visit(|statement| can_fault.extend(statement.site()));

        for (id, site) in module.pool.sites.iter() {
            places.insert(site.extent);
            if let Some(reason) = proof.reason(id).filter(|_| can_fault.contains(&id))
                && checked.insert(site.extent)
            {
                checks.push(Remaining {
                    extent: site.extent,
                    object: proof.origins(id).name(module),
                    reason,
                });
            }
        }
        checks.sort_by_cached_key(|check| {
            let place = program.place(check.extent);
            (place.file, place.line, place.column)
        });
        Self {
            accesses: places.len(),
            checks,
        }
    }
}
