//! An invocation with its source analysed: what the rest of the macro works from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clkernel_syntax::{
    Analysis, Bodies, Constant, DefinitionId, Diagnostic, Export, Input, Kernel, Severity, Site,
    Type,
};
use syn::ext::IdentExt;

use crate::attributes::Attributes;
use crate::generic::Held;
use crate::report::{Extent, Report, suggest};
use crate::source::Source;

/// Up to this many instances, the bodies of all are read.
const FEW_INSTANCES: usize = 16;

pub struct Program {
    pub attributes: Attributes,
    pub source: Source,
    /// One for each choice of a generic program's types, and otherwise just one.
    pub instances: Vec<Analysis>,
    /// The numbers of the instances whose bodies were read.
    pub with_bodies: Vec<usize>,
    /// Whether the instances are sound, and have the same kernels and definitions.
    pub is_uniform: bool,
    pub held: Held,
    /// For each type that `bind` names, the index of that entry.
    pub bound: HashMap<DefinitionId, usize>,
    /// The names in contracts that may be constants of the C source.
    constants: Vec<String>,
}

impl Program {
    pub fn analyze(
        attributes: Attributes,
        source: Source,
        folder: &Path,
        report: &mut Report,
    ) -> Self {
        let mut input = Input::new(&source.file, &source.text, folder);
        (input.line, input.column) = (source.line, source.column);
        input.options = attributes.options.clone().unwrap_or_default();
        input.generated = std::env::var_os("OUT_DIR").map(PathBuf::from);
        input.exports = attributes.looked_up().collect();
        input.constants = attributes
            .contracts
            .iter()
            .flat_map(|contract| contract.names())
            .collect();
        input.constants.sort_unstable();
        input.constants.dedup();

        let generics = &attributes.generics;
        let with_bodies = instances_to_read(&attributes);
        let instance = |number| {
            input.generics = generics.arguments(number);
            input.bodies = if with_bodies.contains(&number) {
                Bodies::All
            } else {
                Bodies::None
            };
            clkernel_syntax::analyze(&input)
        };
        let instances: Vec<_> = (0..generics.count()).map(instance).collect();
        let constants = input.constants;
        let mut program = Self {
            attributes,
            source,
            held: Held::new(&instances[0]),
            instances,
            with_bodies,
            is_uniform: false,
            bound: HashMap::new(),
            constants,
        };
        let diagnostics = program
            .instances
            .iter()
            .map(|instance| instance.diagnostics.clone());
        program.report_instances(diagnostics.collect(), report);
        program.is_uniform = program.compare_instances(report);
        program.resolve_binds(report);
        program
    }

    /// The interface, which is the same for all instances.
    pub fn interface(&self) -> &Analysis {
        &self.instances[0]
    }

    pub fn has_errors(&self) -> bool {
        self.instances.iter().any(Analysis::has_errors)
    }

    pub fn is_bound(&self, name: &str) -> bool {
        self.attributes
            .binds
            .iter()
            .any(|bind| bind.name.unraw() == name)
    }

    /// The numbers of the instances that a kernel's function can launch.
    pub fn launchable(&self, kernel: &Kernel) -> Vec<usize> {
        self.attributes
            .generics
            .instances(&self.held.by_kernel(kernel))
    }

    /// What a name in a contract means to an instance, or `None` if its source lacks the name.
    pub fn constant<'a>(
        &self,
        instance: &'a Analysis,
        name: &str,
    ) -> Option<&'a Result<Constant, String>> {
        let index = self
            .constants
            .iter()
            .position(|constant| constant == name)?;
        instance.constants[index].as_ref()
    }

    /// Reports a mistake at a token of [`Self::interface`].
    pub fn error(&self, site: Site, message: String, help: String, report: &mut Report) {
        let diagnostic = Diagnostic::error(site, message).with_help(help);
        self.source
            .report(&diagnostic, &self.interface().sources, report);
    }

    /// Reports the errors of each instance.
    pub fn report_instances(&self, mut diagnostics: Vec<Vec<Diagnostic>>, report: &mut Report) {
        for own in &mut diagnostics {
            own.retain(|diagnostic| diagnostic.severity == Severity::Error);
        }
        for (at, message) in self.describe(&(0..).zip(diagnostics).collect::<Vec<_>>()) {
            report.error(at, message);
        }
    }

    /// The tokens and message for the diagnostics of some instances, each given with its number.
    /// One that several have comes once.
    pub fn describe(&self, diagnostics: &[(usize, Vec<Diagnostic>)]) -> Vec<(Extent, String)> {
        let place = |diagnostic: &Diagnostic| (diagnostic.site.span, diagnostic.site.root);
        let mut described = Vec::new();
        for (index, (number, own)) in diagnostics.iter().enumerate() {
            for diagnostic in own {
                let has_it = |(_, others): &(_, Vec<_>)| {
                    others.iter().any(|other| place(other) == place(diagnostic))
                };
                if diagnostics[..index].iter().any(has_it) {
                    continue;
                }
                let mut diagnostic = diagnostic.clone();
                if !diagnostics.iter().all(has_it) {
                    diagnostic.message += &self.attributes.generics.clause(*number);
                }
                let sources = &self.instances[*number].sources;
                described.push(self.source.describe(&diagnostic, sources));
            }
        }
        described
    }

    /// Tells whether the instances are uniform.
    fn compare_instances(&self, report: &mut Report) -> bool {
        if self.has_errors() {
            return false;
        }
        let interface = self.interface();
        let mut others = self.instances[1..].iter();
        let difference = others.find_map(|other| interface.difference(other));
        if let Some(difference) = &difference {
            self.source.report(difference, &interface.sources, report);
        }
        difference.is_none()
    }

    fn resolve_binds(&mut self, report: &mut Report) {
        let interface = &self.instances[0];
        let found = &interface.exports[self.attributes.exports.len()..];
        for (index, (bind, found)) in self.attributes.binds.iter().zip(found).enumerate() {
            let name = bind.name.unraw().to_string();
            let message = match found {
                Ok(Export::Type(_, Type::Defined(id))) if interface.definition(*id).generic => {
                    format!("`{name}` holds a type parameter, so it cannot be bound")
                }
                Ok(Export::Type(_, Type::Defined(id))) => match self.bound.insert(*id, index) {
                    Some(_) => format!("`{name}` is bound twice\nhelp: keep one"),
                    None => continue,
                },
                Ok(_) => format!("`{name}` is not a struct, union or enum, so it cannot be bound"),
                Err(_) if interface.has_errors() => continue,
                Err(_) => {
                    let names = interface
                        .definitions
                        .iter()
                        .filter(|definition| !definition.anonymous);
                    let help = suggest(&name, names.map(|definition| &*definition.name.text));
                    format!(
                        "the source defines no struct, union or enum `{name}` that Rust can hold{help}"
                    )
                }
            };
            report.error(bind.name.span(), message);
        }
    }
}

/// Of many instances, those in which one parameter leaves its first type. That tries every type,
/// at a cost that grows with their sum and not their product. `run` finds what only a pair causes.
fn instances_to_read(attributes: &Attributes) -> Vec<usize> {
    let generics = &attributes.generics;
    // A launch under a contract relies on what the bodies say of private memory.
    if generics.count() <= FEW_INSTANCES || !attributes.contracts.is_empty() {
        return (0..generics.count()).collect();
    }
    let alone = (0..generics.params.len()).flat_map(|param| generics.instances(&[param]));
    let mut instances = Vec::from_iter(alone);
    instances.sort_unstable();
    instances.dedup();
    instances
}
