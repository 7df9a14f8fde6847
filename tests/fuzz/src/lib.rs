//! What every fuzz target asks of its text. docs/language.md says how to run them.

use clkernel_checker::{ProvedKernel, Variant, admit};
use clkernel_syntax::typed::{ExprKind, Program};
use clkernel_syntax::{Fault, FileId, Guards, Input, Options, Scalar, analyze};

/// Text in which each byte picks one of the `words`, with `~` for a space within a word. Such text
/// gets far deeper into a grammar than raw bytes do.
pub fn sentence(bytes: &[u8], words: &str) -> String {
    let words: Vec<_> = words.split(' ').collect();
    let picked: Vec<_> = bytes
        .iter()
        .map(|&byte| words[usize::from(byte) % words.len()])
        .collect();
    picked.join(" ").replace('~', " ")
}

/// Takes `text` through the front end and the checker, and panics if a result contradicts itself.
pub fn exercise(text: &str, options: &str) {
    let mut input = Input::new(
        "main.cl",
        text,
        concat!(env!("CARGO_MANIFEST_DIR"), "/include"),
    );
    input.options = Options::parse(options).0;
    input.column = 5;
    input.generics = vec![("T".into(), Scalar::Float.into())];
    input.exports = ["a", "S"].map(String::from).into();
    input.constants = ["a", "b"].map(String::from).into();
    let analysis = analyze(&input);

    let mistakes = analysis.program.mistakes.iter().take(8);
    for diagnostic in analysis.diagnostics.iter().take(8).chain(mistakes) {
        let root = diagnostic.site.root;
        assert!(
            root.file == FileId::ROOT && root.start <= root.end && root.end as usize <= text.len()
        );
        assert!(!diagnostic.render(&analysis.sources).is_empty());
        assert!(analysis.sources.position(diagnostic.site.span).line > 0);
    }
    check_expressions(&analysis.program);
    let broken = analysis
        .kernels
        .iter()
        .any(|kernel| kernel.fault == Some(Fault::Broken));
    assert!(!broken || analysis.has_errors());
    for definition in &analysis.definitions {
        assert_eq!(definition.layout.size % definition.layout.align, 0);
    }
    let source = analysis.device_source(Guards::With);
    assert!(source.lines.is_sorted_by_key(|run| run.start));
    assert!(source.text.is_char_boundary(source.defines_end));
    check_kernels(&analysis.program);
}

/// What the macro admits, a launch must be able to print, in every variant.
fn check_kernels(program: &Program) {
    let functions = program.functions.iter();
    for kernel in functions.filter_map(|(_, function)| program.kernel(&function.name)) {
        if program.mistake_reached(kernel).is_none() && admit(program, kernel).is_ok() {
            let proved = ProvedKernel::new(program, kernel).expect("it was admitted");
            for variant in Variant::samples() {
                let printed = proved.print(&variant);
                // Only a CPU prints a string that is not a literal.
                assert!(printed.is_ok() || !variant.driver.cpu && printed.is_err_and(|it| it.what.contains("literal")));
            }
        }
    }
}

fn check_expressions(program: &Program) {
    for (id, expression) in program.expressions.iter() {
        assert!(
            program
                .children(id)
                .iter()
                .all(|child| child.index() < id.index())
        );
        if let ExprKind::Load(object) | ExprKind::Assign(object, _) = expression.kind {
            assert!(program.expressions[object].lvalue);
        }
    }
    if let Some((_, last)) = program.expressions.iter().last() {
        let place = program.place(last.extent);
        assert!(place.text.get(place.range).is_some());
    }
}
