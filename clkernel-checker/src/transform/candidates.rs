//! Chooses the few transformations of a kernel that are worth building and timing.

use crate::ir::Module;
use crate::transformation::{Candidate, Transformation, Workload};

pub fn candidates(_module: &Module, workload: &Workload) -> Vec<Candidate> {
    let transformation = Transformation {
        constants: workload.constants.clone(),
        ..Transformation::default()
    };
    vec![Candidate {
        transformation,
        groups: Vec::new(),
    }]
}
