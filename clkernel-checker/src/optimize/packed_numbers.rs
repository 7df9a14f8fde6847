//! Passes the hidden numbers in vectors, since NVIDIA's launches take longer with each argument.

use crate::ir::Module;
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    module.harness.packs_numbers = true;
}
