//! The same work in each library, written as its own documentation advises.

pub mod bare;
pub mod ocl;
pub mod opencl3;
pub mod ours;
pub mod python;

use clkernel_bench::Trial;

use crate::work::{Launches, System, Transfers};

/// A peer gives `None` for work that it is not compared on.
pub trait Peer {
    fn name(&self) -> &'static str;

    fn launches(&self, work: Launches) -> Option<Trial<'_>>;

    fn transfers(&self, work: Transfers) -> Option<Trial<'_>>;

    /// `count` times: makes a buffer of `len` zeroed words, gives it to a kernel, and drops it.
    fn temporaries(&self, count: usize, len: usize) -> Option<Trial<'_>>;

    /// The launches of `work` on each of `threads`, each with its own queue.
    fn threads(&self, _threads: usize, _work: Launches) -> Option<Trial<'_>> {
        None
    }

    fn pinned_transfers(&self, _work: Transfers) -> Option<Trial<'_>> {
        None
    }

    fn solve<'a>(&'a self, _system: &'a System) -> Option<Trial<'a>> {
        None
    }
}
