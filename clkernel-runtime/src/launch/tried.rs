//! Finds the launches for which PoCL generates code, since it can fail at that unnoticed.

use crate::driver::WorkSize;

/// A kernel that is launched in more ways than this forgets them all.
const MAX_KNOWN: usize = 64;
/// PoCL generates other code for a range that is this long along any dimension.
const LONG_RANGE: usize = 65_535;

/// The ways in which one kernel object has been launched since the last failure.
#[derive(Default)]
pub(super) struct Tried {
    known: Vec<Specialization>,
    failures: usize,
}

#[derive(PartialEq)]
struct Specialization {
    /// The range stands in for a work-group that the driver chooses from it.
    group: Result<[usize; 3], [usize; 3]>,
    has_offset: bool,
    is_long: bool,
}

impl Tried {
    /// Whether this launch is the first of its kind. `failures` counts those of the context.
    #[inline(never)]
    pub(super) fn is_new(&mut self, work: &WorkSize, failures: usize) -> bool {
        if std::mem::replace(&mut self.failures, failures) != failures {
            self.known.clear();
        }
        let wanted = Specialization {
            group: work.local.ok_or(work.global),
            has_offset: work.offset.is_some_and(|offset| offset != [0; 3]),
            is_long: work.global.iter().any(|&len| len >= LONG_RANGE),
        };
        if self.known.contains(&wanted) {
            return false;
        }
        if self.known.len() == MAX_KNOWN {
            self.known.clear();
        }
        self.known.push(wanted);
        true
    }
}
