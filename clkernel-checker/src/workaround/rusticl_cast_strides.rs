//! rusticl 22: a pointer to a struct that is cast to its first member's type is indexed with the
//! wrong stride. So pointers are advanced in bytes before they are cast.

use crate::ir::{Module, visit_mut};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    for function in &mut module.functions {
        visit_mut(&mut function.body, &mut |statement| {
            if let Some(access) = statement.access_mut() {
                access.steps_in_bytes = true;
            }
        });
    }
}
