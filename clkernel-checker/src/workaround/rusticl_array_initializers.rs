//! rusticl compiles `= {}` to one store for each element.
//! So long arrays are cleared by a loop, which other compilers treat no differently.

use crate::ir::{Clearing, Module, Type};
use crate::safeguard::Context;

const SHORT_ARRAY_BYTES: u64 = 1024;

pub fn run(module: &mut Module, _: &mut Context) {
    for variable in module.pool.variables.iter_mut() {
        if variable.clearing == Clearing::Initializer
            && matches!(variable.ty, Type::Array(..))
            && module.pool.types.size(variable.ty) > SHORT_ARRAY_BYTES
        {
            variable.clearing = Clearing::Loop;
        }
    }
}
