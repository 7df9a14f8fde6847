//! Write OpenCL C inline and call it like a Rust function.
