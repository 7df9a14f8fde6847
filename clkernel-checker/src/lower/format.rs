//! Reads a format of `printf`, and writes it again with a conversion for each lane of a vector.
//!
//! Drivers mishandle vectors among variadic arguments: PoCL 3.1 prints its stack, and
//! NVIDIA's loses the context. Lanes with commas between them give the specified text.

use std::mem;

use clkernel_syntax::Scalar;

use crate::ir::Type;

/// NVIDIA's driver takes this many values in one call, and prints other memory for the rest.
const MAX_VALUES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Expected {
    String,
    Pointer,
    /// A `float` or a `double`, whichever the device promotes to.
    Float,
    Number(Type),
}

/// As much of a format as one call can print.
#[derive(Default)]
pub(super) struct Piece {
    /// It has no conversion of a vector.
    pub text: Vec<u8>,
    /// How many conversions it has.
    pub values: usize,
}

#[derive(Default)]
pub(super) struct Format {
    pub full: Vec<Piece>,
    pub last: Piece,
    /// What each conversion of the original takes.
    pub expected: Vec<Expected>,
}

impl Format {
    /// Gives `None` for a format that the specification does not allow.
    pub fn read(original: &[u8]) -> Option<Self> {
        let mut rest = original.split(|&byte| byte == 0).next()?;
        let mut format = Self::default();

        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            format.last.text.extend(&rest[..start]);
            rest = format.add_conversion(&rest[start..])?;
        }
        format.last.text.extend(rest);
        Some(format)
    }

    /// Adds the conversion that `text` starts with, and gives what follows it.
    fn add_conversion<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        if let Some(after) = text.strip_prefix(b"%%") {
            self.last.text.extend(b"%%");
            return Some(after);
        }
        let mut rest = &text[1..];
        take(&mut rest, b"-+ #0");
        take(&mut rest, b"0123456789");
        if let [b'.', after @ ..] = rest {
            rest = after;
            take(&mut rest, b"0123456789");
        }
        let layout = &text[..text.len() - rest.len()];
        let lanes = take(&mut rest, b"v0123456789");
        let length = take(&mut rest, b"hl");
        let (&letter, after) = rest.split_first()?;

        let expected = conversion(lanes, length, letter)?;
        self.expected.push(expected);
        match expected {
            Expected::Number(Type::Number(scalar, lanes @ 2..)) => {
                let is_long = matches!(scalar, Scalar::Long | Scalar::Ulong);
                let lane = [layout, if is_long { b"l" } else { b"" }, &[letter]].concat();
                self.add_lanes(&lane, lanes.into());
            }
            _ => self.add_lanes(&[layout, length, &[letter]].concat(), 1),
        }
        Some(after)
    }

    fn add_lanes(&mut self, conversion: &[u8], lanes: usize) {
        if self.last.values + lanes > MAX_VALUES {
            self.full.push(mem::take(&mut self.last));
        }
        self.last.text.extend(vec![conversion; lanes].join(&b','));
        self.last.values += lanes;
    }
}

/// Removes the bytes at the start that are among these, and gives them.
fn take<'a>(text: &mut &'a [u8], among: &[u8]) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| among.contains(byte)).count());
    *text = rest;
    taken
}

fn conversion(lanes: &[u8], length: &[u8], letter: u8) -> Option<Expected> {
    let lanes = match lanes {
        b"" => 1,
        b"v2" => 2,
        b"v3" => 3,
        b"v4" => 4,
        b"v8" => 8,
        b"v16" => 16,
        _ => return None,
    };
    let (is_integer, is_float) = (b"diouxX".contains(&letter), b"aAeEfFgG".contains(&letter));

    let scalar = match (length, lanes) {
        (b"", 1) if letter == b's' => return Some(Expected::String),
        (b"", 1) if letter == b'p' => return Some(Expected::Pointer),
        (b"" | b"l", 1) if is_float => return Some(Expected::Float),
        (b"", 1) if letter == b'c' => Scalar::Int,
        (b"", _) | (b"hl", 2..) if is_integer => Scalar::Int,
        (b"l", _) if is_integer => Scalar::Long,
        (b"hh", _) if is_integer => Scalar::Char,
        (b"h", _) if is_integer => Scalar::Short,
        (b"h", 2..) if is_float => Scalar::Half,
        (b"" | b"hl", 2..) if is_float => Scalar::Float,
        (b"l", _) if is_float => Scalar::Double,
        _ => return None,
    };
    let ty = Type::Number(scalar, lanes);
    Some(Expected::Number(if b"ouxX".contains(&letter) {
        ty.unsigned()
    } else {
        ty
    }))
}
