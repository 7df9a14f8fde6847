//! Test support for clkernel: child processes, captured logs and a fault-injecting layer.
