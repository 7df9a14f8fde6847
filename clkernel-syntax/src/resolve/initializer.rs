//! Initialisers, flattened to the values of an object's parts.

use std::collections::BTreeSet;

use super::Resolver;
use crate::flaw::{Flaw, Verdict};
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, Designator, Item, Parsed};
use crate::typed::types::{Length, Node};
use crate::typed::{CType, ExprId, ExprKind, Initializer, Keyword, Kind, Part};
use crate::{Scalar, limits};

/// An array, struct or union that is being filled.
struct Frame {
    ty: CType,
    offset: u64,
    /// The element or member that the next value is for.
    next: u64,
    count: u64,
    /// An array's element, and its size.
    element: Option<(CType, u64)>,
}

#[derive(Default)]
struct Filling {
    /// From the whole object inwards.
    frames: Vec<Frame>,
    parts: Vec<Part>,
    /// The offsets of the first so many parts, to tell whether braces replace any.
    offsets: (BTreeSet<u64>, usize),
    has_designators: bool,
    /// How many elements of the whole object have been reached.
    length: u64,
}

impl Filling {
    fn add(&mut self, offset: u64, value: ExprId) {
        let path = self.frames.iter().map(|frame| frame.next).collect();
        self.parts.push(Part {
            path,
            offset,
            value,
        });
    }

    /// Drops what has been written to `size` bytes from `offset`.
    fn clear(&mut self, offset: u64, size: u64) {
        if !self.has_designators {
            return;
        }
        let (offsets, known) = &mut self.offsets;
        offsets.extend(self.parts[*known..].iter().map(|part| part.offset));
        let bytes = offset..offset.saturating_add(size);
        if offsets.range(bytes.clone()).next().is_some() {
            self.parts.retain(|part| !bytes.contains(&part.offset));
            offsets.retain(|offset| !bytes.contains(offset));
        }
        *known = self.parts.len();
    }

    fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Moves past the part that has just been filled.
    fn step(&mut self, is_union: bool) {
        self.length = self.length.max(self.frames[0].next + 1);
        let top = self.top();
        top.next = if is_union { top.count } else { top.next + 1 };
    }
}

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
        (ty, Initializer::Parts(filling.parts))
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
            let known = filling.parts.len();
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

    /// Points the frames at the part that `designators` name.
    fn designate(
        &mut self,
        filling: &mut Filling,
        designators: &[Designator],
        range: &mut Option<Range>,
    ) -> Parsed<()> {
        filling.has_designators = true;
        for (index, &designator) in designators.iter().enumerate() {
            let token = match designator {
                Designator::Member(name) => name,
                Designator::Index(first, _) => self.tree.expressions[first].extent.first,
            };
            if index > 0 {
                self.enter_part(filling, token)?;
            }
            match designator {
                Designator::Member(name) => self.designate_member(filling, name)?,
                Designator::Index(first, last) => {
                    let first = self.designated_index(filling, first, token)?;
                    filling.top().next = first;
                    if let Some(last) = last {
                        let further = self.designated_index(filling, last, token)?;
                        let level = filling.frames.len() - 1;
                        let further = further.saturating_sub(first);
                        let own = Range {
                            level,
                            further,
                            token,
                        };
                        if range.replace(own).is_some() {
                            return Err(self.flaw(Flaw::unknown(token, "a range within a range")));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn enter_part(&mut self, filling: &mut Filling, token: TokenId) -> Parsed<()> {
        let (ty, offset) = self.next_part(filling);
        let frame = self.frame(ty, offset).ok_or_else(|| {
            let message = format!("{} has no parts to name", self.show(self.types.value(ty)));
            (self.types.flaw(ty)).unwrap_or_else(|| self.mistake(token, message))
        })?;
        filling.frames.push(frame);
        Ok(())
    }

    fn designate_member(&mut self, filling: &mut Filling, name: TokenId) -> Parsed<()> {
        loop {
            let Frame { ty, offset, .. } = *filling.top();
            let (id, position) = self.member_position(ty, name)?;
            let is_new =
                |part: &Part| part.path.get(filling.frames.len() - 1) != Some(&position.into());
            if self.is_union(ty) && filling.parts.last().is_some_and(is_new) {
                filling.clear(offset, self.types.layout(ty).map_or(0, |it| it.size));
            }
            filling.top().next = position.into();
            if self.types.tagged[id].members()[position as usize]
                .name
                .is_some()
            {
                return Ok(());
            }
            self.enter_part(filling, name)?;
        }
    }

    fn designated_index(
        &mut self,
        filling: &mut Filling,
        written: tree::ExprId,
        token: TokenId,
    ) -> Parsed<u64> {
        let (index, frame) = (self.size(written)?, filling.top());
        let message = match frame.element {
            Some(_) if index < frame.count => return Ok(index),
            Some(_) => format!("the array has no element {index}"),
            None => format!("{} is not an array", self.show(self.types.value(frame.ty))),
        };
        Err(self.mistake(token, message))
    }

    /// Gives the further elements of a range the values that its first has got.
    fn repeat(&mut self, filling: &mut Filling, known: usize, range: Range) {
        let values = known.min(filling.parts.len())..filling.parts.len();
        let added = (values.len().max(1) as u64).saturating_mul(range.further);
        self.repeated_values = self.repeated_values.saturating_add(added);
        if self.repeated_values > limits::REPEATED_VALUES {
            let most = limits::REPEATED_VALUES;
            let message = format!("ranges in initialisers give more than {most} values");
            self.flaw(Flaw::new(range.token, message).verdict(Verdict::Limit));
            return;
        }
        // C works such a value out once, which a list of parts cannot say.
        let mut parts = filling.parts[values.clone()].iter();
        if parts.any(|part| self.varying_part(part.value).is_some()) {
            self.flaw(Flaw::unknown(
                range.token,
                "a range with a value that is not constant",
            ));
            return;
        }

        let Some(frame) = filling.frames.get_mut(range.level) else {
            return;
        };
        let size = frame.element.map_or(0, |(_, size)| size);
        frame.next += range.further;
        for step in 1..=range.further {
            for index in values.clone() {
                let mut part = filling.parts[index].clone();
                part.path[range.level] += step;
                part.offset = part.offset.saturating_add(step * size);
                filling.parts.push(part);
            }
        }
        if range.level == 0 {
            let is_finished = filling.frames.len() == 1;
            filling.length = (filling.length).max(filling.frames[0].next + u64::from(!is_finished));
        }
    }

    /// A vector from numbers and smaller vectors.
    pub(super) fn vector_of(
        &mut self,
        mut values: Vec<ExprId>,
        scalar: Scalar,
        lanes: u8,
        extent: Extent,
    ) -> ExprId {
        let mut given = 0;
        for value in &mut values {
            match self.kind(*value) {
                Kind::Vector(own, lanes) if own == scalar => given += usize::from(lanes),
                _ => (*value, given) = (self.convert(*value, CType::scalar(scalar)), given + 1),
            }
        }
        let ty = CType::vector(scalar, lanes);
        if given != usize::from(lanes) {
            let message = format!("{} needs {lanes} values, not {given}", self.show(ty));
            return self.reject(&values, Flaw::new(extent.first, message), extent);
        }
        let parts = self.operands(&values);
        self.add(ExprKind::Vector(parts), ty, extent)
    }
}

/// A designator such as `[2 ... 5]`.
#[derive(Clone, Copy)]
struct Range {
    /// Its array among the frames.
    level: usize,
    /// How many elements follow its first.
    further: u64,
    token: TokenId,
}
