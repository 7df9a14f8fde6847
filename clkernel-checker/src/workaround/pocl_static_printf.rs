//! PoCL 3.1 rewrites the calls of a function that reaches `printf`, and forgets the calling
//! convention of a `static` one. The kernel then does nothing, hangs or crashes. So such functions
//! get external linkage, which costs nothing on any driver.

use crate::ir::Module;
use crate::safeguard::Context;

pub fn run(module: &mut Module, context: &mut Context) {
    for (id, function) in module.functions.iter_mut().enumerate() {
        function.external = context.reach.function(id).prints;
    }
}
