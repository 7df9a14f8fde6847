//! Prints every overload of every builtin, and every constant, for `scripts/compare-builtins`.

use clkernel_syntax::builtins::{Argument, Ty, constants, lookup, names};

fn main() {
    for name in names() {
        let builtin = lookup(name).expect("a listed name is known");
        for params in builtin.overloads() {
            let exact = |&ty| Argument { ty, zero: false };
            let arguments: Vec<_> = params.iter().map(exact).collect();
            let call = builtin
                .resolve(&arguments)
                .expect("an overload fits itself");
            let params: Vec<_> = call.params.iter().map(Ty::to_string).collect();
            println!("{} {name}({});", call.result, params.join(", "));
        }
    }
    for constant in constants() {
        println!("{} = {}", constant.name, constant.value);
    }
}
