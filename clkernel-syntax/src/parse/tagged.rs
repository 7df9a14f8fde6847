//! Structs, unions and enums.

use std::collections::HashSet;
use std::rc::Rc;

use super::attribute::Attributes;
use super::{Operand, Parsed, Parser, Variable, Word};
use crate::ctype::{
    CType, Contents, EnumMember, FlawId, Help, Length, Member, NoLayout, Node, Owner, Tagged,
    TaggedId,
};
use crate::number::fits;
use crate::symbol::{self as sym, Symbol};
use crate::token::Token;
use crate::{Layout, Number, Scalar, limits};

impl Parser<'_> {
    /// Reads what follows `struct`, `union` or `enum`.
    pub(super) fn tagged(&mut self, keyword: &'static str, start: Token) -> Parsed<CType> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.is_name(self.token).then(|| self.advance());
        let mut fixed = None;
        if keyword == "enum" && self.at(sym::COLON) && {
            let next = self.peek();
            self.starts_type(next)
        } {
            self.advance();
            let ty = self.specifiers()?.ty;
            fixed = self.types.scalar(ty).filter(|scalar| !scalar.is_float());
        }
        let defines = self.at(sym::OPEN_BRACE);
        if tag.is_none() && !defines {
            return Err(self.expected("a name or `{`"));
        }
        let (id, ty) = self.find_or_declare(keyword, start, tag, defines)?;
        if !defines {
            if matches!(self.types.tagged[id].contents, Contents::Undefined) {
                self.apply(id, &attributes);
            }
            return Ok(ty);
        }
        if let Some(tag) = tag {
            self.types.tagged[id].tag = Some(tag);
        }
        self.types.tagged[id].macro_origins = self.pp.definition_origins.clone();
        // Its members may point to it, but not define it again.
        self.types.tagged[id].contents = Contents::Members(Rc::default());
        if keyword == "enum" {
            self.define_enum(id, ty, fixed, attributes)?;
        } else {
            self.define_record(id, attributes)?;
        }
        Ok(ty)
    }

    fn apply(&mut self, id: TaggedId, attributes: &Attributes) {
        let tagged = &mut self.types.tagged[id];
        tagged.packed |= attributes.packed;
        tagged.aligned = tagged.aligned.max(attributes.aligned);
    }

    fn find_or_declare(
        &mut self,
        keyword: &'static str,
        start: Token,
        tag: Option<Token>,
        defines: bool,
    ) -> Parsed<(TaggedId, CType)> {
        let local = self.parameter_lists > 0;
        if let Some(tag) = tag
            && let Some(&ty) = self.tags.get(tag.symbol)
            && let Node::Tagged(id) = *self.types.node(ty)
            && (!defines || self.types.tagged[id].local == local)
        {
            let (earlier, name) = (&self.types.tagged[id], self.pp.text(tag));
            let message = if earlier.keyword != keyword {
                format!("`{name}` is declared as `{} {name}`", earlier.keyword)
            } else if defines && !matches!(earlier.contents, Contents::Undefined) {
                format!("`{keyword} {name}` is defined twice")
            } else {
                return Ok((id, ty));
            };
            let flaw = self.types.flaw(tag, message, Help::None);
            self.errors.extend(defines.then_some(flaw));
            return Err(flaw);
        }
        let id = self.types.tagged.len();
        self.types.tagged.push(Tagged {
            keyword,
            start,
            tag,
            typedefs: Vec::new(),
            owner: None,
            local,
            macro_origins: Vec::new(),
            doc: String::new(),
            packed: false,
            aligned: None,
            contents: Contents::Undefined,
            layout: Err(NoLayout::Incomplete),
            depth: 0,
        });
        let ty = self.types.add(Node::Tagged(id));
        if let Some(tag) = tag {
            self.declare_tag(tag.symbol, ty);
        }
        Ok((id, ty))
    }

    fn define_record(&mut self, id: TaggedId, mut attributes: Attributes) -> Parsed<()> {
        let pack = self.pp.pack;
        let open = self.advance();
        let depth = self.open;
        let mut members = Vec::new();
        while !self.at(sym::CLOSE_BRACE) && !self.token.is_end() {
            if let Err(flaw) = self.members(id, &mut members) {
                members.push(self.flawed_member(flaw));
                self.recover(depth, &[]);
                if !self.at(sym::CLOSE_BRACE) {
                    self.advance();
                    self.open = depth;
                }
            }
        }
        let closed = self.close_definition(open, &mut attributes);
        let flaw = closed.err().or(attributes.flaw);
        members.extend(flaw.map(|flaw| self.flawed_member(flaw)));
        self.check_members(id, &mut members);
        self.apply(id, &attributes);
        let layout = self.types.place(&self.types.tagged[id], &mut members, pack);
        let depth = members
            .iter()
            .map(|member| self.types.depth(member.ty))
            .max();
        let record = &mut self.types.tagged[id];
        (record.contents, record.layout) = (Contents::Members(members.into()), layout);
        record.depth = depth.unwrap_or(0) + 1;
        closed
    }

    fn close_definition(&mut self, open: Token, attributes: &mut Attributes) -> Parsed<()> {
        if !self.eat(sym::CLOSE_BRACE) {
            let flaw = self
                .types
                .flaw(open, "this `{` is never closed", Help::None);
            self.errors.push(flaw);
            return Err(flaw);
        }
        self.attributes(attributes)
    }

    fn flawed_member(&mut self, flaw: FlawId) -> Member {
        let (type_token, ty) = (
            self.types.flaws[flaw].token,
            self.types.add(Node::Flawed(flaw)),
        );
        Member {
            name: None,
            type_token,
            ty,
            doc: String::new(),
            packed: false,
            aligned: None,
            offset: 0,
        }
    }

    /// Reads one declaration within a struct or union.
    fn members(&mut self, parent: TaggedId, members: &mut Vec<Member>) -> Parsed<()> {
        let (mut doc, known) = (self.doc(), self.types.tagged.len());
        let specifiers = self.specifiers()?;
        let type_token = specifiers.type_token;
        let member = |name, ty, doc, attributes: Attributes| {
            let (packed, aligned) = (attributes.packed, attributes.aligned);
            Member {
                name,
                type_token,
                ty,
                doc,
                packed,
                aligned,
                offset: 0,
            }
        };
        if self.eat(sym::SEMICOLON) {
            if let Node::Tagged(id) = *self.types.node(specifiers.ty)
                && let inner = &mut self.types.tagged[id]
                && id >= known
                && inner.tag.is_none()
                && inner.keyword != "enum"
            {
                inner.owner = Some(Owner::Parent(parent));
                members.push(member(None, specifiers.ty, doc, specifiers.attributes));
            }
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            if self.at(sym::COLON) {
                let help = Help::Text("use a whole integer, with masks".into());
                return Err(self
                    .types
                    .flaw(self.token, "OpenCL C has no bit-fields", help));
            }
            let Some(name) = declarator.name else {
                return Err(self.expected("a field's name"));
            };
            let ty = self.attributed(&declarator);
            let ty = self.complete(ty, type_token);
            if self.types.innermost(ty).is_some_and(|id| id > parent) {
                self.adopt(ty, Owner::Member(parent, name, ty));
            }
            let more = self.eat(sym::COMMA);
            if !more && !self.at(sym::CLOSE_BRACE) {
                self.expect(sym::SEMICOLON)?;
            }
            let mut own = doc.clone();
            self.trailing_doc(&mut own);
            members.push(member(Some(name), ty, own, declarator.attributes));
            if !more {
                return Ok(());
            }
            doc = Some(self.doc())
                .filter(|next| !next.is_empty())
                .unwrap_or(doc);
        }
    }

    /// Turns members that cannot be as they are into flaws.
    fn check_members(&mut self, id: TaggedId, members: &mut [Member]) {
        let (mut names, count) = (HashSet::new(), members.len());
        for (index, member) in members.iter_mut().enumerate() {
            let token = member.name.unwrap_or(member.type_token);
            let last = index + 1 == count || self.types.tagged[id].keyword == "union";
            if self.types.depth(member.ty) >= limits::NESTING {
                member.ty = self.types.too_deep(token);
            } else if let Some(again) = self.repeated_name(member, &mut names) {
                let message = format!("there is already a field `{}`", self.pp.text(again));
                member.ty = self.types.flawed(again, message, Help::None);
            } else if !last && matches!(self.types.node(member.ty), Node::Array(_, Length::Open)) {
                let message = "only the last field can be an array without a size";
                member.ty = self.types.flawed(token, message, Help::None);
            }
        }
    }

    fn repeated_name(&self, member: &Member, names: &mut HashSet<Symbol>) -> Option<Token> {
        if let Some(name) = member.name {
            return (!names.insert(name.symbol)).then_some(name);
        }
        let Node::Tagged(id) = self.types.node(member.ty) else {
            return None;
        };
        let Contents::Members(inner) = &self.types.tagged[*id].contents else {
            return None;
        };
        inner
            .iter()
            .find_map(|member| self.repeated_name(member, names))
    }

    fn define_enum(
        &mut self,
        id: TaggedId,
        ty: CType,
        fixed: Option<Scalar>,
        mut attributes: Attributes,
    ) -> Parsed<()> {
        let open = self.advance();
        let (depth, mut members, mut next) = (self.open, Vec::new(), Ok(0));
        while !self.at(sym::CLOSE_BRACE) && !self.token.is_end() {
            let (name, mut doc) = (self.token, self.doc());
            let value = self.enumerator(next);
            if value.is_err() {
                self.recover(depth, &[sym::COMMA]);
            }
            if !self.at(sym::CLOSE_BRACE) {
                self.advance();
                self.open = depth;
            }
            self.trailing_doc(&mut doc);
            let member = EnumMember { name, doc, value };
            let scalar = [Scalar::Long, Scalar::Ulong]
                .into_iter()
                .find(|&s| fits(value.unwrap_or(0), s));
            self.declare_enumerator(
                &member,
                self.scalar(fixed.or(scalar).unwrap_or(Scalar::Long)),
                fixed,
            );
            members.push(member);
            next = value.map(|value| value + 1);
        }
        let closed = self.close_definition(open, &mut attributes);
        self.apply(id, &attributes);
        let scalar = self.enum_type(id, &members, fixed);
        let flaw = closed.err().or(attributes.flaw).or(scalar.err());
        let scalar = scalar.unwrap_or(Scalar::Int);
        for member in &members {
            self.declare_enumerator(member, ty, fixed);
        }
        let tagged = &mut self.types.tagged[id];
        let layout = Layout {
            size: scalar.size(),
            align: tagged.aligned.unwrap_or(scalar.size()),
        };
        tagged.layout = flaw.map_or(Ok(layout), |flaw| Err(NoLayout::Flawed(flaw)));
        tagged.contents = Contents::Enumerators(scalar, members.into());
        closed
    }

    fn enumerator(&mut self, next: Parsed<i128>) -> Parsed<i128> {
        self.expect_name()?;
        self.attributes(&mut Attributes::default())?;
        let value = if self.eat(sym::ASSIGN) {
            self.integer()?
        } else {
            next?
        };
        if self.at(sym::COMMA) || self.at(sym::CLOSE_BRACE) {
            Ok(value)
        } else {
            Err(self.expected("`,` or `}`"))
        }
    }

    /// An enumerator is an `int` if it can be, and otherwise of the type `wide`.
    fn declare_enumerator(&mut self, member: &EnumMember, wide: CType, fixed: Option<Scalar>) {
        if self.is_name(member.name) {
            let narrow = fixed.is_none() && fits(member.value.unwrap_or(0), Scalar::Int);
            let ty = if narrow {
                self.scalar(Scalar::Int)
            } else {
                wide
            };
            let operand = Operand {
                ty,
                value: member.value.map(Number::Int),
            };
            let variable = Variable {
                name: member.name,
                doc: member.doc.clone(),
                operand,
            };
            self.declare(member.name.symbol, Word::Variable(Rc::new(variable)));
        }
    }

    fn enum_type(
        &mut self,
        id: TaggedId,
        members: &[EnumMember],
        fixed: Option<Scalar>,
    ) -> Parsed<Scalar> {
        let values = members
            .iter()
            .map(|member| member.value)
            .collect::<Parsed<Vec<_>>>()?;
        let Tagged { packed, start, .. } = self.types.tagged[id];
        let signed = values.iter().any(|&value| value < 0);
        let suits = |scalar: &Scalar| match fixed {
            Some(fixed) => *scalar == fixed,
            None => {
                !scalar.is_float()
                    && scalar.is_unsigned() != signed
                    && (packed || scalar.size() >= 4)
            }
        };
        let scalar = Scalar::all()
            .filter(suits)
            .find(|&scalar| values.iter().all(|&value| fits(value, scalar)));
        scalar.ok_or_else(|| {
            self.types.flaw(
                start,
                "the enum's type cannot hold all its values",
                Help::None,
            )
        })
    }
}
