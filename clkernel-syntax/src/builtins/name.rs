//! Finds a name's rows in the table.
//!
//! In a row's names, `{a,b}` stands for each of its parts, as in a shell. Four marks at the end of
//! a name stand for what its overloads then depend on:
//!
//! | Mark | Stands for |
//! | --- | --- |
//! | `N` | A vector's lanes |
//! | `X` | A number or vector type, and `_sat` where it is converted to integers |
//! | `C` | The colour of an image: `f`, `h`, `i` or `ui` |
//! | `~` | A rounding suffix, or none |

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Rounding;
use super::table::{Row, TABLE};
use crate::Scalar;

pub const LANES: [u8; 5] = [2, 3, 4, 8, 16];

const COLOURS: [(&str, Scalar); 4] = [
    ("f", Scalar::Float),
    ("h", Scalar::Half),
    ("i", Scalar::Int),
    ("ui", Scalar::Uint),
];

const ROUNDINGS: [(&str, Rounding); 4] = [
    ("_rte", Rounding::NearestEven),
    ("_rtz", Rounding::TowardZero),
    ("_rtp", Rounding::Up),
    ("_rtn", Rounding::Down),
];

/// What a name says in place of its row's marks.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub scalar: Option<Scalar>,
    pub lanes: Option<u8>,
    pub saturated: bool,
    pub rounding: Option<Rounding>,
}

static ROWS: LazyLock<HashMap<String, Vec<&Row>>> = LazyLock::new(|| {
    let mut rows: HashMap<String, Vec<&Row>> = HashMap::with_capacity(512);
    for row in TABLE {
        for name in row.names.split(' ').flat_map(alternatives) {
            rows.entry(name).or_default().push(row);
        }
    }
    rows
});

fn alternatives(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else {
        return vec![pattern.to_owned()];
    };
    let (parts, tail) = rest.split_once('}').expect("the table's braces match");
    let tails = alternatives(tail);
    let joined = |part| tails.iter().map(move |tail| [head, part, tail].concat());
    parts.split(',').flat_map(joined).collect()
}

pub fn find(name: &str) -> Option<(&'static [&'static Row], Marks)> {
    if let Some(rows) = ROWS.get(name) {
        return (!name.ends_with(['N', 'X', 'C', '~'])).then_some((rows, Marks::default()));
    }
    let (pattern, marks) = with_marks(name)?;
    let exact = ROWS.get(&pattern).filter(|_| marks.rounding.is_none());
    let rows = exact.or_else(|| ROWS.get(&(pattern + "~")))?;
    Some((rows, marks))
}

/// The name with marks in place of its variable parts, less `~`.
fn with_marks(name: &str) -> Option<(String, Marks)> {
    let mut marks = Marks::default();
    let mut stem = name;
    for (suffix, rounding) in ROUNDINGS {
        if let Some(rest) = name.strip_suffix(suffix) {
            (stem, marks.rounding) = (rest, Some(rounding));
        }
    }

    if let Some(target) = stem.strip_prefix("convert_") {
        let plain = target.strip_suffix("_sat");
        let (scalar, lanes) = number_type(plain.unwrap_or(target))?;
        marks.saturated = plain.is_some();
        (marks.scalar, marks.lanes) = (Some(scalar), Some(lanes));
        return (!marks.saturated || !scalar.is_float()).then(|| ("convert_X".into(), marks));
    }
    if let Some((scalar, lanes)) = stem.strip_prefix("as_").and_then(number_type) {
        (marks.scalar, marks.lanes) = (Some(scalar), Some(lanes));
        return Some(("as_X".into(), marks));
    }
    if let Some((verb, colour)) = stem.split_once("_image") {
        marks.scalar = Some(COLOURS.iter().find(|known| known.0 == colour)?.1);
        return Some((format!("{verb}_imageC"), marks));
    }
    match split_lanes(stem)? {
        (stem, 1) if stem.ends_with("_half") => Some((stem.into(), marks)),
        (_, 1) => None,
        (stem, lanes) => {
            marks.lanes = Some(lanes);
            Some((format!("{stem}N"), marks))
        }
    }
}

/// A word without its number of lanes, and that number, which is 1 if it has none.
pub fn split_lanes(word: &str) -> Option<(&str, u8)> {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    match &word[stem.len()..] {
        "" => Some((stem, 1)),
        digits @ ("2" | "3" | "4" | "8" | "16") => Some((stem, digits.parse().ok()?)),
        _ => None,
    }
}

pub fn number_type(word: &str) -> Option<(Scalar, u8)> {
    let (stem, lanes) = split_lanes(word)?;
    Some((Scalar::from_c_name(stem)?, lanes))
}

/// The name of every builtin function, sorted.
pub fn names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let scalars: Vec<_> = Scalar::all().map(Scalar::c_name).collect();
        let types = format!("{{{}}}{{,2,3,4,8,16}}{{,_sat}}", scalars.join(","));
        let spelled = |pattern: &String| {
            let pattern = pattern
                .replace('N', "{2,3,4,8,16}")
                .replace('X', &types)
                .replace('C', "{f,h,i,ui}")
                .replace('~', "{,_rte,_rtz,_rtp,_rtn}");
            alternatives(&pattern)
        };
        let mut names: Vec<_> = ROWS.keys().flat_map(spelled).collect();
        names.retain(|name| find(name).is_some());
        names.sort_unstable();
        names
    });
    &NAMES
}

/// Whether a name that the table lacks looks like a builtin of a vendor or of the compiler.
pub fn is_vendor(name: &str) -> bool {
    const PREFIXES: [&str; 9] = [
        "__", "amd_", "arm_", "img_", "intel_", "nv_", "qcom_", "viv_", "xcl_",
    ];
    const CHANNELS: [&str; 2] = ["_channel_intel", "_channel_altera"];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || CHANNELS.iter().any(|suffix| name.ends_with(suffix))
}
