//! The types that have named parts: structs, unions, enums and parameter lists.

use super::{CType, NoLayout};
use crate::flaw::FlawId;
use crate::lex::token::TokenId;
use crate::source::OriginId;
use crate::{Layout, Scalar};

/// An index into [`Types::tagged`](super::Types::tagged).
pub type TaggedId = usize;

/// The word that declares a [`Tagged`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Keyword {
    Struct,
    Union,
    Enum,
}

impl Keyword {
    /// The word itself.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
        }
    }
}

/// A struct, union or enum.
#[derive(Debug)]
pub struct Tagged {
    /// Which of the three it is.
    pub keyword: Keyword,
    /// Its first typedef name, else its tag. Names need not be unique.
    pub name: Option<String>,
    pub(crate) start: TokenId,
    pub(crate) tag: Option<TokenId>,
    /// The typedefs that name it directly, with the types that they declare.
    pub(crate) typedefs: Vec<(TokenId, CType)>,
    /// The first declaration that has it, which is the only way to a type without a name.
    pub(crate) owner: Option<Owner>,
    /// Whether it is declared within a function or its parameters, and so unknown outside.
    pub(crate) local: bool,
    /// Where the macros are defined that wrote it.
    pub(crate) macro_origins: Vec<OriginId>,
    pub(crate) doc: String,
    pub(crate) packed: bool,
    pub(crate) aligned: Option<u64>,
    pub(crate) contents: Contents,
    pub(crate) layout: Result<Layout, NoLayout>,
    pub(crate) depth: u32,
    /// Whether a member is `const`, however deep.
    pub(crate) holds_const: bool,
    /// Whether a member is as wide as an address, however deep.
    pub(crate) holds_address: bool,
}

impl Tagged {
    /// The members of a struct or union, in the order written. It has none until it is defined.
    pub fn members(&self) -> &[Member] {
        match &self.contents {
            Contents::Members(members) => members,
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Owner {
    Typedef(TokenId, CType),
    Member(TaggedId, TokenId, CType),
    /// It is an anonymous member of this type.
    Parent(TaggedId),
    /// A variable, or a parameter.
    Object(TokenId, CType),
}

#[derive(Debug)]
pub enum Contents {
    Undefined,
    Members(Vec<Member>),
    Enumerators(Scalar, Vec<EnumMember>),
}

/// A member of a struct or union.
#[derive(Debug)]
pub struct Member {
    /// Its name. That of an anonymous struct or union is empty.
    pub text: String,
    /// Its type.
    pub ty: CType,
    /// Bytes from the start of the struct.
    pub offset: u64,
    /// The alignment that it has there. Packing makes it less than that of its type.
    pub align: u64,
    pub(crate) name: Option<TokenId>,
    pub(crate) type_token: TokenId,
    pub(crate) doc: String,
    pub(crate) packed: bool,
    pub(crate) aligned: Option<u64>,
}

#[derive(Debug)]
pub struct EnumMember {
    pub name: TokenId,
    pub doc: String,
    pub value: Result<i128, FlawId>,
}

#[derive(Debug, Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    pub ellipsis: Option<TokenId>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Option<TokenId>,
    /// The token that says most about its type.
    pub type_token: TokenId,
    pub ty: CType,
    /// Its first token and the one after its `,`, which its doc comment stands before.
    pub doc_tokens: [TokenId; 2],
}
