//! Shadows: the words that say at run time whether a number is defined, and if not, why.

use std::ops::BitOr;

use clkernel_syntax::typed::BinaryOp;

use crate::ir::{ExprId, ExprKind, Pool, SiteId, Type};
use crate::plan::origin;

/// Why a number may be undefined, as far as is known before it runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Causes {
    pub unset: bool,
    pub arithmetic: bool,
}

impl Causes {
    pub const UNSET: Self = Self {
        unset: true,
        arithmetic: false,
    };
    pub const ARITHMETIC: Self = Self {
        unset: false,
        arithmetic: true,
    };

    pub fn any(self) -> bool {
        self.unset || self.arithmetic
    }
}

impl BitOr for Causes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            unset: self.unset || other.unset,
            arithmetic: self.arithmetic || other.arithmetic,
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
        let word = origin::word(site.index())? | flags;
        Some(Self {
            word: pool.integer(word.into(), Type::UINT),
            causes: match flags & origin::ARITHMETIC {
                0 => Causes::UNSET,
                _ => Causes::ARITHMETIC,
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

/// Undefined only if an operator made it so. This repeats the word, which should be a variable.
pub fn if_arithmetic(shadow: Option<Shadow>, pool: &mut Pool) -> Option<Shadow> {
    let shadow = shadow.filter(|shadow| shadow.causes.arithmetic)?;
    if !shadow.causes.unset {
        return Some(shadow);
    }
    let least = origin::ARITHMETIC.into();
    let is_arithmetic = pool.binary_with(BinaryOp::GreaterEqual, shadow.word, least);
    let causes = Causes::ARITHMETIC;
    choose(
        is_arithmetic,
        [Some(Shadow { causes, ..shadow }), None],
        pool,
    )
}
