//! C types as they are declared, before anything asks whether the host can share them.
//!
//! A mistake does not stop a declaration. It becomes a [`Flaw`] within the type, and is reported
//! only if an interface reaches it.

use std::rc::Rc;

use crate::sources::OriginId;
use crate::token::Token;
use crate::{Access, Image, Layout, Scalar, limits};

/// Where an object lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AddressSpace {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

impl AddressSpace {
    /// Its qualifier in OpenCL C.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Private => "private",
            Self::Generic => "generic",
        }
    }
}

/// An array carries those of its elements.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub space: Option<AddressSpace>,
    pub access: Option<Access>,
}

impl Qualifiers {
    pub fn join(self, other: Self) -> Self {
        Self {
            constant: self.constant || other.constant,
            volatile: self.volatile || other.volatile,
            space: other.space.or(self.space),
            access: other.access.or(self.access),
        }
    }
}

#[derive(Clone, Copy)]
pub struct CType {
    node: usize,
    pub qualifiers: Qualifiers,
    /// What `aligned` on a typedef makes of the alignment, up or down.
    pub align: Option<u32>,
}

impl CType {
    pub fn qualified(self, qualifiers: Qualifiers) -> Self {
        Self {
            qualifiers: self.qualifiers.join(qualifiers),
            ..self
        }
    }

    pub fn unqualified(self) -> Self {
        Self {
            qualifiers: Qualifiers::default(),
            ..self
        }
    }
}

pub type FlawId = usize;
pub type TaggedId = usize;

#[derive(Clone)]
pub enum Node {
    Void,
    Scalar(Scalar),
    /// The same to the host as `char`, but another type to C.
    SignedChar,
    Generic(Scalar),
    /// `bool`, `size_t` and its kin.
    DeviceSized(&'static str, Scalar),
    Atomic(&'static str, Scalar),
    Vector(Scalar, u8),
    Pointer(CType),
    Array(CType, Length),
    Function(CType, Rc<Parameters>),
    Tagged(TaggedId),
    Image(Image),
    Sampler,
    /// Any other type that only the device can make.
    Handle(&'static str),
    Pipe(CType),
    Flawed(FlawId),
}

#[derive(Clone, Copy)]
pub enum Length {
    Known(u64),
    Open,
    Flawed(FlawId),
}

#[derive(Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    pub ellipsis: Option<Token>,
}

pub struct Parameter {
    pub name: Option<Token>,
    /// The token that says most about its type.
    pub type_token: Token,
    pub ty: CType,
    pub doc: String,
}

pub struct Flaw {
    pub token: Token,
    pub message: String,
    pub help: Help,
}

/// Suggestions that need a search are worked out only for the flaws that get reported.
pub enum Help {
    None,
    Text(String),
    SimilarType,
    SimilarQualifier,
    SimilarConstant,
}

impl Help {
    /// Whether the flaw is a name that was not found.
    pub fn is_search(&self) -> bool {
        !matches!(self, Self::None | Self::Text(_))
    }
}

/// A struct, union or enum.
pub struct Tagged {
    pub keyword: &'static str,
    pub start: Token,
    pub tag: Option<Token>,
    /// The typedefs that name it directly, with the types that they declare.
    pub typedefs: Vec<(Token, CType)>,
    /// The first declaration that has it, which is the only way to a type without a name.
    pub owner: Option<Owner>,
    /// Whether it is declared within a parameter list, and so unknown outside that function.
    pub local: bool,
    /// Where the macros are defined that wrote it.
    pub macro_origins: Vec<OriginId>,
    pub doc: String,
    pub packed: bool,
    pub aligned: Option<u64>,
    pub contents: Contents,
    pub layout: Result<Layout, NoLayout>,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Typedef(Token, CType),
    Member(TaggedId, Token, CType),
    /// It is an anonymous member of this type.
    Parent(TaggedId),
    /// A variable, or a parameter.
    Object(Token, CType),
}

#[derive(Clone)]
pub enum Contents {
    Undefined,
    Members(Rc<[Member]>),
    Enumerators(Scalar, Rc<[EnumMember]>),
}

pub struct Member {
    pub name: Option<Token>,
    pub type_token: Token,
    pub ty: CType,
    pub doc: String,
    pub packed: bool,
    pub aligned: Option<u64>,
    pub offset: u64,
}

pub struct EnumMember {
    pub name: Token,
    pub doc: String,
    pub value: Result<i128, FlawId>,
}

#[derive(Clone, Copy)]
pub enum NoLayout {
    /// It is `void`, a function, a handle, or not yet defined.
    Incomplete,
    TooLarge,
    Flawed(FlawId),
}

#[derive(Default)]
pub struct Types {
    /// Each with the number of types that lie within one another in it.
    nodes: Vec<(Node, u32)>,
    pub tagged: Vec<Tagged>,
    pub flaws: Vec<Flaw>,
}

impl Types {
    pub fn add(&mut self, node: Node) -> CType {
        let (depth, qualifiers) = match &node {
            Node::Array(element, _) => (self.depth(*element) + 1, element.qualifiers),
            // A pointer to a struct is as shallow as a pointer to `int`: nothing looks within.
            Node::Pointer(inner) | Node::Pipe(inner) | Node::Function(inner, _) => {
                (self.nodes[inner.node].1 + 1, Qualifiers::default())
            }
            _ => (0, Qualifiers::default()),
        };
        self.nodes.push((node, depth));
        CType {
            node: self.nodes.len() - 1,
            qualifiers,
            align: None,
        }
    }

    /// Adds a type that holds another, unless that nests them too deeply.
    pub fn derive(&mut self, node: Node, at: Token) -> CType {
        let ty = self.add(node);
        if self.depth(ty) > limits::NESTING {
            self.too_deep(at)
        } else {
            ty
        }
    }

    pub fn too_deep(&mut self, at: Token) -> CType {
        self.flawed(
            at,
            format!("types are nested more than {} deep", limits::NESTING),
            Help::None,
        )
    }

    pub fn depth(&self, ty: CType) -> u32 {
        match &self.nodes[ty.node] {
            (Node::Tagged(id), _) => self.tagged[*id].depth,
            (_, depth) => *depth,
        }
    }

    pub fn node(&self, ty: CType) -> &Node {
        &self.nodes[ty.node].0
    }

    pub fn flaw(&mut self, token: Token, message: impl Into<String>, help: Help) -> FlawId {
        self.flaws.push(Flaw {
            token,
            message: message.into(),
            help,
        });
        self.flaws.len() - 1
    }

    pub fn flawed(&mut self, token: Token, message: impl Into<String>, help: Help) -> CType {
        let flaw = self.flaw(token, message, help);
        self.add(Node::Flawed(flaw))
    }

    /// What indexing an array or a pointer gives.
    pub fn element(&self, ty: CType) -> Option<CType> {
        match self.node(ty) {
            Node::Array(element, _) => Some(element.qualified(ty.qualifiers)),
            Node::Pointer(pointee) => Some(*pointee),
            _ => None,
        }
    }

    /// The type at the bottom of arrays and pointers, and how many of those lie above it.
    pub fn bottom(&self, mut ty: CType) -> (CType, usize) {
        let mut levels = 0;
        while let Some(element) = self.element(ty) {
            (ty, levels) = (element, levels + 1);
        }
        (ty, levels)
    }

    /// The struct, union or enum at the bottom of arrays and pointers.
    pub fn innermost(&self, ty: CType) -> Option<TaggedId> {
        if let Node::Tagged(id) = self.node(self.bottom(ty).0) {
            Some(*id)
        } else {
            None
        }
    }

    /// The type in which arithmetic sees a value.
    pub fn scalar(&self, ty: CType) -> Option<Scalar> {
        match self.node(ty) {
            Node::Scalar(scalar) | Node::Generic(scalar) | Node::DeviceSized(_, scalar) => {
                Some(*scalar)
            }
            Node::SignedChar => Some(Scalar::Char),
            Node::Tagged(id) => match self.tagged[*id].contents {
                Contents::Enumerators(scalar, _) => Some(scalar),
                _ => None,
            },
            _ => None,
        }
    }

    /// A field's type and offset, also within anonymous members.
    pub fn member(&self, ty: CType, name: Token) -> Option<(CType, u64)> {
        let Node::Tagged(id) = self.node(ty) else {
            return None;
        };
        let Contents::Members(members) = &self.tagged[*id].contents else {
            return None;
        };
        members.iter().find_map(|member| match member.name {
            Some(found) => found.is(name.symbol).then_some((member.ty, member.offset)),
            None => self
                .member(member.ty, name)
                .map(|(ty, offset)| (ty, member.offset + offset)),
        })
    }
}
