use clkernel_syntax::{Export, Number, Scalar, Type};

use crate::{accepted, input};

const TEXT: &str = "
    /// The side of a tile.
    #define TILE (2 * HALF)
    #define SCALE 0.1f
    #define MASK 0xffffffff
    #define SMALL ((char)200)
    #define TURN (2 * M_PI)
    #define BYTES sizeof(struct Node)
    #define real float
    #define TWICE(x) (2 * (x))
    #define GREETING \"hello\"
    #define CHANGES 1
    #define USES CHANGES
    #undef CHANGES
    #define CHANGES 2
    #ifdef ELSEWHERE
    #undef SCALE
    #endif
    enum { LOW = -1 }; constant ushort LIMIT = 70000;
    struct Node { int key; float3 at; }; typedef uint Index;";

fn export(name: &str) -> Result<Export, String> {
    let mut input = input(TEXT, "-DHALF=8");
    input.exports = vec![name.into()];
    accepted(&input).exports.remove(0)
}

#[test]
fn constants_keep_their_c_type_and_value() {
    let cases = [
        ("TILE", Scalar::Int, Number::Int(16)),
        ("HALF", Scalar::Int, Number::Int(8)),
        ("SCALE", Scalar::Float, Number::Float(0.1f32.into())),
        ("MASK", Scalar::Uint, Number::Int(u32::MAX.into())),
        ("SMALL", Scalar::Char, Number::Int(-56)),
        ("TURN", Scalar::Double, Number::Float(std::f64::consts::TAU)),
        ("BYTES", Scalar::Ulong, Number::Int(32)),
        ("LOW", Scalar::Int, Number::Int(-1)),
        ("LIMIT", Scalar::Ushort, Number::Int(70000 - 65536)),
        ("FLT_MAX", Scalar::Float, Number::Float(f32::MAX.into())),
        ("DBL_MIN", Scalar::Double, Number::Float(f64::MIN_POSITIVE)),
        ("LONG_MIN", Scalar::Long, Number::Int(i64::MIN.into())),
    ];
    for (name, ty, value) in cases {
        let Ok(Export::Constant(constant)) = export(name) else {
            panic!("{name}")
        };
        assert_eq!((constant.ty, constant.value), (ty, value), "{name}");
        assert_eq!(
            constant.doc,
            if name == "TILE" {
                "The side of a tile."
            } else {
                ""
            }
        );
    }
}

#[test]
fn types_are_exported_by_typedef_tag_or_macro() {
    assert!(matches!(
        export("Node"),
        Ok(Export::Type(_, Type::Defined(_)))
    ));
    assert!(matches!(
        export("Index"),
        Ok(Export::Type(_, Type::Scalar(Scalar::Uint)))
    ));
    assert!(matches!(
        export("real"),
        Ok(Export::Type(_, Type::Scalar(Scalar::Float)))
    ));
}

#[test]
fn what_cannot_be_exported_says_why() {
    for (name, why) in [
        ("TIEL", "did you mean `TILE`?"),
        ("TWICE", "without a value"),
        ("GREETING", "not a number"),
    ] {
        let error = export(name).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn an_export_past_a_limit_is_an_error() {
    let doubling: String = (1..64)
        .map(|n| format!("#define M{n} M{0} M{0}\n", n - 1))
        .collect();
    let mut input = input(&format!("#define M0\n{doubling}#define N 1 M63"), "");
    input.exports = vec!["N".into()];
    assert!(clkernel_syntax::analyze(&input).has_errors());
}

#[test]
fn the_host_may_rely_only_on_constants_that_never_change() {
    let mut input = input(TEXT, "-DHALF=8");
    input.constants = ["TILE", "RUST_ONLY", "CHANGES", "USES", "SCALE"]
        .map(String::from)
        .into();
    let constants = accepted(&input).constants;
    assert!(matches!(&constants[0], Some(Ok(tile)) if tile.value == Number::Int(16)));
    assert!(constants[1].is_none());
    for changing in &constants[2..] {
        assert!(
            matches!(changing, Some(Err(why)) if why.contains("more than one value")),
            "{changing:?}"
        );
    }
}

#[test]
fn the_host_may_rely_on_a_float_variable_only_if_it_is_const() {
    let text = "constant float A = 0.5f; constant const float B = 0.5f; constant int C = 2;
        #define D (int)(4 * A)";
    let mut input = input(text, "");
    input.constants = ["A", "B", "C", "D"].map(String::from).into();
    let refused = (accepted(&input).constants.into_iter()).map(|constant| {
        constant
            .unwrap()
            .is_err_and(|why| why.contains("`A`; add `const`"))
    });
    assert!(refused.eq([true, false, false, true]));
}
