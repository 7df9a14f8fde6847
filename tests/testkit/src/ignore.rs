//! Says that a test could not run.

use std::io::{Write, stderr};
use std::thread;

/// Reports the calling test as ignored, because of what the device lacks. The test then returns.
///
/// Rust's harness settles what it ignores at compile time, so its own count has the test as passed.
/// The line goes past its capture, and `scripts/test-drivers` corrects the count.
pub fn ignore(reason: &str) {
    let thread = thread::current();
    let test = thread.name().expect("a test's thread");
    let line = format!("\nignored on this device: {test}, {reason}\n");
    stderr().write_all(line.as_bytes()).expect("standard error");
}
