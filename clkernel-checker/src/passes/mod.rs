//! Writes the safeguards into a module. After them it holds only what the printer spells out.

mod anchors;
mod arithmetic;
mod checks;
mod flow;
mod funnels;
mod held;
mod hints;
mod hoist;
mod padding;
mod races;
mod rereads;
mod restrict;
mod shields;
mod steady;
mod stops;
mod votes;
mod zeroing;

use std::collections::HashSet;

use clkernel_syntax::builtins::Group;

use crate::ir::{Access, Module, ObjectId, Search, Statement};
use crate::proof::{ARITHMETIC_BIT, Proof};
use crate::{Safeguard, Variant};

/// Which checks a variant of the kernel keeps.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub proof: &'a Proof,
    pub variant: &'a Variant,
}

/// What the passes tell the printer.
pub struct Outcome {
    /// Some loop waits for other work-items, and must learn of their faults.
    pub spins: bool,
    /// The parameters that are `restrict`.
    pub restrict: HashSet<ObjectId>,
}

impl Policy<'_> {
    /// Whether a statement's own access may fault.
    fn may_fault(&self, statement: &Statement) -> bool {
        let hoisted = statement.access().is_some_and(|access| access.hoisted);
        let unsafe_site = |site| !self.proof.is_safe(site, self.variant.doubted);
        !hoisted && statement.site().is_some_and(unsafe_site)
    }

    fn is_small(&self, access: &Access) -> bool {
        !self.variant.audit && self.proof.is_small(access.site, self.variant.doubted)
    }

    /// Whether the launch is one that the proof of some access did not foresee.
    fn is_fallback(&self) -> bool {
        self.variant.doubted & !(1 << ARITHMETIC_BIT) != 0
    }
}

/// The passes that shape control. They add the same sites for every variant.
pub fn control(module: &mut Module, policy: Policy) -> Outcome {
    let restrict = restrict::parameters(module, policy);
    let spins = policy.variant.has(Safeguard::LoopExits) && stops::insert(module, policy);
    if policy.variant.has(Safeguard::Votes) {
        // A sub-group that leaves is, to its work-group, one more way to diverge.
        for group in [Group::SubGroup, Group::WorkGroup] {
            let faults = Search::new(&module.functions, |statement| policy.may_fault(statement));
            votes::insert(module, group, &|statement| {
                stops::needs_vote(statement, &faults, policy)
            });
        }
    }

    Outcome { spins, restrict }
}

/// The passes that settle each access and each operator.
pub fn accesses(module: &mut Module, policy: Policy) {
    let written = races::Written::of(module, policy);
    races::mark(module, &written, policy);
    steady::lift(module, &written, policy);
    rereads::mark(module, &written, policy);

    let mut defined = HashSet::new();
    let hints = hints::Hints::new(module, policy);
    hoist::split_loops(module, policy, hints, &mut defined);
    arithmetic::define(module, policy, &defined);
    checks::insert(module, policy, hints);
    if policy.variant.has(Safeguard::Zeroing) {
        zeroing::insert(module, policy);
    }
    if policy.variant.padded {
        padding::insert(module, policy);
    }
    if policy.variant.funnels && policy.variant.has(Safeguard::Votes) {
        funnels::insert(module);
        shields::insert(module);
        anchors::insert(module);
    }
}
