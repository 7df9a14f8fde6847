//! Included files: rebuilds, errors in them, and the ways that people save them.

use crate::{Scratch, assert_has, fails, passes};

#[test]
fn editing_a_header_rebuilds_the_crate() {
    let scratch = Scratch::new("rebuilds", 2024);
    scratch.write(
        "src/main.rs",
        r#"clkernel::cl_kernel! {
            #![export(N)]
            #include "kernels/outer.cl"
        }
        fn main() { println!("N is {N}"); }"#,
    );
    scratch.write("kernels/outer.cl", "#include \"inner.h\"\n");
    scratch.write("kernels/inner.h", "#define N 1\n");
    assert_has(&passes(&mut scratch.cargo("run")), &["N is 1"]);
    assert!(!passes(&mut scratch.cargo("build")).contains("Compiling rebuilds"));
    scratch.write("kernels/inner.h", "#define N 2\n");
    assert_has(&passes(&mut scratch.cargo("run")), &["N is 2"]);
}

#[test]
fn a_build_script_can_write_kernels_and_is_searched_last() {
    let scratch = Scratch::new("scripted", 2024);
    scratch.write(
        "build.rs",
        r##"fn main() {
            let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
            std::fs::write(folder.join("made.cl"), "#define MADE 1\nkernel void made() {}").unwrap();
            std::fs::write(folder.join("both.h"), "#define BOTH 2").unwrap();
        }"##,
    );
    scratch.write("include/both.h", "#define BOTH 3");
    scratch.write(
        "src/main.rs",
        r#"clkernel::cl_kernel! {
            #![options = "-Iinclude"]
            #![export(MADE, BOTH)]
            #![program(ALL)]
            #include "made.cl"
            #include "both.h"
        }
        fn main() { println!("{MADE} and {BOTH} in {}", ALL.source()); }"#,
    );
    let printed = passes(&mut scratch.cargo("run -q"));
    assert_has(&printed, &["1 and 3 in", "\"$OUT_DIR/made.cl\""]);
}

#[test]
fn an_error_in_a_header_shows_its_place_and_trail() {
    let scratch = Scratch::new("trail", 2024);
    scratch.write(
        "src/lib.rs",
        "clkernel::cl_kernel! {\n    #include \"kernels/outer.cl\"\n}\n",
    );
    scratch.write("kernels/outer.cl", "\n#include \"inner.h\"\n");
    scratch.write(
        "kernels/inner.h",
        "#define REAL flaot\nkernel void clear(REAL a) {}\n",
    );
    let log = fails(&mut scratch.cargo("build"));
    let parts = [
        "kernels/inner.h:1:14",
        "#define REAL flaot",
        "`float`",
        "`REAL`",
        "kernels/outer.cl:2",
        "src/lib.rs:2:14",
    ];
    assert_has(&log, &parts);
    assert_has(&log, &["due to 1 previous error"]);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let main = r#"macro_rules! forward { ($($source:tt)*) => { clkernel::cl_kernel! { $($source)* } } } forward! { #![program(WRAPPED)] #define A 1 // größe
        kernel void wrapped(int a) {}
    }
    clkernel::cl_kernel! {
        #![program(DIRECT)]
        #define B 2 /* größe */
        #include "my kernels/a.cl"
    }
    fn main() { print!("{}{}", WRAPPED.source().replace('\r', ""), DIRECT.source().replace('\r', "")); }
    "#;
    let header = "#define C \\\n 3 // größe\nkernel void included(int a) {}\n";
    let scratch = Scratch::new("saved", 2024);
    let sources = [("", "\n"), ("\u{feff}", "\r\n")].map(|(mark, line_end)| {
        scratch.write(
            "src/main.rs",
            format!("{mark}{}", main.replace('\n', line_end)),
        );
        scratch.write(
            "my kernels/a.cl",
            format!("{mark}{}", header.replace('\n', line_end)),
        );
        passes(&mut scratch.cargo("run -q"))
    });
    assert_has(
        &sources[0],
        &[
            "#define A 1 // größe\n",
            "#define B 2 /* größe */\n",
            "kernel void included",
        ],
    );
    assert_eq!(sources[0], sources[1]);
}
