//! Holding a launch to its kernel's contract.

use crate::driver::WorkSize;
use crate::{Error, ErrorKind, Result};

/// What a kernel's author asks of each launch.
#[derive(Debug)]
pub struct Contract {
    /// The clauses as written.
    pub clauses: &'static [&'static str],
    /// One more than the highest dimension that a clause names, or zero.
    pub dimensions: usize,
    /// Whether a clause names `local`.
    pub names_local: bool,
}

/// What `global` and `local` stand for in a clause.
#[derive(Debug)]
pub struct Geometry {
    /// The size of the range, after rounding.
    pub global: [i128; 3],
    /// The size of a work-group.
    pub local: [i128; 3],
}

/// Arguments with their contract. `holds` evaluates the clause of an index, and gives `None` on
/// overflow or division by zero.
pub struct Checked<A, F> {
    /// The arguments.
    pub args: A,
    /// The clauses' text.
    pub contract: &'static Contract,
    /// The clauses' code.
    pub holds: F,
}

/// A contract, bound to the arguments of one launch.
pub trait Check {
    fn check(&self, work: &WorkSize) -> Result<()>;
}

impl<A, F: Fn(usize, &Geometry) -> Option<bool>> Check for Checked<A, F> {
    fn check(&self, work: &WorkSize) -> Result<()> {
        let geometry = self.contract.geometry(work)?;
        for index in 0..self.contract.clauses.len() {
            let verdict = (self.holds)(index, &geometry);
            if verdict != Some(true) {
                return Err(self.contract.broken(index, verdict, work));
            }
        }
        Ok(())
    }
}

impl Contract {
    #[inline]
    fn geometry(&self, work: &WorkSize) -> Result<Geometry> {
        let refuse = |why| Err(Error::new(ErrorKind::Contract, why));
        if let Some(offset) = work.offset.filter(|&offset| offset != [0; 3]) {
            return refuse(format!(
                "its contract allows no offset, but the range has {offset:?}"
            ));
        }
        let empty = work.global.contains(&0);
        if let Some(d) = (self.dimensions..3).find(|&d| work.global[d] != 1 && !empty) {
            return refuse(format!(
                "its contract does not name dimension {d}, so the range must have size 1 there, not {}; \
                 a clause such as `global[{d}] <= x.len()`, or `global[{d}] >= 0` for any size, allows it",
                work.global[d]
            ));
        }
        if self.names_local && work.local.is_none() {
            return refuse(
                "its contract names `local`, so the range needs `NdRange::local`".into(),
            );
        }
        Ok(Geometry {
            global: work.global.map(|size| size as i128),
            local: work.local.unwrap_or([1; 3]).map(|size| size as i128),
        })
    }

    #[cold]
    fn broken(&self, index: usize, verdict: Option<bool>, work: &WorkSize) -> Error {
        let clause = self.clauses[index];
        let what = if verdict.is_some() {
            "does not hold"
        } else {
            "overflows or divides by zero"
        };
        let global = &work.global[..work.dimensions];
        let local = work
            .local
            .map(|local| format!(" and local = {:?}", &local[..work.dimensions]));
        Error::new(
            ErrorKind::Contract,
            format_args!(
                "the clause `{clause}` of its contract {what} with global = {global:?}{}",
                local.unwrap_or_default()
            ),
        )
    }
}
