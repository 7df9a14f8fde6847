//! All that the front end makes of a program.

use std::sync::Arc;

use crate::typed::Program;
use crate::{
    Constant, Definition, DefinitionId, DeviceSource, Diagnostic, Export, Guards, Kernel, Layout,
    Name, Severity, Sources, Type,
};

/// The result of [`analyze`](crate::analyze).
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The kernels in the order of their definitions, also those with a [`Fault`](crate::Fault). Names are unique.
    pub kernels: Vec<Kernel>,
    /// The types that kernels and exports reach. Each comes after those that it holds.
    pub definitions: Vec<Definition>,
    /// For each of [`Input::exports`](crate::Input::exports), what it names, or why it cannot be
    /// exported and what to write instead.
    pub exports: Vec<Result<Export, String>>,
    /// For each of [`Input::constants`](crate::Input::constants), its value or why it has none, or
    /// `None` if the program has no constant of that name.
    pub constants: Vec<Option<Result<Constant, String>>>,
    /// The names of reached types that have a mistake, and so are not among the definitions.
    pub broken_types: Vec<Name>,
    /// Every error and warning that bears on the interface, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The texts that sites and spans refer to.
    pub sources: Arc<Sources>,
    /// The typed program. Its mistakes leave out those among the diagnostics.
    pub program: Program,
    pub(crate) plan: crate::device::Plan,
}

impl Analysis {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|d| d.severity == Severity::Error)
    }

    /// The errors among the diagnostics and the program's mistakes, in the order of the text.
    pub fn mistakes(&self) -> Vec<&Diagnostic> {
        let errors = self.diagnostics.iter();
        let errors = errors.filter(|found| found.severity == Severity::Error);
        let mut all: Vec<_> = errors.chain(&self.program.mistakes).collect();
        all.sort_by_cached_key(|found| found.order(&self.sources));
        all
    }

    /// The struct, union or enum behind [`Type::Defined`].
    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }

    /// The size and alignment of a type. [`Type::Opaque`] counts as one byte.
    pub fn layout(&self, ty: &Type) -> Layout {
        let natural = |size| Layout { size, align: size };
        match ty {
            Type::Scalar(s) | Type::Mapped(_, s) => natural(s.size()),
            Type::Generic(_, numeric) => self.layout(&numeric.concrete()),
            Type::Vector(s, lanes) => natural(s.size() * u64::from(lanes.next_power_of_two())),
            Type::Opaque(_) => natural(1),
            Type::Defined(id) => self.definition(*id).layout,
            Type::Array(element, len) => {
                let Layout { size, align } = self.layout(element);
                Layout {
                    size: size * len,
                    align,
                }
            }
        }
    }

    /// The text that a device compiles.
    pub fn device_source(&self, guards: Guards) -> DeviceSource {
        self.plan.write(&self.sources, guards)
    }

    /// An error, at a site of `self`, if another instance of the same generic program has an
    /// interface that differs in more than [`Type::Generic`], as `char pad[sizeof(T)]` would cause.
    pub fn difference(&self, other: &Self) -> Option<Diagnostic> {
        crate::instance::difference(self, other)
    }
}
