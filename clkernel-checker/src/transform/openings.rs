//! The forms that a short kernel takes on a GPU from its first large launch on, without any timing.
//!
//! Such a kernel waits for memory, and a thread that does two work-items has twice the loads in flight.

use super::rounding::{self, Latitude};
use super::{MOST_STATEMENTS, coarsen, inline, usual_width};
use crate::analysis::{Reach, observes_work_group};
use crate::ir::{Module, StatementKind, count};
use crate::transformation::{Candidate, Grouping, Mapping, Transformation, WARP};
use crate::variant::Driver;

const SHORT_KERNEL: usize = 40;

/// For a range of one dimension, and for one of more. They have no constants.
pub fn openings(module: &Module, driver: &Driver) -> Vec<Candidate> {
    let mut module = module.clone();
    inline::run(&mut module, MOST_STATEMENTS);
    if count(&module.entry().body) > SHORT_KERNEL
        || module.any(|statement| matches!(statement.kind, StatementKind::Loop(_)))
        || observes_work_group(&module, &Reach::of(&module))
        || !coarsen::is_possible(&module, Grouping::Padded)
    {
        return Vec::new();
    }
    let pins_fusions = match rounding::latitude(&module, driver) {
        Latitude::Full => false,
        Latitude::Pinned => true,
        Latitude::Regrouping | Latitude::None => return Vec::new(),
    };
    let mut openings = vec![opening([2, 1, 1], [256, 1, 1], pins_fusions)];
    if u64::from(usual_width(&module)) == WARP {
        openings.push(opening([1, 2, 1], [64, 4, 1], pins_fusions));
    }
    openings
}

fn opening(factors: [u8; 3], group: [u32; 3], pins_fusions: bool) -> Candidate {
    let mapping = Mapping {
        order: [0, 1, 2],
        factors,
        grouping: Grouping::Padded,
        spread: false,
    };
    Candidate {
        transformation: Transformation {
            mapping: Some(mapping),
            pins_fusions,
            ..Transformation::default()
        },
        groups: vec![group],
    }
}
