//! The integers within a value, which are all that a slice follows.

use std::collections::HashMap;
use std::rc::Rc;

use clkernel_syntax::Scalar;

use crate::ir::{Step, Type, Types};
use crate::plan::slice::{Register, UNKNOWN, Width};

/// A type's later integers are not followed.
const MOST_LEAVES: usize = 64;

/// An integer or a region within a value. An image has one for its size along each axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    pub offset: u64,
    pub width: Width,
}

/// A leaf that it lacks is unknown.
#[derive(Clone, Default)]
pub struct Value(pub Vec<(Leaf, Register)>);

/// Bytes of a part, and where they lie in its whole. A swizzle has one piece for each lane.
#[derive(Clone, Copy)]
pub struct Piece {
    pub in_whole: u64,
    pub in_part: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Layouts(HashMap<Type, Rc<[Leaf]>>);

impl Layouts {
    pub fn leaves(&mut self, ty: Type, types: &Types) -> Rc<[Leaf]> {
        if let Some(known) = self.0.get(&ty) {
            return known.clone();
        }
        let mut leaves = match ty {
            Type::Number(scalar, lanes) if !scalar.is_float() => row(width(scalar), lanes),
            Type::Region(_) => row(Width::LONG, 1),
            Type::Image(..) => row(Width::LONG, 4),
            Type::Array(element, length) => {
                let element = types.element(element);
                let indices = 0..length.min(MOST_LEAVES as u64);
                self.within(indices.map(|i| (element, i * types.size(element))), types)
            }
            Type::Record(id) if !types.records[id].union => {
                let fields = types.records[id].fields.iter();
                self.within(fields.map(|field| (field.ty, field.offset)), types)
            }
            _ => Vec::new(),
        };
        leaves.truncate(MOST_LEAVES);
        self.0.entry(ty).or_insert(leaves.into()).clone()
    }

    fn within(&mut self, parts: impl Iterator<Item = (Type, u64)>, types: &Types) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (ty, start) in parts {
            let inner = self.leaves(ty, types);
            leaves.extend(inner.iter().map(|leaf| leaf.at(start + leaf.offset)));
        }
        leaves
    }
}

pub fn width(scalar: Scalar) -> Width {
    Width {
        bytes: scalar.size() as u8,
        signed: !scalar.is_unsigned(),
    }
}

fn row(width: Width, count: u8) -> Vec<Leaf> {
    let offsets = (0..count.into()).map(|index: u64| index * u64::from(width.bytes));
    offsets.map(|offset| Leaf { offset, width }).collect()
}

/// The bytes of `whole` that a path picks. A vector of three has none beyond its lanes.
pub fn pieces(whole: Type, path: &[Step], types: &Types) -> Vec<Piece> {
    let to_vector = path.iter().take_while(|s| !matches!(s, Step::Lanes(_)));
    let (before, swizzles) = path.split_at(to_vector.count());
    let (part, start) = types.follow(whole, before);
    let piece = |in_whole, in_part, bytes| Piece {
        in_whole: start + in_whole,
        in_part,
        bytes,
    };

    let Type::Number(scalar, count) = part else {
        return vec![piece(0, 0, types.size(part))];
    };
    let size = scalar.size();
    if swizzles.is_empty() {
        return vec![piece(0, 0, size * u64::from(count))];
    }
    let mut lanes: Vec<u64> = (0..16).collect();
    for step in swizzles {
        if let Step::Lanes(picked) = step {
            lanes = picked.iter().map(|&at| lanes[usize::from(at)]).collect();
        }
    }
    let lanes = (0..).zip(lanes);
    lanes
        .map(|(index, lane)| piece(lane * size, index * size, size))
        .collect()
}

impl Leaf {
    fn at(self, offset: u64) -> Self {
        Self { offset, ..self }
    }
}

impl Piece {
    /// A leaf of the whole as one of the part, if it starts within this piece.
    pub fn to_part(self, leaf: Leaf) -> Option<Leaf> {
        let within = leaf.offset.checked_sub(self.in_whole)?;
        (within < self.bytes).then(|| leaf.at(self.in_part + within))
    }

    pub fn to_whole(self, leaf: Leaf) -> Option<Leaf> {
        let within = leaf.offset.checked_sub(self.in_part)?;
        (within < self.bytes).then(|| leaf.at(self.in_whole + within))
    }
}

impl Value {
    pub fn get(&self, leaf: Leaf) -> Register {
        let found = self.0.iter().find(|(own, _)| *own == leaf);
        found.map_or(UNKNOWN, |&(_, register)| register)
    }

    /// One of the integers of a vector or an image, or a scalar.
    pub fn lane(&self, lane: u8) -> Register {
        let is_it = |leaf: &Leaf| leaf.offset == u64::from(lane) * u64::from(leaf.width.bytes);
        let found = self.0.iter().find(|(leaf, _)| is_it(leaf));
        found.map_or(UNKNOWN, |&(_, register)| register)
    }

    pub fn part(&self, pieces: &[Piece]) -> Self {
        let within = |piece: Piece| {
            let leaves = self.0.iter();
            leaves.filter_map(move |&(leaf, register)| Some((piece.to_part(leaf)?, register)))
        };
        Self(pieces.iter().copied().flat_map(within).collect())
    }
}
