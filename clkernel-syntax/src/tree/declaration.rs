//! Declarations as they are written.

use super::{Body, ExprId, Initializer, Operand, Parsed};
use crate::Access;
use crate::arena::Id;
use crate::flaw::FlawId;
use crate::lex::token::TokenId;
use crate::typed::{AddressSpace, Keyword, Qualifiers};

pub struct Declaration {
    pub specifiers: Specifiers,
    pub declared: Vec<Declared>,
}

/// One name of a declaration.
pub struct Declared {
    pub name: TokenId,
    pub declarator: Declarator,
    pub initializer: Option<Initializer>,
    pub body: Option<Id<Body>>,
    /// Set for a kernel's definition, also for one that breaks off.
    pub kernel: Option<KernelHead>,
}

pub struct KernelHead {
    /// The tokens before the body, without attributes.
    pub tokens: Vec<TokenId>,
    /// The body's `{`, or what stands in its place.
    pub open: TokenId,
    pub flaw: Option<FlawId>,
}

/// The words before a declarator.
#[derive(Default)]
pub struct Specifiers {
    pub first: TokenId,
    pub base: Option<Base>,
    /// The first token that names the type, or that is unknown.
    pub type_token: Option<TokenId>,
    pub qualifiers: Qualifiers,
    pub access: Option<Access>,
    pub unsigned: Option<bool>,
    pub short: bool,
    pub longs: u8,
    pub pipe: bool,
    /// The first word that means nothing here, and whether a type is named beside it.
    pub unknown: Option<(TokenId, bool)>,
    pub flaw: Option<FlawId>,
    pub attributes: Vec<Attribute>,
    pub kernel: Option<TokenId>,
    pub typedef: bool,
    pub is_static: Option<TokenId>,
    pub is_extern: bool,
}

pub enum Base {
    /// A keyword such as `float`, or a typedef's name.
    Named(TokenId),
    Tagged(Box<TaggedSpecifier>),
    Typeof(Operand),
}

pub struct TaggedSpecifier {
    pub keyword: Keyword,
    pub start: TokenId,
    pub tag: Option<TokenId>,
    /// Those before the tag and after the `}`.
    pub attributes: Vec<Attribute>,
    /// The type after an enum's `:`.
    pub fixed: Option<Specifiers>,
    pub definition: Option<Definition>,
}

/// What stands between the braces of a struct, union or enum.
pub struct Definition {
    pub open: TokenId,
    pub fields: Vec<Parsed<Fields>>,
    pub enumerators: Vec<Enumerator>,
    /// What is wrong with its end.
    pub flaw: Option<FlawId>,
}

/// One declaration within a struct or union.
pub struct Fields {
    pub specifiers: Specifiers,
    /// Each with the token after its `,` or `;`.
    pub declarators: Vec<(Declarator, TokenId)>,
}

pub struct Enumerator {
    pub first: TokenId,
    pub name: Option<TokenId>,
    pub value: Parsed<Option<ExprId>>,
    /// The token after its `,`.
    pub next: TokenId,
}

#[derive(Default)]
pub struct Declarator {
    pub first: TokenId,
    pub name: Option<TokenId>,
    /// From the name outwards.
    pub derivations: Vec<(TokenId, Derivation)>,
    pub attributes: Vec<Attribute>,
}

/// One step from a declaration's type towards that of its name.
pub enum Derivation {
    Pointer(Qualifiers),
    Block,
    Array(Size),
    Function(ParameterList),
}

pub enum Size {
    Open,
    Given(ExprId),
    Flawed(FlawId),
}

#[derive(Default)]
pub struct ParameterList {
    pub list: Vec<Parameter>,
    pub ellipsis: Option<TokenId>,
}

pub struct Parameter {
    pub first: TokenId,
    pub name: Option<TokenId>,
    pub written: Parsed<Id<TypeName>>,
    /// The token after its `,`.
    pub next: TokenId,
}

/// A type as a cast or a parameter has it.
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

/// An attribute that we know. Clang only warns of others, so they are passed over.
pub struct Attribute {
    pub kind: AttributeKind,
    pub name: TokenId,
    pub operands: Parsed<Vec<Operand>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AttributeKind {
    Packed,
    Aligned,
    Alignas,
    Space(AddressSpace),
    Lanes,
    Bytes,
    RequiredSize,
    SizeHint,
    TypeHint,
    SubGroupSize,
    Overloadable,
    Inline(bool),
    Unroll,
    /// What it does to its type or variable is the device's secret.
    Opaque,
}
