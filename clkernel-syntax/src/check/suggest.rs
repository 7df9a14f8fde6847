//! What to write instead of a name that is not known.

use crate::ctype::{Flaw, Help};
use crate::parse::{Parser, Word};
use crate::{Scalar, closest};

const QUALIFIERS: &str = "const volatile restrict global constant local private read_only \
    write_only read_write kernel __global __constant __local __private __read_only __write_only \
    __read_write __kernel unsigned signed struct";

pub fn help(parser: &Parser, flaw: &Flaw) -> Option<String> {
    let name = parser.pp.text(flaw.token);
    let meant = |name| format!("did you mean `{name}`?");
    let words = |wanted: fn(&Word) -> bool| {
        let words = parser.words.iter().filter(move |(_, word)| wanted(word));
        words.map(|(symbol, _)| parser.pp.symbols.text(symbol))
    };
    let macros = parser
        .pp
        .macros
        .iter()
        .map(|(symbol, _)| parser.pp.symbols.text(symbol));
    let similar = match &flaw.help {
        Help::None => return None,
        Help::Text(text) => return Some(text.clone()),
        Help::SimilarType
            if matches!(parser.words.get(flaw.token.symbol), Some(Word::Variable(_))) =>
        {
            return Some(format!(
                "`{name}` is declared as a value; write `typedef` before its declaration"
            ));
        }
        _ if Parser::needs_version_2(name) => {
            return Some("it needs OpenCL C 2.0; add `-cl-std=CL2.0` to the options".into());
        }
        _ if parser
            .pp
            .macros
            .get(flaw.token.symbol)
            .is_some_and(|found| found.parameters.is_none())
            || parser.words.get(flaw.token.symbol).is_some() =>
        {
            return Some(format!("define `{name}` before this point"));
        }
        Help::SimilarType => {
            if let Some(id) = parser
                .tags
                .get(flaw.token.symbol)
                .and_then(|ty| parser.types.innermost(*ty))
            {
                return Some(format!(
                    "write `{} {name}`, or add a typedef",
                    parser.types.tagged[id].keyword
                ));
            }
            if let Some(native) = native_name(name) {
                return Some(format!("OpenCL C calls it `{native}`"));
            }
            let types = words(|word| {
                matches!(
                    word,
                    Word::Base(_) | Word::Type(..) | Word::Short | Word::Long
                )
            });
            closest(name, types.chain(QUALIFIERS.split(' ')).chain(macros))
        }
        Help::SimilarQualifier => closest(name, QUALIFIERS.split(' ').chain(macros)),
        Help::SimilarConstant => closest(
            name,
            words(|word| matches!(word, Word::Variable(_))).chain(macros),
        ),
    };
    Some(similar.map_or_else(
        || format!("define it before this point, or with `-D{name}=...` in the options"),
        meant,
    ))
}

/// OpenCL C's name for a type of Rust, of `<stdint.h>` or of the host's OpenCL headers.
fn native_name(name: &str) -> Option<String> {
    let known = |scalar: &Scalar| {
        let sign = if scalar.is_unsigned() { "u" } else { "" };
        name == scalar.rust_name()
            || !scalar.is_float() && name == format!("{sign}int{}_t", 8 * scalar.size())
    };
    let host = name.strip_prefix("cl_").filter(|rest| {
        Scalar::from_c_name(rest.trim_end_matches(|c: char| c.is_ascii_digit())).is_some()
    });
    let pointer_sized = [("usize", "ulong"), ("isize", "long")]
        .into_iter()
        .find(|pair| pair.0 == name);
    let native = Scalar::all()
        .find(known)
        .map(Scalar::c_name)
        .or(pointer_sized.map(|pair| pair.1));
    native.or(host).map(str::to_owned)
}
