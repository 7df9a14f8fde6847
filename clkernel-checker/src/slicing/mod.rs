//! Cuts a kernel down to the slices in which the host looks for races.
//!
//! | Module | Job |
//! | --- | --- |
//! | `contention` | Which objects can race at all |
//! | `translate`, `statement`, `expression`, `access` | From the module to one flat program, with its helpers inlined |
//! | `layout` | The integers within a value |
//! | `prune` | Dropping what no access to those objects depends on |

mod access;
mod contention;
mod expression;
mod layout;
mod prune;
mod statement;
mod translate;

use std::collections::HashSet;

use self::contention::Contention;
use self::translate::Translator;
use crate::ir::{Module, ObjectId};
use crate::plan::slice::Slices;
use crate::proof::Proof;

pub fn slices(module: &Module, proof: &Proof) -> Slices {
    let contention = Contention::of(module, proof);
    if contention.overlapping.is_empty() {
        return Slices::default();
    }
    let whole = Translator::kernel(module);
    let slice = |objects: &HashSet<ObjectId>| {
        prune::prune(&whole, &contention.sites(objects), &indices(objects))
    };
    Slices {
        disjoint: slice(&contention.disjoint),
        overlapping: slice(&contention.overlapping),
    }
}

fn indices(objects: &HashSet<ObjectId>) -> HashSet<u32> {
    objects.iter().map(|object| object.index() as u32).collect()
}
