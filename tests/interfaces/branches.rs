//! What types cannot reveal: a device's branch with other constants or reordered parameters.
//!
//! Every driver's compiler defines `__llvm__`, and compile time does not.

use clkernel::{BuildOptions, ErrorKind, Module, Queue, Result, args};
use clkernel_syntax::Guards;

use crate::{checked, device, input, make_program};

/// What `run` and `launch` make of `minus(7, 2)`, whose first two parameters are `declared`.
fn subtract(prelude: &str, declared: &str) -> [Result<i32>; 2] {
    let source =
        format!("{prelude}\nkernel void minus({declared}, global int *out) {{ *out = BODY; }}");
    let (module, queue) = (
        Module::new(&source, "").unwrap(),
        Queue::new(&device()).unwrap(),
    );
    [true, false].map(|is_checked| {
        let mut out = queue.zeros::<i32>(1)?;
        let call = module.call("minus", args![7, 2, &mut out])?;
        match is_checked {
            true => call.run(&queue, 1)?,
            // SAFETY: one work-item writes the one element.
            false => unsafe { call.launch(&queue, 1)? },
        }
        queue.read_one(&out, 0)
    })
}

fn branches(on_device: &str, otherwise: &str) -> String {
    format!("\n#ifdef __llvm__\n{on_device}\n#else\n{otherwise}\n#endif\n")
}

#[test]
fn swapped_parameters_are_refused() {
    let in_list = branches("int b, int max", "int max, int b");
    let in_macro = branches("#define PAIR int b, int max", "#define PAIR int max, int b");
    for (prelude, declared) in [("", &*in_list), (&*in_macro, "PAIR")] {
        for outcome in subtract(&format!("#define BODY max - b\n{prelude}"), declared) {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Build, "{error}");
            assert!(
                error.to_string().contains("the position of parameter"),
                "{error}"
            );
        }
    }
}

#[test]
fn renamed_parameters_are_accepted() {
    let prelude = branches("#define BODY x - y", "#define BODY a - b");
    let outcomes = subtract(&prelude, &branches("int x, int y", "int a, int b"));
    assert_eq!(outcomes.map(Result::unwrap), [5, 5]);
}

fn build_exporting(text: &str, names: &[&str], options: &BuildOptions) -> Result<()> {
    let mut input = input(
        &format!("{text}\nkernel void k() {{}}"),
        "-DSPARE=1 -Werror",
    );
    input.exports = names.iter().map(|&name| name.into()).collect();
    let program = make_program(&checked(&input), Guards::With);
    program.build_with(&device(), options).map(drop)
}

#[test]
fn an_exported_constant_with_another_value_is_refused() {
    let (none, unrelated) = (BuildOptions::new(), BuildOptions::new().define("SPARE", 2));
    let part = branches("#define PART 4", "#define PART 2");
    for (definition, options) in [
        ("#define VALUE (PART + 1)", &none),
        ("#define VALUE (PART * 0.25f)", &unrelated),
        ("enum { VALUE = PART };", &none),
        ("enum { FIRST = PART, VALUE };", &unrelated),
        ("constant int VALUE = -PART;", &unrelated),
        ("constant const float VALUE = PART;", &unrelated),
        (
            "enum { BASE = PART };\n#define VALUE (2 * BASE)",
            &unrelated,
        ),
    ] {
        let error = build_exporting(&format!("{part}{definition}"), &["VALUE"], options);
        let error = error.unwrap_err().to_string();
        assert!(error.contains("Rust on the value of `VALUE`"), "{error}");
    }
}

#[test]
fn an_exported_constant_may_be_equal_absent_or_replaced_on_purpose() {
    let text = branches("#define SAME 2", "#define SAME (1 + 1)\n#define ABSENT 1")
        + "#define THIRD (1.0f / 3)\n#define DERIVED (SPARE * 2)\nconstant float GAIN = 0.1f;"
        + "enum { FIRST = DERIVED, SECOND }; constant int LATER = SECOND + 1;"
        + "typedef struct Row Row; struct Row { int cells[SPARE]; }; enum { ROW = sizeof(Row) };";
    let names = [
        "SAME", "ABSENT", "THIRD", "DERIVED", "SPARE", "GAIN", "SECOND", "LATER", "ROW",
    ];
    for options in [BuildOptions::new(), BuildOptions::new().define("SPARE", 2)] {
        build_exporting(&text, &names, &options).unwrap();
    }
}
