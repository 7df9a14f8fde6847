//! Says why a call fits no overload.

use super::rank::{NoChoice, Rank, rank};
use super::{Argument, Base, Mismatch, Ty};

/// More signatures than this are no help to a reader.
const LISTED: usize = 4;

/// Explains a wrong number of arguments, given the numbers that overloads take.
pub fn count(name: &str, mut counts: Vec<usize>, variadic: bool, given: usize) -> Mismatch {
    counts.sort_unstable();
    counts.dedup();
    let noun = if counts == [1] {
        "argument"
    } else {
        "arguments"
    };
    let least = if variadic { "at least " } else { "" };
    let counts: Vec<_> = counts.iter().map(usize::to_string).collect();
    Mismatch {
        argument: None,
        message: format!(
            "`{name}` takes {least}{} {noun}, not {given}",
            counts.join(" or ")
        ),
        help: None,
    }
}

/// Explains why there is no best among overloads that take as many arguments as are given.
pub fn types(name: &str, overloads: &[&[Ty]], arguments: &[Argument], why: NoChoice) -> Mismatch {
    let given = list(arguments.iter().map(|argument| argument.ty));
    if why == NoChoice::Ambiguous {
        return Mismatch {
            argument: None,
            message: format!("`{name}({given})` is ambiguous"),
            help: Some(ambiguity_help(overloads, arguments)),
        };
    }

    let fits_none = |&place: &usize| {
        let mut params = overloads.iter().map(|params| params[place]);
        params.all(|param| rank(arguments[place], param).is_none())
    };
    let nearest = nearest(name, overloads, arguments);
    Mismatch {
        argument: (0..arguments.len()).find(fits_none),
        message: format!("`{name}` does not take `({given})`"),
        help: (nearest.len() <= LISTED).then(|| format!("there is {}", nearest.join(", and "))),
    }
}

fn ambiguity_help(overloads: &[&[Ty]], arguments: &[Argument]) -> String {
    let is_stray_pointer = |(place, argument): (usize, &Argument)| {
        let mut ranks = overloads
            .iter()
            .filter_map(|params| rank(*argument, params[place]));
        matches!(argument.ty, Ty::Pointer(_)) && ranks.all(|rank| rank > Rank::Splat)
    };
    if arguments.iter().enumerate().any(is_stray_pointer) {
        "cast the pointer, so that it points to one of the types that the function takes".into()
    } else {
        "cast the arguments, or give literals a suffix as in `1.0f` or `1u`, so that one overload \
         fits them exactly"
            .into()
    }
}

/// The overloads that take the most arguments as they are.
fn nearest(name: &str, overloads: &[&[Ty]], arguments: &[Argument]) -> Vec<String> {
    let score = |params: &[Ty]| -> usize {
        let points = |(argument, param): (&Argument, &Ty)| match rank(*argument, *param) {
            Some(Rank::Exact | Rank::Qualified(_)) => 2,
            Some(_) => 1,
            None => 0,
        };
        arguments.iter().zip(params).map(points).sum()
    };
    let best = overloads.iter().map(|params| score(params)).max();
    overloads
        .iter()
        .filter(|params| Some(score(params)) == best)
        .map(|params| format!("`{name}({})`", list(params.iter().copied())))
        .collect()
}

pub fn sizes(name: &str, from: Ty, sizes: (u64, u64), to: Base) -> Mismatch {
    Mismatch {
        argument: Some(0),
        message: format!(
            "`{name}` needs {} bytes, but `{from}` has {}",
            sizes.1, sizes.0
        ),
        help: Some(format!("to convert the value, write `convert_{to}`")),
    }
}

fn list(types: impl Iterator<Item = Ty>) -> String {
    let types: Vec<_> = types.map(|ty| ty.to_string()).collect();
    types.join(", ")
}
