//! The choice among a builtin's overloads. Each expected choice is clang's.

use clkernel_syntax::builtins::{
    Argument, Base, Call, Class, Mismatch, Mode, Pointer, Rounding, Touch, Ty, fence_names,
    is_vendor, lookup, names, sampler_names,
};
use clkernel_syntax::{Access, AddressSpace, Scalar};

fn base(word: &str) -> Base {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    match word {
        "void" => Base::Void,
        "bool" => Base::Bool,
        "size_t" => Base::Size,
        "atomic_int" => Base::Atomic(Scalar::Int),
        "in" => Base::Image("image2d_t", Access::ReadOnly),
        "out" => Base::Image("image2d_t", Access::WriteOnly),
        _ => Base::Number(
            Scalar::from_c_name(stem).unwrap(),
            word[stem.len()..].parse().unwrap_or(1),
        ),
    }
}

fn argument(text: &str) -> Argument {
    let words: Vec<_> = text.split(' ').collect();
    let ty = match words[..] {
        ["0"] => Ty::Value(base("int")),
        [space, .., to, "*"] => Ty::Pointer(Pointer {
            to: base(to),
            space: match space {
                "global" => AddressSpace::Global,
                "local" => AddressSpace::Local,
                "constant" => AddressSpace::Constant,
                _ => AddressSpace::Private,
            },
            constant: words.contains(&"const"),
            volatile: false,
        }),
        _ => Ty::Value(base(text)),
    };
    let zero = text == "0";
    Argument { ty, zero }
}

fn resolve(call: &str) -> Result<Call, Mismatch> {
    let (name, rest) = call.split_once('(').unwrap();
    let listed = rest.trim_end_matches(')').split_terminator(", ");
    let arguments: Vec<_> = listed.map(argument).collect();
    lookup(name).unwrap().resolve(&arguments)
}

#[test]
fn the_best_overload_is_chosen() {
    for (call, chosen) in [
        ("get_global_id(int)", "size_t (uint)"),
        ("min(size_t, ulong)", "ulong (ulong, ulong)"),
        ("min(char, short)", "ambiguous"),
        ("min(short, int)", "ambiguous"),
        ("mul24(short, int)", "int (int, int)"),
        ("min(int, uint)", "ambiguous"),
        ("max(float, double)", "ambiguous"),
        ("max(float4, int)", "float4 (float4, float)"),
        ("pow(float4, float)", "float4 (float4, float4)"),
        ("pow(float, int)", "float (float, float)"),
        ("sqrt(int)", "ambiguous"),
        ("native_sqrt(int)", "float (float)"),
        ("abs(bool)", "uint (int)"),
        ("isnan(double2)", "long2 (double2)"),
        ("upsample(char3, uchar3)", "short3 (char3, uchar3)"),
        ("shuffle(float8, uint2)", "float2 (float8, uint2)"),
        ("convert_uchar4_sat(float4)", "uchar4 (float4)"),
        ("convert_int4(float)", "ambiguous"),
        ("as_float4(int3)", "float4 (int3)"),
        (
            "vload3(int, local int *)",
            "int3 (size_t, local const int *)",
        ),
        ("vload4(int, global float4 *)", "ambiguous"),
        (
            "vstore2(int2, int, global void *)",
            "void (int2, size_t, global int *)",
        ),
        (
            "atomic_add(local uint *, int)",
            "uint (local volatile uint *, uint)",
        ),
        ("atomic_inc(global uint *)", "uint (global volatile uint *)"),
        (
            "read_imagef(in, int, int2)",
            "float4 (read_only image2d_t, sampler_t, int2)",
        ),
        (
            "printf(constant char *, float2)",
            "int (constant const char *, float2)",
        ),
        (
            "to_local(global const int *)",
            "local const int * (global const int *)",
        ),
    ] {
        let found = match resolve(call) {
            Ok(found) => {
                let params: Vec<_> = found.params.iter().map(Ty::to_string).collect();
                format!("{} ({})", found.result, params.join(", "))
            }
            Err(mismatch) => mismatch.message,
        };
        assert!(found.ends_with(chosen), "{call}: {found}");
    }
}

#[test]
fn a_mismatch_names_its_cause() {
    for (call, argument, message) in [
        (
            "clamp(float, float)",
            None,
            "`clamp` takes 3 arguments, not 2",
        ),
        (
            "printf()",
            None,
            "`printf` takes at least 1 argument, not 0",
        ),
        (
            "dot(float4, float2)",
            None,
            "`dot` does not take `(float4, float2)`",
        ),
        (
            "atomic_inc(private int *)",
            Some(0),
            "`atomic_inc` does not take `(private int *)`",
        ),
        (
            "as_int(double)",
            Some(0),
            "`as_int` needs 4 bytes, but `double` has 8",
        ),
        (
            "read_imagef(out, int2)",
            Some(0),
            "`read_imagef` does not take `(write_only image2d_t, int2)`",
        ),
    ] {
        let mismatch = resolve(call).unwrap_err();
        assert_eq!((mismatch.argument, &*mismatch.message), (argument, message));
    }
}

#[test]
fn accesses_have_their_extents() {
    let touches = |call| -> Vec<_> {
        let touches = resolve(call).unwrap().touches.into_iter();
        let row = |it: Touch| {
            (
                it.pointer,
                it.mode,
                it.offset,
                [it.stride, it.count, it.align],
            )
        };
        touches.map(row).collect()
    };
    let one = [1, 1, 1];
    assert_eq!(
        touches("vload3(int, constant int *)"),
        [(1, Mode::Read, Some(0), [3, 3, 1])]
    );
    assert_eq!(
        touches("vload_half(int, local half *)"),
        [(1, Mode::Read, Some(0), one)]
    );
    assert_eq!(
        touches("vstorea_half3_rtz(float3, int, global half *)"),
        [(2, Mode::Write, Some(1), [4, 4, 4])]
    );
    assert_eq!(
        touches("frexp(float8, private int8 *)"),
        [(1, Mode::Write, None, one)]
    );
    assert_eq!(
        touches("atomic_compare_exchange_weak(global atomic_int *, private int *, int)"),
        [
            (0, Mode::Atomic, None, one),
            (1, Mode::ReadWrite, None, one)
        ]
    );
}

#[test]
fn no_builtin_with_a_pointer_passes_for_pure() {
    for name in names().iter().filter(|name| !name.starts_with("convert_")) {
        let builtin = lookup(name).unwrap();
        // Overloads that lie together differ only in their scalar.
        for params in builtin.overloads().step_by(11) {
            let arguments: Vec<_> = params
                .iter()
                .map(|&ty| Argument { ty, zero: false })
                .collect();
            let call = builtin.resolve(&arguments).unwrap();
            let pointers = params
                .iter()
                .filter(|ty| matches!(ty, Ty::Pointer(_)))
                .count();
            match call.class {
                Class::Memory => assert_eq!(call.touches.len(), pointers, "{name}"),
                Class::AsyncCopy { .. } | Class::Wait | Class::Prefetch | Class::Printf => {}
                Class::Unchecked(_) => {}
                _ => assert_eq!(pointers, 0, "{name}"),
            }
        }
    }
}

#[test]
fn names_are_read_by_their_parts() {
    let rounded = Class::Convert {
        saturated: true,
        rounding: Some(Rounding::Down),
    };
    assert_eq!(
        resolve("convert_int_sat_rtn(float)").unwrap().class,
        rounded
    );
    let near_misses = "convert_float_sat convert_int5 convert_int_rte_sat convert_X vload vload1 \
        vloadN vload02 vload4_rte vstore_halfN_rte as_int_sat as_int_rte read_imaged min2";
    for name in near_misses.split(' ') {
        assert!(lookup(name).is_none() && !is_vendor(name), "{name}");
    }
    assert!(is_vendor("amd_bitalign"));
}

#[test]
fn flags_have_names() {
    let names = [
        "CLK_NORMALIZED_COORDS_TRUE",
        "CLK_ADDRESS_REPEAT",
        "CLK_FILTER_LINEAR",
    ];
    assert_eq!(sampler_names(0x27), Some(names));
    assert_eq!(sampler_names(0x1A), None);
    assert_eq!(
        fence_names(6),
        ["CLK_GLOBAL_MEM_FENCE", "CLK_IMAGE_MEM_FENCE"]
    );
}
