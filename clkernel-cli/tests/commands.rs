//! `clkernel devices`, `build` and `cache`, on a real driver.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Runs the command in `folder`, and gives whether it succeeded and all that it printed.
fn clkernel(folder: &Path, variables: &[(&str, &str)], arguments: &[&str]) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_clkernel"))
        .args(arguments)
        .current_dir(folder)
        .env_remove("CLKERNEL_CACHE")
        .env("CLKERNEL_CACHE_DIR", folder.join("cache"))
        .env("POCL_CACHE_DIR", folder.join("pocl"))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text)
}

#[track_caller]
fn assert_prints(outcome: (bool, String), success: bool, parts: &[&str]) {
    assert_eq!(outcome.0, success, "{}", outcome.1);
    for part in parts {
        assert!(outcome.1.contains(part), "no {part:?} in:\n{}", outcome.1);
    }
}

#[test]
fn devices_are_listed_with_the_preferred_one() {
    let folder = TempDir::new().unwrap();
    let first = format!("0: {}\n", clkernel_runtime::Device::all().unwrap()[0]);
    let devices = |wanted| clkernel(folder.path(), &[("CLKERNEL_DEVICE", wanted)], &["devices"]);
    assert_prints(
        devices("0"),
        true,
        &[&format!("{first}   preferred       yes\n"), "warp size"],
    );
    assert_prints(
        devices("no such"),
        false,
        &[first.trim_end(), "CLKERNEL_DEVICE"],
    );
}

#[test]
fn a_build_fills_the_cache_and_clear_takes_only_its_own() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let run = |arguments: &[&str]| clkernel(folder, &[], arguments);
    assert_prints(run(&["cache", "list"]), true, &["0 entries"]);
    assert_prints(run(&["cache", "clear"]), true, &["deleted 0 entries"]);
    assert!(!folder.join("cache").exists());

    fs::create_dir(folder.join("my headers")).unwrap();
    let header = folder.join("my headers/value.h");
    fs::write(&header, "#define VALUE (N + 1)\n").unwrap();
    let source =
        "\u{feff}#include \"value.h\"\r\nkernel void k(global int *x) { *x = VALUE; } // é\r\n";
    fs::write(folder.join("my kernel.cl"), source).unwrap();
    let build = ["build", "my kernel.cl", "--options=-DN=2 '-Imy headers'"];
    assert_prints(run(&build), true, &["built my kernel.cl", "from source"]);
    assert_prints(run(&build), true, &["from cache"]);
    fs::write(&header, "#define VALUE (N + 2)\n").unwrap();
    assert_prints(run(&build), true, &["from source"]);

    let damaged = folder.join(format!("cache/{}.clkernel", "0".repeat(32)));
    let foreign = ["cache/notes.txt", "cache/mine.clkernel"].map(|name| folder.join(name));
    foreign
        .iter()
        .chain([&damaged])
        .for_each(|file| fs::write(file, "text").unwrap());
    assert_prints(
        run(&["cache", "list"]),
        true,
        &["3 entries", "binary    my kernel.cl for", "damaged"],
    );
    assert_prints(run(&["cache", "clear"]), true, &["deleted 3 entries"]);
    assert_eq!(fs::read_dir(folder.join("cache")).unwrap().count(), 2);
    assert!(foreign.iter().all(|file| file.exists()));
}

#[test]
fn a_mistake_in_a_body_is_shown_at_its_line() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &[&str]| clkernel(folder.path(), &[], arguments);
    fs::write(
        folder.path().join("input.cl"),
        "kernel void k(global int *x) {\n    *x = missing;\n}\n",
    )
    .unwrap();
    assert_prints(
        run(&["build", "input.cl"]),
        false,
        &["input.cl:2:10: error:", "2 |     *x = missing;"],
    );
    assert_prints(run(&["build", "absent.cl"]), false, &["absent.cl"]);
}

#[test]
fn an_unusable_cache_is_a_warning() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("k.cl"), "kernel void k() {}").unwrap();
    let outcome = clkernel(
        folder.path(),
        &[("CLKERNEL_CACHE_DIR", "k.cl")],
        &["build", "k.cl"],
    );
    assert_prints(
        outcome,
        true,
        &["cannot create the cache folder k.cl", "built k.cl"],
    );
}
