//! Confirms that the device's version of each kernel has its parameters in the declared order.
//!
//! Guards compare types, so they miss a branch that swaps two parameters of one type. The driver is
//! asked for the names instead. Only a build from source can give them, which is enough, since a
//! build that fails here is never cached.

use std::ffi::CString;

use super::recipe::Recipe;
use crate::frontend::check_parameter_order;
use crate::{Result, driver};

/// PoCL's headers put this before every name that is also a built-in's, such as `min`.
const POCL_PREFIX: &str = "_cl_";

/// The recipe's flags, with the one that has a driver keep the names if a branch could swap them.
pub(super) fn flags_keeping_names(recipe: &Recipe) -> String {
    match has_several_parameters(recipe) && has_conditional(&recipe.spec.source) {
        true => format!("{} -cl-kernel-arg-info", recipe.flags),
        false => recipe.flags.clone(),
    }
}

pub(super) fn check_order(recipe: &Recipe, program: &driver::Program) -> Result<()> {
    let may_differ = || recipe.added_lines > 0 || has_conditional(&recipe.spec.source);
    if !has_several_parameters(recipe) || !may_differ() {
        return Ok(());
    }
    for kernel in recipe.spec.kernels.iter() {
        // A kernel that the device lacks is reported at its launch.
        let Some(names) = names_on_device(program, &kernel.name) else {
            continue;
        };
        let names = names
            .iter()
            .map(|name| name.trim_start_matches(POCL_PREFIX));
        check_parameter_order(kernel, &Vec::from_iter(names))?;
    }
    Ok(())
}

/// Printed text does not count, since the order was confirmed when its source was read.
fn has_several_parameters(recipe: &Recipe) -> bool {
    let mut kernels = recipe.spec.kernels.iter();
    recipe.printed_from.is_none() && kernels.any(|kernel| kernel.params.len() > 1)
}

fn has_conditional(source: &str) -> bool {
    let mut directives = ["#", "%:"]
        .iter()
        .flat_map(|hash| source.split(hash).skip(1));
    directives.any(|text| text.trim_start().starts_with("if"))
}

fn names_on_device(program: &driver::Program, kernel: &str) -> Option<Vec<String>> {
    let create = |name: &str| program.kernel(&CString::new(name).ok()?).ok();
    let kernel = create(kernel).or_else(|| create(&format!("{POCL_PREFIX}{kernel}")))?;
    kernel.parameter_names().ok()
}
