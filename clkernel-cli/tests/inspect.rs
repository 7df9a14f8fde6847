//! `clkernel inspect`, run as a user runs it.

use std::process::Command;

use serde_json::{Value, json};

const PARTICLES: &str = "
typedef struct { char tag; float3 pos; union { ushort n; uchar bytes[WIDTH]; }; } Particle;
enum Mode { SLOW = -1, FAST };

/// Moves them.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void move(global const Particle *in, local size_t (*scratch)[2], enum Mode mode) {}

#ifdef cl_khr_fp64
kernel void draw(write_only image2d_t image, read_only pipe double samples) {}
#endif
";

/// The exit code, the output and the errors, for a file that holds `text`.
fn inspect(text: &str, arguments: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a file.cl"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_clkernel"));
    let output = command
        .arg("inspect")
        .args(arguments)
        .current_dir(&folder)
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), stdout, stderr)
}

#[test]
fn it_shows_rust_signatures_and_layouts_with_their_padding() {
    let expected = "\
/// Moves them.
// Required work-group size: [64, 1, 1]
fn r#move(r#in: &DeviceSlice<Particle>, scratch: Local<[u64; 2]>, mode: Mode)

// Only on devices that take #ifdef cl_khr_fp64
// kernel void draw(write_only image2d_t image, read_only pipe double samples)
// It cannot be called: parameter `samples` is a pipe, which the host cannot supply.

struct Particle: size 48, alignment 16
    offset    size
         0       1  tag: i8
         1      15  (padding)
        16      16  pos: Float3
        32       2  n: u16
        32       3  bytes: [u8; 3]
        35      13  (padding)

enum Mode: i32
    SLOW = -1
    FAST = 0
";
    let result = inspect(
        PARTICLES,
        &["a file.cl", "--options", "-DWIDTH=3 -cl-std=CL2.0"],
    );
    assert_eq!(result, (Some(0), expected.to_owned(), String::new()));
}

#[test]
fn its_json_describes_kernels_and_types() {
    let (_, output, _) = inspect(
        PARTICLES,
        &["a file.cl", "--json", "--options=-DWIDTH=3 -cl-std=CL2.0"],
    );
    let found: Value = serde_json::from_str(&output).unwrap();
    let [first, second] = [&found["kernels"][0], &found["kernels"][1]];
    assert_eq!(first["reqd_work_group_size"], json!([64, 1, 1]));
    let particles = json!({
        "name": "in", "kind": "global", "const": true, "type": "struct", "definition": "Particle",
        "size": 48, "align": 16, "access": null, "offsets": { "tag": 0, "pos": 16, "n": 32, "bytes": 32 },
    });
    assert_eq!(first["params"][0], particles);
    assert_eq!(first["params"][1]["type"], "ulong[2]");
    let image = json!({
        "name": "image", "kind": "image", "const": false, "type": "image2d_t", "definition": null,
        "size": null, "align": null, "access": "write_only", "offsets": null,
    });
    assert_eq!(second["params"][0], image);
    assert_eq!(second["params"][1]["kind"], "pipe");
    assert_eq!(second["condition"], "#ifdef cl_khr_fp64");
    let bytes =
        json!({ "name": "bytes", "type": "uchar[3]", "definition": null, "offset": 32, "size": 3 });
    assert_eq!(found["types"][0]["fields"][3], bytes);
    assert_eq!(
        found["types"][1]["values"],
        json!({ "SLOW": -1, "FAST": 0 })
    );
}

#[test]
fn mistakes_all_go_to_standard_error_and_make_it_fail() {
    let (code, output, errors) = inspect(
        "kernel void k(flaot a, size_t n) {}",
        &["a file.cl", "--options=-cl-mad"],
    );
    assert_eq!((code, output.as_str()), (Some(1), ""));
    for expected in [
        "error: unknown option `-cl-mad`",
        "--> a file.cl:1:15",
        "--> a file.cl:1:24",
    ] {
        assert!(errors.contains(expected), "{errors}");
    }
    let (code, _, errors) = inspect("", &["absent.cl"]);
    assert!(
        code == Some(1) && errors.starts_with("error: cannot read `absent.cl`"),
        "{errors}"
    );
}

#[test]
fn a_warning_does_not_make_it_fail() {
    let (code, output, errors) = inspect("#warning careful\nkernel void k() {}", &["a file.cl"]);
    assert_eq!((code, output.as_str()), (Some(0), "fn k()\n"));
    assert!(
        errors.starts_with("warning: #warning careful\n --> a file.cl:1:2"),
        "{errors}"
    );
}
