use clkernel_syntax::{GUARD_FILE, Guards, Input, analyze};

use crate::{accepted, among_files, kernel_names, rendered};

#[test]
fn includes_are_found_beside_their_file_and_then_in_the_folders() {
    let files = [
        (
            "kernels/main.cl",
            "#include \"near.h\"\n#include <near.h>\n#include \"far.h\"\n#include NAME(sub/computed)",
        ),
        ("kernels/near.h", "kernel void beside() {}"),
        ("near.h", "#error not this one"),
        (
            "first one/near.h",
            "kernel void first() {}\n#include_next <near.h>",
        ),
        ("second/near.h", "kernel void second() {}"),
        (
            "second/far.h",
            "#if __has_include(<near.h>) && !__has_include_next(<near.h>)\nkernel void far() {}\n#endif",
        ),
        ("second/sub/computed.h", "#include \"..\\windows.h\""),
        ("second/windows.h", "kernel void computed() {}"),
    ];
    let options = "'-Ifirst one' -I second -DQUOTE(x)=#x -DNAME(x)=QUOTE(x.h)";
    let (input, folder) = among_files("#include \"kernels/main.cl\"", options, &files);
    let analysis = accepted(&input);
    assert_eq!(
        kernel_names(&analysis),
        ["beside", "first", "second", "far", "computed"]
    );
    assert_eq!(analysis.sources.paths().len(), 7);
    let source = analysis.device_source(Guards::With).text;
    assert!(
        source.contains("#line 1 \"second/windows.h\"\n"),
        "{source}"
    );
    let folder_name = folder.path().file_name().unwrap().to_str().unwrap();
    assert!(
        !source.contains("#include")
            && !source.contains("__has_include")
            && !source.contains(folder_name)
    );
}

#[test]
fn a_misspelt_file_name_gets_a_suggestion() {
    let (input, _folder) = among_files(
        "#include \"kernels/bulr.cl\"",
        "",
        &[("kernels/blur.cl", "")],
    );
    assert!(rendered(&analyze(&input)).contains("did you mean `kernels/blur.cl`?"));
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let clean = "// Größe\n#define ARGS int a, \\\n  global float *b\n/// Does it.\nkernel void k(ARGS) {}\n";
    let latin1: Vec<_> = clean.chars().map(|letter| letter as u8).collect();
    let variants = [
        clean.into(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("void k", "void\u{a0}k").into_bytes(),
        clean.trim_end().into(),
        latin1,
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a file.cl");
    for bytes in variants {
        std::fs::write(&path, bytes).unwrap();
        let analysis = accepted(&Input::file(&path).unwrap());
        let kernel = &analysis.kernels[0];
        assert_eq!(
            (&*kernel.signature, &*kernel.doc),
            ("kernel void k(int a, global float *b)", "Does it.")
        );
        let position = analysis.sources.position(kernel.name.site.span);
        assert_eq!((position.line, position.column), (5, 13));
    }
    std::fs::write(
        &path,
        clean
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert!(
        Input::file(&path)
            .unwrap_err()
            .to_string()
            .contains("save it as UTF-8")
    );
}

#[test]
fn the_line_table_leads_from_each_line_of_the_source_to_the_users() {
    let header = "#ifndef A\n#define A\n#ifdef B\n#include \"b.h\"\n#endif\nint a6;\n#endif";
    let text = "int m1;\n#include \"a.h\"\nint m3;\n#include \"a.h\"\nkernel void m5(struct { int x; } s) { int m5b; }";
    let (mut input, _folder) = among_files(text, "-DX", &[("a.h", header), ("b.h", "\nint b2;")]);
    (input.name, input.line, input.column) = ("src\\a \"b\".rs".into(), 21, 9);
    let analysis = accepted(&input);
    assert_eq!(analysis.sources.paths().len(), 2);
    let source = analysis.device_source(Guards::With);
    assert!(source.text.contains(r#"#line 21 "src\\a \"b\".rs""#));
    let place = |needle: &str| {
        let (number, text) = (1..)
            .zip(source.text.lines())
            .find(|(_, text)| text.contains(needle))
            .unwrap();
        let run = source
            .lines
            .iter()
            .rfind(|run| run.start <= number)
            .unwrap();
        (
            &*run.file,
            run.line + number - run.start,
            text.find(needle).unwrap() + 1,
        )
    };
    assert_eq!(place("m1"), (&*input.name, 21, 13));
    assert_eq!(place("b2"), ("b.h", 2, 5));
    assert_eq!(place("a6"), ("a.h", 6, 5));
    assert_eq!(place("m3"), (&*input.name, 23, 5));
    assert_eq!(place("m5b"), (&*input.name, 25, 43));
    let (file, line, _) = place("typedef int m5");
    assert_eq!(
        (file, &*source.guards[line as usize - 1]),
        (GUARD_FILE, "the signature of kernel `m5`")
    );

    let bare = analysis.device_source(Guards::Without);
    assert!(bare.guards.is_empty() && !bare.text.contains("__clkernel"));
}

#[test]
fn shared_headers_do_not_multiply() {
    let size = |include: fn(usize) -> String| {
        let header = |n: usize| {
            format!(
                "#ifndef H{n}\n#define H{n}\n{}{}int v{n};\n#endif\n",
                include(n + 1),
                include(n + 1)
            )
        };
        let mut files: Vec<_> = (0..40).map(|n| (format!("{n}.h"), header(n))).collect();
        files.push(("40.h".into(), String::new()));
        let files: Vec<_> = files
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
            .collect();
        let (input, _folder) = among_files("#include \"0.h\"", "", &files);
        accepted(&input).device_source(Guards::With).text.len()
    };
    assert!(size(|n| format!("#include \"{n}.h\"\n")) < 10_000);
    assert!(size(|n| format!("#ifndef SKIP\n#include \"{n}.h\"\n#endif\n")) < 8 << 20);
}

#[test]
fn given_files_come_before_the_disk_and_can_stand_in_for_it() {
    let text = "#include \"Cargo.toml\"\n#include \"src/../Cargo.toml\"\n#include \"src/lib.rs\"";
    let mut input = clkernel_syntax::Input::new("main.cl", text, env!("CARGO_MANIFEST_DIR"));
    let given = "\u{feff}#pragma once\r\nkernel void given(void) {}\r\n";
    input.files = [("Cargo.toml".into(), given.as_bytes().into())].into();
    input.reads_disk = false;

    let analysis = clkernel_syntax::analyze(&input);
    let messages = analysis.diagnostics.iter().map(|found| &found.message);
    assert_eq!(Vec::from_iter(messages), ["cannot find `src/lib.rs`"]);
    let included = analysis
        .sources
        .included()
        .map(|file| (file.name, file.text));
    let expected = ("Cargo.toml", "#pragma once\nkernel void given(void) {}\n");
    assert_eq!(Vec::from_iter(included), [expected]);
}
