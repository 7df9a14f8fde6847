//! The checked text of an exported function.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use clkernel_checker::Location;

use super::snippet::snippet;
use super::{Plan, Reading};
use crate::{Error, ErrorKind, Result};

/// A function that touches only its own variables, whatever it is given.
#[derive(PartialEq)]
pub struct CheckedFunction {
    /// The name that its author gave it.
    pub name: String,
    /// Its definition, and all that this needs.
    pub text: String,
    /// Its name in that text.
    pub entry: String,
    /// The C name of its result's type there.
    pub result: String,
    /// The same for its parameters.
    pub parameters: Vec<String>,
    /// An upper estimate of the private memory of one call.
    pub private_bytes: u64,
    /// The options to build the text with.
    pub flags: Vec<String>,
    /// What explains its faults, if it can have any. It then also takes a record and a tag.
    pub plan: Option<Arc<Plan>>,
}

impl Eq for CheckedFunction {}

/// Leaves out the text itself, since this is done at every call of an algorithm.
impl Hash for CheckedFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.entry, self.text.len()).hash(state);
    }
}

impl Reading<'_> {
    /// Every name in the text starts with `prefix`.
    pub(crate) fn function(
        &self,
        name: &str,
        prefix: &str,
        flags: &str,
    ) -> Result<CheckedFunction> {
        let program = &self.program;
        let mut functions = program.functions.iter();
        let id = functions.find_map(|(id, function)| (function.name == name).then_some(id));
        self.refuse_mistakes(id)?;
        let id = id.ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                "the program does not define it for this device",
            )
        })?;

        let checked = clkernel_checker::check_function(program, id, prefix).map_err(|refusal| {
            let place = snippet(&Location::new(program.place(refusal.extent)));
            let message = format!(
                "it cannot be checked, because it uses {}\n{place}",
                refusal.what
            );
            Error::new(ErrorKind::Uncheckable, message)
        })?;
        Ok(CheckedFunction {
            name: name.into(),
            text: checked.text,
            entry: checked.entry,
            result: checked.result,
            parameters: checked.parameters,
            private_bytes: checked.private_bytes,
            flags: flags.split_whitespace().map(String::from).collect(),
            plan: checked.plan.map(Arc::new),
        })
    }
}
