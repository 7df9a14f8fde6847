//! The values of numbers, characters and strings.

use crate::number::fits;
use crate::{Number, Scalar};

/// The type and value of a numeric literal.
pub fn number(text: &str) -> Option<(Scalar, Number)> {
    let text = text.to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        return if radix == 16 {
            hexadecimal_float(digits)
        } else {
            decimal_float(&text)
        };
    }
    let (digits, suffix) = digits.split_at(digits.find(['u', 'l']).unwrap_or(digits.len()));
    let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let types: &[Scalar] = match suffix {
        "" if radix == 10 => &[Scalar::Int, Scalar::Long, Scalar::Ulong],
        "" => &[Scalar::Int, Scalar::Uint, Scalar::Long, Scalar::Ulong],
        "u" => &[Scalar::Uint, Scalar::Ulong],
        "l" | "ll" => &[Scalar::Long, Scalar::Ulong],
        "ul" | "lu" | "ull" | "llu" => &[Scalar::Ulong],
        _ => return None,
    };
    Some((
        *types.iter().find(|&&scalar| fits(value, scalar))?,
        Number::Int(value),
    ))
}

fn float_suffix(text: &str) -> (&str, Scalar) {
    let suffixed = |suffix, scalar| text.strip_suffix(suffix).map(|digits| (digits, scalar));
    suffixed('f', Scalar::Float)
        .or(suffixed('h', Scalar::Half))
        .unwrap_or((text, Scalar::Double))
}

fn decimal_float(text: &str) -> Option<(Scalar, Number)> {
    let (digits, scalar) = float_suffix(text);
    // Going through `f64` would round twice.
    let value = match scalar {
        Scalar::Float => digits.parse::<f32>().ok()?.into(),
        _ => digits.parse().ok()?,
    };
    Some((scalar, Number::Float(value)))
}

fn hexadecimal_float(text: &str) -> Option<(Scalar, Number)> {
    let (digits, exponent) = text.split_once('p')?;
    let (exponent, scalar) = float_suffix(exponent);
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    exponent -= 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    // Two steps, since the power alone may lie outside the range where the product does not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    Some((scalar, Number::Float(value).convert(scalar)))
}

/// The text between the quotes of a string or character literal.
pub fn contents(text: &str) -> &str {
    let quoted = text.trim_start_matches('L');
    quoted
        .get(1..quoted.len().saturating_sub(1))
        .unwrap_or_default()
}

/// The bytes that a string or character literal stands for.
pub fn bytes(text: &str) -> Vec<u8> {
    let mut rest = contents(text).as_bytes();
    let mut bytes = Vec::new();
    while let [first, tail @ ..] = rest {
        rest = tail;
        let (b'\\', [letter, tail @ ..]) = (*first, rest) else {
            bytes.push(*first);
            continue;
        };
        let (radix, most, digits) = match letter {
            b'0'..=b'7' => (8, 3, rest),
            b'x' => (16, usize::MAX, tail),
            b'u' => (16, 4, tail),
            b'U' => (16, 8, tail),
            _ => {
                let named = b"abefnrtv".iter().position(|name| name == letter);
                bytes.push(named.map_or(*letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index]));
                rest = tail;
                continue;
            }
        };
        let values = digits
            .iter()
            .take(most)
            .map_while(|&digit| (digit as char).to_digit(radix));
        let (count, value) = values.fold((0, 0u32), |(n, sum), digit| {
            (n + 1, sum.wrapping_mul(radix) | digit)
        });
        rest = &digits[count..];
        match char::from_u32(value).filter(|_| matches!(letter, b'u' | b'U')) {
            Some(letter) => bytes.extend(letter.to_string().bytes()),
            None => bytes.push(value as u8),
        }
    }
    bytes
}

/// The value of a character literal, whose type is `int`.
pub fn character(text: &str) -> Option<Number> {
    let bytes = bytes(text);
    let wide = std::str::from_utf8(&bytes)
        .ok()
        .filter(|_| text.starts_with('L'));
    let value = match (wide.and_then(|text| text.chars().next()), &bytes[..]) {
        (Some(letter), _) => letter as i32,
        (_, []) => return None,
        (_, [byte]) => i32::from(*byte as i8),
        _ => bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | i32::from(byte)),
    };
    Some(Number::Int(value.into()))
}

/// `text` as a string literal.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '?' if quoted.ends_with('?') => quoted.push_str("\\?"),
            _ if letter.is_ascii_control() => quoted += &format!("\\{:03o}", letter as u8),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
