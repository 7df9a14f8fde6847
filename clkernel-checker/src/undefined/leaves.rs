//! The numbers within a value, each of which is defined or not by itself.

use std::collections::HashMap;
use std::rc::Rc;

use crate::ir::{Step, Type, Types};

/// An array or a struct with more is not followed, and counts as defined.
const MOST_LEAVES: u64 = 64;

#[derive(Clone, Copy)]
pub struct Leaf {
    /// In bytes.
    pub offset: u64,
    pub size: u64,
    pub in_array: bool,
}

/// The leaves of each type, in the order of their offsets. A union has none.
#[derive(Default)]
pub struct Leaves(HashMap<Type, Rc<[Leaf]>>);

impl Leaves {
    pub fn of(&mut self, ty: Type, types: &Types) -> Rc<[Leaf]> {
        if let Some(known) = self.0.get(&ty) {
            return known.clone();
        }
        let mut leaves = Vec::new();
        if let Type::Number(scalar, lanes) = ty {
            leaves.extend((0..u64::from(lanes)).map(|lane| Leaf {
                offset: lane * scalar.size(),
                size: scalar.size(),
                in_array: false,
            }));
        }
        for step in members(ty, types) {
            let (part, offset) = types.part(ty, &step);
            leaves.extend(self.of(part, types).iter().map(|leaf| Leaf {
                offset: offset + leaf.offset,
                size: leaf.size,
                in_array: leaf.in_array || matches!(step, Step::Element(_)),
            }));
        }
        if leaves.len() as u64 > MOST_LEAVES {
            leaves.clear();
        }
        self.0.entry(ty).or_insert(leaves.into()).clone()
    }

    /// The positions, among the leaves of `whole`, of those of the part at the end of `path`.
    pub fn at(&mut self, mut whole: Type, path: &[Step], types: &Types) -> Vec<usize> {
        let mut positions: Vec<usize> = (0..self.of(whole, types).len()).collect();
        for step in path {
            if positions.is_empty() {
                break;
            }
            let (part, offset) = types.part(whole, step);
            positions = match step {
                Step::Lanes(lanes) => (lanes.iter().map(|&l| positions[usize::from(l)])).collect(),
                _ => {
                    let first = (self.of(whole, types)).partition_point(|it| it.offset < offset);
                    positions[first..][..self.of(part, types).len()].to_vec()
                }
            };
            whole = part;
        }
        positions
    }
}

/// The steps to the elements or fields of a type that is followed.
pub fn members(ty: Type, types: &Types) -> Vec<Step> {
    match ty {
        Type::Array(_, length @ ..=MOST_LEAVES) => (0..length).map(Step::Element).collect(),
        Type::Record(id) if !types.records[id].union => {
            let fields = types.records[id].fields.len() as u32;
            (0..fields).map(Step::Field).collect()
        }
        _ => Vec::new(),
    }
}
