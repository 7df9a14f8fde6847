//! The clkernel command: inspect and build OpenCL C, list devices, manage the cache.

fn main() {}
