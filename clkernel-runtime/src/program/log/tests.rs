//! Logs in the forms that real drivers write.

use std::sync::LazyLock;

use super::*;
use crate::spec::{LineRun, ProgramSpec};

const SOURCE: &str = "\
#define N 4
#line 10 \"src/my dir/é.rs\"
kernel void k(global int *x) {
    /* é */ int y = 1.5f;
}
#line 1 \"<clkernel guard>\"
kernel void k(global int *);
#line 12 \"src/my dir/é.rs\"
  int z = 2.5f;
#line 1 \"input.cl\"
int w;
";

const CLANG: LogStyle = LogStyle {
    repeats_messages: false,
    source_name: None,
    quotes_by_number: false,
};
const POCL: LogStyle = LogStyle {
    repeats_messages: true,
    ..CLANG
};
const OCLGRIND: LogStyle = LogStyle {
    source_name: Some("input.cl"),
    ..CLANG
};

static SPEC: LazyLock<ProgramSpec> = LazyLock::new(|| {
    let runs = [
        (3, "src/my dir/é.rs", 10),
        (7, GUARD_FILE, 1),
        (9, "src/my dir/é.rs", 12),
        (11, "input.cl", 1),
    ];
    let lines = runs.into_iter().map(|(start, file, line)| LineRun {
        start,
        file: file.into(),
        line,
    });
    ProgramSpec {
        defines_end: 12,
        lines: lines.collect(),
        ..ProgramSpec::default()
    }
});

fn recipe(defines: &str) -> Recipe<'static> {
    let (head, tail) = SOURCE.split_at(SPEC.defines_end);
    Recipe {
        spec: &SPEC,
        source: [head, defines, tail].concat().into(),
        added_lines: defines.lines().count(),
        flags: String::new(),
        shown_options: String::new(),
        spirv: None,
        printed_from: None,
    }
}

fn messages(log: &str, driver: LogStyle) -> Vec<String> {
    Log::parse(log, &recipe(""), driver)
        .messages()
        .map(Message::to_string)
        .collect()
}

#[test]
fn every_driver_gives_the_same_message() {
    let quoted = "\n    /* é */ int y = 1.5f;\n            ~   ^~~~\n";
    for (driver, log) in [
        (
            POCL,
            "warning: src/my dir/é.rs:11:22: lossy: 1.5\n".repeat(2),
        ),
        (
            POCL,
            "warning: src/my dir/é.rs:11:22 <Spelling=/tmp/a.cl:1:9>: lossy: 1.5".into(),
        ),
        (CLANG, format!("<kernel>:4:22: warning: lossy: 1.5{quoted}")),
        (
            OCLGRIND,
            format!("input.cl:4:22: warning: lossy: 1.5{quoted}"),
        ),
        (
            CLANG,
            "Compilation started\r\nsrc/my dir/é.rs:11:22: warning: lossy: 1.5\r\nDone.".into(),
        ),
        (CLANG, r"C:\Temp\OCL1.cl:4:22: warning: lossy: 1.5".into()),
    ] {
        assert_eq!(
            messages(&log, driver),
            ["src/my dir/é.rs:11:21: warning: lossy: 1.5"],
            "{log}"
        );
    }
}

#[test]
fn run_time_defines_do_not_move_positions() {
    let recipe = recipe("#undef N\n#define N 1.5f\n");
    let log = Log::parse(
        "<kernel>:6:5: error: a\n<kernel>:3:11: note: b",
        &recipe,
        CLANG,
    );
    assert_eq!(
        log.text(),
        "src/my dir/é.rs:11:5: error: a\n<defines>:3:11: note: b\n"
    );
}

#[test]
fn the_column_picks_the_piece_of_a_line_that_a_guard_split() {
    let recipe = recipe("");
    let text = |column| {
        let log = format!("src/my dir/é.rs:12:{column}: error: a");
        let log = Log::parse(&log, &recipe, CLANG);
        log.messages()
            .next()
            .unwrap()
            .position
            .clone()
            .unwrap()
            .text
    };
    assert_eq!(text(1), Some("}"));
    assert_eq!(text(11), Some("  int z = 2.5f;"));
}

#[test]
fn a_users_file_may_have_oclgrinds_name_for_the_source() {
    assert_eq!(
        messages("input.cl:11:1: error: a", OCLGRIND),
        ["input.cl:1:1: error: a"]
    );
    assert_eq!(
        messages("input.cl:1:1: error: a", CLANG),
        ["input.cl:1:1: error: a"]
    );
}

#[test]
fn a_drivers_header_keeps_its_position() {
    let log = "cl_kernel.h:4:1: note: candidate function";
    assert_eq!(messages(log, CLANG), [log]);
}

#[test]
fn chatter_and_quoted_source_are_not_warnings() {
    for log in [
        "",
        "\n",
        "(): Warning: Function k is a kernel, so overriding noinline attribute. The function may be inlined when called.\n",
        "Compilation started\nremark: <unknown>:0:0: 9 instructions in function\nKernel \"k\" was not vectorized\nDone.",
        "ptxas info    : Used 8 registers",
        "<kernel>:4:1: note: label\nwarning: return;\n^\n",
        "   4 | puts(\"a.c:1:2: warning: b\");\n     | ^\n",
    ] {
        assert_eq!(Log::parse(log, &recipe(""), CLANG).warnings(), 0, "{log}");
    }
}

#[test]
fn messages_without_a_position_keep_their_level() {
    let log =
        "ptxas warning : Stack size is unknown\nptxas fatal   : Unresolved extern function 'f'";
    let expected = [
        "warning: Stack size is unknown",
        "error: Unresolved extern function 'f'",
    ];
    assert_eq!(messages(log, CLANG), expected);
}

#[test]
fn absurd_positions_do_no_harm() {
    for file in ["<kernel>", "src/my dir/é.rs", GUARD_FILE] {
        for line in [0, 4, 11, 1000, usize::MAX] {
            for column in [0, 9, 1000, usize::MAX] {
                let log = format!("{file}:{line}:{column}: error: a");
                assert_eq!(messages(&log, CLANG).len(), 1);
            }
        }
    }
}
