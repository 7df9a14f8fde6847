//! Keeps a driver from rounding a transformed kernel's floats in another way than the first form's.
//!
//! | Module | Job |
//! | --- | --- |
//! | `operations` | What the operators and builtins do with floats |
//! | `folding` | Which operations a compiler may or may not work out in advance |
//! | `sums` | Which sums a compiler could fuse with an earlier product, and whether it is sure to |
//! | `reductions` | Which loops a vectoriser could regroup |
//! | `pin` | Makes it fuse those sums in every form |

mod folding;
mod operations;
mod pin;
mod reductions;
mod sums;

use clkernel_syntax::typed::Contraction;

pub use pin::{mark_copies, pin_products, separate_copies, vary_copies};

use super::simplify::{self, IdLimits};
use super::unroll::Unrolling;
use super::unused;
use crate::ir::{ExprId, Module, StatementKind, Substitution, visit_mut};
use crate::variant::{Driver, Rounding};
use operations::{is_approximate, is_arithmetic};
use sums::Fusion;

/// How far a kernel can be transformed without changing a bit of its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latitude {
    Full,
    /// The same, with the help of `pin`.
    Pinned,
    /// The first form may be launched in other work-groups.
    Regrouping,
    None,
}

/// The module's calls are written out already, if they can be.
pub fn latitude(module: &Module, driver: &Driver) -> Latitude {
    // A CPU's compiler vectorises across a group, so there another group means other code.
    let least = match driver.cpu {
        true => Latitude::None,
        false => Latitude::Regrouping,
    };
    if !any_expression(module, |id| is_arithmetic(id, &module.pool)) {
        return Latitude::Full;
    }
    let may_fold = |function| folding::is_uncertain(function, &module.pool);
    if is_relaxed(module) || module.functions.iter().any(may_fold) {
        return least;
    }
    match driver.rounding {
        Rounding::AsWritten => Latitude::Full,
        Rounding::VectorsDiffer => {
            match any_expression(module, |id| is_approximate(id, &module.pool))
                || reductions::has_reduction(module)
            {
                true => least,
                false => Latitude::Full,
            }
        }
        Rounding::FusesSingleUses | Rounding::Unknown => match fusions(&mut module.clone()) {
            Some(fusions) if fusions.is_empty() => Latitude::Full,
            Some(_) if driver.rounding == Rounding::FusesSingleUses && module.kernel.optimized => {
                Latitude::Pinned
            }
            _ => least,
        },
    }
}

/// Tidies the module as a compiler would before it fuses anything, and gives what it will fuse.
/// That is `None` if it depends on the code around some sum.
fn fusions(module: &mut Module) -> Option<Vec<Fusion>> {
    struct Unchanged;
    impl Substitution for Unchanged {}

    let [_] = module.functions[..] else {
        return None;
    };
    simplify::run(module, &IdLimits::new(), Unrolling::None);
    unused::run(module);
    // Each place needs expressions of its own, since a fusion names them.
    let pool = &mut module.pool;
    visit_mut(&mut module.functions[0].body, &mut |statement| {
        statement.map_expressions(|id| pool.copy_expression(id, &mut Unchanged));
    });
    sums::fusions(&module.functions[0], pool)
}

/// Whether an option or a pragma lets the compiler rearrange floating-point arithmetic.
fn is_relaxed(module: &Module) -> bool {
    any_contraction(module, |it| {
        matches!(it, Contraction::Fast | Contraction::Reassociate(true))
    })
}

fn any_contraction(module: &Module, test: impl Fn(Contraction) -> bool) -> bool {
    test(module.kernel.contraction)
        || (module.functions.iter()).any(|function| test(function.contraction))
        || module.any(|it| matches!(it.kind, StatementKind::Contract(set, _) if test(set)))
}

fn any_expression(module: &Module, test: impl Fn(ExprId) -> bool) -> bool {
    let mut pending = Vec::new();
    module.visit(|statement| pending.extend(statement.expressions()));
    while let Some(id) = pending.pop() {
        if test(id) {
            return true;
        }
        pending.extend(module.pool.kind(id).operands());
    }
    false
}
