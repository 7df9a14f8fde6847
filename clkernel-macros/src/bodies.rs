//! What the kernels' bodies hold: mistakes to warn of, and reasons why `run` must refuse one.

use clkernel_syntax::{Analysis, Diagnostic};
use proc_macro2::Span;

use crate::program::Program;
use crate::report::Report;
use crate::source::in_ide;

/// One missing define can cause thousands of mistakes, and each takes time to render.
const MAX_WARNINGS: usize = 50;

/// Reports the mistakes as warnings, since a program that never builds them is sound.
pub fn warn(program: &Program, report: &mut Report) {
    let mistakes: Vec<_> = program.instances.iter().map(mistakes).collect();
    let most = mistakes.iter().map(Vec::len).max().unwrap_or(0);
    let shown = mistakes.iter().map(|all| {
        let first = all.iter().take(MAX_WARNINGS);
        first.map(|&mistake| mistake.clone()).collect()
    });
    for (at, message) in program.describe(&shown.collect::<Vec<_>>()) {
        // An IDE shows a macro's errors as they are typed, and its warnings only after a save.
        if in_ide() {
            report.error(at, message);
        } else {
            report.warn(at.first, message);
        }
    }
    if most > MAX_WARNINGS {
        let more = most - MAX_WARNINGS;
        let message = format!("there are {more} more\nhelp: `clkernel check FILE` lists them all");
        report.warn(Span::call_site(), message);
    }

    let unread = program.instances.iter().map(|it| it.program.unread.clone());
    for (at, message) in program.describe(&unread.collect::<Vec<_>>()) {
        report.warn(at.first, message);
    }
}

/// Those that are not errors of the interface too.
fn mistakes(instance: &Analysis) -> Vec<&Diagnostic> {
    let is_new = |mistake: &&Diagnostic| {
        let mut errors = instance.diagnostics.iter();
        !errors.any(|error| error.site == mistake.site)
    };
    instance.program.mistakes.iter().filter(is_new).collect()
}
