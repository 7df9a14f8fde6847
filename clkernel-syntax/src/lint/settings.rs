//! Whether the variables that are declared without a value have been given one.

use std::collections::HashMap;

use super::Linter;
use crate::Diagnostic;
use crate::typed::{AddressSpace, Extent, Kind, Storage, VariableId};

/// What the paths to one point have done with a variable. A flag is set if some path did that.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// It has not been given a value.
    pub unset: bool,
    /// That is so because an `if` without `else` was passed over.
    pub skipped: bool,
    /// It has been assigned, if only as in `sum += x`.
    pub assigned: bool,
    /// It has been given a value that does not rest on its own.
    pub set: bool,
}

/// A variable that is missing has been set on every path.
#[derive(Clone, Default)]
pub struct Settings(pub HashMap<VariableId, Setting>);

/// The variables that are followed, each with the branches around its declaration.
pub type Variables = HashMap<VariableId, u32>;

/// What is done with a value that is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Used,
    /// It is passed on, or only some of its bits are kept, so it may never be used.
    Passed,
    Dropped,
}

impl Setting {
    const SET: Self = Self {
        unset: false,
        skipped: false,
        assigned: true,
        set: true,
    };

    fn or(self, other: Self) -> Self {
        Self {
            unset: self.unset || other.unset,
            skipped: self.skipped || other.skipped,
            assigned: self.assigned || other.assigned,
            set: self.set || other.set,
        }
    }
}

impl Settings {
    pub fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (mut a, mut b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a.or(b),
        };
        for (variable, setting) in &mut a.0 {
            *setting = setting.or(b.0.remove(variable).unwrap_or(Setting::SET));
        }
        let only_in_b = b.0.into_iter();
        (a.0).extend(only_in_b.map(|(variable, setting)| (variable, setting.or(Setting::SET))));
        Some(a)
    }
}

impl Linter<'_> {
    pub fn declare(&mut self, variable: VariableId) {
        let declared = &self.program.variables[variable];
        let kind = self.program.types.kind(declared.ty);
        if matches!(
            kind,
            Kind::Bool | Kind::Scalar(_) | Kind::Vector(..) | Kind::Pointer(_)
        ) && (declared.storage, declared.ty.space())
            == (Storage::Automatic, AddressSpace::Private)
            && declared.initializer.is_none()
            && let Some(settings) = &mut self.settings
        {
            self.variables.insert(variable, self.branches);
            let (unset, nothing) = (true, Setting::default());
            settings.0.insert(variable, Setting { unset, ..nothing });
        }
    }

    pub fn set(&mut self, variable: VariableId) {
        if let Some(settings) = &mut self.settings {
            settings.0.remove(&variable);
        }
    }

    /// Says nothing more of a variable.
    pub fn forget(&mut self, variable: VariableId) {
        self.variables.remove(&variable);
        self.set(variable);
    }

    pub fn read(&mut self, variable: VariableId, extent: Extent, purpose: Purpose) {
        let setting = (self.settings.as_ref()).and_then(|settings| settings.0.get(&variable));
        let (Some(&setting), Some(&branches)) = (setting, self.variables.get(&variable)) else {
            return;
        };
        let declared = &self.program.variables[variable];
        let name = &declared.name;
        let message = match setting {
            _ if purpose == Purpose::Dropped || !setting.unset => return,
            Setting { set: false, .. } => format!("`{name}` is read before it is set"),
            // A read under a further condition is often under the same one as the assignment.
            Setting { skipped: true, .. }
                if purpose == Purpose::Used && branches == self.branches =>
            {
                format!("`{name}` is set only under a condition, but is read here in any case")
            }
            _ => return,
        };
        let help = "give it a value where it is declared";
        let is_vector = matches!(self.program.types.kind(declared.ty), Kind::Vector(..));
        if !setting.assigned && purpose == Purpose::Used && !is_vector {
            let mistake = Diagnostic::error(self.program.site(extent), &message);
            self.certain.get_or_insert(mistake.with_help(help));
        }
        self.warn(extent, message, help);
        self.forget(variable);
    }
}
