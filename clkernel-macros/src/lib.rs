//! The `cl_kernel!` macro of [clkernel](https://docs.rs/clkernel). Use it through that crate.

mod attributes;
mod bodies;
mod clang;
mod docs;
mod expand;
mod generic;
mod names;
mod program;
mod report;
mod reroot;
mod source;
mod spirv;

use std::path::PathBuf;

use attributes::Attributes;
use program::Program;
use report::Report;
use source::Source;

#[allow(
    missing_docs,
    reason = "it is on the re-export, where its examples can run"
)]
#[proc_macro]
pub fn cl_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let trees: Vec<_> = proc_macro2::TokenStream::from(input).into_iter().collect();
    let folder =
        PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into()));

    let mut report = Report::default();
    let (attributes, len) = Attributes::parse(&trees, &mut report);
    let source = Source::recover(&trees[..len], &trees[len..], &folder, &mut report);

    let mut findings = Report::default();
    let program = Program::analyze(attributes, source, &folder, &mut findings);
    let is_sound = report.is_empty() && findings.is_empty();
    if is_sound {
        clang::check(&program, &mut findings);
    }
    // clang's errors would say the same again.
    if !is_sound || findings.is_empty() {
        bodies::warn(&program, &mut findings);
    }
    let module = spirv::check(&program, &folder, &mut findings);
    let items = expand::items(&program, module.as_deref(), &mut findings);

    // If the text may have been misread, errors found in it would only mislead.
    if !program.source.guessed && !program.attributes.misread {
        report.append(findings);
    }
    let code = items.with_report(report);
    match &program.attributes.root {
        Some(root) => reroot::reroot(code, root).into(),
        None => code.into(),
    }
}
