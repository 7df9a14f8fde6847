//! Shadows: the words that say at run time whether a number is defined, and if not, why.

use std::ops::BitOr;

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprId, ExprKind, Hazard, Pool, SiteId, SiteKind, Type};
use crate::plan::origin;

/// Why a number may be undefined, as far as is known before it runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Causes {
    pub unset: bool,
    pub arithmetic: bool,
    pub no_return: bool,
}

impl Causes {
    pub const UNSET: Self = Self {
        unset: true,
        arithmetic: false,
        no_return: false,
    };

    pub fn any(self) -> bool {
        self.unset || self.arithmetic || self.no_return
    }
}

impl BitOr for Causes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            unset: self.unset || other.unset,
            arithmetic: self.arithmetic || other.arithmetic,
            no_return: self.no_return || other.no_return,
        }
    }
}

/// A number that is always defined has none.
#[derive(Clone, Copy)]
pub struct Shadow {
    /// A `uint` that is 0 if the number is defined, and else names its [`origin`].
    pub word: ExprId,
    pub causes: Causes,
}

/// The shadow of each leaf of a value. Those beyond its end have none.
#[derive(Clone, Default)]
pub struct Shadows(pub Vec<Option<Shadow>>);

impl Shadows {
    pub fn get(&self, leaf: usize) -> Option<Shadow> {
        self.0.get(leaf).copied().flatten()
    }

    pub fn is_defined(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }
}

impl FromIterator<Option<Shadow>> for Shadows {
    fn from_iter<T: IntoIterator<Item = Option<Shadow>>>(leaves: T) -> Self {
        Self(leaves.into_iter().collect())
    }
}

impl Shadow {
    /// The shadow of a number that is undefined for a reason that stands at `site`.
    pub fn of(site: SiteId, flags: u32, pool: &mut Pool) -> Option<Self> {
        let arithmetic = flags & origin::NO_VALUE != 0;
        let no_return = matches!(pool.sites[site].kind, SiteKind::Hazard(Hazard::NoReturn(_)));
        let flags = if no_return { origin::NO_VALUE } else { flags };
        let word = origin::word(site.index())? | flags;
        Some(Self {
            word: pool.integer(word.into(), Type::UINT),
            causes: Causes {
                unset: !arithmetic && !no_return,
                arithmetic,
                no_return,
            },
        })
    }
}

pub fn word(shadow: Option<Shadow>, pool: &mut Pool) -> ExprId {
    match shadow {
        Some(shadow) => shadow.word,
        None => pool.zero(Type::UINT),
    }
}

/// Undefined if either is.
pub fn either(a: Option<Shadow>, b: Option<Shadow>, pool: &mut Pool) -> Option<Shadow> {
    let Some((a, b)) = a.zip(b) else {
        return a.or(b);
    };
    Some(Shadow {
        word: pool.add(ExprKind::Max(a.word, b.word), Type::UINT),
        causes: a.causes | b.causes,
    })
}

/// Undefined if both are.
pub fn both(a: Option<Shadow>, b: Option<Shadow>, pool: &mut Pool) -> Option<Shadow> {
    let (a, b) = a.zip(b)?;
    Some(Shadow {
        word: pool.add(ExprKind::Min(a.word, b.word), Type::UINT),
        causes: a.causes | b.causes,
    })
}

pub fn choose(condition: ExprId, arms: [Option<Shadow>; 2], pool: &mut Pool) -> Option<Shadow> {
    let causes = arms.iter().flatten().map(|arm| arm.causes);
    let causes = causes.reduce(BitOr::bitor)?;
    let [then, otherwise] = arms.map(|arm| word(arm, pool));
    let word = pool.select(condition, then, otherwise);
    Some(Shadow { word, causes })
}

/// Undefined only if an operator or a call had no value. This repeats the word, which should be a variable.
pub fn unless_unset(shadow: Option<Shadow>, pool: &mut Pool) -> Option<Shadow> {
    let shadow = shadow.filter(|shadow| shadow.causes.arithmetic || shadow.causes.no_return)?;
    if !shadow.causes.unset {
        return Some(shadow);
    }
    let least = origin::NO_VALUE.into();
    let has_no_value = pool.binary_with(BinaryOp::GreaterEqual, shadow.word, least);
    let causes = Causes {
        unset: false,
        ..shadow.causes
    };
    choose(
        has_no_value,
        [Some(Shadow { causes, ..shadow }), None],
        pool,
    )
}
