//! Benchmarks of clkernel beside its peers.
