//! Hostile input ends in a diagnostic.

use clkernel_syntax::{Guards, Input, analyze};

use crate::{among_files, input, rendered, sound};

#[track_caller]
fn assert_refused(input: &Input, expected: &str) {
    let analysis = analyze(input);
    assert!(analysis.has_errors());
    assert!(
        analysis
            .diagnostics
            .iter()
            .any(|found| found.message.contains(expected)),
        "{:?}",
        analysis.diagnostics
    );
    assert!(rendered(&analysis).lines().count() < 4000);
}

#[test]
fn exponential_macros_are_refused() {
    let doubling: String = (1..64)
        .map(|n| format!("#define M{n} M{0} M{0}\n", n - 1))
        .collect();
    let nested = |name: &str| format!("{}x{}", format!("{name}(").repeat(64), ")".repeat(64));
    let texts = [
        format!("{doubling}M63"),
        format!("{doubling}void f() {{ M63 }}"),
        format!("#define M0\n{doubling}#if M63\n#endif"),
        format!("#define D(x) x x\n{}", nested("D")),
        format!("#define C(x) x ## x\n#define D(x) C(x)\n{}", nested("D")),
        format!("#define S(x) #x\n#define D(x) S(x x)\n{}", nested("D")),
    ];
    for text in texts {
        assert_refused(&input(&text, ""), "expands to more than");
    }
}

#[test]
fn endless_includes_are_refused() {
    let cycle = [
        ("a.h", "#include \"b.h\""),
        ("b.h", "#include \"a.h\"\n#include \"a.h\""),
    ];
    let (input, _folder) = among_files("#include \"a.h\"", "", &cycle);
    assert_refused(&input, "includes itself without end");

    let files: Vec<_> = (0..40)
        .map(|n| {
            (
                format!("{n}.h"),
                format!("#include \"{}.h\"\n", n + 1).repeat(2),
            )
        })
        .collect();
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .chain([("40.h", "")])
        .collect();
    let (input, _folder) = among_files("#include \"0.h\"", "", &files);
    assert_refused(&input, "more than 20000 includes");
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(5000), close.repeat(5000))
    };
    let sized = |size: String| format!("kernel void k(global int (*a)[{size}]) {{}}");
    let chain = |step: fn(usize) -> String| {
        format!(
            "typedef int T0; {} kernel void k(global T5000 *a) {{}}",
            (0..5000).map(step).collect::<String>()
        )
    };
    let texts = [
        sized(nest("(", "1", ")")),
        sized(nest("- ", "1", "")),
        sized(nest("1 ? 1 : ", "1", "")),
        sized(nest("(int)", "1", "")),
        sized(nest("sizeof(int[", "1", "])")),
        sized(nest(
            "sizeof(struct __attribute__((aligned(",
            "1",
            "))) { int a; })",
        )),
        format!("kernel void k({} a) {{}}", nest("__typeof__(", "int", ")")),
        format!("kernel void k(int {}) {{}}", nest("(", "a", ")")),
        format!("kernel void k(global int {}) {{}}", nest("*", "a", "")),
        format!(
            "kernel void k({}) {{}}",
            nest("struct { ", "int a", "; } a")
        ),
        chain(|n| format!("typedef T{n} T{}[1];", n + 1)),
        chain(|n| format!("typedef struct {{ T{n} a; }} T{};", n + 1)),
        format!("#if {}\n#endif", nest("(", "1", ")")),
        nest("#if 1\n", "", "#endif\n"),
        format!("#define f(x) x\n{}{}", "f(".repeat(500), ")".repeat(500)),
    ];
    // Half of the 8 MiB on which rustc and rust-analyzer run a macro.
    let thread = std::thread::Builder::new()
        .stack_size(4 << 20)
        .spawn(move || {
            for text in texts {
                assert_refused(&input(&text, ""), "nested more than 256 deep");
            }
        });
    thread.unwrap().join().unwrap();
}

#[test]
fn long_flat_input_is_accepted() {
    let chain: String = (0..5000)
        .map(|n| format!("#define M{} M{n}\n", n + 1))
        .collect();
    let sum = " + 1".repeat(5000);
    let body = format!("{}{}", "{".repeat(5000), "}".repeat(5000));
    let analysis = sound(&format!(
        "#define M0 1\n{chain}kernel void k(global char (*a)[M5000{sum}]) {body}"
    ));
    assert_eq!(analysis.kernels[0].params[0].layout.unwrap().size, 5001);
}

/// Bodies that nest `depth` times, in each way that the grammar has.
fn nested_bodies(depth: usize) -> impl Iterator<Item = String> {
    let ways = [
        ("n = ", "(", "n", ")", ";"),
        ("n = ", "- ", "n", "", ";"),
        ("n = ", "(int)", "n", "", ";"),
        ("n = ", "n ? 1 : ", "n", "", ";"),
        ("n = ", "n = ", "n", "", ";"),
        ("n = ", "max(n, ", "n", ")", ";"),
        ("n = ", "g[", "n", "]", ";"),
        ("n = ", "(int2)(1, ", "n", ").x", ";"),
        ("n = ", "(int){", "n", "}", ";"),
        ("n = ", "({ int a = ", "n", "; a; })", ";"),
        ("n = ", "!sizeof(struct { int a[", "1", "]; })", ";"),
        ("", "{", "", "}", ""),
        ("", "if (n) ", ";", "", ""),
        ("", "for (;;) {", "", "}", ""),
        ("", "switch (n) { case 1: ", ";", "}", ""),
        ("", "struct { ", "int a", "; } a", ";"),
        ("void f", "(int f", "", ")", ";"),
    ];
    ways.into_iter()
        .map(move |(before, open, inner, close, after)| {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            format!("kernel void k(global int *g, int n) {{ {before}{open}{inner}{close}{after} }}")
        })
}

fn on_a_small_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_body_past_the_limit_is_left_unread_with_a_warning() {
    on_a_small_stack(|| {
        for text in nested_bodies(1000) {
            let program = sound(&format!("{text} void later(void) {{ slip; }}")).program;
            let kernel = &program.functions[program.kernel("k").unwrap()];
            assert!(kernel.body.is_none() && kernel.opaque.len() == 1);
            assert!(program.unread[0].message.contains("more than 256 deep"));
            assert_eq!((program.unread.len(), program.mistakes.len()), (1, 1));
        }
    });
}

#[test]
fn a_body_within_the_limit_is_read_on_a_small_stack() {
    on_a_small_stack(|| {
        // Some ways take several levels for each step.
        for depth in [50, 63, 84, 126, 250] {
            for text in nested_bodies(depth) {
                let program = sound(&text).program;
                assert!(program.mistakes.is_empty(), "{text}");
                assert!(depth > 50 || program.unread.is_empty(), "{text}");
            }
        }
    });
}

#[test]
fn chains_of_any_length_are_read() {
    on_a_small_stack(|| {
        let links = [" + n", " && n", ", n", "->next", "; else if (n) n"];
        for link in links {
            let start = if link == "->next" { "node" } else { "n" };
            let program = sound(&format!(
                "struct Node {{ struct Node *next; }};
                void f(int n, struct Node *node) {{ if (n) {start}{}; }}",
                link.repeat(10_000)
            ))
            .program;
            assert!(program.mistakes.is_empty() && program.unread.is_empty());
            assert!(program.expressions.len() > 10_000);
        }
    });
}

#[test]
fn a_huge_range_in_an_initialiser_is_not_spelt_out() {
    let program = sound("constant char T[] = {[0 ... 4000000000] = 1};").program;
    assert!(program.unread[0].message.contains("ranges in initialisers"));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let text: String = (0..1000)
        .map(|n| format!("kernel void k{n}(unknown{n} a) {{}}\n"))
        .collect();
    assert_refused(&input(&text, ""), "too many errors");
}

#[test]
fn random_tokens_cause_no_panic() {
    let words: Vec<_> = "kernel void int float4 global const struct union enum typedef a b c S ( ) ( ) [ ] { } , ; * = \
        1 0 - ? : sizeof __attribute__((aligned( __typeof__( # ## ... __VA_ARGS__ __VA_OPT__ _Pragma \"é\" ' \\ \
        /** */ ??/ defined __has_include __LINE__ \n \n#define~a \n#define~b(c,...) \n#if \n#else \n#endif \n#line"
        .split(' ')
        .map(|word| word.replace('~', " "))
        .collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..500 {
        let text: Vec<_> = (0..rng.usize(..80))
            .map(|_| words[rng.usize(..words.len())].as_str())
            .collect();
        let analysis = analyze(&input(&text.join(" "), ""));
        refused += usize::from(!rendered(&analysis).is_empty());
        let source = analysis.device_source(Guards::With);
        assert!(source.lines.is_sorted_by_key(|run| run.start));
    }
    assert!(refused > 100);
}
