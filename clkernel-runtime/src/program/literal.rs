//! A Rust value as the text of a C macro.

use std::any::type_name;
use std::fmt::Display;

use half::{bf16, f16};

/// What `Display` writes, except that a number or a `bool` becomes an expression of a C type that
/// matches its own. Types narrower than `int` need nothing, since C promotes them anyway.
///
/// A number is told by its type's name, since `TypeId` would ask for `'static` and miss `&f32`.
pub(super) fn c_text<T: Display>(value: T) -> String {
    let text = value.to_string();
    let literal = match pointee(type_name::<T>()) {
        name if name == type_name::<f32>() => text.parse().map(float).ok(),
        name if name == type_name::<f64>() => text.parse().map(double).ok(),
        name if name == type_name::<f16>() => text.parse().map(half).ok(),
        name if name == type_name::<bf16>() => text.parse().map(float).ok(),
        "bool" => text
            .parse()
            .map(|flag: bool| u8::from(flag).to_string())
            .ok(),
        "i32" => (text == i32::MIN.to_string()).then(|| format!("({} - 1)", i32::MIN + 1)),
        "u32" => text.parse().map(|value: u32| format!("{value}u")).ok(),
        "u64" | "u128" => unsigned_long(&text),
        // Rust counts in `usize`. As a `ulong` it would make C's signed arithmetic around it wrap.
        "i64" | "i128" | "isize" | "usize" => long(&text).or_else(|| unsigned_long(&text)),
        _ => None,
    };
    literal.unwrap_or(text)
}

/// The type behind any references and the standard library's wrappers, such as `Box`.
fn pointee(mut name: &str) -> &str {
    loop {
        let is_standard = ["alloc::", "core::", "std::"]
            .iter()
            .any(|library| name.starts_with(library));
        let inner = match name.strip_prefix('&') {
            Some(referent) => Some(referent.strip_prefix("mut ").unwrap_or(referent)),
            None if is_standard => last_argument(name),
            None => None,
        };
        match inner {
            Some(inner) => name = inner,
            None => return name,
        }
    }
}

fn last_argument(name: &str) -> Option<&str> {
    let (_, arguments) = name.strip_suffix('>')?.split_once('<')?;
    Some(arguments.trim_start_matches("'_, "))
}

fn long(digits: &str) -> Option<String> {
    Some(match digits.parse().ok()? {
        // C reads a minus sign and then a literal, which for the least value is too large.
        i64::MIN => format!("({}l - 1)", i64::MIN + 1),
        value => format!("{value}l"),
    })
}

fn unsigned_long(digits: &str) -> Option<String> {
    digits.parse().map(|value: u64| format!("{value}ul")).ok()
}

fn float(value: f32) -> String {
    match value {
        f32::INFINITY => "INFINITY".into(),
        f32::NEG_INFINITY => "(-INFINITY)".into(),
        _ if value.is_nan() => "NAN".into(),
        _ => format!("{value:?}f"),
    }
}

fn double(value: f64) -> String {
    if value.is_finite() {
        format!("{value:?}")
    } else {
        format!("((double){})", float(value as f32))
    }
}

fn half(value: f32) -> String {
    format!("((half){})", float(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_keep_their_type_however_they_are_held() {
        assert_eq!(c_text(2.0_f32), "2.0f");
        assert_eq!(c_text(-1e20_f32), "-1e20f");
        assert_eq!(c_text::<&&mut f64>(&&mut 2.0), "2.0");
        assert_eq!(c_text(Box::new(&f32::NAN)), "NAN");
        assert_eq!(c_text(std::cell::RefCell::new(3.0_f32).borrow()), "3.0f");
        assert_eq!(c_text(f64::NEG_INFINITY), "((double)(-INFINITY))");
        assert_eq!(c_text(f16::from_f32(0.5)), "((half)0.5f)");
        assert_eq!(c_text(2_u8), "2");
        assert_eq!(c_text("2"), "2");
    }
}
