//! Tests of `run` against judges that share nothing with the checker.
//!
//! A campaign is a list of [`Job`]s: hand-written cases, random programs, shapes of control, or
//! the kernels of a corpus. Each runs on a [`Bench`], which watches for harm, and gives a
//! [`Report`].

mod bench;
mod call;
mod candidates;
mod cases;
mod corpus;
mod floats;
mod job;
mod oclgrind;
mod placed;
mod random;
mod report;
mod settings;
mod shapes;
mod subject;
mod values;

pub use bench::Bench;
pub use job::Job;
pub use oclgrind::variables as oclgrind_variables;
pub use random::source as random_source;
pub use report::Report;
pub use settings::{Check, Settings};
