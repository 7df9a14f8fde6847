//! The front end through its public interface, without a device.

mod bodies;
mod builtins;
mod declarations;
mod diagnostics;
mod exports;
mod files;
mod limits;
mod options;
mod preprocessor;
mod typed;
mod warnings;

use clkernel_syntax::{Analysis, Input, Options, analyze};
use tempfile::TempDir;

fn input(text: &str, options: &str) -> Input {
    let mut input = Input::new("main.cl", text, ".");
    let (options, errors) = Options::parse(options);
    assert_eq!(errors, []);
    input.options = options;
    input
}

/// `text`, in a new folder that holds `files`.
fn among_files(text: &str, options: &str, files: &[(&str, &str)]) -> (Input, TempDir) {
    let folder = tempfile::Builder::new()
        .prefix("with space ")
        .tempdir()
        .unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    let mut input = input(text, options);
    input.base = folder.path().to_owned();
    (input, folder)
}

fn rendered(analysis: &Analysis) -> String {
    let texts: Vec<_> = analysis
        .diagnostics
        .iter()
        .map(|found| found.render(&analysis.sources))
        .collect();
    texts.join("\n")
}

#[track_caller]
fn accepted(input: &Input) -> Analysis {
    let analysis = analyze(input);
    assert!(analysis.diagnostics.is_empty(), "{}", rendered(&analysis));
    analysis
}

#[track_caller]
fn sound(text: &str) -> Analysis {
    accepted(&input(text, ""))
}

fn kernel_names(analysis: &Analysis) -> Vec<&str> {
    analysis
        .kernels
        .iter()
        .map(|kernel| kernel.name.text.as_str())
        .collect()
}
