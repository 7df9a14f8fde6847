//! `cl_kernel!` in other people's crates: editions, files, rebuilds, rustdoc and clang.

mod clang;
mod docs;
mod files;
mod generated;
#[cfg(target_os = "linux")]
mod plugin;
mod renamed;
mod scratch;
mod spirv;

use std::process::Command;

use scratch::Scratch;

impl Scratch {
    fn cargo(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO"));
        command.args(arguments.split(' '));
        command
    }
}

#[track_caller]
fn output(command: &mut Command, succeeds: bool) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace('\\', "/");
    assert_eq!(output.status.success(), succeeds, "{text}");
    text
}

#[track_caller]
fn passes(command: &mut Command) -> String {
    output(command, true)
}

#[track_caller]
fn fails(command: &mut Command) -> String {
    output(command, false)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
