//! `clkernel check`, run as a user runs it.

use std::process::Command;

use serde_json::{Value, json};

const MISTAKES: &str = "#define STORE(i) x[i] = missing
kernel void first(global int *x) {
    x[get_gobal_id(0)] = 1;
    STORE(0);
}
kernel void second(flaot a) {}
kernel void third(global const int *x) { *x = 1; }
kernel void sound(global int *x) { *x = 1; }
";

const CHECKS: &str = "kernel void copy(global const int *from, global int *to) {
    to[get_global_id(0)] = from[get_global_id(0)];
}
kernel void gather(global const uint *order, global const int *from, global int *to) {
    size_t i = get_global_id(0);
    to[i] = from[order[i]];
}
kernel void raw(ulong address) {
    *(global int *)address = 1;
}
";

/// The exit code, the output and the errors, for a file that holds `text`.
fn check(text: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a file.cl"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_clkernel"));
    command.arg("check").args(arguments).current_dir(&folder);
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), stdout, stderr)
}

fn report(text: &str, options: &str) -> (Option<i32>, Value) {
    let (code, output, _) = check(text, &["a file.cl", "--json", "--options", options]);
    (code, serde_json::from_str(&output).unwrap())
}

fn places(list: &Value) -> Vec<(u64, u64)> {
    let number = |entry: &Value, key| entry[key].as_u64().unwrap();
    let entries = list.as_array().unwrap().iter();
    entries
        .map(|it| (number(it, "line"), number(it, "column")))
        .collect()
}

#[test]
fn mistakes_come_in_the_order_of_the_text() {
    let (code, report) = report(MISTAKES, "");
    assert_eq!(code, Some(1));
    assert_eq!(
        places(&report["mistakes"]),
        [(3, 7), (4, 5), (6, 20), (7, 45)]
    );
    assert_eq!(report["mistakes"][0]["file"], "a file.cl");

    let kernels = report["kernels"].as_array().unwrap().iter();
    let refused: Vec<_> = kernels.map(|it| it["uncheckable"].is_string()).collect();
    assert_eq!(refused, [true, true, true, false]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_report() {
    let saved = format!("\u{feff}{}", MISTAKES.replace('\n', " // é\r\n"));
    assert_eq!(report(&saved, ""), report(MISTAKES, ""));
}

#[test]
fn people_get_snippets_and_suggestions() {
    let (code, output, errors) = check(MISTAKES, &["a file.cl"]);
    assert_eq!(code, Some(1));
    assert_eq!(errors.matches("error: ").count(), 4, "{errors}");
    assert!(errors.contains("x[get_gobal_id(0)] = 1;") && errors.contains("`get_global_id`"));
    assert!(output.starts_with("first: cannot be run safely: it has a mistake at a file.cl:3\n"));
}

#[test]
fn json_is_printed_also_when_nothing_could_be_read() {
    let (code, output, _) = check("", &["absent.cl", "--json"]);
    let unread: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((code, places(&unread["mistakes"])), (Some(1), vec![(0, 0)]));

    let (code, report) = report(CHECKS, "-cl-std=CL9");
    assert_eq!((code, places(&report["mistakes"])), (Some(1), vec![(0, 0)]));
}

#[test]
fn a_double_literal_in_float_arithmetic_is_a_note() {
    let text = "kernel void k(global float *x, double d) {
x[0] = (x[0] + 1e-9) - x[0];
x[1] *= -0.1;
x[2] = x[2] * (2 * M_PI);
if (x[3] < 0.1) x[3] = 0.1;
if (x[4] < 0.5) x[4] = x[4] * 0.1f + d * 0.1 + (double)x[4] * 0.1;
}";
    let (code, found) = report(text, "");
    assert_eq!((code, &found["mistakes"]), (Some(0), &json!([])));
    assert_eq!(
        places(&found["notes"]),
        [(2, 16), (3, 10), (4, 20), (5, 12)]
    );

    let (_, _, errors) = check(text, &["a file.cl"]);
    assert!(
        errors.starts_with("note: ") && errors.contains("write `1e-9f`"),
        "{errors}"
    );
    assert_eq!(
        report(text, "-cl-single-precision-constant").1["notes"],
        json!([])
    );
}

#[test]
fn remaining_checks_are_listed_with_their_reasons() {
    let (code, report) = report(CHECKS, "");
    assert_eq!(code, Some(0));
    let [copy, gather, raw] = &report["kernels"].as_array().unwrap()[..] else {
        panic!("{report}");
    };
    let counts =
        |kernel: &Value| json!([kernel["uncheckable"], kernel["accesses"], kernel["checks"]]);
    assert_eq!(counts(copy), json!([null, 2, 0]));
    assert_eq!(counts(gather), json!([null, 3, 1]));
    assert_eq!(places(&gather["remaining"]), [(6, 13)]);
    assert_eq!(gather["remaining"][0]["object"], "from");
    assert!(
        raw["uncheckable"]
            .as_str()
            .unwrap()
            .ends_with("at a file.cl:9")
    );

    let expected = "\
copy: 2 accesses, none checked on the device
gather: 3 accesses, 1 checked on the device
    a file.cl:6:13: `from[order[i]]`: its index depends on data
raw: cannot be run safely: ";
    let (_, output, _) = check(CHECKS, &["a file.cl"]);
    assert!(output.starts_with(expected), "{output}");
}

#[test]
fn objects_that_may_race_are_listed_with_their_reasons() {
    let text = "kernel void shift(global int *x, global int *y) {
    size_t i = get_global_id(0);
    y[i] = i;
    x[i] = x[i + 1];
}";
    let kernel = &report(text, "").1["kernels"][0];
    assert_eq!(kernel["may_race"], json!(["x"]));
    assert_eq!(places(&kernel["races"][0]["accesses"]), [(4, 5), (4, 12)]);
    assert_eq!(report(CHECKS, "").1["kernels"][1]["may_race"], json!([]));

    let expected = "\
shift: 3 accesses, none checked on the device
    `x` is not proved free of races: a work-item may read what another writes
        a file.cl:4:5: `x[i]`
        a file.cl:4:12: `x[i + 1]`
";
    assert_eq!(check(text, &["a file.cl"]).1, expected);
}
