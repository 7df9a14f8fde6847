//! Warnings of what every device takes, but hardly anybody means.
//!
//! One walk follows the paths through a function, and passes over code that a constant rules out.

mod expression;
mod flow;
mod settings;

use crate::typed::{Extent, FunctionId, Kind, Program};
use crate::{Diagnostic, Severity, limits};
use settings::Settings;

/// Fills in the program's warnings. One that is certain is also a mistake of its function.
pub fn run(program: &mut Program) {
    let functions: Vec<FunctionId> = program.functions.iter().map(|(id, _)| id).collect();
    for id in functions {
        let Some((warnings, certain)) = lint(program, id) else {
            continue;
        };
        program.functions[id].mistakes.extend(certain);
        program.warnings.extend(warnings);
    }
    program.warnings.truncate(limits::DIAGNOSTICS);
}

fn lint(program: &Program, id: FunctionId) -> Option<(Vec<Diagnostic>, Option<Diagnostic>)> {
    let function = &program.functions[id];
    let is_whole = function.mistakes.is_empty() && function.opaque.is_empty();
    let can_follow = function.labels.is_empty() && function.depth <= limits::NESTING;
    let body = function.body.as_ref().filter(|_| is_whole && can_follow)?;

    let mut linter = Linter {
        program,
        settings: Some(Settings::default()),
        variables: Default::default(),
        jumps: Default::default(),
        branches: 0,
        warnings: Vec::new(),
        certain: None,
    };
    linter.block(body);
    if linter.settings.is_some() && program.types.kind(function.result) != Kind::Void {
        let message = format!("`{}` can reach its end without a `return`", function.name);
        linter.warn(function.extent, message, "return a value on every path");
    }
    Some((linter.warnings, linter.certain))
}

struct Linter<'a> {
    program: &'a Program,
    /// `None` where control cannot reach.
    settings: Option<Settings>,
    variables: settings::Variables,
    jumps: flow::Jumps,
    /// The conditions and loops around the present expression.
    branches: u32,
    warnings: Vec<Diagnostic>,
    /// The first warning that is no matter of doubt.
    certain: Option<Diagnostic>,
}

impl Linter<'_> {
    fn warn(&mut self, extent: Extent, message: String, help: &str) {
        let site = self.program.site(extent);
        let is_known = self.warnings.iter().any(|earlier| earlier.site == site);
        if !is_known && self.warnings.len() < limits::DIAGNOSTICS {
            self.warnings.push(Diagnostic {
                severity: Severity::Warning,
                ..Diagnostic::error(site, message).with_help(help)
            });
        }
    }
}
