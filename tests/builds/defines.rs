//! A run-time define takes effect with its value's type, or is refused by name.

use std::num::NonZero;

use clkernel::{BuildOptions, ErrorKind, Module, Result, args};

use crate::probe::queue;

/// The value of `expression` after `prelude`, which `run` and `launch` must agree on.
fn evaluate(
    defaults: &str,
    prelude: &str,
    expression: &str,
    options: &BuildOptions,
) -> Result<i64> {
    let source = format!("{prelude}\nkernel void k(global long *out) {{ *out = {expression}; }}");
    let (module, queue) = (Module::new(&source, defaults).unwrap(), queue());
    let [checked, unchecked] = [true, false].map(|is_checked| {
        let mut out = queue.zeros::<i64>(1)?;
        let call = module.call("k", args![&mut out])?.options(options);
        match is_checked {
            true => call.run(&queue, 1)?,
            // SAFETY: one work-item writes the one element.
            false => unsafe { call.launch(&queue, 1)? },
        }
        queue.read_one(&out, 0)
    });
    // Of an error, both must name the same macro at the same place, and quote nothing of ours.
    let summary = |outcome: &Result<i64>| {
        let parts = ["`TILE`", "<module>:2:", "| #error"];
        let text = outcome.as_ref().map_err(ToString::to_string);
        text.copied()
            .map_err(|text| parts.map(|part| text.contains(part)))
    };
    assert_eq!(
        summary(&checked),
        summary(&unchecked),
        "{checked:?} {unchecked:?}"
    );
    checked
}

fn tile() -> BuildOptions {
    BuildOptions::new().define("TILE", 32)
}

#[test]
fn a_name_that_the_source_overrides_is_refused_at_that_line() {
    for prelude in [
        "\n#define TILE 16",
        "\n# /* a */ define TILE \\\n 16",
        "#ifdef __OPENCL_VERSION__\n#define TILE 16\n#endif",
        "#ifdef TILE\n#undef TILE\n#endif\nenum { TILE = 16 };",
    ] {
        let error = evaluate("", prelude, "TILE", &tile()).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Build, "{text}");
        assert!(
            text.contains("overrides the run-time define `TILE`"),
            "{text}"
        );
        assert!(
            text.contains("<module>:2:") && !text.contains("| #error"),
            "{text}"
        );
    }
}

#[test]
fn a_default_a_repetition_and_a_later_undef_override_nothing() {
    let prelude = "#ifndef TILE\n#define TILE 16\n#endif\n#define TILE 32\n\
                   /*\n#define TILE 8\n*/ enum { SIDE = TILE };\n#undef TILE";
    assert_eq!(evaluate("-DTILE=32", prelude, "SIDE", &tile()).unwrap(), 32);
}

#[test]
fn an_unread_name_is_refused_only_if_it_resembles_an_unreplaced_default() {
    let with = |names: &[&str]| {
        let define = |options: BuildOptions, name: &&str| options.define(*name, 5);
        let options = names.iter().fold(BuildOptions::new(), define);
        let prelude = "#define JOIN(a, b) a##b\n#ifdef SCALES\n#endif";
        let defaults = "-DSCALE=1 -DN=1 -DSIZE_1=0";
        evaluate(
            defaults,
            prelude,
            "SCALE + 0 * JOIN(SIZE_, 1) * 2",
            &options,
        )
    };
    for slip in ["SCLAE", "scale", "SCALE_"] {
        let error = with(&[slip]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        let advice = format!("`{slip}`, which the program never reads; did you mean `SCALE`?");
        assert!(error.to_string().contains(&advice), "{error}");
    }
    assert_eq!(with(&["SCLAE", "SCALE"]).unwrap(), 5);
    assert_eq!(with(&["OTHER", "M", "SCALES", "SIZE_2"]).unwrap(), 1);
}

#[test]
fn an_integer_or_a_bool_keeps_its_width_and_sign() {
    let options = BuildOptions::new()
        .define("A", 1u64)
        .define("B", -1i64)
        .define("C", 1u32)
        .define("D", NonZero::new(1usize).unwrap())
        .define("E", i32::MIN)
        .define("F", i64::MIN)
        .define("G", usize::MAX)
        .define("H", true);
    let facts = [
        "A << 40 == 0x10000000000 && -A > 0",
        "sizeof(B) == 8 && B < 0",
        "sizeof(C) == 4 && -C > 0",
        "sizeof(D) == 8 && -D < 0",
        "sizeof(E) == 4 && E == INT_MIN",
        "sizeof(F) == 8 && F < 0 && F == LONG_MIN",
        "G > 0",
        "IS_ON",
    ];
    let bits = facts
        .iter()
        .enumerate()
        .map(|(bit, fact)| format!("(({fact}) << {bit})"));
    let defaults = "-DA=0 -DB=0 -DC=0 -DD=0 -DE=0 -DF=0 -DG=0 -DH=0";
    let prelude = "#if H\n#define IS_ON 1\n#else\n#define IS_ON 0\n#endif";
    let found = evaluate(
        defaults,
        prelude,
        &Vec::from_iter(bits).join(" | "),
        &options,
    );
    assert_eq!(found.unwrap(), 0b1111_1111);
}
