//! The values that an initialiser has given so far, and where the next one goes.

use std::collections::{BTreeSet, HashSet};

use crate::typed::{CType, ExprId, Part};

/// An array, struct or union that is being filled.
pub struct Frame {
    pub ty: CType,
    pub offset: u64,
    /// The element or member that the next value is for.
    pub next: u64,
    pub count: u64,
    /// An array's element, and its size.
    pub element: Option<(CType, u64)>,
}

#[derive(Default)]
pub struct Filling {
    /// From the whole object inwards.
    pub frames: Vec<Frame>,
    /// How many elements of the whole object have been reached.
    pub length: u64,
    /// Without designators, no part can be given a second time.
    pub has_designators: bool,
    parts: Vec<Part>,
    /// The offset and the index of each among the first `indexed` parts, less those replaced.
    by_offset: BTreeSet<(u64, usize)>,
    indexed: usize,
    replaced: HashSet<usize>,
}

impl Filling {
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Gives a value to the part that the frames point at.
    pub fn add(&mut self, offset: u64, value: ExprId) {
        let path = self.frames.iter().map(|frame| frame.next).collect();
        self.push(Part {
            path,
            offset,
            value,
        });
    }

    pub fn push(&mut self, part: Part) {
        self.parts.push(part);
    }

    /// Moves past the part that has just been filled.
    pub fn step(&mut self, is_union: bool) {
        self.length = self.length.max(self.frames[0].next + 1);
        let top = self.top();
        top.next = if is_union { top.count } else { top.next + 1 };
    }

    /// The parts that have come after the first `count`.
    pub fn since(&self, count: usize) -> Vec<Part> {
        let kept = (count..self.parts.len()).filter(|index| !self.replaced.contains(index));
        kept.map(|index| self.parts[index].clone()).collect()
    }

    /// The offset and index of some part within `size` bytes from `offset`.
    fn find(&mut self, offset: u64, size: u64) -> Option<(u64, usize)> {
        self.has_designators.then_some(())?;
        let new = self.indexed..self.parts.len();
        (self.by_offset).extend(new.map(|index| (self.parts[index].offset, index)));
        self.indexed = self.parts.len();

        let bytes = (offset, 0)..(offset.saturating_add(size), 0);
        self.by_offset.range(bytes).next().copied()
    }

    /// Drops what has been given to `size` bytes from `offset`.
    pub fn clear(&mut self, offset: u64, size: u64) {
        while let Some(found) = self.find(offset, size) {
            self.by_offset.remove(&found);
            self.replaced.insert(found.1);
        }
    }

    /// Drops what other members of the innermost frame, a union, have been given.
    pub fn clear_rivals(&mut self, size: u64) {
        let level = self.frames.len() - 1;
        let Frame { offset, next, .. } = *self.top();
        if let Some((_, index)) = self.find(offset, size)
            && self.parts[index].path.get(level) != Some(&next)
        {
            self.clear(offset, size);
        }
    }

    pub fn finish(self) -> Vec<Part> {
        if self.replaced.is_empty() {
            self.parts
        } else {
            self.since(0)
        }
    }
}
