//! Finds the conditions on a launch under which an access cannot fault.
//!
//! It runs the kernel once on symbols. An integer is a polynomial over atoms, a branch adds facts
//! about them, and at each access the `solver` is asked whether the offset lies within the object.
//! A helper is run anew for each call, and a loop once, from guesses that its end confirms.

mod access;
mod arithmetic;
mod atom;
mod branch;
mod condition;
mod division;
mod entry;
mod evaluate;
mod export;
mod launch;
mod loop_form;
mod looping;
mod path;
mod polynomial;
mod solver;
mod value;
mod walk;

use std::collections::HashMap;

use crate::ir::{ExprId, Label, Module, ObjectId, SiteId};
use crate::plan::{Formula, Input, Sweep};

pub use entry::{Factor, Test, guard};

/// The bit of all conditions that only let arithmetic be printed as it was written.
pub const ARITHMETIC_BIT: u8 = 63;

pub struct Proof {
    /// A site that is missing is never reached, unless the proof is incomplete.
    sites: HashMap<SiteId, SiteProof>,
    /// False if the kernel was too large to follow to its end.
    complete: bool,
    /// Signed arithmetic that cannot overflow and divisions that have a value, with their needs.
    arithmetic: HashMap<ExprId, u64>,
    /// The same for the sites whose offsets can be summed in an `int`.
    small: HashMap<SiteId, u64>,
    loops: HashMap<Label, Rounds>,
    pub inputs: Vec<Input>,
    pub formula: Formula,
    /// The slot of each condition in the formula, and its bit.
    pub conditions: Vec<(u32, u8)>,
    pub sweeps: Vec<Sweep>,
}

struct SiteProof {
    /// The bits of the conditions that it needs, or why it cannot be proved.
    needs: Result<u64, &'static str>,
    /// Whether those can hold for a range that starts at zero.
    usual: bool,
    origins: Origins,
}

/// What a site may access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origins {
    Objects(Vec<ObjectId>),
    /// This parameter of the kernel.
    Image(u32),
    Any,
}

/// How many rounds a loop may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounds {
    Few,
    /// As many as the launch's arguments ask for.
    Asked,
    Any,
}

pub fn prove(module: &Module) -> Proof {
    export::proof(walk::Walker::kernel(module))
}

impl Proof {
    /// Whether a site cannot fault in a launch that doubts only these conditions.
    pub fn is_safe(&self, site: SiteId, doubted: u64) -> bool {
        let proved = |site: &SiteProof| site.needs.is_ok_and(|needs| needs & doubted == 0);
        self.complete && self.sites.get(&site).is_none_or(proved)
    }

    /// Why a site keeps its check in every usual launch, if it does.
    pub fn reason(&self, site: SiteId) -> Option<&'static str> {
        if !self.complete {
            return Some("the kernel is too large for the proof");
        }
        let site = self.sites.get(&site)?;
        match site.needs {
            Err(reason) => Some(reason),
            Ok(_) if site.usual => None,
            Ok(_) => Some("its index stays within bounds only if the range has an offset"),
        }
    }

    pub fn origins(&self, site: SiteId) -> &Origins {
        const NONE: &Origins = &Origins::Objects(Vec::new());
        match self.sites.get(&site) {
            _ if !self.complete => &Origins::Any,
            Some(site) => &site.origins,
            None => NONE,
        }
    }

    /// Whether C's own operator is defined for all that this one is given.
    pub fn is_defined(&self, operation: ExprId, doubted: u64) -> bool {
        let needs = self.arithmetic.get(&operation);
        self.complete && needs.is_some_and(|needs| needs & doubted == 0)
    }

    /// Whether a site's offset can be summed in an `int`.
    pub fn is_small(&self, site: SiteId, doubted: u64) -> bool {
        (self.small.get(&site)).is_some_and(|needs| needs & doubted == 0)
    }

    pub fn rounds(&self, exit: Label) -> Rounds {
        let rounds = self.loops.get(&exit).filter(|_| self.complete);
        rounds.copied().unwrap_or(Rounds::Any)
    }
}

impl Origins {
    fn join(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Objects(all), Self::Objects(more)) => {
                for object in more {
                    if !all.contains(&object) {
                        all.push(object);
                    }
                }
            }
            (known, other) if *known == other => {}
            _ => *self = Self::Any,
        }
    }
}
