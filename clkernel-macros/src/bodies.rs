//! What the kernels' bodies hold: mistakes to warn of, and reasons why `run` must refuse one.

use clkernel_syntax::typed::Place;
use clkernel_syntax::{Analysis, Diagnostic, Kernel, Site};
use proc_macro2::Span;

use crate::program::Program;
use crate::report::Report;
use crate::source::in_ide;

/// One missing define can cause thousands of mistakes, and each takes time to render.
const MAX_WARNINGS: usize = 50;

/// Why `run` does not take a kernel.
#[derive(PartialEq)]
pub struct Obstacle {
    /// It follows the kernel's name, as in "has a mistake: …".
    pub reason: String,
    pub help: Option<String>,
    pub site: Site,
    pub place: Place,
}

/// Reports the mistakes as warnings, since a program that never builds them is sound.
pub fn warn(program: &Program, report: &mut Report) {
    let read = || {
        program
            .with_bodies
            .iter()
            .map(|&number| (number, &program.instances[number]))
    };
    let most = read()
        .map(|(_, it)| mistakes(it).count())
        .max()
        .unwrap_or(0);
    let shown =
        read().map(|(number, it)| (number, mistakes(it).take(MAX_WARNINGS).cloned().collect()));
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

    let others = read().map(|(number, it)| {
        let warnings = it.program.warnings.iter().take(MAX_WARNINGS);
        (
            number,
            it.program.unread.iter().chain(warnings).cloned().collect(),
        )
    });
    for (at, message) in program.describe(&others.collect::<Vec<_>>()) {
        report.warn(at.first, message);
    }
}

/// Those that are not errors of the interface too.
fn mistakes(instance: &Analysis) -> impl Iterator<Item = &Diagnostic> {
    let is_new = |mistake: &&Diagnostic| {
        let mut errors = instance.diagnostics.iter();
        !errors.any(|error| error.site == mistake.site)
    };
    instance.program.mistakes.iter().filter(is_new)
}

/// The instances of a kernel that `run` refuses, by their numbers.
pub fn obstacles(program: &Program, kernel: &Kernel) -> Vec<(usize, Obstacle)> {
    // An IDE does not show unmet bounds, and a program with errors needs no more of them.
    if in_ide() || !program.is_uniform {
        return Vec::new();
    }
    let launchable = program.launchable(kernel).into_iter();
    let read = launchable.filter(|number| program.with_bodies.contains(number));
    read.filter_map(|number| Some((number, obstacle(&program.instances[number], kernel)?)))
        .collect()
}

fn obstacle(instance: &Analysis, kernel: &Kernel) -> Option<Obstacle> {
    let typed = &instance.program;
    let function = typed.kernel(&kernel.name.text)?;
    if let Some(mistake) = typed.mistake_reached(function) {
        return Some(Obstacle {
            reason: format!("has a mistake: {}", mistake.message),
            help: mistake.help.clone(),
            site: mistake.site,
            place: instance.sources.place(mistake.site),
        });
    }

    let refusal = clkernel_checker::admit(typed, function).err()?;
    Some(Obstacle {
        reason: format!("cannot be checked: it uses {}", refusal.what),
        help: Some("vouch for it with `unsafe launch` or a contract".into()),
        site: typed.site(refusal.extent),
        place: typed.place(refusal.extent),
    })
}
