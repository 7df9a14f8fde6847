//! What a kernel takes for granted of the addresses at which its buffers start.

use super::Origins;
use crate::ir::{MAX_ALIGN, Module, ObjectId, Parameter, Pool, SiteId, Statement};

/// The alignment of an argument's elements, which even a view must start at.
pub fn element_align(pool: &Pool, object: ObjectId) -> u64 {
    let element = pool.types.innermost(pool.objects[object].ty);
    pool.types.layout(element).align.min(MAX_ALIGN)
}

/// The buffer that a parameter points to, if any.
pub fn buffer(module: &Module, parameter: u32) -> Option<ObjectId> {
    match module.kernel.parameters[parameter as usize] {
        Parameter::Memory(object) if module.pool.is_buffer(object) => Some(object),
        _ => None,
    }
}

/// Calls `visit` for each access that needs more alignment than the elements of a buffer that it
/// may reach, with that buffer's parameter and the alignment.
pub fn each_stricter_access<'a>(
    module: &Module,
    origins: impl Fn(SiteId) -> &'a Origins,
    mut visit: impl FnMut(SiteId, u32, u64),
) {
    let pool = &module.pool;
    module.visit(|statement: &Statement| {
        let access = statement
            .access()
            .filter(|access| !pool.types.is_sealed(access.ty));
        let Some((site, align)) = access.and_then(|it| Some((it.site, pool.modulus(it)?))) else {
            return;
        };
        for parameter in origins(site).parameters(module, statement) {
            if buffer(module, parameter).is_some_and(|it| element_align(pool, it) < align) {
                visit(site, parameter, align);
            }
        }
    });
}
