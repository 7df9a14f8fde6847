//! What the proof knows of a value.

use std::rc::Rc;

use clkernel_syntax::Scalar;

use super::condition::Condition;
use super::null::Nullable;
use super::polynomial::Polynomial;
use crate::ir::{ObjectId, Step, Type, Types};

/// The most lanes or elements, the most elements of a table, and the most fields, that are followed
/// one by one.
const ELEMENTS: u64 = 4;
const TABLE_ELEMENTS: u64 = 64;
const FIELDS: usize = 96;
const DEPTH: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(Rc<Integer>),
    /// The lanes of a vector, or the elements or fields of an aggregate.
    Parts(Rc<[Value]>),
    /// A region of one of these objects, if the condition holds.
    Region(Rc<[ObjectId]>, Condition),
    Nullable(Rc<Nullable>),
    /// This parameter of the kernel.
    Image(u32),
    Other,
}

/// If `provided` holds, the device's value equals the polynomial modulo its type's width.
#[derive(Clone, Debug, PartialEq)]
pub struct Integer {
    pub polynomial: Polynomial,
    pub provided: Condition,
    /// Whether the two are then equal.
    pub exact: bool,
}

impl Integer {
    pub fn exactly(polynomial: impl Into<Polynomial>) -> Self {
        Self::provided(polynomial, Condition::TRUE)
    }

    pub fn provided(polynomial: impl Into<Polynomial>, provided: Condition) -> Self {
        Self {
            polynomial: polynomial.into(),
            provided,
            exact: true,
        }
    }

    /// Its value, if that is the same in every launch.
    pub fn as_constant(&self) -> Option<i128> {
        let certain = self.exact && self.provided == Condition::TRUE;
        self.polynomial.as_constant().filter(|_| certain)
    }
}

impl From<Integer> for Value {
    fn from(integer: Integer) -> Self {
        Self::Integer(Rc::new(integer))
    }
}

impl Value {
    /// A value of this type, in which `leaf` gives each integer from its type and its offset.
    pub fn build(types: &Types, ty: Type, leaf: &mut impl FnMut(Scalar, u64) -> Integer) -> Self {
        Self::build_at(types, ty, 0, 0, leaf)
    }

    fn build_at(
        types: &Types,
        ty: Type,
        offset: u64,
        depth: u32,
        leaf: &mut impl FnMut(Scalar, u64) -> Integer,
    ) -> Self {
        if let (Some(scalar), 1) = (ty.integer(), ty.lanes()) {
            return leaf(scalar, offset).into();
        }
        let steps = steps(types, ty);
        if steps.is_empty() || depth == DEPTH {
            return Self::Other;
        }
        let parts = steps.iter().map(|step| {
            let (part, within) = types.part(ty, step);
            Self::build_at(types, part, offset + within, depth + 1, leaf)
        });
        Self::Parts(parts.collect())
    }

    pub fn of_parts(parts: Vec<Self>) -> Self {
        if parts.is_empty() {
            Self::Other
        } else {
            Self::Parts(parts.into())
        }
    }

    pub fn part(&self, step: &Step) -> Self {
        let Self::Parts(parts) = self else {
            return Self::Other;
        };
        match positions(step)[..] {
            [one] => parts[one].clone(),
            ref many if many.len() as u64 <= ELEMENTS => {
                Self::Parts(many.iter().map(|&one| parts[one].clone()).collect())
            }
            _ => Self::Other,
        }
    }

    /// With the part at the end of `path` replaced.
    pub fn with(&self, path: &[Step], value: Self) -> Self {
        let Some((step, rest)) = path.split_first() else {
            return value;
        };
        let Self::Parts(parts) = self else {
            return Self::Other;
        };
        let mut parts = parts.to_vec();
        match positions(step)[..] {
            [one] => parts[one] = parts[one].with(rest, value),
            ref many => {
                for (lane, &one) in (0..).zip(many) {
                    parts[one] = value.part(&Step::Lanes(vec![lane]));
                }
            }
        }
        Self::Parts(parts.into())
    }
}

/// The steps to the parts of a type that are followed.
pub fn steps(types: &Types, ty: Type) -> Vec<Step> {
    match ty {
        Type::Number(scalar, lanes @ 2..) if !scalar.is_float() && u64::from(lanes) <= ELEMENTS => {
            (0..lanes).map(|lane| Step::Lanes(vec![lane])).collect()
        }
        Type::Array(_, length @ ..=ELEMENTS) => (0..length).map(Step::Element).collect(),
        Type::Record(id) if !types.records[id].union => match types.records[id].fields.len() {
            fields @ ..=FIELDS => (0..fields as u32).map(Step::Field).collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// The same for a value whose parts have been set one by one, which may be a longer array.
pub fn table_steps(types: &Types, ty: Type) -> Vec<Step> {
    match ty {
        Type::Array(_, length @ ..=TABLE_ELEMENTS) => (0..length).map(Step::Element).collect(),
        _ => steps(types, ty),
    }
}

fn positions(step: &Step) -> Vec<usize> {
    match step {
        Step::Field(index) => vec![*index as usize],
        Step::Element(index) => vec![*index as usize],
        Step::Lanes(lanes) => lanes.iter().map(|&lane| lane.into()).collect(),
    }
}

/// Each of `objects` once, in a fixed order.
pub fn distinct(mut objects: Vec<ObjectId>) -> Vec<ObjectId> {
    objects.sort_unstable_by_key(|object| object.index());
    objects.dedup();
    objects
}
