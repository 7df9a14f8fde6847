//! Writes types as C again, for guards.

use std::collections::BTreeSet;

use crate::lex::symbol::Symbol;
use crate::lex::token::TokenId;
use crate::preprocess::Preprocessed;
use crate::source::OriginId;
use crate::typed::types::{CType, Length, Node, Owner, Qualifiers, TaggedId, Types};
use crate::{Access, Numeric, Scalar};

pub const FP64: &str = "(defined(cl_khr_fp64) || defined(__opencl_c_fp64) || defined(cl_amd_fp64))";
pub const FP16: &str = "defined(cl_khr_fp16)";

/// Spells types, and notes what the spellings take for granted.
pub struct Speller<'a> {
    text: &'a Preprocessed,
    types: &'a Types,
    /// The language's own words, and the program's.
    pub keywords: BTreeSet<String>,
    pub names: BTreeSet<Symbol>,
    /// Conditions under which a device has the built-in types.
    pub features: BTreeSet<&'static str>,
    /// Where the program's types get their names.
    pub origins: BTreeSet<OriginId>,
}

impl<'a> Speller<'a> {
    pub fn new(text: &'a Preprocessed, types: &'a Types) -> Self {
        let (keywords, names) = (BTreeSet::new(), BTreeSet::new());
        Self {
            text,
            types,
            keywords,
            names,
            features: BTreeSet::new(),
            origins: BTreeSet::new(),
        }
    }

    pub fn keyword(&mut self, words: &str) -> String {
        for word in words.split(' ') {
            if !self.keywords.contains(word) {
                self.keywords.insert(word.to_owned());
            }
        }
        words.to_owned()
    }

    pub fn name(&mut self, token: TokenId) -> String {
        self.names.insert(self.text.symbol(token));
        self.text.text(token).to_owned()
    }

    /// A parameter's type without a name. The qualifiers at its top are no part of a signature.
    pub fn parameter(&mut self, ty: CType) -> Option<String> {
        let Node::Image(image, access) = self.types.node(ty) else {
            return self.declare(ty.unqualified(), String::new());
        };
        self.features.extend(match access {
            Access::ReadWrite => {
                Some("(__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images))")
            }
            Access::WriteOnly if image.shape == crate::Image::Image3d => {
                Some("defined(cl_khr_3d_image_writes)")
            }
            _ => None,
        });
        Some(self.keyword(&format!("__{} {}", access.c_name(), image.c_name())))
    }

    /// `ty` around the declarator `inner`.
    pub fn declare(&mut self, ty: CType, inner: String) -> Option<String> {
        let types = self.types;
        let base = match types.node(ty) {
            Node::Pointer(pointee) => {
                let pointer = format!("*{}{inner}", self.qualifiers(ty.qualifiers));
                let grouped = matches!(types.node(pointee), Node::Array(..));
                return self.declare(
                    pointee,
                    if grouped {
                        format!("({pointer})")
                    } else {
                        pointer
                    },
                );
            }
            Node::Array(_, Length::Known(length)) => {
                return self.declare(types.element(ty)?, format!("{inner}[{length}]"));
            }
            Node::Void => self.keyword("void"),
            Node::SignedChar => self.keyword("signed char"),
            Node::Sampler => self.keyword("sampler_t"),
            Node::Bool => self.keyword("bool"),
            Node::Sized(sized) => self.keyword(sized.c_name()),
            Node::Scalar(scalar) | Node::Generic(_, Numeric { scalar, lanes: 1 }) => {
                let by_value = inner.is_empty() && scalar == Scalar::Half;
                self.features.extend(by_value.then_some(FP16));
                self.scalar(scalar)
            }
            Node::Vector(scalar, lanes) | Node::Generic(_, Numeric { scalar, lanes }) => {
                self.features
                    .extend((scalar == Scalar::Half).then_some(FP16));
                let element = self.scalar(scalar);
                self.keyword(&format!("{element}{lanes}"))
            }
            Node::Atomic(atomic) => {
                let scalar = atomic.scalar(types.address_bits());
                self.features.extend(
                    (scalar.size() == 8).then_some("defined(cl_khr_int64_extended_atomics)"),
                );
                self.features
                    .extend((scalar == Scalar::Double).then_some(FP64));
                self.keyword(&atomic.c_name())
            }
            Node::Tagged(id) => self.handle(id)?,
            _ => return None,
        };
        Some(
            format!("{}{base} {inner}", self.qualifiers(ty.qualifiers))
                .trim_end()
                .to_owned(),
        )
    }

    pub fn scalar(&mut self, scalar: Scalar) -> String {
        self.features
            .extend((scalar == Scalar::Double).then_some(FP64));
        self.keyword(scalar.c_name())
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) -> String {
        let words = [
            qualifiers
                .space
                .map(|space| format!("__{}", space.c_name())),
            qualifiers.constant.then(|| "const".to_owned()),
            qualifiers.volatile.then(|| "volatile".to_owned()),
        ];
        words
            .iter()
            .flatten()
            .map(|word| self.keyword(word) + " ")
            .collect()
    }

    /// A way to name a struct, union or enum without qualifiers.
    pub fn handle(&mut self, id: TaggedId) -> Option<String> {
        let tagged = &self.types.tagged[id];
        let text = self.text;
        let origin = |token| text.token(token).origin;
        self.origins.extend(&tagged.macro_origins);
        let plain = tagged
            .typedefs
            .iter()
            .find(|(_, ty)| ty.qualifiers == Qualifiers::default());
        // A typedef is what a device's own version of the type most likely has too, but one
        // that stands elsewhere may be in a branch that the device skips.
        let beside = |name: &TokenId| tagged.tag.is_none_or(|tag| origin(tag) == origin(*name));
        if let Some((name, _)) = plain.filter(|(name, _)| beside(name)) {
            self.origins.insert(origin(*name));
            return Some(self.name(*name));
        }
        if let Some(tag) = tagged.tag {
            self.origins.insert(origin(tag));
            return Some(format!(
                "{} {}",
                self.keyword(tagged.keyword.c_name()),
                self.name(tag)
            ));
        }
        let qualified = tagged
            .typedefs
            .first()
            .map(|&(name, ty)| Owner::Typedef(name, ty));
        let (object, ty) = match qualified.or(tagged.owner)? {
            Owner::Typedef(name, ty) => {
                self.origins.insert(origin(name));
                (format!("(*({} *)0)", self.name(name)), ty)
            }
            Owner::Member(mut parent, name, ty) => {
                while let Some(Owner::Parent(outer)) = self.types.tagged[parent].owner {
                    parent = outer;
                }
                (
                    format!("(({} *)0)->{}", self.handle(parent)?, self.name(name)),
                    ty,
                )
            }
            Owner::Object(name, ty) => {
                self.origins.insert(origin(name));
                (self.name(name), ty)
            }
            Owner::Parent(_) => return None,
        };
        let (_, levels) = self.types.bottom(ty);
        // The comma operator drops the qualifiers.
        Some(format!(
            "__typeof__((({})0, {object}{}))",
            self.keyword("void"),
            "[0]".repeat(levels)
        ))
    }
}
