//! The parts of objects: through pointers, by index, by name and by lane.

use super::{At, Resolver};
use crate::closest;
use crate::flaw::{Flaw, FlawId};
use crate::lex::token::{Extent, TokenId};
use crate::tree::{self, Parsed};
use crate::typed::types::{Contents, NoLayout, Node};
use crate::typed::{CType, Expr, ExprId, ExprKind, Handle, Kind, Lanes, Member, TaggedId};

impl Resolver<'_> {
    pub(super) fn address_of(&mut self, operand: tree::ExprId, at: At) -> ExprId {
        let object = self.expression(operand);
        let Expr {
            kind, ty, lvalue, ..
        } = self.code.expressions[object];
        let message = match (kind, self.types.kind(ty)) {
            (ExprKind::Swizzle(..) | ExprKind::Lane { .. }, _) => "a vector's lane has no address",
            _ if !lvalue => "this is a value, which has no address",
            (_, Kind::Image(..) | Kind::Sampler | Kind::Pipe(..)) => {
                return self.refuse_operand(object, at);
            }
            _ => {
                let pointer = self.derive(Node::Pointer(ty), at.token);
                return self.add(ExprKind::AddressOf(object), pointer, at.extent);
            }
        };
        self.reject(&[object], Flaw::new(at.token, message), at.extent)
    }

    pub(super) fn deref(&mut self, pointer: tree::ExprId, at: At) -> ExprId {
        let pointer = self.value(pointer);
        match self.kind(pointer) {
            Kind::Pointer(pointee) => self.add_lvalue(ExprKind::Deref(pointer), pointee, at.extent),
            _ => self.refuse_operand(pointer, at),
        }
    }

    pub(super) fn index(&mut self, mut base: ExprId, index: tree::ExprId, at: At) -> ExprId {
        if !matches!(self.kind(base), Kind::Vector(..)) {
            base = self.rvalue(base);
        }
        let mut index = self.value(index);
        if matches!(self.kind(index), Kind::Pointer(_)) && self.integer_type(base).is_some() {
            (base, index) = (index, base);
        }

        let flaw = match (self.kind(base), self.count(index)) {
            (Kind::Pointer(pointee), Some(index)) => {
                let pointer = base;
                let element =
                    self.add_lvalue(ExprKind::Index { pointer, index }, pointee, at.extent);
                return self.if_sized(pointee, element, at);
            }
            (Kind::Vector(scalar, _), Some(index)) => {
                let vector = base;
                return self.part(
                    base,
                    ExprKind::Lane { vector, index },
                    CType::scalar(scalar),
                    at,
                );
            }
            (Kind::Pointer(_) | Kind::Vector(..), None) => {
                let message = format!("an index cannot be {}", self.show_type_of(index));
                Flaw::new(self.extent(index).first, message).help("it must be an integer")
            }
            _ => {
                let message = format!("{} cannot take an index", self.show_type_of(base));
                Flaw::new(at.token, message)
            }
        };
        self.reject(&[base, index], flaw, at.extent)
    }

    /// A part of `whole`, which is an lvalue with its qualifiers if `whole` is.
    fn part(&mut self, whole: ExprId, kind: ExprKind, ty: CType, at: At) -> ExprId {
        let whole = self.code.expressions[whole];
        if whole.lvalue {
            self.add_lvalue(kind, ty.qualified(whole.ty.qualifiers), at.extent)
        } else {
            self.add(kind, self.types.value(ty), at.extent)
        }
    }

    pub(super) fn arrow(&mut self, base: ExprId, at: At) -> ExprId {
        let pointer = self.rvalue(base);
        let Kind::Pointer(pointee) = self.kind(pointer) else {
            let message = format!("`->` needs a pointer, not {}", self.show_type_of(pointer));
            let mut flaw = Flaw::new(at.token - 1, message);
            if matches!(self.kind(pointer), Kind::Record(_) | Kind::Vector(..)) {
                flaw = flaw.help("write `.`");
            }
            return self.reject(&[pointer], flaw, at.extent);
        };
        let extent = Extent {
            last: at.token - 1,
            ..at.extent
        };
        let object = self.add_lvalue(ExprKind::Deref(pointer), pointee, extent);
        self.member(object, at)
    }

    pub(super) fn member(&mut self, mut base: ExprId, at: At) -> ExprId {
        if let Kind::Vector(scalar, lanes) = self.kind(base) {
            return self.swizzle(base, (scalar, lanes), at);
        }
        loop {
            let (id, position) = match self.member_position(self.ty(base), at.token) {
                Ok(found) => found,
                Err(flaw) => return self.unknown(flaw, at.extent),
            };
            let Member { ty, name, .. } = self.types.tagged[id].members()[position as usize];
            base = self.part(base, ExprKind::Field(base, position), ty, at);
            if name.is_some() {
                return base;
            }
        }
    }

    /// The record `ty`, and its member that is called `name` or holds one that is.
    pub(in crate::resolve) fn member_position(
        &mut self,
        ty: CType,
        name: TokenId,
    ) -> Parsed<(TaggedId, u32)> {
        if let Kind::Record(id) = self.types.kind(ty) {
            let tagged = &self.types.tagged[id];
            if matches!(tagged.contents, Contents::Undefined) {
                self.layout(ty, name)?;
            }
            let position = self.find_member(id, self.text.symbol(name));
            if let Err(NoLayout::Flawed(flaw)) = self.types.tagged[id].layout {
                self.depend(flaw);
                return position.map(|position| (id, position)).ok_or(flaw);
            }
            if let Some(position) = position {
                return Ok((id, position));
            }
        }
        Err(self.no_such_member(ty, name))
    }

    fn no_such_member(&mut self, ty: CType, name: TokenId) -> FlawId {
        if let Some(flaw) = self.types.flaw(ty) {
            return flaw;
        }
        let (text, shown) = (self.text.text(name), self.show(self.types.value(ty)));
        let flaw = Flaw::new(name, format!("{shown} has no field `{text}`"));
        let flaw = match self.types.kind(ty) {
            Kind::Handle(Handle::NdRange) => flaw.opaque("a field of an `ndrange_t`"),
            Kind::Pointer(_) => flaw.help("it is a pointer; write `->`, or an index"),
            Kind::Array(..) => flaw.help("it is an array; write an index"),
            Kind::Record(id) if self.may_suggest() => {
                let mut names = Vec::new();
                self.member_names(self.types.tagged[id].members(), &mut names);
                match closest(text, names) {
                    Some(meant) => flaw.help(format!("did you mean `{meant}`?")),
                    None => flaw,
                }
            }
            _ => flaw,
        };
        self.flaw(flaw)
    }

    fn member_names<'m>(&'m self, members: &'m [Member], names: &mut Vec<&'m str>) {
        for member in members {
            names.extend(member.name.map(|_| member.text.as_str()));
            self.member_names(self.inner_members(member), names);
        }
    }

    fn swizzle(
        &mut self,
        vector: ExprId,
        (scalar, count): super::operator::Shape,
        at: At,
    ) -> ExprId {
        let name = self.text.text(at.token);
        let lanes = match lanes(name, count) {
            Ok(lanes) => lanes,
            Err(help) => {
                let message = format!("{} has no `.{name}`", self.show_type_of(vector));
                return self.reject(&[], Flaw::new(at.token, message).help(help), at.extent);
            }
        };

        let ty = CType::vector(scalar, lanes.len);
        if lanes.repeat() {
            let value = self.rvalue(vector);
            self.add(ExprKind::Swizzle(value, lanes), ty, at.extent)
        } else {
            self.part(vector, ExprKind::Swizzle(vector, lanes), ty, at)
        }
    }
}

/// The lanes that `name` picks from a vector of `count`, or what to write instead.
fn lanes(name: &str, count: u8) -> Result<Lanes, String> {
    let half = count.next_power_of_two() / 2;
    let from = |letters: &str, digits: &str| -> Option<Vec<u8>> {
        let lane = |letter: char| Some(letters.find(letter)? as u8);
        digits.chars().map(lane).collect()
    };
    let list = match name {
        "lo" => (0..half).collect(),
        "hi" => (half..2 * half).collect(),
        "even" => (0..half).map(|lane| 2 * lane).collect(),
        "odd" => (0..half).map(|lane| 2 * lane + 1).collect(),
        _ => {
            let list = match name.strip_prefix(['s', 'S']) {
                Some(digits) => from("0123456789abcdef", &digits.to_ascii_lowercase()),
                None => from("xyzw", name).or_else(|| from("rgba", name)),
            };
            let list = list.ok_or(
                "name lanes by `xyzw`, by `s` and their numbers, or as `lo`, `hi`, `even` or `odd`",
            )?;
            if list.iter().any(|&lane| lane >= count) {
                return Err(format!("its last lane is `.s{:x}`", count - 1));
            }
            list
        }
    };

    if !matches!(list.len(), 1..=4 | 8 | 16) {
        return Err("pick 1, 2, 3, 4, 8 or 16 lanes".into());
    }
    let mut picked = [0; 16];
    picked[..list.len()].copy_from_slice(&list);
    Ok(Lanes {
        picked,
        len: list.len() as u8,
    })
}
