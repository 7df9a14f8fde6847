//! Gives a test on a small range the candidates that a large one would get.

use crate::frontend::{Candidate, Grouping, Workload};

/// The work-items that a large GPU needs before all candidates are worth trying.
const LARGE_RANGE: u64 = 1 << 22;

/// Those that `list_for` gives a large range, and then those with the registers that only a small
/// one can spare.
pub(super) fn candidates(
    workload: &Workload,
    list_for: impl Fn(&Workload) -> Vec<Candidate>,
) -> Vec<Candidate> {
    let mut list = list_for(&Workload {
        global: enlarged(workload.global),
        ..workload.clone()
    });
    for candidate in &mut list {
        fit_groups(candidate, workload.global);
    }
    let small = list_for(workload).into_iter();
    list.extend(small.filter(|candidate| candidate.transformation.registers > 0));
    list
}

/// A large range of the same kind: an odd size stays odd, an even one becomes round, and 1 stays 1.
fn enlarged(global: [u64; 3]) -> [u64; 3] {
    let dimensions = global.iter().filter(|&&size| size > 1).count();
    let side = 1 << (LARGE_RANGE.ilog2() / dimensions.max(1) as u32);
    global.map(|size| match (2..side).contains(&size) {
        true => side + size % 2,
        false => size,
    })
}

/// Shrinks the groups that must divide the threads, so that they do for the true range.
fn fit_groups(candidate: &mut Candidate, global: [u64; 3]) {
    let mapping = candidate.transformation.mapping;
    let dividing = mapping.filter(|mapping| mapping.grouping == Grouping::Dividing);
    let Some(threads) = dividing.and_then(|mapping| mapping.threads(global)) else {
        return;
    };
    for group in &mut candidate.groups {
        for (size, threads) in group.iter_mut().zip(threads) {
            let divisor = (1..=*size).rfind(|&divisor| threads.is_multiple_of(divisor.into()));
            *size = divisor.unwrap_or(1);
        }
    }
}
