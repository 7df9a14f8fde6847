use clkernel_syntax::Scalar::*;
use clkernel_syntax::{
    Access, Body, Fault, Image, Layout, Numeric, ParamKind, Scalar, Space, Type, analyze,
};

use crate::{accepted, input, kernel_names, sound};

fn pointer(space: Space, read_only: bool, pointee: Type) -> ParamKind {
    ParamKind::Pointer {
        space,
        read_only,
        pointee,
    }
}

fn array(element: Type, length: u64) -> Type {
    Type::Array(Box::new(element), length)
}

#[test]
fn parameters_are_read_in_all_their_spellings() {
    let value = |scalar: Scalar| ParamKind::Value(Type::Scalar(scalar));
    let global = |read_only, pointee| pointer(Space::Global, read_only, pointee);
    let float = || Type::Scalar(Float);
    let cases = [
        ("unsigned a", value(Uint)),
        ("long unsigned int a", value(Ulong)),
        ("signed char a", value(Char)),
        ("const a", value(Int)),
        ("private short (a)", value(Short)),
        ("int float4", value(Int)),
        ("__typeof__(1 + 1.0f) a", value(Float)),
        ("uchar3 a", ParamKind::Value(Type::Vector(Uchar, 3))),
        ("Lanes a", ParamKind::Value(Type::Vector(Float, 4))),
        ("float __const __global *restrict a", global(true, float())),
        ("global float *const a", global(false, float())),
        ("global float a[]", global(false, float())),
        ("Reads a", global(true, float())),
        ("global const Row *a", global(true, array(float(), 4))),
        ("global Row a[2]", global(false, array(float(), 4))),
        (
            "global char2 (*const a)[3][8]",
            global(false, array(array(Type::Vector(Char, 2), 8), 3)),
        ),
        ("constant float *a", pointer(Space::Constant, true, float())),
        (
            "local volatile void *a",
            pointer(Space::Local, false, Type::Opaque("void")),
        ),
        (
            "global struct Hidden *a",
            global(false, Type::Opaque("struct")),
        ),
        ("global bool *a", global(false, Type::Mapped("bool", Uchar))),
        (
            "global size_t *a",
            global(false, Type::Mapped("size_t", Ulong)),
        ),
        (
            "global atomic_uint *a",
            global(false, Type::Mapped("atomic_uint", Uint)),
        ),
        (
            "global int *global *a",
            global(false, Type::Mapped("pointer", Ulong)),
        ),
        (
            "image2d_t a",
            ParamKind::Image(Image::Image2d, Access::ReadOnly),
        ),
        (
            "__write_only image1d_buffer_t a",
            ParamKind::Image(Image::Image1dBuffer, Access::WriteOnly),
        ),
        (
            "read_write image3d_t a",
            ParamKind::Image(Image::Image3d, Access::ReadWrite),
        ),
        (
            "const sampler_t a __attribute__((unused))",
            ParamKind::Sampler,
        ),
    ];
    let types = "typedef float real, Row[4]; typedef global const real *Reads; struct Hidden;
        typedef real Lanes __attribute__((ext_vector_type(4)));";
    for (parameter, expected) in cases {
        let analysis = accepted(&input(
            &format!("{types} kernel void k({parameter}) {{}}"),
            "-cl-std=CL2.0",
        ));
        assert_eq!(analysis.kernels[0].params[0].kind, expected, "{parameter}");
        assert_eq!(analysis.kernels[0].fault, None, "{parameter}");
    }
}

#[test]
fn kernels_are_found_wherever_their_keyword_and_attributes_stand() {
    let analysis = sound(
        "kernel void only_declared(int a);
        void helper(int a) { if (a) { char brace = '}'; } }
        void kernel first(void) {}
        __attribute__((reqd_work_group_size(2 * 4, 1, 1))) __kernel void (second)() {}
        kernel void third(int) __attribute__((reqd_work_group_size(1, 2, 3)));
        void third(int a) { void inner(void); }
        kernel __attribute__((reqd_work_group_size(DEVICE_KNOWS, 1, 1), vec_type_hint(int))) void fourth() {};",
    );
    assert_eq!(
        kernel_names(&analysis),
        ["first", "second", "third", "fourth"]
    );
    let sizes: Vec<_> = analysis
        .kernels
        .iter()
        .map(|kernel| kernel.reqd_work_group_size)
        .collect();
    assert_eq!(sizes, [None, Some([8, 1, 1]), Some([1, 2, 3]), None]);
}

#[test]
fn sizes_are_constant_expressions() {
    let context = "enum { A = 3, B, WIDE = 1l << 40 }; struct P { char c; int v[3]; }; constant int N = B + 1;
        constant short TABLE[] = {1, 2, 3,}; constant struct P POINTS[] = {{1, {2}}, {3}};";
    let cases = [
        ("B * N", 20),
        ("(uchar)300 + (int)2.9f", 46),
        ("-1 < 0u ? 1 : 2", 2),
        ("0 && 1 / 0 ? 1 : 5", 5),
        ("1 << 33", 2),
        ("sizeof(WIDE) + sizeof(A) + sizeof 'a' + sizeof(true)", 17),
        (
            "sizeof(1 ? 1 : 1.0) + sizeof(int (*)[3]) + sizeof(float3[2])",
            48,
        ),
        (
            "sizeof TABLE / sizeof TABLE[0] + sizeof(POINTS) / sizeof(*POINTS)",
            5,
        ),
        ("sizeof(\"a\\n\" \"\\101\")", 4),
        ("sizeof(((struct P *)0)->v)", 12),
        (
            "__builtin_offsetof(struct P, v[1]) + (size_t)&((struct P *)0)->v",
            12,
        ),
        ("vec_step(float3) + __alignof__(struct P)", 8),
        ("010 + 0x10 + 0b10 + (int)0x1.8p3f", 38),
    ];
    for (size, expected) in cases {
        let analysis = sound(&format!(
            "{context} kernel void k(global char (*a)[{size}]) {{}}"
        ));
        assert_eq!(
            analysis.kernels[0].params[0].layout.unwrap().size,
            expected,
            "{size}"
        );
    }
}

#[test]
fn attributes_count_only_where_clang_counts_them() {
    let cases = [
        (
            "typedef struct { char tag; float3 pos; ushort n; } S",
            48,
            16,
        ),
        (
            "typedef struct __attribute__((packed)) { char c; int i; } S",
            5,
            1,
        ),
        (
            "typedef struct { char c; int i; } __attribute__((__packed__, aligned(2))) S",
            6,
            2,
        ),
        (
            "typedef struct { char c; int i; } S __attribute__((packed))",
            8,
            4,
        ),
        (
            "typedef struct { char c; int i; } S __attribute__((aligned(32)))",
            8,
            32,
        ),
        (
            "typedef struct { char c; __attribute__((packed)) int i; } S",
            5,
            1,
        ),
        ("typedef struct { char c; _Alignas(long) char d; } S", 16, 8),
        (
            "typedef struct { char c; } __attribute__((aligned)) S",
            16,
            16,
        ),
        (
            "typedef int I __attribute__((aligned(2))); typedef struct { char c; I i; } S",
            6,
            2,
        ),
        ("typedef union { char c[5]; int i; } S", 8, 4),
        ("typedef struct { char c; long rest[]; } S", 8, 8),
        ("typedef enum __attribute__((packed)) { A = 256 } S", 2, 2),
        ("typedef enum { A = -1, B = 0x80000000 } S", 8, 8),
        ("typedef struct { uint words[2][1 << 20]; } S", 8 << 20, 4),
    ];
    for (declaration, size, align) in cases {
        let analysis = sound(&format!("{declaration}; kernel void k(global S *s) {{}}"));
        assert_eq!(
            analysis.kernels[0].params[0].layout,
            Some(Layout { size, align }),
            "{declaration}"
        );
    }
}

#[test]
fn only_reached_types_are_defined_and_each_has_a_name() {
    let analysis = sound(
        "struct Unreached { int a; }; struct Pointee { Unknown a; };
        typedef struct Tag First; struct Tag { int a; }; typedef First Second;
        struct Outer { Second s; struct { int a; } inner; union { int b; }; global struct Pointee *p; };
        kernel void k(global struct Outer *o, enum { A } e) {}",
    );
    let names: Vec<_> = analysis
        .definitions
        .iter()
        .map(|found| (&*found.name.text, found.anonymous))
        .collect();
    let expected = [
        ("First", false),
        ("Outer_inner", false),
        ("Outer_2", true),
        ("Outer", false),
        ("k_e", false),
    ];
    assert_eq!(names, expected);
    assert_eq!(analysis.definitions[0].tag.as_ref().unwrap().text, "Tag");
}

#[test]
fn what_no_interface_reaches_is_no_error() {
    let analysis = sound(
        "typedef vendor_vector_t Fast; typedef char Scratch[WARP_SIZE * sizeof(vendor_t)];
        struct Bits { int a : 3; long long b; }; enum Lanes { COUNT = __builtin_lanes() };
        int (^block)(int) = ^(int x) { return x; };
        __vendor_inline vendor_t helper(vendor_t a, int b[a]) { return a; }
        VENDOR_PRAGMA(1, 2)
        kernel void first(int a) {}
        channel float4 stream __attribute__((depth(8)));
        constant sampler_t SAMPLER = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        _Static_assert(sizeof(vendor_t) == 4, \"size\");
        template <class T> T twice(T a) { return a + a; }
        int old_style(a) int a; { return a * kernel * b; }
        typedef struct { int a; } After;
        VENDOR_PRAGMA(3) struct Last { After a; };
        kernel void second(struct Last a) {}",
    );
    assert_eq!(kernel_names(&analysis), ["first", "second"]);
    assert!(analysis.kernels.iter().all(|kernel| kernel.fault.is_none()));
}

#[test]
fn a_parameter_that_the_host_cannot_supply_only_makes_its_kernel_uncallable() {
    let text =
        "kernel void a(read_only pipe int p) {} kernel void b(queue_t q) {} kernel void c(int n) {}
        #define K(name) kernel void name(struct { int a; } s) {}
        K(d)";
    let analysis = accepted(&input(text, "-cl-std=CL2.0"));
    let reason = |index: usize| match &analysis.kernels[index].fault {
        Some(Fault::Uncallable(reason)) => reason.as_str(),
        _ => "",
    };
    assert_eq!(
        reason(0),
        "parameter `p` is a pipe, which the host cannot supply"
    );
    assert!(reason(1).contains("`queue_t`"));
    assert_eq!(analysis.kernels[2].fault, None);
    assert!(reason(3).contains("declare the type before the kernel"));
}

#[test]
fn doc_comments_stay_with_what_they_describe() {
    let analysis = sound(
        "#define KERNEL kernel
        ////////////
        /**
         * A point.
         *
         *     indented
         */
        typedef struct {
            /// Across.
            float x;
            float y; ///< Up.
            float z;
        } Point;
        /// First line.
        /// Second line.
        KERNEL void k(/** Where. */ Point p, global  const float*x, global int (*m)[2]) { /** Lost. */ }
        // Plain.
        kernel void bare() {}",
    );
    let Body::Struct(fields) = &analysis.definitions[0].body else {
        panic!()
    };
    assert_eq!(
        fields.iter().map(|field| &field.doc).collect::<Vec<_>>(),
        ["Across.", "Up.", ""]
    );
    assert_eq!(analysis.definitions[0].doc, "A point.\n\n    indented");
    let kernel = &analysis.kernels[0];
    assert_eq!(
        (&*kernel.doc, &*kernel.params[0].doc),
        ("First line.\nSecond line.", "Where.")
    );
    assert_eq!(
        kernel.signature,
        "kernel void k(Point p, global const float *x, global int (*m)[2])"
    );
    assert_eq!(analysis.kernels[1].doc, "");
}

#[test]
fn a_generic_type_is_followed_through_typedefs_and_compared_between_instances() {
    let instance = |text: &str, scalar| {
        let mut input = input(text, "");
        input.generics = vec![("T".into(), Numeric::from(scalar))];
        analyze(&input)
    };
    let text = "typedef T real; kernel void a(T x, global real (*y)[2]) {} kernel void b(float x) { T y; }";
    let (single, double) = (instance(text, Float), instance(text, Double));
    assert_eq!(
        double.kernels[0].params[1].kind,
        pointer(
            Space::Global,
            false,
            array(Type::Generic(0, Double.into()), 2)
        )
    );
    assert_eq!(
        double.kernels[0].signature,
        "kernel void a(T x, global real (*y)[2])"
    );
    assert_eq!(
        single.kernels[1].params[0].kind,
        ParamKind::Value(Type::Scalar(Float))
    );
    assert_eq!(single.difference(&double), None);

    assert!(
        instance("struct S { T a; }; kernel void k(struct S s) {}", Uint).definitions[0].generic
    );
    let sized = "struct S { char a[sizeof(T)]; }; kernel void k(struct S s) {}";
    let difference = instance(sized, Float)
        .difference(&instance(sized, Double))
        .unwrap();
    assert!(difference.message.starts_with("type `S` is not the same"));
}
