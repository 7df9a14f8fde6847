//! Lets buffers start anywhere within the driver's memory objects.
//!
//! The proof takes every buffer to start at a multiple of `MAX_ALIGN`. If a view does not start as
//! the kernel's casts need, their accesses lose their proofs, and are checked by their addresses.

use super::Context;
use crate::analysis::alignment::each_stricter_access;
use crate::ir::Module;
use crate::variant::Views;

pub fn run(module: &mut Module, context: &mut Context) {
    module.harness.offsets_buffers = true;
    if context.variant.launch.views == Views::Unaligned {
        module.harness.has_unaligned_buffers = true;
        let origins = |site| context.proof.origins(site);
        each_stricter_access(module, origins, |site, _, _| {
            context.clearances.revoke(site)
        });
    }
}
