//! The types that declarators derive: pointers, arrays and functions.

use super::attribute::Attributes;
use super::scope::Entry;
use super::specifier::Specified;
use super::{Meaning, Resolver};
use crate::arena::Id;
use crate::flaw::{Flaw, FlawId, Verdict};
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::tree::{self, Declarator, Derivation, ParameterList, Parsed, Size, TypeName};
use crate::typed::types::{Length, NoLayout, Node, Owner, Parameter, Parameters};
use crate::typed::{AddressSpace, CType, Handle, Storage, Types, VariableId};
use crate::{Layout, limits};

/// What a parameter list declares, for the body that may follow.
#[derive(Default)]
pub struct ParameterScope {
    pub variables: Vec<VariableId>,
    pub entries: Vec<Entry>,
}

impl Resolver<'_> {
    /// The declarator's type, and the attributes of its whole declaration.
    pub(super) fn declarator(
        &mut self,
        specified: &Specified,
        written: &Declarator,
    ) -> (CType, Attributes) {
        let mut attributes = specified.attributes;
        self.attributes(&written.attributes, &mut attributes);

        let mut ty = self.reshape(specified.ty, &attributes);
        for (token, derivation) in written.derivations.iter().rev() {
            ty = self.derivation(ty, *token, derivation);
        }
        if let Some(flaw) = attributes.flaw
            && !matches!(self.types.node(ty), Node::Function(..))
        {
            ty = self.flawed_type(flaw);
        }
        (ty, attributes)
    }

    pub(super) fn type_name(&mut self, written: Id<TypeName>) -> CType {
        let written = &self.tree.type_names[written];
        let specified = self.specifiers(&written.specifiers);
        self.declarator(&specified, &written.declarator).0
    }

    fn derivation(&mut self, ty: CType, token: TokenId, derivation: &Derivation) -> CType {
        match derivation {
            Derivation::Pointer(qualifiers) => {
                if matches!(self.types.node(ty), Node::Function(..)) {
                    self.mistake(token, NO_FUNCTION_POINTERS);
                }
                self.derive(Node::Pointer(ty), token).qualified(*qualifiers)
            }
            Derivation::Block => {
                self.refuse_type(Flaw::new(token, "the host cannot make a block").opaque("a block"))
            }
            Derivation::Array(size) => {
                let length = match *size {
                    Size::Open => Length::Open,
                    Size::Given(size) => self.size(size).map_or_else(Length::Flawed, Length::Known),
                    Size::Flawed(flaw) => Length::Flawed(self.depend(flaw)),
                };
                let element = match self.types.node(ty) {
                    Node::Handle(_) => ty,
                    Node::Array(_, Length::Open) => {
                        self.mistake(token, "only an array's first size can be left out");
                        ty
                    }
                    _ => self.complete(ty, token).qualified(ty.qualifiers),
                };
                self.derive(Node::Array(element, length), token)
            }
            Derivation::Function(written) => {
                let parameters = self.parameters(written);
                self.derive(Node::Function(ty, parameters), token)
            }
        }
    }

    /// Adds a type that holds another, unless that nests them too deeply.
    pub(super) fn derive(&mut self, node: Node, token: TokenId) -> CType {
        let ty = self.types.add(node);
        if self.types.depth(ty) > limits::NESTING {
            self.too_deep(token)
        } else {
            ty
        }
    }

    pub(super) fn too_deep(&mut self, token: TokenId) -> CType {
        let message = format!("types are nested more than {} deep", limits::NESTING);
        self.refuse_type(Flaw::new(token, message).verdict(Verdict::Limit))
    }

    /// `ty`, or a flaw if it has no size at this point of the text.
    pub(super) fn complete(&mut self, ty: CType, token: TokenId) -> CType {
        match self.types.measure(ty) {
            Err(NoLayout::Incomplete) => match self.layout(ty, token) {
                Err(flaw) => self.flawed_type(flaw),
                Ok(_) => ty,
            },
            _ => ty,
        }
    }

    /// The layout of `ty`, or why it has none.
    pub(super) fn layout(&mut self, ty: CType, token: TokenId) -> Parsed<Layout> {
        self.types.measure(ty).map_err(|why| {
            match why_no_layout(self.text, &self.types, ty, why, token) {
                Ok(flaw) => self.flaw(flaw),
                Err(known) => self.depend(known),
            }
        })
    }

    /// Gives an index into the types' parameter lists.
    fn parameters(&mut self, written: &ParameterList) -> usize {
        self.scope.enter();
        let mut list: Vec<_> = written.list.iter().map(|it| self.parameter(it)).collect();
        if let [(Parameter { name: None, ty, .. }, _)] = list[..]
            && self.types.node(ty) == Node::Void
        {
            list.clear();
        }

        let (list, variables) = list.into_iter().unzip();
        self.parameter_scopes.push(ParameterScope {
            variables,
            entries: self.scope.leave(),
        });
        self.types.parameters.push(Parameters {
            list,
            ellipsis: written.ellipsis,
        });
        self.types.parameters.len() - 1
    }

    fn parameter(&mut self, written: &tree::Parameter) -> (Parameter, VariableId) {
        let (type_token, mut ty) = match written.written {
            Ok(id) => {
                let TypeName {
                    specifiers,
                    declarator,
                } = &self.tree.type_names[id];
                let specified = self.specifiers(specifiers);
                (specified.token, self.declarator(&specified, declarator).0)
            }
            Err(flaw) => (written.first, self.flawed_type(flaw)),
        };
        if let Node::Array(element, _) = self.types.node(ty) {
            // An array parameter points to private memory, also where pointers are generic.
            let mut element = element.qualified(ty.qualifiers);
            if self.types.has_generic_space() {
                element
                    .qualifiers
                    .space
                    .get_or_insert(AddressSpace::Private);
            }
            ty = self.types.add(Node::Pointer(element));
        }

        let token = written.name.unwrap_or(type_token);
        if ty.space() != AddressSpace::Private && self.types.flaw(ty).is_none() {
            let space = ty.space().c_name();
            let message = format!("a parameter passed by value cannot be `{space}`");
            let help = format!("write `*` before its name for a buffer, or remove `{space}`");
            self.flaw(Flaw::new(token, message).help(help));
        }
        let private = ty.in_space(AddressSpace::Private);
        let variable = self.add_variable(written.name, token, private, Storage::Parameter);
        if let Some(name) = written.name {
            self.adopt(ty, Owner::Object(name, ty));
            self.declare_anew(name, ty, Meaning::Variable(variable));
        }

        let parameter = Parameter {
            name: written.name,
            type_token,
            ty,
            doc_tokens: [written.first, written.next],
        };
        (parameter, variable)
    }

    /// Makes `owner` the way to the struct, union or enum within `ty`, if that has none yet.
    pub(super) fn adopt(&mut self, ty: CType, owner: Owner) {
        if let Some(id) = self.types.innermost(ty) {
            self.types.tagged[id].owner.get_or_insert(owner);
        }
    }
}

const NO_FUNCTION_POINTERS: &str = "OpenCL C has no pointers to functions";

/// Puts `why` into words at `token`, unless it is a flaw that has them already.
pub fn why_no_layout(
    text: &Preprocessed,
    types: &Types,
    ty: CType,
    why: NoLayout,
    token: TokenId,
) -> Result<Flaw, FlawId> {
    let handle = || {
        let message = "an image, a sampler or another handle cannot be kept in memory";
        Flaw::new(token, message).help("pass it as a parameter of its own")
    };
    Ok(match (why, types.node(ty)) {
        (NoLayout::Flawed(flaw), _) => return Err(flaw),
        (NoLayout::TooLarge, _) => {
            let message = format!("this type is larger than {} GiB", limits::TYPE_BYTES >> 30);
            Flaw::new(token, message).verdict(Verdict::Limit)
        }
        (_, Node::Tagged(id)) => {
            let tagged = &types.tagged[id];
            let keyword = tagged.keyword.c_name();
            let name = text.text(tagged.tag.unwrap_or(tagged.start));
            let message = format!("`{keyword} {name}` is not defined before this point");
            Flaw::new(token, message)
        }
        (_, Node::Void) => Flaw::new(token, "`void` has no size"),
        (_, Node::Function(..)) => Flaw::new(token, NO_FUNCTION_POINTERS),
        (_, Node::Image(..) | Node::Sampler | Node::Pipe(..) | Node::Handle(Handle::Event)) => {
            handle()
        }
        _ => handle().opaque("the size of a handle"),
    })
}
