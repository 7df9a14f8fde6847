//! Sources that a program writes: seeded random types, and tokens from another procedural macro.

use fastrand::Rng;

use crate::{Scratch, assert_has, fails, passes};

const TYPES: usize = 150;

fn attribute(random: &mut Rng) -> String {
    match random.u8(..8) {
        0 | 1 => " __attribute__((packed))".into(),
        2 => format!(" __attribute__((aligned({})))", 1 << random.u8(..7)),
        _ => String::new(),
    }
}

/// `struct { … }` or `union { … }`, which may hold the `known` types before it.
fn record(random: &mut Rng, known: usize, fields: &mut usize, depth: usize) -> String {
    let members: String = (0..random.usize(1..5))
        .map(|_| member(random, known, fields, depth))
        .collect();
    let keyword = if random.u8(..4) == 0 {
        "union"
    } else {
        "struct"
    };
    format!("{keyword}{} {{{members} }}", attribute(random))
}

fn member(random: &mut Rng, known: usize, fields: &mut usize, depth: usize) -> String {
    let plain = [
        "char", "ushort", "int", "long", "half", "double", "uchar3", "float2", "float3", "int8",
        "Mode",
    ];
    let ty = match random.u8(..8) {
        0 if depth < 2 => return format!(" {};", record(random, known, fields, depth + 1)),
        1 if depth < 2 => record(random, known, fields, depth + 1),
        2 if known > 0 => format!("T{}", random.usize(..known)),
        _ => random.choice(plain).unwrap().to_owned(),
    };
    *fields += 1;
    let dimension = random.choice(["", "", "", "[3]", "[2][1]"]).unwrap();
    format!(" {ty} f{fields}{dimension}{};", attribute(random))
}

/// The generated types assert their own size and offsets, and `Pod` that no byte is left out.
#[test]
fn random_types_have_a_rust_layout_and_can_be_bound() {
    let mut random = Rng::with_seed(1);
    let mut header = "typedef enum { OFF, ON } Mode;\n".to_owned();
    for known in 0..TYPES {
        let pack = random.choice(["", "", "", "", "1", "2", "4"]).unwrap();
        header += &format!(
            "#pragma pack({pack})\ntypedef {} T{known};\n",
            record(&mut random, known, &mut 0, 0)
        );
    }
    let list = |step, item: fn(usize) -> String| {
        (0..TYPES)
            .step_by(step)
            .map(item)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (all, some) = (
        list(1, |n| format!("T{n}")),
        list(3, |n| format!("T{n} = crate::all::T{n}")),
    );
    let main = format!(
        "#![deny(warnings)]
        mod all {{ clkernel::cl_kernel! {{ #![export({all})] #include \"types.h\" }} }}
        mod mixed {{ clkernel::cl_kernel! {{ #![export({all})] #![bind({some})] #include \"types.h\" }} }}
        fn check<T: clkernel::bytemuck::Pod + Default + PartialEq + std::fmt::Debug>() {{
            assert_eq!(T::default(), T::zeroed());
        }}
        fn main() {{ let _ = [{}]; }}",
        list(1, |n| format!("check::<{}::T{n}>()", if n % 3 == 0 { "all" } else { "mixed" })),
    );
    let scratch = Scratch::new("random", 2024);
    scratch.write("types.h", header);
    scratch.write("src/main.rs", main);
    passes(&mut scratch.cargo("run"));
}

#[test]
fn tokens_without_positions_are_exact_or_refused() {
    let scratch = Scratch::new("unplaced", 2024);
    let manifest = std::fs::read_to_string(scratch.path().join("Cargo.toml")).unwrap();
    scratch.write(
        "Cargo.toml",
        manifest + "[dependencies.unplace]\npath = \"unplace\"\n",
    );
    scratch.write(
        "unplace/Cargo.toml",
        "[package]\nname = \"unplace\"\nedition = \"2024\"\n[lib]\nproc-macro = true\n",
    );
    scratch.write(
        "unplace/src/lib.rs",
        r#"#[proc_macro]
        pub fn unplace(tokens: proc_macro::TokenStream) -> proc_macro::TokenStream {
            format!("clkernel::cl_kernel! {{ #![program(ALL)] {tokens} }}").parse().unwrap()
        }"#,
    );
    let main = |directive| {
        format!(
            "unplace::unplace! {{
                {directive}
                kernel void add(global float2 *x) {{ x->x += 1.f + .5f + 0x1p-3f; }}
            }}
            fn main() {{ print!(\"{{}}\", ALL.source()); }}"
        )
    };
    scratch.write("src/main.rs", main("#undef N"));
    assert_has(
        &passes(&mut scratch.cargo("run -q")),
        &["# undef N\n", "x -> x += 1.f + .5f + 0x1p-3f"],
    );
    scratch.write("src/main.rs", main("#define N 4"));
    assert_has(
        &fails(&mut scratch.cargo("build")),
        &[
            "cannot tell where this directive ends",
            "due to 1 previous error",
        ],
    );
}
