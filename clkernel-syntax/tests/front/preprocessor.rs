use crate::{accepted, input, kernel_names, sound};

/// What `text` expands to after `definitions`, as `#` spells it.
#[track_caller]
fn expand(definitions: &str, text: &str) -> String {
    let analysis = sound(&format!(
        "#define QUOTE(...) #__VA_ARGS__\n#define SHOW(...) QUOTE(__VA_ARGS__)\n{definitions}
        kernel void k(global char a[sizeof SHOW({text})]) {{}}"
    ));
    let signature = &analysis.kernels[0].signature;
    signature[signature.find('"').unwrap() + 1..signature.rfind('"').unwrap()].to_owned()
}

#[track_caller]
fn holds(condition: &str) -> bool {
    let text = format!(
        "#define ONE 1\n#define HAS_ONE defined(ONE)\n#if {condition}\nkernel void k() {{}}\n#endif"
    );
    !sound(&text).kernels.is_empty()
}

#[test]
fn macros_expand_as_c99_says() {
    let cases = [
        ("#define a b\n#define b a", "a b", "a b"),
        ("#define n n + 1\n#define id(x) x", "id(id(n))", "n + 1"),
        (
            "#define f(x) x * g\n#define g(x) f(x)",
            "f(2)(9)",
            "2 * 9 * g",
        ),
        (
            "#define f(x) <x>\n#define g f",
            "g g(1) f\n(2)",
            "f <1> <2>",
        ),
        (
            "#define f(x) <x>\n#define PAIR (1, 2)",
            "f((a, b)) f(PAIR) f()",
            "<(a, b)> <(1, 2)> <>",
        ),
        ("#define f (x) x", "f(1)", "(x) x(1)"),
        ("#define f() 1", "f() f( )", "1 1"),
        (
            "#define N 4\n#define cat(a, b) a ## b\n#define xcat(a, b) cat(a, b)",
            "cat(f, N) xcat(f, N)",
            "fN f4",
        ),
        (
            "#define cat(a, b, c) a ## b ## c",
            "cat(,,) cat(1,,3) cat(,x y,z) cat(<,<,=)",
            "13 x yz <<=",
        ),
        ("#define xy 7\n#define cat(a, b) a %:%: b", "cat(x, y)", "7"),
        (
            "#define s(x) %:x",
            "s( a  /* */ +\nb ) s(<:)",
            r#"\"a + b\" \"<:\""#,
        ),
        ("#define s(x) #x", r#"s("\n")"#, r#"\"\\\"\\\\n\\\"\""#),
        (
            "#define v(a, ...) a(__VA_ARGS__)",
            "v(f) v(f, 1, (2, 3))",
            "f() f(1, (2, 3))",
        ),
        (
            "#define v(a, rest...) f(a, ## rest)",
            "v(1) v(1,) v(1, 2)",
            "f(1) f(1,) f(1, 2)",
        ),
        (
            "#define E\n#define v(a, ...) f(a __VA_OPT__(+ __VA_ARGS__))",
            "v(1, 2) v(1, E)",
            "f(1 + 2) f(1 )",
        ),
        (
            "#define E\n#define later(m) m E\n#define f() 1\n#define id(x) x",
            "later(f)() id(later(f)())",
            "f () 1",
        ),
        ("#define lo\\\nng 1 \\  \n + 2", "long", "1 + 2"),
        ("??=define t ??( ??)", "t", "[ ]"),
        ("#define e 1", "1.e 0x1p-e 1e+e", "1.e 0x1p-e 1e+e"),
        ("#define caf\\u00e9 1", "café", "1"),
        (
            "#define x 1\n#pragma push_macro(\"x\")\n#undef x\n#pragma pop_macro(\"x\")",
            "x",
            "1",
        ),
        (
            "#define id(x) x",
            "id(\n#ifdef id\nyes\n#else\nno\n#endif\n)",
            "yes",
        ),
        (
            "#line 40 \"other.cl\"",
            "__LINE__ __FILE__ __COUNTER__ __COUNTER__",
            r#"40 \"other.cl\" 0 1"#,
        ),
    ];
    for (definitions, text, expected) in cases {
        assert_eq!(expand(definitions, text), expected, "{definitions}");
    }
}

#[test]
fn conditions_use_64_bit_arithmetic() {
    let true_ones = [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 2 == -1",
        "-1 > 0u && -1 < 0 && 0xffffffff > -1",
        "1 << 40 == 0x10000000000 && -8 >> 1 == -4",
        "(0 ? 1u : -1) > 0",
        "1 || 1 / 0",
        "0 ? 1 / 0 : 1",
        "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 0101",
        "defined ONE && defined(ONE) && !defined TWO && HAS_ONE",
        "UNDEFINED == 0 && true",
        "(6 & 3 | 8 ^ 1) == 11 && ~0 == -1",
        "__has_attribute(__packed__) && !__has_attribute(nonsense) && defined(__has_include)",
        "__has_builtin(__builtin_offsetof) && !__has_feature(nonsense)",
    ];
    for condition in true_ones {
        assert!(holds(condition), "{condition}");
        assert!(!holds(&format!("!({condition})")), "{condition}");
    }
}

#[test]
fn one_branch_is_taken_and_the_others_may_hold_anything() {
    let analysis = sound(
        "#if 0
        don't \"lex this @
        #nonsense
        #if 1 /
        #else
        #error
        #endif
        #elifdef NO
        #elif 1
        kernel void taken() {}
        #elif 1 / 0
        kernel void second() {}
        #else
        kernel void third() {}
        #endif
        /* a comment */ # /* and another */ define LAST last
        #
        kernel void LAST() <% %>",
    );
    assert_eq!(kernel_names(&analysis), ["taken", "last"]);
}

#[test]
fn compile_time_sees_a_device_of_no_vendor() {
    assert!(holds(
        "defined cl_khr_fp64 && defined cl_khr_fp16 && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__"
    ));
    assert!(holds(
        "__OPENCL_C_VERSION__ == CL_VERSION_1_2 && INT_MAX == 2147483647"
    ));
    assert!(!holds(
        "defined __NV_CL_C_VERSION || defined cl_intel_subgroups || defined __SPIR__"
    ));
    let text = "#if __OPENCL_C_VERSION__ == 300 && __opencl_c_fp64 && __FAST_RELAXED_MATH__\nkernel void k() {}\n#endif";
    assert_eq!(
        accepted(&input(text, "-cl-std=CL3.0 -cl-fast-relaxed-math"))
            .kernels
            .len(),
        1
    );
}

#[test]
fn pack_follows_its_stack_also_through_the_operator() {
    let cases = [
        ("", 16),
        ("#pragma pack(2)", 10),
        ("#pragma pack(2)\n#pragma pack()", 16),
        (
            "#define N 4\n#pragma pack(push, N)\n#pragma pack(push, 1)\n#pragma pack(pop)",
            12,
        ),
        (
            "#pragma pack(2)\n#pragma pack(push, a, 1)\n#pragma pack(push, 4)\n#pragma pack(pop, a)",
            10,
        ),
        ("#define DO(x) _Pragma(#x)\nDO(pack(1))", 9),
        ("void f() { _Pragma(\"pack(1)\") }", 9),
    ];
    for (pragmas, size) in cases {
        let analysis = sound(&format!(
            "{pragmas}\nstruct S {{ char c; long l; }}; kernel void k(struct S s) {{}}"
        ));
        assert_eq!(analysis.definitions[0].layout.size, size, "{pragmas}");
    }
}

#[test]
fn a_kernel_knows_the_conditions_around_it() {
    let analysis = sound(
        "kernel void always() {}
        #ifdef cl_khr_fp64
        #define IF_DOUBLE(x) x
        #if defined(A)
        #else
        kernel void nested() {}
        #endif
        #endif
        IF_DOUBLE(kernel void by_macro() {})",
    );
    let conditions: Vec<_> = analysis
        .kernels
        .iter()
        .map(|kernel| kernel.condition.as_deref())
        .collect();
    let nested = "#ifdef cl_khr_fp64, #if defined(A) ... #else";
    assert_eq!(conditions, [None, Some(nested), Some("#ifdef cl_khr_fp64")]);
}
