//! Random declarations, with our layout held against the device's own `sizeof` and offsets.

use clkernel::BuildOptions;
use clkernel_syntax::{Analysis, Body, Export, Field, Guards, Type};
use fastrand::Rng;

use crate::{checked, device, input, make_program, run};

const TYPES_IN_A_PROGRAM: usize = 150;

struct Generator {
    rng: Rng,
    scalars: Vec<&'static str>,
    /// The typedef names so far, and whether each can be an array's element.
    names: Vec<(String, bool)>,
    fields: usize,
}

impl Generator {
    fn sometimes(&mut self, one_in: u8, make: impl FnOnce(&mut Self) -> String) -> String {
        if self.rng.u8(..one_in) == 0 {
            make(self)
        } else {
            String::new()
        }
    }

    fn aligned(&mut self) -> String {
        format!(" __attribute__((aligned({})))", 1 << self.rng.u8(..7))
    }

    fn attributes(&mut self) -> String {
        self.sometimes(6, |_| " __attribute__((packed))".into()) + &self.sometimes(6, Self::aligned)
    }

    fn length(&mut self) -> String {
        let (a, b) = (self.rng.u8(1..4), self.rng.u8(1..3));
        match self.rng.u8(..4) {
            0 => format!("[{a}][{b}]"),
            1 => format!("[sizeof(short[{a}]) / {b}]"),
            2 => format!("[(uchar)(256 + {a}) << ({b} > 1)]"),
            _ => format!("[{a}]"),
        }
    }

    /// A type, and whether it can be an array's element.
    fn ty(&mut self, depth: u8) -> (String, bool) {
        let scalar = self.scalars[self.rng.usize(..self.scalars.len())];
        match self.rng.u8(..10) {
            0 | 1 => (
                format!("{scalar}{}", [2, 3, 4, 8, 16][self.rng.usize(..5)]),
                true,
            ),
            // Recent types alone would double in size at every step.
            2 | 3 if !self.names.is_empty() => {
                self.names[self.rng.usize(..self.names.len().min(30))].clone()
            }
            4 if depth < 2 => (self.record(depth + 1), true),
            _ => (scalar.to_owned(), true),
        }
    }

    fn field(&mut self, depth: u8) -> String {
        if depth < 2 && self.rng.u8(..8) == 0 {
            return self.record(depth + 1) + ";";
        }
        let (ty, repeats) = self.ty(depth);
        let length = if repeats {
            self.sometimes(3, Self::length)
        } else {
            String::new()
        };
        let before = self.sometimes(10, Self::aligned);
        self.fields += 1;
        format!(
            "{before} {ty} f{}{length}{};",
            { self.fields },
            self.attributes()
        )
    }

    fn record(&mut self, depth: u8) -> String {
        let keyword = if self.rng.u8(..5) == 0 {
            "union"
        } else {
            "struct"
        };
        let before = self.sometimes(2, Self::attributes);
        let fields: String = (0..self.rng.u8(1..6)).map(|_| self.field(depth)).collect();
        format!(
            "{keyword}{before} {{{fields} }}{}",
            self.sometimes(2, Self::attributes)
        )
    }

    fn typedef(&mut self) -> String {
        let name = format!("T{}", self.names.len());
        let ty = match self.rng.u8(..8) {
            0 => {
                let packed = self.sometimes(2, |_| "__attribute__((packed))".into());
                let value = [
                    "1",
                    "-1",
                    "255",
                    "256",
                    "-129",
                    "70000",
                    "0x80000000",
                    "1l << 40",
                ][self.rng.usize(..8)];
                format!("enum {packed} {{ {name}_first, {name}_last = {value} }}")
            }
            1 => self.ty(2).0,
            _ => self.record(0),
        };
        let aligned = self.sometimes(8, Self::aligned);
        let inherits = self
            .names
            .iter()
            .any(|(other, repeats)| *other == ty && !repeats);
        self.names
            .push((name.clone(), aligned.is_empty() && !inherits));
        let declaration = format!("typedef {ty} {name}{aligned};\n");
        match self.rng.u8(..25) {
            power @ 0..5 => format!(
                "#pragma pack(push, {})\n{declaration}#pragma pack(pop)\n",
                1 << power
            ),
            _ => declaration,
        }
    }
}

/// Adds the offset of each field of `ty`, and of the fields within those, as C and as we have it.
fn offsets(
    analysis: &Analysis,
    name: &str,
    path: &str,
    ty: &Type,
    base: u64,
    out: &mut Vec<(String, u64)>,
) {
    let Type::Defined(id) = ty else { return };
    let (Body::Struct(fields) | Body::Union(fields)) = &analysis.definition(*id).body else {
        return;
    };
    for Field {
        name: field,
        ty,
        offset,
        ..
    } in fields
    {
        let mut path = path.to_owned();
        if let Some(field) = field {
            path = format!("{path}.{}", field.text);
            out.push((
                format!("__builtin_offsetof({name}, {})", &path[1..]),
                base + offset,
            ));
        }
        if field.is_none() || path.matches('.').count() < 2 {
            offsets(analysis, name, &path, ty, base + offset, out);
        }
    }
}

fn check(seed: u64) {
    let mut scalars = vec![
        "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float",
    ];
    scalars.extend(device().supports_double().then_some("double"));
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        scalars,
        names: Vec::new(),
        fields: 0,
    };
    let declarations: String = (0..TYPES_IN_A_PROGRAM)
        .map(|_| generator.typedef())
        .collect();

    let mut exported = input(&declarations, "");
    exported.exports = generator.names.into_iter().map(|(name, _)| name).collect();
    let analysis = checked(&exported);
    let mut expected = Vec::new();
    for export in &analysis.exports {
        let Ok(Export::Type(name, ty)) = export else {
            panic!("{export:?}")
        };
        expected.push((format!("sizeof({})", name.text), analysis.layout(ty).size));
        offsets(&analysis, &name.text, "", ty, 0, &mut expected);
    }

    let probes: Vec<_> = expected.iter().map(|(probe, _)| probe.as_str()).collect();
    let text = format!(
        "{declarations}constant ulong found[] = {{\n{}\n}};
        kernel void measure(global ulong *out) {{ for (int i = 0; i < {}; i++) out[i] = found[i]; }}",
        probes.join(",\n"),
        probes.len()
    );
    let measured = run(
        make_program(&checked(&input(&text, "")), Guards::Without),
        &BuildOptions::new(),
        probes.len(),
    );
    for ((probe, ours), theirs) in expected.iter().zip(measured) {
        assert_eq!(
            *ours, theirs,
            "{probe} with seed {seed}, in\n{declarations}"
        );
    }

    // The guards of all these types must hold too.
    exported.text += "kernel void nothing(void) {}";
    let built = make_program(&checked(&exported), Guards::With).build(&device());
    let report = built.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    assert!(!report.log().contains("guard"), "{}", report.log());
}

#[test]
fn random_types_have_the_layout_that_the_device_gives_them() {
    (0..4).for_each(check);
}
