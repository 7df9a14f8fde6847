use clkernel_syntax::{Guards, Options};

use crate::{accepted, input, kernel_names};

#[test]
fn defines_are_written_into_the_text_and_flags_go_to_the_driver() {
    let options = r#"-D NAME=k -DFLAG "-DSUM=1 + 2" -DQUOTE(x)=#x -DGONE -UGONE -Iinclude -cl-mad-enable -cl-std=cl2.0"#;
    let text = "#if FLAG && SUM == 3 && !defined GONE\nkernel void NAME() {}\n#endif";
    let analysis = accepted(&input(text, options));
    assert_eq!(kernel_names(&analysis), ["k"]);
    let source = analysis.device_source(Guards::With);
    assert_eq!(source.flags, ["-cl-mad-enable", "-cl-std=CL2.0"]);
    let (before, after) = source.text.split_at(source.defines_end);
    assert!(before.contains("\n#define SUM 1 + 2\n") && before.contains("\n#define QUOTE(x) #x\n"));
    assert!(after.starts_with("#line 1 \"main.cl\"\n"));
}

#[test]
fn the_driver_is_told_the_default_version() {
    assert_eq!(
        accepted(&input("", "")).device_source(Guards::With).flags,
        ["-cl-std=CL1.2"]
    );
}

#[test]
fn vendors_options_pass() {
    let options = "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-intel-greater-than-4GB-buffer-required \
        -O3 -fno-bin-llvmir -Wno-unused -mllvm -inline-threshold=9 -Werror -w -g";
    let flags = accepted(&input("", options))
        .device_source(Guards::With)
        .flags;
    assert_eq!(flags[1..], options.split(' ').collect::<Vec<_>>());
}

#[test]
fn a_bad_option_is_named_with_what_to_write() {
    let cases = [
        ("-cl-mad-enabel", "did you mean `-cl-mad-enable`?"),
        ("-cl-fast-math", "did you mean `-cl-fast-relaxed-math`?"),
        ("-mad-enable", "did you mean `-cl-mad-enable`?"),
        ("-Werorr", "did you mean `-Werror`?"),
        ("-std=CL2.0", "did you mean `-cl-std=CL2.0`?"),
        ("-cl-std=2.0", "write one of CL1.0"),
        ("-cl-std=CLC++", "no version of OpenCL C"),
        ("-dTILE=4", "unknown option"),
        ("TILE=4", "not an option"),
        ("#-DA", "not an option"),
        ("-D", "needs a macro's name"),
        ("-D1A=2", "does not start with a macro's name"),
        ("'-DA B=2'", "does not start with a macro's name"),
        ("'-DA=1\n#error'", "must be one line"),
        ("'-DA=1\\'", "must be one line"),
        ("-DA=/*", "must be one line"),
        ("'-cl-nv-verbose -DA'", "holds a space"),
        ("-DA='open", "within quotes"),
    ];
    for (options, expected) in cases {
        let (_, errors) = Options::parse(options);
        assert!(
            matches!(&errors[..], [error] if error.message.contains(expected)),
            "{options}: {errors:?}"
        );
    }
}
