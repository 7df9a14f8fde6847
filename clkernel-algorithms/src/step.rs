//! The kernels that a program may have.

use crate::job::{Job, Values};

macro_rules! steps {
    ($($step:ident: $name:literal, $parameters:literal;)*) => {
        /// A kernel, which the files in `kernels` declare as `KERNEL(name)`.
        #[derive(Clone, Copy)]
        pub(crate) enum Step { $($step),* }

        /// The name of each step, and the number of its parameters.
        pub(crate) const STEPS: &[(&str, usize)] = &[$(($name, $parameters)),*];
    };
}

steps! {
    Clear: "clear", 2;
    Fold: "fold", 12;
    Finish: "finish", 5;
    Accumulate: "accumulate", 12;
    Compact: "compact", 14;
    Count: "count", 6;
    CountAll: "count_all", 5;
    Place: "place", 2;
    Scatter: "scatter", 12;
    Runs: "runs", 11;
    Merge: "merge", 11;
    Number: "number", 3;
    Gather: "gather", 7;
}

/// The kernels of a job's program on the portable path.
pub(crate) fn portable_steps(job: &Job) -> &'static [Step] {
    use Step::*;
    match job {
        Job::Reduce(_) => &[Fold, Finish],
        Job::Scan(_) => &[Fold, Accumulate],
        Job::Select { .. } => &[Fold, Compact],
        Job::Sort {
            values: Values::Gathered(_),
            ..
        } => &[Count, Place, Scatter, Number, Gather],
        Job::Sort { .. } => &[Count, Place, Scatter],
    }
}
