//! The time that rustc spends expanding `cl_kernel!`, built as cargo builds a macro by default.

use std::path::Path;
use std::process::Command;

use crate::Row;

const COPIES: usize = 50;
const ROUNDS: usize = 3;

pub fn run(slowest: Option<&Row>) {
    let kernel = include_str!("fifty_lines.cl");
    let copies =
        (0..COPIES).map(|n| format!("pub mod m{n} {{ clkernel::cl_kernel! {{\n{kernel}}} }}\n"));
    let each = 1000.0 * seconds(&copies.collect::<String>()) / COPIES as f64;
    println!(
        "expanding a kernel of {} lines: {each:.1} ms",
        kernel.lines().count()
    );
    if let Some(Row { path, options }) = slowest {
        let path = std::path::absolute(path).unwrap();
        let invocation =
            format!("clkernel::cl_kernel! {{\n#![options = {options:?}]\n#include {path:?}\n}}");
        println!(
            "expanding {}: {:.2} s",
            path.display(),
            seconds(&invocation)
        );
    }
}

/// The least time that expanding all macros of a crate takes, derives included.
fn seconds(library: &str) -> f64 {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = workspace.join("target/expansion");
    std::fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = \"expansion\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nclkernel = {{ path = {workspace:?} }}\n"
    );
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    let round = |round| {
        std::fs::write(folder.join("src/lib.rs"), format!("{library}\n// {round}")).unwrap();
        let output = Command::new(env!("CARGO"))
            .args(["rustc", "-q", "--profile=check", "--", "-Ztime-passes"])
            // This lets a stable rustc time its passes, for that crate alone.
            .env("RUSTC_BOOTSTRAP", "expansion")
            .current_dir(&folder)
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        let line = log
            .lines()
            .find(|line| line.ends_with("macro_expand_crate"))
            .filter(|_| output.status.success());
        let time = line.and_then(|line| {
            line.strip_prefix("time:")?
                .split(';')
                .next()?
                .trim()
                .parse()
                .ok()
        });
        time.unwrap_or_else(|| panic!("{log}"))
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}
