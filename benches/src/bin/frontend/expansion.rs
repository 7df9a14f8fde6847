//! How long rustc spends expanding `cl_kernel!`, with the macro unoptimised, as cargo builds it.

use std::fs;
use std::path::Path;
use std::process::Command;

use clkernel_bench::median;

use crate::Row;

const ROUNDS: usize = 5;

/// A struct and a kernel, in `lines` lines.
fn inline_kernel(lines: usize) -> String {
    let body: String = (5..lines)
        .map(|n| format!("bodies[i].pos += {n}.0f * step * bodies[i].vel; // step {n}\n"))
        .collect();
    format!(
        "typedef struct {{ float4 pos, vel; float mass; }} Body;
        /// Moves each body.
        kernel void advance(global Body *bodies, float step, uint count) {{
            size_t i = get_global_id(0);
            {body}}}"
    )
}

/// The median seconds for one of `copies` invocations, with the derives that it emits.
fn seconds(folder: &Path, source: &str, copies: usize) -> f64 {
    let modules: String = (0..copies)
        .map(|n| format!("pub mod m{n} {{ clkernel::cl_kernel! {{\n{source}\n}} }}\n"))
        .collect();
    let times = [(); ROUNDS].map(|()| {
        fs::write(folder.join("lib.rs"), &modules).unwrap();
        let output = Command::new("cargo")
            .args(["rustc", "-q", "--profile=check", "--", "-Ztime-passes"])
            .env("RUSTC_BOOTSTRAP", "timed")
            .current_dir(folder)
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{report}");
        let line = report.lines().find(|l| l.ends_with("macro_expand_crate"));
        let time = line.and_then(|line| line.split([':', ';']).nth(1)?.trim().parse::<f64>().ok());
        time.expect("rustc reports the time of expansion")
    });
    median(times.into()) / copies as f64
}

pub fn run(file: Option<&Row>) {
    let folder = tempfile::tempdir().unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let manifest = format!(
        "package = {{ name = 'timed', edition = '2024' }}
        lib.path = 'lib.rs'
        dependencies.clkernel.path = {root:?}"
    );
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    let ms = |source: &str, copies| 1e3 * seconds(folder.path(), source, copies);

    println!("expanding 50 lines: {:.1} ms", ms(&inline_kernel(50), 20));
    let [small, large] = [2000, 20_000].map(|lines| ms(&inline_kernel(lines), 1));
    println!(
        "expanding 2,000 and 20,000 lines: {small:.0} to {large:.0} ms ({:.1}x)",
        large / small
    );
    if let Some(Row { path, options }) = file {
        let absolute = std::path::absolute(path).unwrap();
        let source = format!("#![options = {options:?}]\n#include {absolute:?}");
        println!("expanding {path}: {:.0} ms", ms(&source, 1));
    }
}
