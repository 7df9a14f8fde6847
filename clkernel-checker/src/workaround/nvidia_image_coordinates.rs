//! NVIDIA 580: where an image is read at the integer coordinate `2 - x`, its assembler folds the
//! constant into the instruction and negates `x` as if it were a float. So coordinates are concealed.

use crate::ir::{Module, StatementKind};
use crate::safeguard::Context;

pub fn run(module: &mut Module, _: &mut Context) {
    let mut coordinates = Vec::new();
    module.visit(|statement| match &statement.kind {
        StatementKind::Builtin(call) if call.name.starts_with("read_image") => {
            coordinates.extend(call.values().filter(|&id| module.pool.ty(id).is_signed()));
        }
        _ => {}
    });
    for coordinate in coordinates {
        module.pool.conceal(coordinate, None);
    }
}
