//! Designators, such as `.name`, `[2]` and `[2 ... 5]`.

use super::{Filling, Resolver};
use crate::flaw::{Flaw, Verdict};
use crate::lex::token::TokenId;
use crate::limits;
use crate::tree::{self, Designator, Parsed};
use crate::typed::Part;

/// A designator such as `[2 ... 5]`.
#[derive(Clone, Copy)]
pub struct Range {
    /// Its array among the frames.
    level: usize,
    /// How many elements follow its first.
    further: u64,
    token: TokenId,
}

impl Resolver<'_> {
    /// Points the frames at the part that `designators` name.
    pub(super) fn designate(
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
            let ty = filling.top().ty;
            let (id, position) = self.member_position(ty, name)?;
            filling.top().next = position.into();
            if self.is_union(ty) {
                filling.clear_rivals(self.types.layout(ty).map_or(0, |it| it.size));
            }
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
    pub(super) fn repeat(&mut self, filling: &mut Filling, known: usize, range: Range) {
        let parts = filling.since(known);
        if let Some(flaw) = self.why_unrepeatable(&parts, range) {
            self.flaw(flaw);
            return;
        }
        let Some(frame) = filling.frames.get_mut(range.level) else {
            return;
        };
        let size = frame.element.map_or(0, |(_, size)| size);
        frame.next += range.further;

        for step in 1..=range.further {
            for mut part in parts.iter().cloned() {
                part.path[range.level] += step;
                part.offset = part.offset.saturating_add(step * size);
                filling.push(part);
            }
        }
        if range.level == 0 {
            let is_unfinished = filling.frames.len() > 1;
            filling.length =
                (filling.length).max(filling.frames[0].next + u64::from(is_unfinished));
        }
    }

    fn why_unrepeatable(&mut self, parts: &[Part], range: Range) -> Option<Flaw> {
        let added = (parts.len().max(1) as u64).saturating_mul(range.further);
        self.repeated_values = self.repeated_values.saturating_add(added);
        if self.repeated_values > limits::REPEATED_VALUES {
            let most = limits::REPEATED_VALUES;
            let message = format!("ranges in initialisers give more than {most} values");
            return Some(Flaw::new(range.token, message).verdict(Verdict::Limit));
        }
        // C works such a value out once, which a list of parts cannot say.
        let varies = parts.iter().any(|it| self.varying_part(it.value).is_some());
        varies.then(|| Flaw::unknown(range.token, "a range with a value that is not constant"))
    }
}
