//! Drives a real rust-analyzer, the one that `RUST_ANALYZER` names:
//! `cargo test --test ide -- --ignored`.

mod client;
#[allow(dead_code)]
mod directives;
#[path = "../crates/scratch.rs"]
mod scratch;

use std::fs;
use std::path::Path;

use client::Client;
use scratch::Scratch;
use serde_json::{Value, json};

const FILE: &str = "src/directives.rs";
const SAVED: &str = include_str!("directives.rs");
const BROKEN: &str = "clkernel::cl_kernel! {
    #define N 4
    kernel void broken(int fine, flaot a) {}
}
pub fn call() {
    let _ = broken(1, 2.0, 3);
}
";

#[test]
#[ignore = "needs RUST_ANALYZER"]
fn rust_analyzer_by_default() {
    session("ide", None);
}

#[test]
#[ignore = "needs RUST_ANALYZER"]
fn rust_analyzer_with_token_positions() {
    session("ide_positions", Some("RUST_ANALYZER_USE_POSTCARD"));
}

fn session(name: &str, switch: Option<&str>) {
    let server = std::env::var_os("RUST_ANALYZER").expect("RUST_ANALYZER should name the server");
    let scratch = Scratch::new(name, 2024);
    let mut files = copy_tree(&scratch, "examples");
    files.extend(copy_tree(&scratch, "tests/kernels"));
    scratch.write("src/lib.rs", "pub mod broken;\npub mod directives;\n");
    scratch.write("src/broken.rs", BROKEN);
    scratch.write(FILE, SAVED);
    let manifest = fs::read_to_string(scratch.path().join("Cargo.toml")).unwrap();
    let kit = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/testkit");
    scratch.write(
        "Cargo.toml",
        format!("{manifest}[dev-dependencies]\npng = \"*\"\nopencl3 = \"*\"\nclkernel-testkit.path = {kit:?}\n"),
    );

    let mut command = scratch.command(server);
    // The server fetches the standard library's own dependencies, and misreads `std` without them.
    command.env_remove("CARGO_NET_OFFLINE");
    command.envs(switch.map(|switch| (switch, "1")));
    let mut client = Client::start(command);
    client.open(FILE);

    a_saved_mistake_shows_at_its_token(&mut client);
    no_sound_file_has_an_error(&mut client, &files);
    hover_shows_the_comment_and_the_c_signature(&mut client);
    definitions_are_the_c_names(&mut client);
    kernels_and_fields_complete(&mut client);
    an_unsaved_mistake_shows_at_its_token(&mut client);
    a_mistake_in_a_body_shows_at_its_token(&mut client);
    a_wrong_argument_shows_at_the_call(&mut client);
    unsaved_directives_cause_no_false_error(&mut client);
}

/// Copies a folder of this repository into the crate, and gives the Rust files in it.
fn copy_tree(scratch: &Scratch, folder: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let entry = entry.unwrap();
        let file = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(copy_tree(scratch, &file));
        } else {
            scratch.write(&file, fs::read(entry.path()).unwrap());
            files.extend(file.ends_with(".rs").then_some(file));
        }
    }
    files
}

/// Where `needle` first starts in an ASCII text.
fn position(text: &str, needle: &str) -> Value {
    let before = &text[..text.find(needle).unwrap()];
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len() })
}

#[track_caller]
fn edited(client: &mut Client, changes: &[(&str, &str)]) -> String {
    let text = changes.iter().fold(SAVED.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replacen(from, to, 1)
    });
    client.edit(FILE, &text);
    text
}

#[track_caller]
fn assert_one_error(client: &mut Client, file: &str, at: &Value, words: &str) {
    let errors = client.errors(file);
    assert!(
        matches!(&errors[..], [error] if error.start == *at && error.message.contains(words)),
        "{errors:#?} at {at}"
    );
}

fn a_saved_mistake_shows_at_its_token(client: &mut Client) {
    client.open("src/broken.rs");
    assert_one_error(
        client,
        "src/broken.rs",
        &position(BROKEN, "flaot"),
        "`float`",
    );
}

fn no_sound_file_has_an_error(client: &mut Client, files: &[String]) {
    assert!(files.iter().any(|file| file.contains("saxpy")));
    let mut errors: Vec<_> = client
        .errors(FILE)
        .into_iter()
        .map(|error| (FILE, error))
        .collect();
    for file in files {
        client.open(file);
        errors.extend(
            client
                .errors(file)
                .into_iter()
                .map(|error| (&**file, error)),
        );
    }
    assert!(errors.is_empty(), "{errors:#?}");
}

fn hover_shows_the_comment_and_the_c_signature(client: &mut Client) {
    let hover = client.ask("hover", FILE, position(SAVED, "saxpy(2.0"));
    let text = hover["contents"]["value"].as_str().unwrap();
    for part in [
        "Adds `a * x` to `y`.",
        "kernel void saxpy(float a, global const float *x,",
        "a: f32",
        "DeviceSlice<f32>",
    ] {
        assert!(text.contains(part), "expected {part:?} in {text}");
    }
    let hover = client.ask("hover", FILE, position(SAVED, "rows(Row::new"));
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.contains("Takes a row.\nAnd bodies."), "{text}");
}

fn definitions_are_the_c_names(client: &mut Client) {
    for (used, defined) in [
        ("saxpy(2.0", "saxpy(REAL"),
        ("Row::new", "Row;"),
        ("TILE as", "TILE 4"),
        ("wrapped(1", "wrapped(WORD"),
    ] {
        let places = client.ask("definition", FILE, position(SAVED, used));
        assert_eq!(places[0]["uri"], client.uri(FILE));
        assert_eq!(
            places[0]["range"]["start"],
            position(SAVED, defined),
            "{used}"
        );
    }
}

fn kernels_and_fields_complete(client: &mut Client) {
    for (typed, wanted) in [
        ("sax", "saxpy"),
        ("Row::default().ce", "cells"),
        ("wrapped(1).la", "launch"),
    ] {
        let text = edited(client, &[("let _ = (", &format!("{typed}; let _ = ("))]);
        let list = client.ask("completion", FILE, position(&text, "; let _ = ("));
        let mut labels = list["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap());
        assert!(labels.any(|label| label.starts_with(wanted)), "{typed}");
    }
}

fn an_unsaved_mistake_shows_at_its_token(client: &mut Client) {
    let text = edited(client, &[("uint count", "size_t count")]);
    assert_one_error(client, FILE, &position(&text, "size_t"), "ulong");
    let text = edited(
        client,
        &[
            ("#define TILE 4", "#define TILE (2 * 2)"),
            ("Row row", "Rwo row"),
        ],
    );
    assert_one_error(client, FILE, &position(&text, "Rwo"), "`Row`");
    let text = edited(client, &[("export(", "exprot(")]);
    assert_one_error(client, FILE, &position(&text, "exprot"), "`export`");
}

fn a_mistake_in_a_body_shows_at_its_token(client: &mut Client) {
    let text = edited(client, &[("+ 1.f", "+ sqtr(a)")]);
    let at = position(&text, "sqtr");
    assert_one_error(client, FILE, &at, "`sqrt`");
}

fn a_wrong_argument_shows_at_the_call(client: &mut Client) {
    let text = edited(client, &[("0u32", "0i32")]);
    assert_one_error(
        client,
        FILE,
        &position(&text, "0i32"),
        "expected u32, found i32",
    );
    let text = edited(client, &[("uint count", "ushort count")]);
    assert_one_error(
        client,
        FILE,
        &position(&text, "0u32"),
        "expected u16, found u32",
    );
}

fn unsaved_directives_cause_no_false_error(client: &mut Client) {
    let edits: [&[_]; 6] = [
        &[("#define TILE 4", "#define TILE 4 + 0")],
        &[("#define ENTRY kernel void", "#define ENTRY __kernel void")],
        &[("#define LAST unsigned", "#define LAST signed")],
        &[("#define REAL float", "#define REAL const float")],
        &[("#define WORD short", "#define WORD signed short int")],
        &[(
            "    kernel void rows",
            "#define K kernel\n#pragma vendor fast\nK void rows",
        )],
    ];
    for changes in edits {
        edited(client, changes);
        let errors = client.errors(FILE);
        assert!(errors.is_empty(), "{changes:?}: {errors:#?}");
    }
}
