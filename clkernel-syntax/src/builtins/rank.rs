//! Chooses among overloads as clang does in C, which is what drivers do.

use super::{Argument, Base, Pointer, Ty};
use crate::{AddressSpace, Scalar};

/// Why [`choose`] found no best overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoChoice {
    /// None takes these arguments.
    NoneFits,
    /// Several do, and none is at least as good as the others in every argument.
    Ambiguous,
}

/// How far an argument is from a parameter, best first.
///
/// The table has overloads for named address spaces beside the generic one, and a driver has only
/// one kind. `widens` and `NamedNull` keep the two from tying.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
    /// The pointee gains this many qualifiers.
    Qualified(u8),
    Promotion,
    Conversion,
    /// A pointer becomes one to `void`, which gains this many qualifiers.
    ToVoid(u8),
    /// A null pointer becomes one into a named address space.
    NamedNull,
    Splat,
    /// C allows it where C++ would not, as from `void *`.
    OnlyInC {
        widens: bool,
    },
    /// It draws a warning: the pointee changes its type or loses a qualifier.
    Incompatible {
        widens: bool,
    },
}

/// The place of the best among `candidates`, each given by its parameters.
pub fn choose<'a>(
    candidates: impl IntoIterator<Item = &'a [Ty]>,
    arguments: &[Argument],
) -> Result<usize, NoChoice> {
    let mut viable: Vec<(usize, Vec<Rank>)> = Vec::new();
    for (place, params) in candidates.into_iter().enumerate() {
        let Some(ranks) = ranks(arguments, params) else {
            continue;
        };
        if ranks.iter().all(|&rank| rank == Rank::Exact) {
            return Ok(place);
        }
        viable.push((place, ranks));
    }

    let best = viable
        .iter()
        .reduce(|best, next| if beats(&next.1, &best.1) { next } else { best })
        .ok_or(NoChoice::NoneFits)?;
    let mut others = viable.iter().filter(|other| other.0 != best.0);
    if others.all(|other| beats(&best.1, &other.1)) {
        Ok(best.0)
    } else {
        Err(NoChoice::Ambiguous)
    }
}

fn beats(ours: &[Rank], theirs: &[Rank]) -> bool {
    let pairs = || ours.iter().zip(theirs);
    // An overload that draws a warning loses, however well its other arguments fit.
    let warns = |rank: &Rank| matches!(rank, Rank::Incompatible { .. });
    if pairs().any(|(our, their)| warns(our) != warns(their)) {
        return pairs().all(|(our, their)| warns(our) <= warns(their));
    }
    ours != theirs && pairs().all(|(our, their)| our <= their)
}

fn ranks(arguments: &[Argument], params: &[Ty]) -> Option<Vec<Rank>> {
    if arguments.len() != params.len() {
        return None;
    }
    let mut ranks = Vec::new();
    for (argument, param) in arguments.iter().zip(params) {
        ranks.push(rank(*argument, *param)?);
    }
    Some(ranks)
}

pub(super) fn rank(argument: Argument, param: Ty) -> Option<Rank> {
    match (argument.ty, param) {
        (from, Ty::Pointer(to)) if argument.zero && from != param => Some(match to.space {
            AddressSpace::Generic => Rank::Conversion,
            _ => Rank::NamedNull,
        }),
        (Ty::Pointer(from), Ty::Pointer(to)) => pointer_rank(from, to),
        (Ty::Pointer(_), Ty::Value(to)) => (to == Base::Bool).then_some(Rank::Conversion),
        (Ty::Value(_), Ty::Pointer(_)) => None,
        (Ty::Value(from), Ty::Value(to)) => value_rank(plain(from), plain(to), argument.zero),
    }
}

fn plain(base: Base) -> Base {
    match base {
        Base::Size => Base::Number(Scalar::Ulong, 1),
        _ => base,
    }
}

fn value_rank(from: Base, to: Base, zero: bool) -> Option<Rank> {
    if from == to {
        return Some(Rank::Exact);
    }
    let scalar = match from {
        // It is promoted as the narrow integers are.
        Base::Bool => Scalar::Uchar,
        Base::Number(scalar, 1) => scalar,
        _ => return None,
    };
    match to {
        Base::Number(Scalar::Int, 1) if !scalar.is_float() && scalar.size() < 4 => {
            Some(Rank::Promotion)
        }
        Base::Number(Scalar::Double, 1) if scalar == Scalar::Float => Some(Rank::Promotion),
        Base::Number(_, 1) | Base::Bool => Some(Rank::Conversion),
        Base::Number(..) => Some(Rank::Splat),
        Base::Sampler if !scalar.is_float() => Some(Rank::Conversion),
        Base::Handle("event_t" | "queue_t") if zero => Some(Rank::Conversion),
        _ => None,
    }
}

fn pointer_rank(from: Pointer, to: Pointer) -> Option<Rank> {
    let widens = from.space != to.space;
    if widens && (to.space != AddressSpace::Generic || from.space == AddressSpace::Constant) {
        return None;
    }
    if (from.constant && !to.constant) || (from.volatile && !to.volatile) {
        return Some(Rank::Incompatible { widens });
    }

    let gained = u8::from(widens)
        + u8::from(from.constant != to.constant)
        + u8::from(from.volatile != to.volatile);
    Some(match (plain(from.to), plain(to.to)) {
        (from, to) if from == to && gained == 0 => Rank::Exact,
        (from, to) if from == to => Rank::Qualified(gained),
        (_, Base::Void) => Rank::ToVoid(gained),
        (Base::Void, _) => Rank::OnlyInC { widens },
        _ => Rank::Incompatible { widens },
    })
}
