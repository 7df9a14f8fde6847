//! C types to the types that host and device share.

use super::{Describer, Lowered};
use crate::lex::token::TokenId;
use crate::resolve::why_no_layout;
use crate::typed::types::{
    CType, Contents, EnumMember, Keyword, Length, Member, NoLayout, Node, Owner, TaggedId,
};
use crate::{Body, Definition, DefinitionId, Enumerator, Field, Layout, Name, Scalar, Type};

impl Describer<'_> {
    /// `None` means that a mistake has been reported. `token` names the type, and `place` is what
    /// a type without a name is called after.
    pub(super) fn lower(&mut self, ty: CType, token: TokenId, place: &str) -> Option<Type> {
        let bits = self.types.address_bits();
        Some(match self.types.node(ty) {
            Node::Scalar(scalar) => Type::Scalar(scalar),
            Node::SignedChar => Type::Scalar(Scalar::Char),
            Node::Generic(place, numeric) => Type::Generic(place.into(), numeric),
            Node::Bool => Type::Mapped("bool", Scalar::Uchar),
            Node::Sized(sized) => Type::Mapped(sized.c_name(), sized.scalar(bits)),
            Node::Atomic(atomic) => {
                let scalar = atomic.scalar(bits);
                Type::Mapped(atomic_name(scalar), scalar)
            }
            Node::Vector(scalar, lanes) => Type::Vector(scalar, lanes),
            Node::Pointer(_) => Type::Mapped("pointer", self.types.size_t()),
            Node::Array(element, length) => {
                let lowered = self.lower(element, token, place);
                let length = match length {
                    Length::Known(length) => length,
                    Length::Open => 0,
                    Length::Flawed(flaw) => return self.report(flaw),
                };
                let lowered = lowered?;
                self.layout(ty, token)?;
                if self.is_padded_array(element) {
                    return self.error(token, PADDED_ARRAY, Some(PADDED_ARRAY_HELP.into()));
                }
                Type::Array(Box::new(lowered), length)
            }
            Node::Tagged(id) => Type::Defined(self.definition(id, ty, token, place)?),
            Node::Flawed(flaw) => return self.report(flaw),
            Node::Void => return self.error(token, "a value cannot have the type `void`", None),
            Node::Function(..)
            | Node::Image(..)
            | Node::Sampler
            | Node::Handle(_)
            | Node::Pipe(..) => return self.layout(ty, token).and(None),
        })
    }

    /// Like `lower`, but for what a pointer points to.
    pub(super) fn lower_pointee(&mut self, ty: CType, token: TokenId, place: &str) -> Option<Type> {
        let types = self.types;
        match types.node(ty) {
            Node::Void => Some(Type::Opaque("void")),
            Node::Tagged(id) if matches!(types.tagged[id].contents, Contents::Undefined) => {
                Some(Type::Opaque(types.tagged[id].keyword.c_name()))
            }
            Node::Array(_, Length::Open) => {
                self.error(token, "a pointer to an array needs the array's size", None)
            }
            _ if self.is_padded_array(ty) => {
                self.error(token, PADDED_ARRAY, Some(PADDED_ARRAY_HELP.into()))
            }
            _ => self.lower(ty, token, place),
        }
    }

    /// Whether `ty` is an array that is larger than its elements together, which no Rust array is.
    fn is_padded_array(&self, ty: CType) -> bool {
        let types = self.types;
        let Node::Array(element, Length::Known(length)) = types.node(ty) else {
            return false;
        };
        matches!((types.layout(ty), types.layout(element)), (Some(all), Some(one)) if all.size != one.size * length)
    }

    pub(super) fn layout(&mut self, ty: CType, token: TokenId) -> Option<Layout> {
        let why = match self.types.measure(ty) {
            Ok(layout) => return Some(layout),
            Err(why) => why,
        };
        match why_no_layout(self.text, self.types, ty, why, token) {
            Ok(flaw) => self.error(token, &flaw.message, self.resolved.help(self.text, &flaw)),
            Err(known) => self.report(known),
        }
    }

    fn definition(
        &mut self,
        id: TaggedId,
        ty: CType,
        token: TokenId,
        place: &str,
    ) -> Option<DefinitionId> {
        match self.lowered[id] {
            Lowered::Done(definition) => return Some(definition),
            Lowered::Broken => return None,
            Lowered::NotYet => self.lowered[id] = Lowered::Broken,
        }
        let tagged = &self.types.tagged[id];
        let typedefs: Vec<_> = tagged
            .typedefs
            .iter()
            .map(|typedef| self.name(typedef.0))
            .collect();
        let tag = tagged.tag.map(|tag| self.name(tag));
        let given = typedefs.first().or(tag.as_ref()).cloned();
        let name = given.clone().unwrap_or_else(|| {
            let text = match tagged.owner {
                Some(Owner::Typedef(name, _)) => format!("{}_element", self.text(name)),
                _ => place.to_owned(),
            };
            Name {
                text,
                site: self.text.site(tagged.start),
            }
        });
        let (union, doc) = (tagged.keyword == Keyword::Union, tagged.doc.clone());
        let anonymous = matches!(tagged.owner, Some(Owner::Parent(_)));
        let mut unfit = None;
        let body = match &tagged.contents {
            Contents::Members(members) => {
                let fields = self.fields(members, &name.text, &mut unfit);
                fields.map(if union { Body::Union } else { Body::Struct })
            }
            Contents::Enumerators(scalar, members) => self
                .enumerators(members)
                .map(|all| Body::Enum(*scalar, all)),
            Contents::Undefined => self.layout(ty, token).and(None),
        };
        let layout = match (&body, self.types.tagged[id].layout) {
            (None, _) => None,
            // What raises an enum's alignment leaves its size, which a Rust type cannot do.
            (Some(Body::Enum(..)), Ok(Layout { size, .. })) => Some(Layout { size, align: size }),
            (_, Ok(layout)) => Some(layout),
            (_, Err(NoLayout::Flawed(flaw))) => self.report(flaw),
            _ => self.layout(ty, token),
        };
        let Some((body, layout)) = body.zip(layout) else {
            self.broken_types.extend(given);
            return None;
        };
        let generic = match &body {
            Body::Struct(fields) | Body::Union(fields) => {
                fields.iter().any(|field| self.is_generic(&field.ty))
            }
            Body::Enum(..) => false,
        };
        let definition = DefinitionId(self.definitions.len());
        self.definitions.push(Definition {
            name,
            typedefs,
            tag,
            anonymous,
            doc,
            layout,
            generic,
            body,
        });
        self.unfit_for_value.push(unfit);
        self.reached.types.push(id);
        self.lowered[id] = Lowered::Done(definition);
        Some(definition)
    }

    fn fields(
        &mut self,
        members: &[Member],
        owner: &str,
        unfit: &mut Option<(TokenId, &'static str)>,
    ) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let name = member.name.map(|name| self.name(name));
            let place = format!(
                "{owner}_{}",
                name.as_ref()
                    .map_or(index.to_string(), |name| name.text.clone())
            );
            let Some(ty) = self.lower(member.ty, member.type_token, &place) else {
                continue;
            };
            let token = member.name.unwrap_or(member.type_token);
            *unfit = unfit.or(self.unfit(&ty, token));
            let site = self.text.site(token);
            fields.push(Field {
                name,
                site,
                doc: member.doc.clone(),
                ty,
                offset: member.offset,
            });
        }
        (fields.len() == members.len()).then_some(fields)
    }

    fn enumerators(&mut self, members: &[EnumMember]) -> Option<Vec<Enumerator>> {
        let mut enumerators = Vec::new();
        for EnumMember { name, doc, value } in members {
            match *value {
                Ok(value) => enumerators.push(Enumerator {
                    name: self.name(*name),
                    doc: doc.clone(),
                    value,
                }),
                Err(flaw) => _ = self.report::<()>(flaw),
            }
        }
        (enumerators.len() == members.len()).then_some(enumerators)
    }

    /// The part of `ty` that OpenCL does not let a kernel take by value, with the token to blame.
    pub(super) fn unfit(&self, ty: &Type, token: TokenId) -> Option<(TokenId, &'static str)> {
        match ty {
            Type::Mapped("pointer", _) if self.input.options.version() >= 200 => None,
            Type::Mapped(name, _) if !name.starts_with("atomic_") => Some((token, name)),
            Type::Array(element, _) => self.unfit(element, token),
            Type::Defined(id) => self.unfit_for_value[id.0],
            _ => None,
        }
    }

    pub(super) fn is_generic(&self, ty: &Type) -> bool {
        match ty {
            Type::Generic(..) => true,
            Type::Array(element, _) => self.is_generic(element),
            Type::Defined(id) => self.definitions[id.0].generic,
            _ => false,
        }
    }
}

const PADDED_ARRAY: &str = "this array's elements are aligned to more than their size";
const PADDED_ARRAY_HELP: &str = "put `aligned` on the struct itself, before the typedef's name";

fn atomic_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Uint => "atomic_uint",
        Scalar::Long => "atomic_long",
        Scalar::Ulong => "atomic_ulong",
        Scalar::Float => "atomic_float",
        Scalar::Double => "atomic_double",
        _ => "atomic_int",
    }
}
