//! An invocation with its source analysed: what the rest of the macro works from.

use std::collections::HashMap;
use std::path::Path;

use clkernel_syntax::{
    Analysis, Constant, DefinitionId, Diagnostic, Export, Input, Scalar, Severity, Site, Type,
};
use syn::ext::IdentExt;

use crate::attributes::{Attributes, Generic};
use crate::report::{Extent, Report, suggest};
use crate::source::Source;

pub struct Program {
    pub attributes: Attributes,
    pub source: Source,
    /// One for each type of a generic program, and otherwise just one.
    pub instances: Vec<Analysis>,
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
        let looked_up = attributes
            .exports
            .iter()
            .chain(attributes.binds.iter().map(|bind| &bind.name));
        input.exports = looked_up.map(|name| name.unraw().to_string()).collect();
        input.constants = attributes
            .contracts
            .iter()
            .flat_map(|contract| contract.names())
            .collect();
        input.constants.sort();
        input.constants.dedup();

        let instances = match &attributes.generic {
            None => vec![clkernel_syntax::analyze(&input)],
            Some(generic) => {
                let instance = |&scalar| {
                    input.generic = Some((generic.param.unraw().to_string(), scalar));
                    clkernel_syntax::analyze(&input)
                };
                generic.types.iter().map(instance).collect()
            }
        };
        let constants = input.constants;
        let mut program = Self {
            attributes,
            source,
            instances,
            bound: HashMap::new(),
            constants,
        };
        let diagnostics = program
            .instances
            .iter()
            .map(|instance| instance.diagnostics.clone());
        program.report_instances(diagnostics.collect(), report);
        program.check_generic(report);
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

    /// The types that the type parameter stands for, one for each instance.
    pub fn generic_types(&self) -> &[Scalar] {
        self.attributes
            .generic
            .as_ref()
            .map_or(&[], |generic| &generic.types)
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
        for (at, message) in self.describe(&diagnostics) {
            report.error(at, message);
        }
    }

    /// The tokens and message for each instance's diagnostics. One that several have comes once.
    pub fn describe(&self, diagnostics: &[Vec<Diagnostic>]) -> Vec<(Extent, String)> {
        let place = |diagnostic: &Diagnostic| (diagnostic.site.span, diagnostic.site.root);
        let mut described = Vec::new();
        for (index, own) in diagnostics.iter().enumerate() {
            for diagnostic in own {
                let has_it =
                    |others: &Vec<_>| others.iter().any(|other| place(other) == place(diagnostic));
                if diagnostics[..index].iter().any(has_it) {
                    continue;
                }
                let mut diagnostic = diagnostic.clone();
                if !diagnostics.iter().all(has_it) {
                    diagnostic.message += &self.instance_clause(index);
                }
                let sources = &self.instances[index].sources;
                described.push(self.source.describe(&diagnostic, sources));
            }
        }
        described
    }

    /// The end of a message that holds for this instance, and not for all.
    pub fn instance_clause(&self, index: usize) -> String {
        let clause = |Generic { param, types, .. }: &Generic| {
            format!(", where `{param}` is `{}`", types[index].c_name())
        };
        self.attributes
            .generic
            .as_ref()
            .map(clause)
            .unwrap_or_default()
    }

    fn check_generic(&self, report: &mut Report) {
        let Some(generic) = &self.attributes.generic else {
            return;
        };
        let interface = self.interface();
        if let Some(holder) = interface
            .definitions
            .iter()
            .find(|definition| definition.generic && !definition.anonymous)
        {
            let message = format!(
                "`{}` holds `{}`, and so cannot be shared with Rust",
                holder.name.text, generic.param
            );
            let help = format!(
                "pass the `{}` as a parameter of its own, or give the field a fixed type",
                generic.param
            );
            self.error(holder.name.site, message, help, report);
        } else if !self.has_errors()
            && let Some(difference) = self.instances[1..]
                .iter()
                .find_map(|other| interface.difference(other))
        {
            self.source.report(&difference, &interface.sources, report);
        }
    }

    fn resolve_binds(&mut self, report: &mut Report) {
        let interface = &self.instances[0];
        let found = &interface.exports[self.attributes.exports.len()..];
        for (index, (bind, found)) in self.attributes.binds.iter().zip(found).enumerate() {
            let name = bind.name.unraw().to_string();
            let message = match found {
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
