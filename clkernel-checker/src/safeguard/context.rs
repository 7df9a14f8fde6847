//! What the passes know of the module that they work on.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::clearance::Clearances;
use super::shadow::{Participant, suspects};
use crate::analysis::{Dataflow, Reach, Written, dimensions};
use crate::ir::{Access, ExprId, Label, Module, Statement};
use crate::plan::CHANNELS_BIT;
use crate::proof::{ARITHMETIC_BIT, Proof};
use crate::variant::Variant;

pub struct Context<'a> {
    pub variant: &'a Variant,
    pub proof: &'a Proof,
    pub reach: Reach,
    pub written: Written,
    /// Those that the user's text asks about.
    pub dimensions: u8,
    pub clearances: Clearances,
    /// Operations that a pass has added, and that are defined for all the operands that they get.
    pub defined: HashSet<ExprId>,
    /// The accesses that may race, if the variant looks for races.
    pub suspects: Vec<Participant>,
    /// The loops with a barrier that learn of a cancellation only through a vote.
    pub cancellable_loops: HashSet<Label>,
    dataflow: OnceCell<Dataflow>,
}

impl<'a> Context<'a> {
    /// `module` must be exactly the one that was proved.
    pub fn new(module: &Module, proof: &'a Proof, reach: &Reach, variant: &'a Variant) -> Self {
        let launch = variant.launch;
        Self {
            variant,
            proof,
            reach: reach.clone(),
            written: Written::of(module, |site| proof.origins(site), launch.disjoint),
            dimensions: dimensions(module),
            clearances: Clearances::of_proved(module, |site| proof.is_safe(site, launch.doubted)),
            defined: HashSet::new(),
            suspects: match launch.sanitize.races {
                true => suspects(module, proof, launch.disjoint, launch.racy),
                false => Vec::new(),
            },
            cancellable_loops: HashSet::new(),
            dataflow: OnceCell::new(),
        }
    }

    /// It is worked out at its first use, which must follow the votes.
    pub fn dataflow(&self, module: &Module) -> &Dataflow {
        self.dataflow.get_or_init(|| Dataflow::of(module))
    }

    /// Whether a statement's own access still needs a check.
    pub fn may_fault(&self, statement: &Statement) -> bool {
        (statement.site()).is_some_and(|site| !self.clearances.covers(site))
    }

    /// Whether C's own operator has a value for all the operands that this one gets.
    pub fn is_defined(&self, operation: ExprId) -> bool {
        self.defined.contains(&operation)
            || self
                .proof
                .is_defined(operation, self.variant.launch.doubted)
    }

    /// Whether an access's offset can be summed in an `int`.
    pub fn is_small(&self, access: &Access) -> bool {
        let site = self.clearances.original(access.site);
        !self.variant.switches.audit && self.proof.is_small(site, self.variant.launch.doubted)
    }

    /// Whether the variant has checks for undefined values that come after the loops' exits.
    pub fn checks_late(&self) -> bool {
        let launch = &self.variant.launch;
        launch.doubted & 1 << CHANNELS_BIT != 0 || launch.sanitize.elements || launch.sanitize.nan
    }

    /// Whether the launch fails a condition that the proof of some access rests on.
    pub fn is_fallback(&self) -> bool {
        self.variant.launch.doubted & !(1 << ARITHMETIC_BIT) != 0
    }
}
