//! The code that checks a contract at each launch.

mod lower;
mod operand;
mod place;

use syn::ext::IdentExt;

pub use lower::{Check, lower};

use crate::attributes::Contract;
use crate::program::Program;
use crate::report::{Report, suggest};

/// For each kernel, its contract.
pub fn assign<'a>(program: &'a Program, report: &mut Report) -> Vec<Option<&'a Contract>> {
    let names = || {
        program
            .interface()
            .kernels
            .iter()
            .map(|kernel| &*kernel.name.text)
    };
    let mut assigned = vec![None; names().count()];
    for contract in &program.attributes.contracts {
        let name = contract.kernel.unraw().to_string();
        let span = contract.kernel.span();
        match names().position(|kernel| kernel == name) {
            Some(index) if assigned[index].is_some() => {
                report.error(
                    span,
                    format!("`{name}` has two contracts\nhelp: list all its clauses in one"),
                );
            }
            Some(index) => assigned[index] = Some(contract),
            None if program.has_errors() => {}
            None => {
                report.error(
                    span,
                    format!(
                        "the source has no kernel `{name}`{}",
                        suggest(&name, names())
                    ),
                );
                // Its launches are written as safe ones, which should add no errors.
                let meant = clkernel_syntax::closest(&name, names());
                if let Some(index) = names().position(|kernel| Some(kernel) == meant) {
                    assigned[index].get_or_insert(contract);
                }
            }
        }
    }
    assigned
}
