//! Tags, and the members of structs and unions.

use std::collections::HashMap;

use super::attribute::Attributes;
use super::{Meaning, Resolver};
use crate::flaw::{Flaw, FlawId};
use crate::lex::symbol::Symbol;
use crate::lex::token::TokenId;
use crate::limits;
use crate::tree::{Base, Definition, Fields, Parsed, TaggedSpecifier};
use crate::typed::types::{Contents, Length, NoLayout, Node, Owner};
use crate::typed::{CType, Keyword, Member, Tagged, TaggedId};

/// Records with more members than this get an index of their names.
const MANY_MEMBERS: usize = 24;

impl Resolver<'_> {
    pub(super) fn tagged(&mut self, written: &TaggedSpecifier) -> CType {
        let mut attributes = Attributes::default();
        let id = match self.earlier_tagged(written) {
            Ok(Some(id)) => id,
            Ok(None) => self.declare_tagged(written),
            Err(flaw) => return self.flawed_type(flaw),
        };
        let ty = self.types.add(Node::Tagged(id));
        let tagged = &mut self.types.tagged[id];
        let is_new = matches!(tagged.contents, Contents::Undefined);
        if let Some(definition) = &written.definition {
            tagged.tag = written.tag;
            tagged.macro_origins = self.text.stream.brace(definition.open).macro_origins;
            // Its members may point to it, but not define it again.
            tagged.contents = Contents::Members(Vec::new());
        }

        self.attributes(&written.attributes, &mut attributes);
        if is_new {
            let tagged = &mut self.types.tagged[id];
            tagged.packed |= attributes.packed;
            tagged.aligned = tagged.aligned.max(attributes.aligned);
        }
        if let Some(definition) = &written.definition {
            let flaw = definition.flaw.or(attributes.flaw);
            match written.keyword {
                Keyword::Enum => self.define_enum(id, written, definition, flaw),
                _ => self.define_record(id, definition, flaw),
            }
        }
        ty
    }

    /// The type that the tag already stands for, if that is meant.
    fn earlier_tagged(&mut self, written: &TaggedSpecifier) -> Parsed<Option<TaggedId>> {
        let defines = written.definition.is_some();
        let Some(tag) = written.tag else {
            return Ok(None);
        };
        let binding = self.scope.tags.get(self.text.symbol(tag));
        let visible = binding.filter(|it| !defines || it.depth == self.scope.depth());
        let Some(id) = visible.and_then(|binding| match binding.meaning {
            Meaning::Type(ty) => self.types.innermost(ty),
            _ => None,
        }) else {
            return Ok(None);
        };

        let (earlier, name) = (&self.types.tagged[id], self.text.text(tag));
        let keyword = earlier.keyword.c_name();
        let message = if earlier.keyword != written.keyword {
            format!("`{name}` is declared as `{keyword} {name}`")
        } else if defines && !matches!(earlier.contents, Contents::Undefined) {
            format!("`{keyword} {name}` is defined twice")
        } else {
            return Ok(Some(id));
        };
        let flaw = self.mistake(tag, message);
        if defines && !self.in_function() {
            self.errors.push(flaw);
        }
        Err(flaw)
    }

    fn declare_tagged(&mut self, written: &TaggedSpecifier) -> TaggedId {
        let id = self.types.tagged.len();
        self.types.tagged.push(Tagged {
            keyword: written.keyword,
            name: written.tag.map(|tag| self.text.text(tag).to_owned()),
            start: written.start,
            tag: written.tag,
            typedefs: Vec::new(),
            owner: None,
            local: self.scope.depth() > 0,
            macro_origins: Vec::new(),
            doc: String::new(),
            packed: false,
            aligned: None,
            contents: Contents::Undefined,
            layout: Err(NoLayout::Incomplete),
            depth: 0,
            holds_const: false,
            holds_address: false,
        });
        if let Some(tag) = written.tag {
            let ty = self.types.add(Node::Tagged(id));
            self.scope.declare_tag(self.text.symbol(tag), tag, ty);
        }
        id
    }

    fn define_record(&mut self, id: TaggedId, written: &Definition, flaw: Option<FlawId>) {
        let mut members = Vec::new();
        for fields in &written.fields {
            match fields {
                Ok(fields) => self.fields(id, fields, &mut members),
                Err(flaw) => members.push(self.flawed_member(*flaw)),
            }
        }
        members.extend(flaw.map(|flaw| self.flawed_member(flaw)));
        self.check_members(id, &mut members);

        let pack = self.text.stream.brace(written.open).pack;
        let layout = self.types.place(&self.types.tagged[id], &mut members, pack);
        let depths = members.iter().map(|member| self.types.depth(member.ty));
        let depth = depths.max().unwrap_or(0) + 1;
        let holds_const = members.iter().any(|it| self.types.holds_const(it.ty));
        let holds_address = members.iter().any(|it| self.types.holds_address(it.ty));

        let record = &mut self.types.tagged[id];
        (record.contents, record.layout) = (Contents::Members(members), layout);
        (record.depth, record.holds_const) = (depth, holds_const);
        record.holds_address = holds_address;
    }

    fn flawed_member(&mut self, flaw: FlawId) -> Member {
        let ty = self.flawed_type(flaw);
        unnamed_member(ty, self.flaws[flaw].token, &Attributes::default())
    }

    /// Adds the members of one declaration.
    fn fields(&mut self, parent: TaggedId, written: &Fields, members: &mut Vec<Member>) {
        let specified = self.specifiers(&written.specifiers);
        let mut doc = self.text.doc_before(written.specifiers.first);
        if written.declarators.is_empty()
            && let Some(Base::Tagged(inner)) = &written.specifiers.base
            && inner.tag.is_none()
            && inner.keyword != Keyword::Enum
            && let Node::Tagged(id) = self.types.node(specified.ty)
        {
            self.types.tagged[id].owner = Some(Owner::Parent(parent));
            let member = unnamed_member(specified.ty, specified.token, &specified.attributes);
            return members.push(Member { doc, ..member });
        }

        for (index, (declarator, next)) in written.declarators.iter().enumerate() {
            let name = declarator.name.unwrap_or(declarator.first);
            let (ty, attributes) = self.declarator(&specified, declarator);
            let ty = self.complete(ty, specified.token);
            if self.types.innermost(ty).is_some_and(|id| id > parent) {
                self.adopt(ty, Owner::Member(parent, name, ty));
            }
            if let Some(space) = ty.qualifiers.space {
                let message = format!("a field cannot be `{}`", space.c_name());
                self.flaw(Flaw::new(name, message).help("it lies wherever its struct does"));
            }

            let own = self.text.doc_before(declarator.first);
            if index > 0 && !own.is_empty() {
                doc = own;
            }
            members.push(Member {
                text: self.text.text(name).to_owned(),
                name: Some(name),
                doc: self.text.or_trailing_doc(doc.clone(), *next),
                ..unnamed_member(ty, specified.token, &attributes)
            });
        }
    }

    /// Turns members that cannot be as they are into flaws.
    fn check_members(&mut self, id: TaggedId, members: &mut [Member]) {
        let (mut positions, count) = (HashMap::new(), members.len());
        for (index, member) in members.iter_mut().enumerate() {
            let token = member.name.unwrap_or(member.type_token);
            let last = index + 1 == count || self.types.tagged[id].keyword == Keyword::Union;
            if self.types.depth(member.ty) >= limits::NESTING {
                member.ty = self.too_deep(token);
            } else if let Some(again) = self.repeated_name(member, index as u32, &mut positions) {
                let message = format!("there is already a field `{}`", self.text.text(again));
                member.ty = self.refuse_type(Flaw::new(again, message));
            } else if !last && matches!(self.types.node(member.ty), Node::Array(_, Length::Open)) {
                let message = "only the last field can be an array without a size";
                member.ty = self.refuse_type(Flaw::new(token, message));
            }
        }
        if count > MANY_MEMBERS {
            let positions = positions.into_iter();
            (self.member_positions).extend(positions.map(|(name, at)| ((id, name), at)));
        }
    }

    fn repeated_name(
        &self,
        member: &Member,
        position: u32,
        positions: &mut HashMap<Symbol, u32>,
    ) -> Option<TokenId> {
        if let Some(name) = member.name {
            let earlier = positions.insert(self.text.symbol(name), position);
            return earlier.map(|_| name);
        }
        let mut inner = self.inner_members(member).iter();
        inner.find_map(|member| self.repeated_name(member, position, positions))
    }

    /// The members of an anonymous struct or union.
    pub(super) fn inner_members(&self, member: &Member) -> &[Member] {
        match self.types.node(member.ty) {
            Node::Tagged(id) if member.name.is_none() => self.types.tagged[id].members(),
            _ => &[],
        }
    }

    /// The position of the member that is called `name`, or is anonymous and holds one that is.
    pub(super) fn find_member(&self, id: TaggedId, name: Symbol) -> Option<u32> {
        let members = self.types.tagged[id].members();
        if members.len() > MANY_MEMBERS {
            return self.member_positions.get(&(id, name)).copied();
        }
        let position = members.iter().position(|member| match member.name {
            Some(own) => self.text.token(own).is(name),
            None => matches!(self.types.node(member.ty),
                Node::Tagged(inner) if self.find_member(inner, name).is_some()),
        });
        position.map(|position| position as u32)
    }
}

fn unnamed_member(ty: CType, type_token: TokenId, attributes: &Attributes) -> Member {
    Member {
        text: String::new(),
        ty,
        offset: 0,
        align: 1,
        name: None,
        type_token,
        doc: String::new(),
        packed: attributes.packed,
        aligned: attributes.aligned,
    }
}
