//! What is known at one point of a function, on one path to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use clkernel_syntax::Scalar;
use clkernel_syntax::typed::{AddressSpace, BinaryOp};

use super::atom::Fact;
use super::races::Point;
use super::value::{Integer, Value};
use crate::ir::{ObjectId, VariableId};

/// How many of a path's newest facts and computations are searched.
const RECENT: usize = 96;

#[derive(Clone, Default)]
pub struct Path {
    /// By the variable's index. Nothing is known of one that is missing.
    pub variables: Rc<BTreeMap<usize, (VariableId, Value)>>,
    pub facts: SharedList<Fact>,
    /// Earlier results. A repeated computation gets the same atom, so a guard on the first also
    /// bounds the second.
    pub computed: SharedList<(Computation, Integer)>,
    pub point: Point,
}

#[derive(Clone, PartialEq)]
pub enum Computation {
    Wrap(Integer, Scalar),
    Binary(BinaryOp, Integer, Integer, Scalar),
    Bits(BinaryOp, Integer, Integer, Scalar),
    /// Of an object as seen from an address space, after this many calls have returned. A private
    /// variable may lie elsewhere in each call of its function.
    Address(ObjectId, AddressSpace, u64),
}

impl Computation {
    /// The integers that it is a function of. An address is none.
    pub fn operands(&self) -> Option<Vec<&Integer>> {
        match self {
            Self::Wrap(value, _) => Some(vec![value]),
            Self::Binary(_, a, b, _) | Self::Bits(_, a, b, _) => Some(vec![a, b]),
            Self::Address(..) => None,
        }
    }
}

/// A persistent list, which shares its older items with the lists that it grew from.
pub struct SharedList<T>(Option<Rc<Link<T>>>);

struct Link<T> {
    item: T,
    length: usize,
    older: SharedList<T>,
}

impl<T> Clone for SharedList<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> SharedList<T> {
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    /// A number that no other list has while this one lives.
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |link| Rc::as_ptr(link).addr())
    }

    pub fn push(&mut self, item: T) {
        let (length, older) = (self.len() + 1, std::mem::take(self));
        self.0 = Some(Rc::new(Link {
            item,
            length,
            older,
        }));
    }

    /// The newest first.
    pub fn recent(&self) -> impl Iterator<Item = &T> {
        let links = std::iter::successors(self.0.as_deref(), |link| link.older.0.as_deref());
        links.map(|link| &link.item).take(RECENT)
    }

    /// The list that both grew from.
    pub fn shared(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self, other);
        while let (Some(first), Some(second)) = (&a.0, &b.0) {
            if Rc::ptr_eq(first, second) {
                return a.clone();
            } else if first.length >= second.length {
                a = &first.older;
            } else {
                b = &second.older;
            }
        }
        Self(None)
    }
}

impl Path {
    pub fn get(&self, variable: VariableId) -> Option<&Value> {
        self.variables.get(&variable.index()).map(|entry| &entry.1)
    }

    pub fn set(&mut self, variable: VariableId, value: Value) {
        if value != Value::Other {
            Rc::make_mut(&mut self.variables).insert(variable.index(), (variable, value));
        } else if self.get(variable).is_some() {
            Rc::make_mut(&mut self.variables).remove(&variable.index());
        }
    }

    /// The facts that it has and an earlier point lacks.
    pub fn facts_since(&self, earlier: &SharedList<Fact>) -> Vec<Fact> {
        let added = self.facts.len() - earlier.len();
        self.facts.recent().take(added).cloned().collect()
    }
}
