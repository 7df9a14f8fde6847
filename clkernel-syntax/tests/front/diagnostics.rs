use clkernel_syntax::{Diagnostic, Fault, FileId, Severity, analyze};

use crate::{among_files, input, kernel_names, rendered};

/// `marked` has one mistake, whose token follows the `@`.
#[track_caller]
fn assert_one_error(marked: &str, message: &str, help: &str) {
    let analysis = analyze(&input(&marked.replace('@', ""), ""));
    let context = format!("{marked}\n{}", rendered(&analysis));
    let [error] = &analysis.diagnostics[..] else {
        panic!("{context}")
    };
    assert_eq!(
        Some(error.site.root.start as usize),
        marked.find('@'),
        "{context}"
    );
    assert!(error.message.contains(message), "{context}");
    assert!(
        error.help.as_deref().unwrap_or_default().contains(help),
        "{context}"
    );
}

#[test]
fn a_mistake_in_a_signature_is_shown_at_its_token_with_what_to_write() {
    let cases = [
        ("@flaot a", "unknown type `flaot`", "did you mean `float`?"),
        ("global @flaot4 *a", "unknown type", "`float4`"),
        ("@globl float *a", "unknown qualifier", "`global`"),
        (
            "global float *@restrct a",
            "unknown qualifier",
            "`restrict`",
        ),
        ("@uint32_t a", "unknown type", "`uint`"),
        ("@f32 a", "unknown type", "`float`"),
        ("@cl_float4 a", "unknown type", "`float4`"),
        ("@Tagged a", "unknown type", "write `struct Tagged`"),
        ("global @atomic_int *a", "unknown type", "-cl-std=CL2.0"),
        ("@size_t n", "`size_t` by value", "`ulong`"),
        ("@bool b", "`bool` by value", "`uchar`"),
        ("@unsigned long long n", "`long long`", "`ulong`"),
        ("float *@a", "no address space", "write `global`"),
        ("private float *@a", "`private` memory", "write `global`"),
        ("global float @a", "cannot be `global`", "write `*`"),
        ("global @local int *a", "contradicts", ""),
        ("global @int *global *a", "pointer to a pointer", "CL2.0"),
        ("read_write @image2d_t a", "needs OpenCL C 2.0", "CL2.0"),
        ("@event_t e", "`event_t`", ""),
        ("@struct Undefined a", "is not defined", ""),
        ("global int (*a)[@SIZE]", "`SIZE` is not known", "-DSIZE="),
        ("global int (*a)[@-1]", "cannot be -1", ""),
        ("global int (*a)[1 @/ 0]", "divides by zero", ""),
        ("int a, int @a", "already a parameter `a`", ""),
        ("int a @int b", "expected `,` or `)`", ""),
        ("global float *@kernel", "is a keyword", "another name"),
        ("int @kernel, int b", "is a keyword", "another name"),
        ("int a, @b", "expected a type", ""),
        ("int a, @", "expected a type", ""),
        ("int a, @...", "fixed number", ""),
    ];
    for (parameters, message, help) in cases {
        assert_one_error(
            &format!("struct Tagged {{ int a; }}; kernel void k({parameters}) {{}}"),
            message,
            help,
        );
    }
}

#[test]
fn a_mistake_in_a_reached_type_is_shown_there() {
    let cases = [
        ("@flaot a;", "unknown type", "`float`"),
        ("int a @: 3;", "bit-fields", "masks"),
        ("int a @int b;", "expected `;`", ""),
        ("int a; union { int @a; };", "already a field", ""),
        ("int @a[]; int b;", "only the last field", ""),
        ("@struct S inner;", "not defined before this point", ""),
        (
            "@image2d_t a;",
            "cannot be kept in memory",
            "parameter of its own",
        ),
        ("int a __attribute__((@aligned(3)));", "power of two", ""),
        (
            "int a __attribute__((@alinged(8)));",
            "unknown attribute",
            "`aligned`",
        ),
        ("@char a[1l << 41];", "larger than", ""),
        ("size_t @n;", "field `n` is `size_t`", "`ulong`"),
        (
            "struct { global int *@p; } inner[2];",
            "field `p` is a pointer",
            "parameter of its own",
        ),
    ];
    for (fields, message, help) in cases {
        let kernels = "kernel void a(struct S s) {} kernel void b(struct S s) {}";
        assert_one_error(
            &format!("struct S {{ {fields} }}; {kernels}"),
            message,
            help,
        );
    }
}

#[test]
fn other_mistakes_are_shown_at_their_token() {
    let cases = [
        ("kernel @int k() {}", "must return `void`", "pointer"),
        ("kernel @k() {}", "must return `void`", ""),
        ("@kernal void k() {}", "unknown qualifier", "`kernel`"),
        ("@static kernel void k() {}", "cannot be `static`", "remove"),
        ("kernel void @main() {}", "`main`", ""),
        (
            "kernel void k() {} kernel void @k() {}",
            "defined twice",
            "",
        ),
        ("kernel void k @{}", "expected `(`", ""),
        ("kernel void @(int a) {}", "expected a name", ""),
        ("kernel void k(int a @{ a++; }", "expected `,` or `)`", ""),
        ("kernel void k() @{ if (1) {", "never closed", ""),
        (
            "constant sampler_t S = A | B @kernel void k() {}",
            "expected `;`",
            "",
        ),
        (
            "struct { int a; } P; kernel void k(@P p) {}",
            "unknown type",
            "write `typedef`",
        ),
        ("kernel void k() {} @}", "closes nothing", ""),
        (
            "struct S { int a; } kernel @void k() {}",
            "second type",
            "`;`",
        ),
        ("typedef int I @kernel void k(I i) {}", "expected `;`", ""),
        (
            "kernel __attribute__((@reqd_work_group_size(8, 8))) void k() {}",
            "three sizes",
            "write 1",
        ),
        (
            "kernel __attribute__((@reqd_workgroup_size(8, 8, 1))) void k() {}",
            "unknown attribute",
            "`reqd_work_group_size`",
        ),
        ("#@defnie A", "unknown directive", "`#define`"),
        ("#@error stop here", "#error stop here", ""),
        ("#@ifdef A", "no `#endif`", ""),
        ("#@endif", "no `#if`", ""),
        ("#if 1\n#else\n#@elif 1\n#endif", "after `#else`", ""),
        ("#if 1 @/ 0\n#endif", "divides by zero", ""),
        ("#if @1.5\n#endif", "expected an integer", ""),
        ("#if @VERSION(1)\n#endif", "not defined as a macro", ""),
        ("#define f(a, @a)", "already has a parameter", ""),
        ("#define f(a) @#b", "must be followed", ""),
        ("#define f a @##", "each side", ""),
        ("#define f(a) a\n@f(1, 2)", "takes 1 argument, not 2", ""),
        ("#define f(a) a\n@f(1", "lacks its `)`", ""),
        ("#define f(a) a ## +\n@f(x);", "not one token", ""),
        (
            "#include @\"absent.h\"\nkernel void k(FromTheHeader a) {}",
            "cannot find `absent.h`",
            "`-I`",
        ),
        ("int a; @/* open", "never closed", ""),
        ("constant char s[] = @\"open;\n;", "quote is not closed", ""),
        ("int a; @\0", "NUL", ""),
    ];
    for (text, message, help) in cases {
        assert_one_error(text, message, help);
    }
}

#[test]
fn all_mistakes_show_at_once_and_sound_kernels_stay() {
    let analysis = analyze(&input(
        "struct S { itn a; flaot b; };
        kernel void first(size_t n, global struct S *s, int fine) {}
        kernel void unclosed() { if (1) {
        kernel void sound(int a) {}
        #warning careful
        #bad",
        "",
    ));
    let token = |found: &Diagnostic| analysis.sources.text(found.site.span);
    assert_eq!(
        analysis.diagnostics.iter().map(token).collect::<Vec<_>>(),
        ["itn", "flaot", "size_t", "{", "warning", "bad"]
    );
    assert_eq!(analysis.diagnostics[4].severity, Severity::Warning);
    assert_eq!(kernel_names(&analysis), ["first", "unclosed", "sound"]);
    assert_eq!(
        (&analysis.kernels[0].fault, analysis.kernels[0].params.len()),
        (&Some(Fault::Broken), 3)
    );
    assert_eq!(analysis.kernels[2].fault, None);
    assert_eq!(analysis.broken_types[0].text, "S");
}

#[test]
fn a_mistake_in_a_header_shows_the_macros_and_includes_that_lead_there() {
    let files = [
        (
            "kernels/blur.cl",
            "#include \"args.h\"\nkernel void blur(ARGS) {}\n",
        ),
        (
            "kernels/args.h",
            "// größe\n#define ARGS /* é */ flaot sigma\n",
        ),
    ];
    let (mut input, _folder) = among_files("#include \"kernels/blur.cl\"", "", &files);
    (input.name, input.line, input.column) = ("src/main.rs".into(), 12, 14);
    let analysis = analyze(&input);
    let expected = "\
unknown type `flaot`
  --> kernels/args.h:2:22
   |
 2 | #define ARGS /* é */ flaot sigma
   |                      ^^^^^
   |
   = help: did you mean `float`?
note: in the expansion of `ARGS`
  --> kernels/blur.cl:2:18
   |
 2 | kernel void blur(ARGS) {}
   |                  ^^^^
note: in the file included here
  --> src/main.rs:12:23
   |
12 |              #include \"kernels/blur.cl\"
   |                       ^^^^^^^^^^^^^^^^^";
    assert_eq!(rendered(&analysis), expected);
    let root = analysis.diagnostics[0].site.root;
    assert_eq!(
        (root.file, &input.text[root.range()]),
        (FileId::ROOT, "\"kernels/blur.cl\"")
    );
}

#[test]
fn a_compilers_position_leads_back_to_its_token() {
    let (mut input, _folder) = among_files(
        "int one;\n#include \"a.h\"",
        "",
        &[("a.h", "\n/* é */ int two;")],
    );
    (input.line, input.column) = (10, 5);
    let sources = analyze(&input).sources;
    let text = |file, line, column| {
        sources
            .locate(file, line, column)
            .map(|site| [site.span, site.root].map(|span| sources.text(span)))
    };
    assert_eq!(text("main.cl", 10, 9), Some(["one", "one"]));
    assert_eq!(text("a.h", 2, 14), Some(["two", "\"a.h\""]));
    assert_eq!(text("a.h", 3, 1), None);
    assert_eq!(text("b.h", 1, 1), None);
}
