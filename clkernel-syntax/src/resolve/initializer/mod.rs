//! Initialisers, flattened to the values of an object's parts.

mod designator;
mod filling;

use filling::{Filling, Frame};

use super::Resolver;
use crate::flaw::Flaw;
use crate::tree::{self, Item};
use crate::typed::types::{Length, Node};
use crate::typed::{CType, ExprId, ExprKind, Initializer, Keyword, Kind};
use crate::{Scalar, limits};

impl Resolver<'_> {
    /// The type of the object, which may have got its length, and its first value.
    pub(super) fn initializer(
        &mut self,
        ty: CType,
        written: &tree::Initializer,
    ) -> (CType, Initializer) {
        let mut filling = Filling::default();
        match (written, self.frame(ty, 0)) {
            (tree::Initializer::List(_, items), Some(frame)) => {
                self.fill(&mut filling, frame, items);
            }
            (tree::Initializer::Expr(written), Some(frame)) if frame.element.is_some() => {
                let value = self.expression(*written);
                if !self.fill_with_string(&mut filling, frame, value) {
                    let extent = self.extent(value);
                    let flaw = Flaw::new(extent.first, "an array's values must stand in braces");
                    let value = self.reject(&[value], flaw, extent);
                    return (self.ty(value), Initializer::Value(value));
                }
            }
            _ => {
                let value = self.single_value(ty, written);
                return (
                    ty,
                    value.map_or(Initializer::Parts(Vec::new()), Initializer::Value),
                );
            }
        }

        let ty = match self.types.node(ty) {
            Node::Array(element, Length::Open) => {
                let array = Node::Array(element, Length::Known(filling.length));
                self.types.add(array).qualified(ty.qualifiers)
            }
            _ => ty,
        };
        (ty, Initializer::Parts(filling.finish()))
    }

    /// The value for something that is not filled part by part. Empty braces give none.
    fn single_value(&mut self, ty: CType, written: &tree::Initializer) -> Option<ExprId> {
        let (extent, items) = match written {
            tree::Initializer::Expr(written) => {
                let value = self.value(*written);
                return Some(self.initial_value(value, ty));
            }
            tree::Initializer::List(extent, items) => (*extent, items),
        };
        let first = items.first()?;
        if self.types.flaw(ty).is_none() && items.iter().any(|it| !it.designators.is_empty()) {
            let message = format!("{} has no parts to name", self.show(self.types.value(ty)));
            self.mistake(extent.first, message);
        }

        let Kind::Vector(scalar, lanes) = self.types.kind(ty) else {
            let value = self.single_value(ty, &first.value);
            items[1..].iter().for_each(|item| self.discard(&item.value));
            return value;
        };
        let lane = |item: &Item| match &item.value {
            tree::Initializer::Expr(written) => Some(self.value(*written)),
            braced => self.single_value(CType::scalar(scalar), braced),
        };
        let values = items.iter().filter_map(lane).collect();
        Some(self.vector_of(values, scalar, lanes, extent))
    }

    fn initial_value(&mut self, value: ExprId, ty: CType) -> ExprId {
        match self.types.kind(ty) {
            Kind::Atomic(scalar) => self.convert(value, CType::scalar(scalar)),
            _ => self.convert(value, ty),
        }
    }

    /// Looks for mistakes in a value that has no place.
    fn discard(&mut self, written: &tree::Initializer) {
        match written {
            tree::Initializer::Expr(written) => _ = self.value(*written),
            tree::Initializer::List(_, items) => {
                items.iter().for_each(|item| self.discard(&item.value));
            }
        }
    }

    fn frame(&self, ty: CType, offset: u64) -> Option<Frame> {
        let (count, element) = match self.types.kind(ty) {
            Kind::Array(element, length) => {
                let size = self.types.layout(element).map_or(0, |layout| layout.size);
                (length.unwrap_or(limits::TYPE_BYTES), Some((element, size)))
            }
            Kind::Record(id) => (self.types.tagged[id].members().len() as u64, None),
            _ => return None,
        };
        Some(Frame {
            ty,
            offset,
            next: 0,
            count,
            element,
        })
    }

    /// The type and offset of the part that comes next in the innermost frame.
    fn next_part(&self, filling: &mut Filling) -> (CType, u64) {
        let frame = filling.top();
        if let Some((element, size)) = frame.element {
            let within = frame.next.saturating_mul(size);
            return (element, frame.offset.saturating_add(within));
        }
        let id = self.types.innermost(frame.ty).unwrap_or_default();
        let member = &self.types.tagged[id].members()[frame.next as usize];
        (member.ty, frame.offset.saturating_add(member.offset))
    }

    fn is_union(&self, ty: CType) -> bool {
        matches!(self.types.node(ty),
            Node::Tagged(id) if self.types.tagged[id].keyword == Keyword::Union)
    }

    fn finish_part(&self, filling: &mut Filling) {
        let is_union = self.is_union(filling.top().ty);
        filling.step(is_union);
    }

    /// Fills `frame` from the items within one pair of braces.
    fn fill(&mut self, filling: &mut Filling, frame: Frame, items: &[Item]) {
        let floor = filling.frames.len() + 1;
        if let [only] = items
            && only.designators.is_empty()
            && let tree::Initializer::Expr(written) = only.value
            && matches!(self.tree.expressions[written].kind, tree::ExprKind::Strings)
            && self.holds_characters(&frame)
        {
            let string = self.expression(written);
            self.fill_with_string(filling, frame, string);
            return;
        }

        filling.frames.push(frame);
        for item in items {
            let mut range = None;
            if !item.designators.is_empty() {
                filling.frames.truncate(floor);
                if self
                    .designate(filling, &item.designators, &mut range)
                    .is_err()
                {
                    self.discard(&item.value);
                    continue;
                }
            }
            let known = filling.len();
            self.fill_next(filling, floor, &item.value);
            if let Some(range) = range {
                self.repeat(filling, known, range);
            }
        }
        filling.frames.truncate(floor - 1);
    }

    /// Leaves the frames without braces that are full, and says whether there is room left.
    fn find_room(&self, filling: &mut Filling, floor: usize) -> bool {
        while filling.top().next >= filling.top().count {
            if filling.frames.len() == floor {
                return false;
            }
            filling.frames.pop();
            self.finish_part(filling);
        }
        true
    }

    fn fill_next(&mut self, filling: &mut Filling, floor: usize, written: &tree::Initializer) {
        // Clang only warns of values that are left over.
        if !self.find_room(filling, floor) {
            return self.discard(written);
        }
        let (ty, offset) = self.next_part(filling);
        match written {
            tree::Initializer::Expr(written) => {
                let value = self.expression(*written);
                return self.fill_with_value(filling, floor, value);
            }
            tree::Initializer::List(_, items) => {
                filling.clear(offset, self.types.layout(ty).map_or(0, |it| it.size));
                if let Some(frame) = self.frame(ty, offset) {
                    self.fill(filling, frame, items);
                } else if let Some(value) = self.single_value(ty, written) {
                    filling.add(offset, value);
                }
            }
        }
        self.finish_part(filling);
    }

    /// Goes into arrays and structs, as though they had braces, until a part can take `value`.
    fn fill_with_value(&mut self, filling: &mut Filling, floor: usize, value: ExprId) {
        while self.find_room(filling, floor) {
            let (ty, offset) = self.next_part(filling);
            let is_whole = |frame: &Frame| {
                let own = self.ty(value);
                let fits = frame.element.is_none() && self.types.same(own, ty);
                fits || self.types.flaw(own).is_some()
            };
            match self.frame(ty, offset).filter(|frame| !is_whole(frame)) {
                None => {
                    let value = self.rvalue(value);
                    filling.add(offset, self.initial_value(value, ty));
                }
                Some(frame) if frame.count == 0 => {
                    let message = "a part without elements needs braces of its own";
                    self.mistake(self.extent(value).first, message);
                }
                Some(frame) if self.is_string(value) && self.holds_characters(&frame) => {
                    self.fill_with_string(filling, frame, value);
                }
                Some(frame) => {
                    filling.frames.push(frame);
                    continue;
                }
            }
            return self.finish_part(filling);
        }
    }

    fn is_string(&self, value: ExprId) -> bool {
        matches!(self.code.expressions[value].kind, ExprKind::String(_))
    }

    fn holds_characters(&self, frame: &Frame) -> bool {
        let element = frame.element.map(|(element, _)| self.types.kind(element));
        matches!(element, Some(Kind::Scalar(Scalar::Char | Scalar::Uchar)))
    }

    fn fill_with_string(&mut self, filling: &mut Filling, frame: Frame, value: ExprId) -> bool {
        let (ExprKind::String(index), Some((element, _)), true) = (
            self.code.expressions[value].kind,
            frame.element,
            self.holds_characters(&frame),
        ) else {
            return false;
        };
        let scalar = self.types.scalar(element).unwrap_or(Scalar::Char);
        let (offset, count, token) = (frame.offset, frame.count, self.extent(value).first);
        filling.clear(offset, count);

        filling.frames.push(frame);
        let bytes = self.code.strings[index as usize].clone();
        for (at, byte) in (0..count).zip(bytes.into_iter().chain([0])) {
            let character = self.integer(token, scalar, byte.into());
            filling.add(offset.saturating_add(at), character);
            filling.step(false);
        }
        filling.frames.pop();
        true
    }
}
