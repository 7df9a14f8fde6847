//! Names that are unique, and that no driver has a use for.

use std::collections::HashMap;

use crate::ir::{FunctionId, ObjectId, VariableId};

/// The most characters that are kept of a name.
const LONGEST: usize = 48;

/// The user's names end in `_` and a number. The printer's own start with `ck_`, and do not.
pub struct Names<'a> {
    prefix: &'a str,
    counts: HashMap<String, u32>,
    given: HashMap<Named, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Named {
    Variable(VariableId),
    Function(FunctionId),
    Argument(ObjectId),
}

impl<'a> Names<'a> {
    pub fn new(prefix: &'a str) -> Self {
        Self {
            prefix,
            counts: HashMap::new(),
            given: HashMap::new(),
        }
    }

    pub fn own(&self, name: &str) -> String {
        format!("{}ck_{name}", self.prefix)
    }

    pub fn kernel(&self, name: &str) -> String {
        format!("{}{}_checked", self.prefix, stem(name))
    }

    pub fn fresh(&mut self, hint: &str) -> String {
        let stem = stem(hint);
        let count = self.counts.entry(stem.clone()).or_default();
        *count += 1;
        format!("{}{stem}_{count}", self.prefix)
    }

    pub fn of(&mut self, named: Named, hint: &str) -> String {
        if let Some(name) = self.given.get(&named) {
            return name.clone();
        }
        let name = self.fresh(hint);
        self.given.insert(named, name.clone());
        name
    }
}

/// Drivers' macros are in capitals, or start with an underscore or `cl_`.
pub fn stem(hint: &str) -> String {
    let plain = hint
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '_');
    let stem: String = plain
        .skip_while(|c| !c.is_ascii_alphabetic())
        .take(LONGEST)
        .collect();
    match stem.to_ascii_lowercase() {
        stem if stem.is_empty() => "value".into(),
        stem if stem.starts_with("cl_") => format!("own_{stem}"),
        stem => stem,
    }
}
