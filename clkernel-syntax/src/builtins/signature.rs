//! Spells out the overloads that a line of the table stands for.
//!
//! A line is `result (parameters) for family`. A family of numbers lists scalars, or `integers`,
//! `floats` or `numbers`, after their lanes: numbers, `scalar` or `vector`, or nothing for all. A
//! family of images lists shapes, or `planes` or `images`. Each member gives meaning to these types:
//!
//! | Type | Meaning |
//! | --- | --- |
//! | `T`, `S`, `S4` | The member; its scalar; a vector of that scalar |
//! | `I`, `U`, `W`, `A` | The signed and the unsigned integers of its width; those of twice the width; its atomic type |
//! | `intN`, `floatN` | Those with its lanes, or with the lanes of an image's coordinates |
//! | `G`, `C` | The image, after the accesses that it may have; its colour |
//! | `X` | The type that the name holds |
//! | `offset` | A `size_t` that counts the member's lanes from the pointer |
//! | `any`, `...` | Any one argument; any further ones |
//!
//! A pointer starts with what the call does through it (`read`, `write`, `update`, `load` or
//! `atomic`), which also gives its qualifiers, and its address spaces unless they are listed.

use super::name::{LANES, Marks, number_type, split_lanes};
use super::{Base, Mode, Pointer, Touch, Ty};
use crate::AddressSpace::{self, Constant, Generic, Global, Local, Private};
use crate::{Access, Scalar};

/// Stands for `any` until a call supplies the type.
pub const ANY: Ty = Ty::Value(Base::Other(u32::MAX));

/// Each image type, with the lanes of its coordinates.
const IMAGES: [(&str, u8); 12] = [
    ("image1d_t", 1),
    ("image1d_buffer_t", 1),
    ("image1d_array_t", 2),
    ("image2d_t", 2),
    ("image2d_depth_t", 2),
    ("image2d_msaa_t", 2),
    ("image2d_msaa_depth_t", 2),
    ("image2d_array_t", 4),
    ("image2d_array_depth_t", 4),
    ("image2d_array_msaa_t", 4),
    ("image2d_array_msaa_depth_t", 4),
    ("image3d_t", 4),
];

const ACCESSES: [Access; 3] = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];

const INTEGERS: [(Scalar, Scalar); 4] = [
    (Scalar::Char, Scalar::Uchar),
    (Scalar::Short, Scalar::Ushort),
    (Scalar::Int, Scalar::Uint),
    (Scalar::Long, Scalar::Ulong),
];

pub struct Signature {
    pub result: Ty,
    pub params: Vec<Ty>,
    pub variadic: bool,
    pub touches: Vec<Touch>,
}

#[derive(Clone, Copy)]
struct Member {
    scalar: Scalar,
    lanes: u8,
    image: &'static str,
}

/// The result or a parameter, as the table writes it.
struct Pattern {
    word: &'static str,
    pointer: bool,
    constant: bool,
    aligned: bool,
    mode: Option<Mode>,
    spaces: Vec<AddressSpace>,
    accesses: Vec<Access>,
}

pub fn spell_out(line: &'static str, marks: Marks) -> Vec<Signature> {
    let (result, rest) = line.split_once(" (").expect("a line has parameters");
    let (params, family) = rest.split_once(')').expect("a line has parameters");
    let variadic = params.ends_with("...");
    let result = Pattern::new(result);
    let params: Vec<_> = params
        .split(", ")
        .filter(|param| !matches!(*param, "" | "..."))
        .map(Pattern::new)
        .collect();

    let mut signatures = Vec::new();
    for member in members(family, marks) {
        let touches = touches(&params, member);
        let result = result.types(member, marks)[0];
        let choices = params.iter().map(|param| param.types(member, marks));
        signatures.extend(combinations(choices).into_iter().map(|params| Signature {
            result,
            params,
            variadic,
            touches: touches.clone(),
        }));
    }
    signatures
}

fn combinations(choices: impl Iterator<Item = Vec<Ty>>) -> Vec<Vec<Ty>> {
    let mut lists = vec![Vec::new()];
    for types in choices {
        if let [only] = types[..] {
            lists.iter_mut().for_each(|list| list.push(only));
            continue;
        }
        let longer = |ty| lists.iter().map(move |list| [&list[..], &[ty]].concat());
        lists = types.into_iter().flat_map(longer).collect();
    }
    lists
}

fn members(family: &str, marks: Marks) -> Vec<Member> {
    let named = Member {
        scalar: marks.scalar.unwrap_or(Scalar::Float),
        lanes: 1,
        image: "",
    };
    let Some(family) = family.strip_prefix(" for ") else {
        return vec![named];
    };

    let mut members = Vec::new();
    let mut lanes = Vec::new();
    for word in family.split(' ') {
        match word {
            "scalar" | "1" => lanes.push(1),
            "vector" => lanes.extend(LANES),
            "2" | "3" | "4" | "8" | "16" => lanes.extend(word.parse::<u8>()),
            _ if word.starts_with(['1', '2', '3']) || matches!(word, "planes" | "images") => {
                members.extend(images(word, named));
            }
            _ => {
                let wanted = |n: &u8| match marks.lanes {
                    Some(named) => *n == named,
                    None => lanes.is_empty() || lanes.contains(n),
                };
                for lanes in [1].into_iter().chain(LANES).filter(wanted) {
                    members.extend(scalars(word).map(|scalar| Member {
                        scalar,
                        lanes,
                        ..named
                    }));
                }
            }
        }
    }
    members
}

fn scalars(word: &str) -> impl Iterator<Item = Scalar> {
    Scalar::all().filter(move |scalar| match word {
        "numbers" => true,
        "floats" => scalar.is_float(),
        "integers" => !scalar.is_float(),
        _ => scalar.c_name() == word,
    })
}

fn images(word: &str, named: Member) -> impl Iterator<Item = Member> {
    let listed = move |image: &str| match word {
        "images" => true,
        "planes" => image.starts_with("image2d"),
        _ => &image["image".len()..image.len() - "_t".len()] == word,
    };
    let has_colour = move |image: &str| named.scalar == Scalar::Float || !image.contains("depth");
    IMAGES
        .into_iter()
        .filter(move |(image, _)| listed(image) && has_colour(image))
        .map(move |(image, lanes)| Member {
            lanes,
            image,
            ..named
        })
}

fn touches(params: &[Pattern], member: Member) -> Vec<Touch> {
    let offset = params.iter().position(|param| param.word == "offset");
    let lanes = if offset.is_some() { member.lanes } else { 1 };
    let touch = |(pointer, param): (usize, &Pattern)| {
        // Three aligned halves lie as four do, and a driver may read all four.
        let whole = lanes.next_power_of_two();
        let reach = if param.aligned { whole } else { lanes };
        Some(Touch {
            pointer,
            mode: param.mode?,
            offset,
            stride: reach,
            count: reach,
            align: if param.aligned { whole } else { 1 },
        })
    };
    params.iter().enumerate().filter_map(touch).collect()
}

fn integer(size: u64, unsigned: bool) -> Scalar {
    let (signed, other) = INTEGERS[size.ilog2() as usize];
    if unsigned { other } else { signed }
}

impl Pattern {
    fn new(text: &'static str) -> Self {
        let mut pattern = Self {
            word: "",
            pointer: false,
            constant: false,
            aligned: false,
            mode: None,
            spaces: Vec::new(),
            accesses: Vec::new(),
        };
        for word in text.split(' ') {
            match word {
                "*" => pattern.pointer = true,
                "const" => pattern.constant = true,
                "aligned" => pattern.aligned = true,
                "read" => pattern.mode = Some(Mode::Read),
                "write" => pattern.mode = Some(Mode::Write),
                "update" => pattern.mode = Some(Mode::ReadWrite),
                "load" => pattern.mode = Some(Mode::AtomicLoad),
                "atomic" => pattern.mode = Some(Mode::Atomic),
                "global" => pattern.spaces.push(Global),
                "local" => pattern.spaces.push(Local),
                "constant" => pattern.spaces.push(Constant),
                "private" => pattern.spaces.push(Private),
                "generic" => pattern.spaces.push(Generic),
                "read_only" => pattern.accesses.push(Access::ReadOnly),
                "write_only" => pattern.accesses.push(Access::WriteOnly),
                "read_write" => pattern.accesses.push(Access::ReadWrite),
                _ => pattern.word = word,
            }
        }
        pattern
    }

    fn types(&self, member: Member, marks: Marks) -> Vec<Ty> {
        if self.word == "G" {
            let accesses = match &self.accesses[..] {
                [] => &ACCESSES,
                listed => listed,
            };
            let image = |&access| Ty::Value(Base::Image(member.image, access));
            return accesses.iter().map(image).collect();
        }
        if self.word == "any" {
            return vec![ANY];
        }
        let base = self.base(member, marks);
        if !self.pointer {
            return vec![Ty::Value(base)];
        }

        // Named spaces stand beside the generic one, so that a pointer keeps the space it has.
        let spaces: &[_] = match (&self.spaces[..], self.mode) {
            ([], Some(Mode::Read)) => &[Global, Local, Private, Generic, Constant],
            ([], _) => &[Global, Local, Private, Generic],
            (listed, _) => listed,
        };
        let pointer = |&space| {
            Ty::Pointer(Pointer {
                to: base,
                space,
                constant: self.constant || self.mode == Some(Mode::Read),
                volatile: matches!(self.mode, Some(Mode::Atomic | Mode::AtomicLoad)),
            })
        };
        spaces.iter().map(pointer).collect()
    }

    fn base(&self, member: Member, marks: Marks) -> Base {
        let Member { scalar, lanes, .. } = member;
        match self.word {
            "T" => Base::Number(scalar, lanes),
            "I" => Base::Number(integer(scalar.size(), false), lanes),
            "U" => Base::Number(integer(scalar.size(), true), lanes),
            "W" => Base::Number(integer(2 * scalar.size(), scalar.is_unsigned()), lanes),
            "A" => Base::Atomic(scalar),
            "C" if member.image.contains("depth") => Base::Number(scalar, 1),
            "C" => Base::Number(scalar, 4),
            "X" => Base::Number(marks.scalar.unwrap_or(scalar), marks.lanes.unwrap_or(1)),
            "intN" => Base::Number(Scalar::Int, lanes),
            "floatN" => Base::Number(Scalar::Float, lanes),
            "void" => Base::Void,
            "bool" => Base::Bool,
            "size_t" | "offset" => Base::Size,
            "sampler_t" => Base::Sampler,
            "pipe" => Base::Pipe,
            word if word.ends_with("_t") => Base::Handle(word),
            word => {
                let (scalar, lanes) = match split_lanes(word) {
                    Some(("S", lanes)) => (scalar, lanes),
                    _ => number_type(word).expect("the table's types are known"),
                };
                Base::Number(scalar, lanes)
            }
        }
    }
}
