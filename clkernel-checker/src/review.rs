//! Which checks a kernel keeps and which races it may have, for its author to read.

use std::collections::HashSet;

use clkernel_syntax::typed::{Extent, Program};

use crate::analysis::Origins;
use crate::ir::{Module, SiteKind};
use crate::proof::{Proof, Shared};
use crate::undefined;

/// What the proof makes of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// The places that it reaches where memory or an image is accessed, or where a value is used
    /// that may be undefined.
    pub accesses: usize,
    /// Those that the device still checks when the host's conditions hold, in the text's order.
    pub checks: Vec<Remaining>,
    /// What is not proved free of races even then.
    pub may_race: Vec<PossibleRace>,
}

/// A buffer, local array or image that work-items may race on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PossibleRace {
    /// Its name.
    pub object: String,
    /// The one or two accesses at which the proof stopped, if it got to any.
    pub accesses: Vec<Extent>,
    /// Why it stopped, as a clause: "an index depends on data".
    pub reason: &'static str,
}

/// An access, or a use of a value, that keeps its check.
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

        let sites = module.pool.sites.iter();
        for (id, site) in sites.filter(|(_, site)| !matches!(site.kind, SiteKind::Hazard(_))) {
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
        for (extent, reason) in undefined::values::remaining(module, proof) {
            places.insert(extent);
            checks.extend(checked.insert(extent).then_some(Remaining {
                extent,
                object: None,
                reason,
            }));
        }
        checks.sort_by_cached_key(|check| {
            let place = program.place(check.extent);
            (place.file, place.line, place.column)
        });
        Self {
            accesses: places.len(),
            checks,
            may_race: possible_races(module, proof),
        }
    }
}

fn possible_races(module: &Module, proof: &Proof) -> Vec<PossibleRace> {
    let unproved = proof.races.unproved.iter().map(|(shared, obstacle)| {
        let origins = match *shared {
            Shared::Object(object) => Origins::Objects(vec![object]),
            Shared::Image(parameter) => Origins::Image(parameter),
        };
        let sites = obstacle.sites.iter().flatten();
        let mut accesses: Vec<_> = sites.map(|&site| module.pool.sites[site].extent).collect();
        accesses.dedup();
        PossibleRace {
            object: origins.name(module).unwrap_or_default(),
            accesses,
            reason: obstacle.reason,
        }
    });
    unproved.collect()
}
