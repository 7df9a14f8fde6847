//! The front end's speed: beside clang, as its input grows, and inside rustc.
//!
//! ```text
//! cargo run --release -p clkernel-bench --bin frontend -- [LIST]
//! ```
//!
//! Each line of LIST is the path of an OpenCL C file, and may go on with a tab and its options.
//! `CLANG` names the compiler.

mod expansion;
mod scaling;

use std::process::{Command, Stdio};
use std::time::Duration;

use clkernel_bench::timed;
use clkernel_syntax::{Analysis, Guards, Input, Options, analyze};

struct Row {
    path: String,
    options: String,
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [mode, path, options] if mode == "--one" => return drop(read(&input(path, options))),
        [mode, shape, count] if mode == "--shape" => {
            return scaling::measure(shape, count.parse().unwrap());
        }
        _ => {}
    }
    let list = arguments
        .first()
        .map(|path| std::fs::read_to_string(path).expect("cannot read the list"));
    let rows: Vec<_> = list
        .iter()
        .flat_map(|list| list.lines())
        .map(|line| {
            let (path, options) = line.split_once('\t').unwrap_or((line, ""));
            Row {
                path: path.to_owned(),
                options: options.to_owned(),
            }
        })
        .collect();
    let slowest = beside_clang(&rows);
    scaling::run();
    expansion::run(slowest);
}

fn input(path: &str, options: &str) -> Input {
    let mut input = Input::file(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    input.options = Options::parse(options).0;
    input
}

/// All that the macro asks of the front end.
fn read(input: &Input) -> Analysis {
    let analysis = analyze(input);
    assert!(
        !analysis.has_errors(),
        "{}: {:?}",
        input.name,
        analysis.diagnostics[0]
    );
    assert!(!analysis.device_source(Guards::With).text.is_empty());
    analysis
}

fn run(command: &mut Command) -> Duration {
    timed(|| {
        let status = command.stdout(Stdio::null()).status();
        assert!(
            status.as_ref().is_ok_and(|status| status.success()),
            "{command:?}: {status:?}"
        );
    })
}

/// Starts a process for each file on both sides. Gives the file that took us longest.
fn beside_clang(rows: &[Row]) -> Option<&Row> {
    let clang = std::env::var("CLANG").unwrap_or("clang".into());
    let this = std::env::current_exe().unwrap();
    let times: Vec<[Duration; 2]> = rows
        .iter()
        .map(|Row { path, options }| {
            let mut theirs = Command::new(&clang);
            theirs.args([
                "-x",
                "cl",
                "-target",
                "spir64",
                "-cl-std=CL1.2",
                "-w",
                "-fsyntax-only",
                path,
            ]);
            theirs.args(options.split_whitespace());
            [
                run(Command::new(&this).args(["--one", path, options])),
                run(&mut theirs),
            ]
        })
        .collect();
    let slowest = (0..rows.len()).max_by_key(|&row| times[row][0])?;
    let total = [0, 1].map(|side| times.iter().map(|pair| pair[side]).sum::<Duration>());
    for (title, [ours, theirs]) in [
        (&format!("{} files", rows.len()), total),
        (&rows[slowest].path, times[slowest]),
    ] {
        println!(
            "{title}: clkernel {ours:.2?} | {clang} {theirs:.2?} ({:.1}x)",
            theirs.div_duration_f64(ours)
        );
    }
    Some(&rows[slowest])
}
