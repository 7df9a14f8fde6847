//! Finds the conditions on a launch under which an access cannot fault.
//!
//! It executes the kernel symbolically. An integer is a polynomial over atoms, a branch adds facts
//! about them, and at each access the `solver` is asked whether the offset lies within the object.
//! A helper is executed anew for each call. A loop's body is executed once, under hypotheses about
//! its variables that are then proved by induction. What the walk has seen also serves the proof of
//! freedom from `races`.

mod access;
mod arithmetic;
mod atom;
mod branch;
mod condition;
mod division;
mod ending;
mod entry;
mod evaluate;
mod export;
mod launch;
mod loop_form;
mod looping;
mod null;
mod path;
mod polynomial;
mod private;
mod races;
mod solver;
mod value;
mod walk;

use std::collections::HashMap;

use crate::analysis::Origins;
use crate::ir::{ExprId, Label, Module, SiteId};
use crate::plan::{Formula, Input, Sweep};

pub use entry::{Factor, Test, guard};
pub use races::{Races, Shared};

/// The bit of all conditions that only let arithmetic and loops be printed as they were written.
pub const ARITHMETIC_BIT: u8 = 63;

/// What was proved of one module. Whatever that module lacked is unproved, so a site, an operation
/// or a loop that is added later keeps its safeguard.
pub struct Proof {
    sites: HashMap<SiteId, SiteProof>,
    /// Signed arithmetic that cannot overflow and divisions that have a value, with their needs.
    arithmetic: HashMap<ExprId, u64>,
    /// The same for the sites whose offsets can be summed in an `int`.
    small: HashMap<SiteId, u64>,
    loops: HashMap<Label, Iterations>,
    /// The loops that are known to end, with their needs.
    endings: HashMap<Label, u64>,
    pub inputs: Vec<Input>,
    pub formula: Formula,
    /// The slot of each condition in the formula, and its bit.
    pub conditions: Vec<(u32, u8)>,
    pub sweeps: Vec<Sweep>,
    pub races: Races,
}

enum SiteProof {
    /// No path of any launch leads to it.
    Unreachable,
    Reached {
        /// The bits of the conditions that it needs, or why it cannot be proved.
        needs: Result<u64, &'static str>,
        /// Whether those can hold for a range that starts at zero.
        usual: bool,
        origins: Origins,
    },
    /// The kernel was too large to follow to its end.
    Abandoned,
}

/// How many iterations a loop may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Iterations {
    Few,
    /// As many as the launch's arguments ask for.
    Asked,
    Any,
}

pub fn prove(module: &Module) -> Proof {
    let mut walker = walk::Walker::kernel(module);
    let races = races::prove(&mut walker);
    export::proof(walker, races)
}

impl Proof {
    /// Whether a site cannot fault in a launch that doubts only these conditions.
    pub fn is_safe(&self, site: SiteId, doubted: u64) -> bool {
        match self.sites.get(&site) {
            Some(SiteProof::Unreachable) => true,
            Some(SiteProof::Reached { needs, .. }) => needs.is_ok_and(|needs| needs & doubted == 0),
            Some(SiteProof::Abandoned) | None => false,
        }
    }

    /// Why a site keeps its check in every usual launch, if it does.
    pub fn reason(&self, site: SiteId) -> Option<&'static str> {
        match self.sites.get(&site) {
            Some(SiteProof::Unreachable) => None,
            Some(SiteProof::Reached {
                needs: Err(reason), ..
            }) => Some(reason),
            Some(SiteProof::Reached { usual, .. }) => {
                (!usual).then_some("its index stays within bounds only if the range has an offset")
            }
            Some(SiteProof::Abandoned) => Some("the kernel is too large for the proof"),
            None => Some("the proof has not seen it"),
        }
    }

    pub fn origins(&self, site: SiteId) -> &Origins {
        const NONE: &Origins = &Origins::Objects(Vec::new());
        match self.sites.get(&site) {
            Some(SiteProof::Unreachable) => NONE,
            Some(SiteProof::Reached { origins, .. }) => origins,
            Some(SiteProof::Abandoned) | None => &Origins::Any,
        }
    }

    /// Whether C's own operator is defined for all that this one is given.
    pub fn is_defined(&self, operation: ExprId, doubted: u64) -> bool {
        let needs = self.arithmetic.get(&operation);
        needs.is_some_and(|needs| needs & doubted == 0)
    }

    /// Whether a site's offset can be summed in an `int`.
    pub fn is_small(&self, site: SiteId, doubted: u64) -> bool {
        (self.small.get(&site)).is_some_and(|needs| needs & doubted == 0)
    }

    /// Whether a loop is known to end in a launch that doubts only these conditions.
    pub fn ends(&self, exit: Label, doubted: u64) -> bool {
        (self.endings.get(&exit)).is_some_and(|needs| needs & doubted == 0)
    }

    pub fn iterations(&self, exit: Label) -> Iterations {
        self.loops.get(&exit).copied().unwrap_or(Iterations::Any)
    }
}

#[cfg(test)]
mod tests {
    use clkernel_syntax::typed::BinaryOp;

    use super::*;

    fn lowered(source: &str) -> Module {
        let program = clkernel_syntax::read(&clkernel_syntax::Input::new("test.cl", source, "."));
        crate::lower::kernel(&program, program.kernel("k").unwrap()).unwrap()
    }

    fn only_site(module: &Module) -> SiteId {
        let mut sites = Vec::new();
        module.visit(|statement| sites.extend(statement.site()));
        assert_eq!(sites.len(), 1);
        sites[0]
    }

    #[test]
    fn what_is_added_after_the_proof_is_unproved() {
        let mut module = lowered("kernel void k(global int *a) { a[0] = 1; }");
        let (proof, seen) = (prove(&module), only_site(&module));
        assert!(proof.is_safe(seen, 0));

        let pool = &mut module.pool;
        let copy = pool.sites.add(pool.sites[seen].clone());
        assert!(!proof.is_safe(copy, 0) && !proof.is_small(copy, 0));
        assert!(proof.reason(copy).is_some());
        assert_eq!(proof.origins(copy), &Origins::Any);

        let one = pool.integer(1, crate::ir::Type::INT);
        assert!(!proof.is_defined(pool.binary(BinaryOp::Add, one, one), 0));
        assert_eq!(proof.iterations(pool.label()), Iterations::Any);
    }

    #[test]
    fn a_loop_between_loaded_limits_ends_if_its_counter_cannot_wrap() {
        let ends = |head: &str| {
            let source = format!("kernel void k(global int *a, long n) {{ for ({head}) a[2]++; }}");
            let (module, mut exits) = (lowered(&source), Vec::new());
            module.visit(|statement| {
                if let crate::ir::StatementKind::Loop(repeat) = &statement.kind {
                    exits.push(repeat.exit);
                }
            });
            prove(&module).ends(exits[0], u64::MAX)
        };
        assert!(ends("int i = a[0]; i < a[1]; i++"));
        assert!(ends("int i = a[0]; i > a[1]; i--"));
        assert!(!ends("int i = a[0]; i <= a[1]; i++"));
        assert!(!ends("int i = a[0]; i < a[1]; i += 2"));
        assert!(!ends("int i = a[0]; i < n; i++"));
    }

    #[test]
    fn an_unreachable_site_is_safe_in_every_launch() {
        let module = lowered("kernel void k(global int *a, uchar n) { if (n > 300) a[-1] = 1; }");
        let (proof, site) = (prove(&module), only_site(&module));
        assert!(proof.is_safe(site, u64::MAX));
        assert_eq!(proof.reason(site), None);
    }
}
